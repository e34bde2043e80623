"""Cross-validate a Dask array much larger than its workers' memory. Needs Linux.

The workers draw x a block at a time, so the times include drawing it, which is also timed alone.
Exits with 1 if a worker was restarted, or the fit misses the coefficients that made y.

example:
  python -m benchmarks.out_of_core --rows 20000000 --columns 100 --memory 2GB
"""

import argparse
import os
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import enpath_py as ep


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.out_of_core",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--rows", type=int, default=20_000_000)
    add("--columns", type=int, default=100)
    add("--block-rows", type=int, default=100_000)
    add("--workers", type=int, default=2)
    add("--memory", default="2GB", help="the limit for each worker")
    return parser.parse_args()


def _peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def _timed(name: str, call: Callable[[], Any]) -> Any:
    started = time.perf_counter()
    result = call()
    print(f"{name:<22}{time.perf_counter() - started:8.1f} s", flush=True)
    return result


def main() -> int:
    options = _parse_options()
    rows, columns, block = options.rows, options.columns, options.block_rows
    random = da.random.default_rng(0)
    truth = np.where(np.arange(columns) < 10, 1 / np.arange(1, columns + 1), 0)
    x = random.standard_normal((rows, columns), chunks=(block, columns))
    y = x.map_blocks(np.dot, truth, drop_axis=1, dtype=float)
    y += random.standard_normal(rows, chunks=block)
    print(f"x is {rows:,} by {columns:,}, or {x.nbytes / 1e9:.2f} GB")
    print(f"{options.workers} worker(s) of one thread and {options.memory} each")

    cluster = LocalCluster(
        n_workers=options.workers,
        threads_per_worker=1,
        memory_limit=options.memory,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        processes = client.run(os.getpid)
        _timed("drawing x and y alone", lambda: y.sum().compute())
        _timed("glmnet", lambda: ep.glmnet(x, y))
        cv = _timed("cv_glmnet, 10 folds", lambda: ep.cv_glmnet(x, y, seed=1))
        peak = max(client.run(_peak_gigabytes).values())
        restarted = client.run(os.getpid) != processes
    error = np.abs(cv.coef("lambda.min").to_numpy()[1:] - truth).max()
    print(f"{'peak of a worker':<22}{peak:8.2f} GB{' (one was restarted)' * restarted}")
    print(f"{'peak of this process':<22}{_peak_gigabytes():8.2f} GB")
    print(f"largest error of a coefficient at lambda.min = {cv.lambda_min:.2g}: {error:.2g}")
    return int(restarted or error > cv.lambda_min + 6 / np.sqrt(rows))


if __name__ == "__main__":
    sys.exit(main())
