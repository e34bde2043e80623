"""Time ElasticNet beside scikit-learn's, and FISTA beside a plain one in NumPy.

Runs the dense gaussian workloads, and prints a Markdown table of the best times. The penalty is a
share of the one at which a lasso is empty. Both ElasticNets must reach a duality gap of 1e-4
times the sum of squares of y, and both FISTAs use the same stopping rule. Exits with an error
if a gap is open or the FISTAs disagree.
"""

import argparse
import math
import time
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from sklearn import linear_model  # type: ignore[import-untyped, unused-ignore]

import enpath_py as ep
from enpath_py._textbook.certificate import Criterion

from .workloads import WORKLOADS, build

GAP, FISTA_TOLERANCE, MOST_ITERATIONS = 1e-4, 1e-8, 100_000
HEADINGS = (
    *("Workload", "Penalty share", "l1_ratio"),
    *("scikit-learn (ms)", "ElasticNet (ms)", "Ratio"),
    *("Plain FISTA (ms)", "FISTA (ms)", "Ratio"),
)


def plain_fista(x: np.ndarray, y: np.ndarray, penalty: float, l1_ratio: float) -> np.ndarray:
    x, y, n = x - x.mean(axis=0), y - y.mean(), len(y)
    ridge = penalty * (1 - l1_ratio)
    lipschitz = np.linalg.norm(x, 2) ** 2 / n + ridge
    limit = FISTA_TOLERANCE * np.abs(x.T @ y).max() / n
    z = last = np.zeros(x.shape[1])
    t = 1.0
    for _ in range(MOST_ITERATIONS):
        v = z - (x.T @ (x @ z - y) / n + ridge * z) / lipschitz
        w = np.sign(v) * np.maximum(np.abs(v) - penalty * l1_ratio / lipschitz, 0)
        if np.abs(lipschitz * (z - w)).max() <= limit:
            break
        restart = (z - w) @ (w - last) > 0
        before, t = (1.0, 1.0) if restart else (t, (1 + math.sqrt(1 + 4 * t * t)) / 2)
        z, last = w + (before - 1) / t * (w - last), w
    return w


def best_time(call: Callable[[], Any], seconds: float) -> tuple[float, Any]:
    """The least time of as many calls as fit in `seconds`, after one that is not counted."""
    result, best, end = call(), math.inf, time.perf_counter() + seconds
    while best == math.inf or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        best = min(best, time.perf_counter() - start)
    return best, result


def compare(
    x: np.ndarray, y: np.ndarray, penalty: float, l1_ratio: float, seconds: float
) -> list[str]:
    theirs = linear_model.ElasticNet(penalty, l1_ratio=l1_ratio, tol=GAP, max_iter=MOST_ITERATIONS)
    ours = ep.ElasticNet(penalty, l1_ratio, GAP, MOST_ITERATIONS)
    calls: list[Callable[[], Any]] = [
        lambda: theirs.fit(x, y).coef_,
        lambda: ours.fit(x, y).summary()["coef"],
        lambda: plain_fista(x, y, penalty, l1_ratio),
        lambda: ep.elastic_net_regression(x, y, penalty, l1_ratio, max_iter=MOST_ITERATIONS).coef,
    ]
    times, coefs = zip(*(best_time(call, seconds) for call in calls), strict=True)
    criterion = Criterion(
        x, y, None, penalty=penalty, l1_ratio=l1_ratio, centre_x=True, tolerance=GAP
    )
    if not all(criterion.certify(coef).holds for coef in coefs):
        raise SystemExit(f"a duality gap is open at penalty {penalty:g}")
    if np.abs(coefs[2] - coefs[3]).max() > 1e-4 * np.abs(coefs[2]).max():
        raise SystemExit(f"the two FISTAs disagree at penalty {penalty:g}")
    return [
        cell
        for other, own in (times[:2], times[2:])
        for cell in (f"{1000 * other:,.2f}", f"{1000 * own:,.2f}", f"{other / own:.1f}x")
    ]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.solvers", description=__doc__)
    add = parser.add_argument
    add("--workloads", nargs="+", default=["*"], help="names or patterns; default: all")
    add("--shares", nargs="+", type=float, default=[0.1, 0.02], help="default: 0.1 0.02")
    add("--scale", type=float, default=1.0, help="multiplies the rows and columns")
    add("--seconds", type=float, default=1.0, help="for the repeats of each timing")
    options = parser.parse_args()
    print_row(*HEADINGS)
    print_row("---", *["---:"] * (len(HEADINGS) - 1))
    for name, workload in WORKLOADS.items():
        chosen = any(fnmatchcase(name, pattern) for pattern in options.workloads)
        if not chosen or workload.family != "gaussian" or workload.density < 1:
            continue
        x, y, _ = build(workload.scaled(options.scale, options.scale))
        largest = np.abs((y - y.mean()) @ x).max() / len(y)
        for share in options.shares:
            cells = compare(x, y, share * largest, workload.alpha, options.seconds)
            print_row(name, f"{share:g}", f"{workload.alpha:g}", *cells)


if __name__ == "__main__":
    main()
