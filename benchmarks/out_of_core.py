"""10-fold binomial cross-validation on Dask, in two settings. Needs Linux and pyarrow.

parquet:   from files, on workers that together have less memory than x.
persisted: on x held by the workers, beside the plain call with as many threads.

Exits with 1 if a worker was restarted, a result is wrong, or the second setting takes more than 3
times as long as the plain call.

example:
  python -m benchmarks.out_of_core parquet --rows 20000000 --memory 2GB --nlambda 100
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import dask.array as da
import dask.dataframe as dd
import numpy as np
from dask.utils import parse_bytes
from distributed import Client, LocalCluster, wait

import enpath_py as ep

MOST_RATIO = 3


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.out_of_core",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("setting", nargs="?", choices=["parquet", "persisted"], help="both, by default")
    add("--rows", type=int, help="by default 3,500,000 from files, and 2,000,000 persisted")
    add("--columns", type=int, default=50)
    add("--block-rows", type=int, help="by default 50,000 from files, and 125,000 persisted")
    add("--workers", type=int, default=2)
    add("--memory", default="650MB", help="the limit for each worker, from files")
    add("--nlambda", type=int, default=10, help="from files, where every round reads them all")
    return parser.parse_args()


def _peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def _timed(name: str, call: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    result = call()
    seconds = time.perf_counter() - started
    print(f"  {name:<22}{seconds:8.1f} s", flush=True)
    return result, seconds


@contextmanager
def _cluster(workers: int, memory: str) -> Iterator[Client]:
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=memory,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        yield client


def _draw(rows: int, block: int, options: argparse.Namespace) -> tuple[Any, Any, Any]:
    """x, y, and the coefficients that made y."""
    rows, block = options.rows or rows, options.block_rows or block
    columns, random = options.columns, da.random.default_rng(0)
    truth = np.where(np.arange(columns) < 10, 1 / np.arange(1, columns + 1), 0)
    x = random.standard_normal((rows, columns), chunks=(block, columns))
    link = x.map_blocks(np.dot, truth, drop_axis=1, dtype=float)
    print(f"  x is {rows:,} by {columns:,}, or {x.nbytes / 1e9:.2f} GB")
    return x, link + random.logistic(size=rows, chunks=block) > 0, truth


def _from_parquet(options: argparse.Namespace) -> bool:
    x, y, truth = _draw(3_500_000, 50_000, options)
    names = [f"x{at}" for at in range(options.columns)]
    limit = options.workers * parse_bytes(options.memory) / 1e9
    print(f"  {options.workers} worker(s) of one thread have {limit:.2f} GB together")
    with tempfile.TemporaryDirectory() as folder:
        table = dd.from_dask_array(
            da.concatenate([x, y[:, None]], 1).rechunk({1: -1}), [*names, "y"]
        )
        plainly = {"write_index": False, "compression": None, "use_dictionary": False}
        _timed("writing the files", lambda: table.to_parquet(folder, **plainly))
        with _cluster(options.workers, options.memory) as client:
            processes, frame = client.run(os.getpid), dd.read_parquet(folder)
            path = {"nlambda": options.nlambda, "lambda_min_ratio": 0.002, "seed": 1}
            cv, _ = _timed(
                "on Dask", lambda: ep.cv_glmnet(frame[names], frame.y, "binomial", **path)
            )
            peak = max(client.run(_peak_gigabytes).values())
            restarted = client.run(os.getpid) != processes
    error = np.abs(cv.coef("lambda.min").to_numpy()[1:] - truth).max()
    print(f"  {len(cv.lambda_)} penalties took {cv.glmnet_fit.rounds} rounds")
    print(f"  a worker peaked at {peak:.2f} GB{' (one was restarted)' * restarted}")
    print(f"  largest error of a coefficient at lambda.min = {cv.lambda_min:.2g}: {error:.2g}")
    return not restarted and error < 15 * cv.lambda_min + 15 / np.sqrt(len(x))


def _persisted(options: argparse.Namespace) -> bool:
    x, y, _ = _draw(2_000_000, 125_000, options)
    with _cluster(options.workers, "auto") as client:
        x, y = client.persist([x, y])
        wait([x, y])
        cv, there = _timed("on Dask", lambda: ep.cv_glmnet(x, y, "binomial", seed=1))
        x, y = x.compute(), y.compute()
    plain, here = _timed(
        "the plain call", lambda: ep.cv_glmnet(x, y, "binomial", seed=1, n_jobs=options.workers)
    )
    same = cv.glmnet_fit.npasses == plain.glmnet_fit.npasses and np.allclose(
        cv.cvm, plain.cvm, rtol=1e-9, atol=0
    )
    print(f"  {len(cv.lambda_)} penalties took {cv.glmnet_fit.rounds} rounds")
    print(f"  the ratio is {there / here:.2f}, and the results {'agree' if same else 'DIFFER'}")
    return same and there <= MOST_RATIO * here


def main() -> int:
    options, passed = _parse_options(), True
    for name, run in [("parquet", _from_parquet), ("persisted", _persisted)]:
        if options.setting in (None, name):
            print(name)
            passed &= run(options)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
