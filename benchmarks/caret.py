"""Time ep.caret.train beside caret's, and check that their results are equal.

Needs Rscript with caret. Prints a Markdown table of each side's best time after a first call that
is not counted, and the geometric mean of the ratios. Exits with an error if any results differ.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import enpath_py as ep

from .solvers import best_time, print_row
from .workloads import Workload, build


class Case(NamedTuple):
    workload: Workload
    method: str
    tune_length: int = 3
    scaled: bool = False  # by a formula, with centring and scaling
    roc: bool = False


_SMALL, _TWO_CLASSES = Workload("gaussian", 200, 20, 0.3), Workload("binomial", 300, 30, 0.3)
CASES = {
    "gauss-small-boot": Case(_SMALL, "boot"),
    "gauss-small-scaled": Case(_SMALL, "repeatedcv", 10, scaled=True),
    "binom-small-boot": Case(_TWO_CLASSES, "boot"),
    "binom-small-roc": Case(_TWO_CLASSES, "cv", 10, scaled=True, roc=True),
    "multinomial-small": Case(Workload("multinomial", 300, 10, 0.3), "cv"),
    "gauss-tall-scaled": Case(Workload("gaussian", 50_000, 100, 0.5), "cv", 5, scaled=True),
    "gauss-tall-boot": Case(Workload("gaussian", 20_000, 100, 0.5), "boot"),
    "gauss-wide": Case(Workload("gaussian", 200, 5_000, 0.5), "cv"),
    "binom-tall-roc": Case(Workload("binomial", 20_000, 50, 0.5), "cv", 5, scaled=True, roc=True),
    "binom-wide": Case(Workload("binomial", 200, 5_000, 0.5), "cv"),
}

# Writes the best time, and then the results by row.
IN_R = """
suppressMessages(library(caret))
a <- commandArgs(TRUE); n <- as.integer(a[2]); flag <- as.logical(a[6:8])
x <- matrix(readBin(paste0(a[1], "-x.bin"), "double", n * as.integer(a[3])), n)
colnames(x) <- paste0("x", seq_len(ncol(x)))
y <- readBin(paste0(a[1], "-y.bin"), "double", n)
if (flag[3]) y <- factor(paste0("c", y))
frame <- data.frame(x, y)
control <- trainControl(a[4], repeats = if (a[4] == "repeatedcv") 3 else NA, classProbs = flag[2],
                        summaryFunction = if (flag[2]) twoClassSummary else defaultSummary)
length <- as.integer(a[5])
run <- function() suppressWarnings({
  set.seed(1)
  if (flag[1]) train(y ~ ., frame, method = "glmnet", preProcess = c("center", "scale"),
                     trControl = control, tuneLength = length)
  else train(x, y, method = "glmnet", trControl = control, tuneLength = length)
})
results <- run()$results
times <- c()
while (sum(times) < as.numeric(a[9])) times <- c(times, system.time(run())[["elapsed"]])
results <- results[order(results$alpha, results$lambda), ]
writeBin(c(min(times), t(as.matrix(results))), paste0(a[1], "-out.bin"))
"""


def time_caret(case: Case, x: Any, y: Any, seconds: float) -> tuple[float, Any]:
    with tempfile.TemporaryDirectory() as folder:
        stem, script = Path(folder, "data"), Path(folder, "time.R")
        for name, values in {"x": x, "y": y}.items():
            np.asarray(values, float).ravel("F").tofile(f"{stem}-{name}.bin")
        script.write_text(IN_R)
        flags = case.scaled, case.roc, case.workload.family != "gaussian"
        arguments = stem, *x.shape, case.method, case.tune_length, *flags, seconds
        subprocess.run(["Rscript", script, *map(str, arguments)], check=True)
        written = np.fromfile(f"{stem}-out.bin")
    return float(written[0]), written[1:]


def time_ours(case: Case, x: Any, y: Any, seconds: float, n_jobs: int | None) -> tuple[float, Any]:
    y = y if case.workload.family == "gaussian" else pd.Categorical(y)
    inputs = ("y ~ .", pd.DataFrame(x).add_prefix("x").assign(y=y)) if case.scaled else (x, y)
    summary = "twoClassSummary" if case.roc else "defaultSummary"
    control = ep.caret.train_control(
        case.method, repeats=3, class_probs=case.roc, summary_function=summary
    )

    def run() -> Any:
        ep.r.set_seed(1)
        return ep.caret.train(
            *inputs,
            pre_process=["center", "scale"] if case.scaled else None,
            tr_control=control,
            tune_length=case.tune_length,
            n_jobs=n_jobs,
        ).results

    best, results = best_time(run, seconds)
    return best, results.to_numpy().ravel()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.caret", description=__doc__)
    add = parser.add_argument
    add("--cases", nargs="+", default=["*"], help="names or patterns; default: all")
    add("--scale", type=float, default=1.0, help="multiplies the rows and columns")
    add("--seconds", type=float, default=2.0, help="for the repeats of each timing")
    add("--n-jobs", type=int, help="our threads; default: all cores")
    options = parser.parse_args()
    print_row("Case", "Rows", "Columns", "caret (ms)", "enpath_py (ms)", "Ratio", "Equal")
    print_row("---", *["---:"] * 6)
    ratios, all_equal = [], True
    for name, case in CASES.items():
        if not any(fnmatchcase(name, pattern) for pattern in options.cases):
            continue
        x, y, _ = build(case.workload.scaled(options.scale, options.scale))
        theirs, wanted = time_caret(case, x, y, options.seconds)
        ours, got = time_ours(case, x, y, options.seconds, options.n_jobs)
        equal = got.shape == wanted.shape and np.allclose(got, wanted, 1e-7, 1e-10, equal_nan=True)
        ratios.append(theirs / ours)
        all_equal &= equal
        times = f"{1000 * theirs:,.0f}", f"{1000 * ours:,.1f}", f"{ratios[-1]:.1f}"
        print_row(name, *(f"{size:,}" for size in x.shape), *times, "yes" if equal else "NO")
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}")
    if not all_equal:
        sys.exit("some results differ from caret's")


if __name__ == "__main__":
    main()
