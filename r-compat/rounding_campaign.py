"""Holds fits on rounded columns against the same fits in float64, on large and hard problems.

    python r-compat/rounding_campaign.py --fits 1000 --first 10000

It exits with 1 if rounding changes the passes, or any field by 1e-9 of its largest entry, in a
problem where float64 itself does not move as much on shuffled rows. It needs no R.
"""

import argparse
import sys
import time
import warnings
from collections import defaultdict

import numpy as np

import enpath_py as ep
from enpath_py._core import runtime
from enpath_py._core.fit import EmptyModelError
from enpath_py.fit import parts_of

TOLERANCE = 1e-9
FAMILIES = ["binomial", "binomial", "poisson", "multinomial", "cox", "object"]
KINDS = ["plain", "heavy tails", "correlated", "extreme weights", "near separation", "mixed"]


def design(rng, kind, rows, width):
    heavy = kind == "heavy tails"
    x = (
        rng.standard_t(rng.choice([1.5, 2.5, 4]), (width, rows))
        if heavy
        else rng.normal(size=(width, rows))
    )
    rho = rng.choice([0.9, 0.97, 0.99] if kind == "correlated" else [0, 0.3, 0.6])
    for j in range(1, width):
        x[j] = rho * x[j - 1] + np.sqrt(1 - rho**2) * x[j]
    if kind == "mixed":
        x[::3] = x[::3] > rng.uniform(0, 2.5, (len(x[::3]), 1))
        x[1::3] = np.exp(x[1::3]) * 10 ** rng.uniform(-3, 3, (len(x[1::3]), 1))
    return (x + rng.choice([0, 1, 30]) * x.std(axis=1, keepdims=True) * (kind != "mixed")).T


def problem(seed):
    rng = np.random.default_rng(seed)
    family, kind = FAMILIES[seed % len(FAMILIES)], KINDS[seed // len(FAMILIES) % len(KINDS)]
    rows = int(np.exp(rng.uniform(np.log(2000), np.log(20_000))))
    x = design(rng, kind, rows, int(rng.uniform(1, 1.5) * 4e5 / rows))

    def signal():
        used = x[:, rng.choice(x.shape[1], 10, replace=False)]
        eta = (used - used.mean(axis=0)) / used.std(axis=0) @ rng.normal(size=10)
        return (
            eta
            / eta.std()
            * (rng.uniform(5, 40) if kind == "near separation" else rng.uniform(0.3, 2.5))
        )

    call = {
        "family": family,
        "alpha": rng.choice([1, 1, 0.5, 0.1, 0]),
        "maxit": 5000,
        "nlambda": 50,
    }
    if family == "poisson":
        y = rng.poisson(np.exp(np.clip(signal() / 3, -8, 8)))
    elif family == "multinomial":
        y = np.argmax([signal() + rng.gumbel(size=rows) for _ in range(3)], axis=0)
    elif family == "cox":
        y = np.c_[rng.exponential(np.exp(-np.clip(signal() / 2, -50, 50))), rng.random(rows) < 0.7]
    else:
        y = signal() + rng.logistic(size=rows) > 0
        call["family"] = ep.families.binomial("probit") if family == "object" else family
    if kind == "extreme weights":
        call["weights"] = 10 ** rng.uniform(-rng.uniform(2, 8), 0, rows)
    if rng.random() < 0.2:
        call["penalty_factor"] = rng.uniform(0, 2, x.shape[1]) * (np.arange(x.shape[1]) > 1)
    call["standardize"] = kind == "mixed" or rng.random() < 0.9
    return kind, np.asarray(x, order=rng.choice(["C", "F"])), y, call


def fitted(x, y, call, may_round):
    runtime.may_round, start = may_round, time.process_time()
    try:
        return parts_of(ep.glmnet(x, y, **call, n_jobs=1)).path, time.process_time() - start
    except EmptyModelError:
        return None, time.process_time() - start
    finally:
        runtime.may_round = True


def distance(one, other):
    if one is None or other is None:
        return 0 if one is other else np.inf
    if (one.npasses, one.models.coefficients.shape) != (
        other.npasses,
        other.models.coefficients.shape,
    ):
        return np.inf
    pairs = [(one.lambda_, other.lambda_), (one.dev_ratio, other.dev_ratio)]
    pairs += zip(one.models[1:], other.models[1:], strict=True)
    return max(np.abs(a - b).max(initial=0) / (np.abs(b).max(initial=0) or 1) for a, b in pairs)


def judge(seed):
    """The kind of problem, how it was fitted, its distance from float64, and the ratio of times."""
    kind, x, y, call = problem(seed)
    (ours, seconds), (exact, exact_seconds) = (fitted(x, y, call, each) for each in (True, False))
    apart, outcome = distance(ours, exact), "refitted" if ours is None else ours.precision
    if apart > TOLERANCE:
        order = np.random.default_rng(seed).permutation(len(x))
        shuffled = call | ({"weights": call["weights"][order]} if "weights" in call else {})
        own = distance(fitted(x[order], y[order], shuffled, False)[0], exact)
        outcome = "unstable" if own >= apart / 10 and own > TOLERANCE else "failed"
    return kind, outcome, apart, seconds / exact_seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--fits", type=int, default=1000)
    parser.add_argument("--first", type=int, default=10_000)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    results = defaultdict(list)
    for seed in range(options.first, options.first + options.fits):
        kind, outcome, apart, ratio = judge(seed)
        if outcome == "failed":
            print(f"seed {seed}, {kind}: {apart:.2g} from float64", flush=True)
        for name in (kind, "All"):
            results[name, outcome].append((apart, ratio))

    outcomes = ("rounded", "refitted", "unstable", "failed")
    print("| Problems | Kept | Fell back | Unstable in float64 | Failed |\n|---|---|---|---|---|")
    for name in (*KINDS, "All"):
        print(f"| {name} | {' | '.join(str(len(results[name, each])) for each in outcomes)} |")
    kept, refitted = (np.reshape(results["All", each], (-1, 2)) for each in outcomes[:2])
    print(f"\nKept: median error {np.median(kept[:, 0]):.1e}, largest {kept[:, 0].max():.1e}.")
    times = np.median(kept[:, 1]), np.median(refitted[:, 1])
    print("Median time over float64's: {:.2f} if kept, {:.2f} if it fell back.".format(*times))
    return int(bool(results["All", "failed"]))


if __name__ == "__main__":
    sys.exit(main())
