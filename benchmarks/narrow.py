"""Time and extra memory of 10-fold cross-validation on x that is not dense float64.

  int8     6,000 x 40,000 genotypes, binomial, in both layouts, beside their float64 copy
  float32  1,000,000 x 100, gaussian, likewise
  sparse   the two sparse workloads
  mapped   50,000 x 100,000 genotypes, binomial, memory-mapped from a temporary file of 5 GB
  peers    5,000 x 20,000 of those, beside R and adelie, with parity checked

The paths on genotypes end at a tenth of lambda max. That of int8 has 50 points, and so is half of
the default path; those of mapped and peers have 20. Each fit has a new process. Its extra memory is
the peak during the call less what was held before, and for mapped it leaves out the file's pages.
"""

import argparse
import ctypes
import multiprocessing
import re
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

import enpath_py as ep

from . import parity, report
from .cases import FOLDS, Case, Draw
from .genotypes import Genotypes, fill_genotypes
from .page import fill
from .results import Row, speedup_text
from .runner import THOROUGH, Runner
from .workloads import WORKLOADS, Workload, build

_LAYOUTS = {"C": "by rows", "F": "by columns"}
_HEADER = ["x", "Size", "Time", "Extra memory", "As a multiple of x", "Time over float64's"]


class Cost(NamedTuple):
    seconds: float
    extra_bytes: int
    x_bytes: int
    answer: dict[str, Any]

    def cells(self, label: str, beside: "Cost | None" = None) -> list[str]:
        if beside and (found := parity.mismatches(self.answer, beside.answer)):
            raise SystemExit(f"{label} differs from its float64 copy: {'; '.join(found)}")
        return [
            label,
            f"{self.x_bytes / 1e6:,.0f} MB",
            report.seconds_text(self.seconds),
            f"{self.extra_bytes / 1e6:,.0f} MB",
            f"{self.extra_bytes / self.x_bytes:.2f}",
            f"{self.seconds / beside.seconds:.2f}" if beside else "",
        ]


def _status_bytes(field: str) -> int:
    (kilobytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kilobytes)


def _cross_validate(
    file: Path, form: dict[str, Any], y: np.ndarray, arguments: dict[str, Any]
) -> Cost:
    """`form` has the dtype and order to hold a dense x in. Without them it stays in its file."""
    x: Any = sp.load_npz(file) if file.suffix == ".npz" else np.load(file, mmap_mode="r")
    if form:
        x = np.array(x, **form)
    parts = (x.data, x.indices, x.indptr) if sp.issparse(x) else (x,)
    foldid = np.random.default_rng(0).permutation(len(y)) % FOLDS
    done, anonymous = threading.Event(), [_status_bytes("RssAnon")]

    def watch() -> None:  # Linux keeps no peak of anonymous memory alone
        while not done.wait(0.01):
            anonymous.append(_status_bytes("RssAnon"))

    if mapped := isinstance(x, np.memmap):
        threading.Thread(target=watch, daemon=True).start()
    ctypes.CDLL(None).malloc_trim(0)  # or memory that loading freed would be used uncounted
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak, VmHWM
    before, start = _status_bytes("VmRSS"), time.perf_counter()
    cv = ep.cv_glmnet(x, y, foldid=foldid, **arguments)
    seconds = time.perf_counter() - start
    done.set()
    extra = max(anonymous) - anonymous[0] if mapped else _status_bytes("VmHWM") - before
    answer = {"cvm": cv.cvm, "npasses": cv.glmnet_fit.npasses, "beta": cv.coef(s="lambda.min")}
    return Cost(seconds, extra, sum(part.nbytes for part in parts), answer)


def _measure(*arguments: Any) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_cross_validate, *arguments).result()


def _shape(n: int, p: int, options: argparse.Namespace) -> tuple[int, int]:
    scaled = Workload("", n, p).scaled(options.scale, options.scale)
    return scaled.n, scaled.p


def _path(points: int, options: argparse.Namespace) -> dict[str, Any]:
    return {"nlambda": options.points or points, "lambda_min_ratio": options.ratio}


def _label(x: Any, arguments: dict[str, Any], how: str) -> str:
    points = f", {arguments['nlambda']} penalties" if "nlambda" in arguments else ""
    return f"{x.shape[0]:,} × {x.shape[1]:,} {x.dtype} {how}, {arguments['family']}{points}"  # noqa: RUF001


