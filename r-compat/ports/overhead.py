"""What the recorder costs: each job with it and without, in time and in the size of the record.

cd r-compat && python -m ports.overhead
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import enpath_py as ep

START = """suppressMessages(library({package})); set.seed(1)
x <- matrix(rnorm({rows} * {columns}), {rows}, dimnames = list(NULL, paste0("v", 1:{columns})))
y <- x[, 1] + rnorm({rows})
"""
JOBS = {
    "1,000 fits at one lambda": (
        1000,
        100,
        "for (i in 1:1000) f <- glmnet(x, y, lambda = i / 1e3)",
    ),
    "One cross-validation": (10000, 200, "f <- cv.glmnet(x, y)"),
    "caret's default train": (1000, 20, "f <- train(x, y, method = 'glmnet')"),
}


def best_time(action, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times, default=float("nan"))


def measure(folder, rows, columns, job, repeats):
    script, path = folder / "job.R", folder / "calls.rds"
    package = "caret" if "train(" in job else "glmnet"
    script.write_text(START.format(package=package, rows=rows, columns=columns) + job)
    count = len(ep.record(script, path))
    size = path.stat().st_size
    plain = best_time(lambda: subprocess.run(["Rscript", script], check=True), repeats)
    reading = best_time(lambda: ep.read_record(path), repeats)
    recorded = best_time(lambda: ep.record(script, path), repeats) - reading
    return (
        f"{count:,} calls, x of {rows * columns * 8 / 1e6:.3g} MB, record of {size / 1e6:.3g} MB; "
        f"R takes {plain:.2f} s, and {recorded:.2f} s when recorded; reading takes {reading:.2f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3, help="0 gives the sizes alone")
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as scratch:
        for name, job in JOBS.items():
            print(f"{name}: {measure(Path(scratch), *job, repeats)}")