def _beside_float64(
    x: np.ndarray, y: np.ndarray, arguments: dict[str, Any], folder: Path
) -> Iterator[list[str]]:
    np.save(file := folder / "x.npy", x)
    for order, layout in _LAYOUTS.items():
        wide, narrow = (
            _measure(file, {"dtype": dtype, "order": order}, y, arguments)
            for dtype in (float, x.dtype)
        )
        yield narrow.cells(_label(x, arguments, layout), wide)


def _int8(options: argparse.Namespace, folder: Path) -> Iterator[list[str]]:
    x, y, arguments = Genotypes(*_shape(6_000, 40_000, options)).build()
    return _beside_float64(x, y, arguments | _path(50, options), folder)


def _float32(options: argparse.Namespace, folder: Path) -> Iterator[list[str]]:
    x, y, arguments = build(Workload("gaussian", *_shape(1_000_000, 100, options), 0.5))
    return _beside_float64(x.astype(np.float32), y, arguments, folder)


def _sparse(options: argparse.Namespace, folder: Path) -> Iterator[list[str]]:
    for name in ("gauss-sparse", "binom-sparse"):
        x, y, arguments = Draw(scale=options.scale).build(WORKLOADS[name])
        sp.save_npz(file := folder / "x.npz", x, compressed=False)
        yield _measure(file, {}, y, arguments).cells(_label(x, arguments, "sparse"))


def _mapped(options: argparse.Namespace, folder: Path) -> Iterator[list[str]]:
    file, shape = folder / "x.npy", _shape(50_000, 100_000, options)
    x = np.lib.format.open_memmap(file, "w+", np.int8, shape, fortran_order=options.layout == "F")
    y = fill_genotypes(x)
    x.flush()
    arguments = {"family": "binomial", **_path(20, options)}
    label = _label(x, arguments, f"{_LAYOUTS[options.layout]}, memory-mapped")
    yield _measure(file, {}, y, arguments).cells(label)


def _peers(options: argparse.Namespace, folder: Path) -> str:
    n, p = _shape(5_000, 20_000, options)
    case = Case(Genotypes(n, p), "cv", _path(20, options), data="column-major")
    row: Row = {}
    with Runner(Draw()) as runner:
        for name in ("R", "adelie", "adelie-snp", "enpath"):
            # Only the faster of R and adelie matters, so adelie gets no longer than R took.
            row[name] = runner.measure(
                name, case, THOROUGH._replace(cut_off_multiple=1), folder, row
            )
            print(report.line("peers", row, name), flush=True)
    if faults := report.faults({"narrow": {"peers": row}}):
        raise SystemExit("\n".join(faults))
    times = {name: report.time_text(measured) for name, measured in row.items()}
    return (
        f"On {n:,} rows and {p:,} columns of the genotypes, R takes {times['R']}, and adelie "
        f"{times['adelie']} on dense x or {times['adelie-snp']} on its own format for genotypes. "
        f"enpath_py takes {times['enpath']}: {speedup_text(row, 'enpath')} R's speed, and "
        f"{speedup_text(row, 'enpath', 'peer')} adelie's."
    )


_TABLED = {"int8": _int8, "float32": _float32, "sparse": _sparse, "mapped": _mapped}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.narrow",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parts, add = [*_TABLED, "peers"], parser.add_argument
    add("--parts", nargs="+", choices=parts, default=parts, help="default: all")
    add("--scale", type=float, default=1.0, help="multiplies both rows and columns")
    add("--points", type=int, help="nlambda, for genotypes")
    add("--ratio", type=float, default=0.1, help="lambda_min_ratio, for genotypes (0.1)")
    add("--layout", choices=_LAYOUTS, default="F", help="of the mapped file (F)")
    add("--page", type=Path, metavar="FILE", help="fill <!-- benchmark:narrow-PART --> here")
    options = parser.parse_args()
    for part in options.parts:
        with tempfile.TemporaryDirectory(prefix="enpath-") as folder:
            if part == "peers":
                text = _peers(options, Path(folder))
            else:
                text = report.markdown_table(_HEADER, list(_TABLED[part](options, Path(folder))))
        print(text, end="\n\n", flush=True)
        if options.page:
            fill(options.page, {f"narrow-{part}": text})


if __name__ == "__main__":
    main()
