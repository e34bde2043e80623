"""Fits side by side, in threads and in forked processes."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
from every_family import FAMILIES, coefficients, problem
from threadpoolctl import threadpool_info

import enpath_py as ep
from enpath_py._core import runtime
from enpath_py._core.blas import one_blas_thread
from enpath_py._support.threads import Work, usable_cores

SHORT = {"nlambda": 8, "lambda_min_ratio": 0.2}


def bits(x, y, options, n_jobs):
    cv = ep.cv_glmnet(x, y, **options, **SHORT, nfolds=4, seed=1, n_jobs=n_jobs)
    return [each.tobytes() for each in (coefficients(cv.glmnet_fit), cv.cvm, cv.predict(x))]


@pytest.mark.parametrize("shape", [(5000, 41), (90, 2300)], ids=["tall", "wide"])
@pytest.mark.parametrize("storage", [np.array, sp.csc_array], ids=["dense", "sparse"])
def test_eight_threads_at_once_equal_one_after_another(storage, shape):
    problems = [problem(family, *shape, density=0.3) for family in FAMILIES]
    x = storage(problems[0][0])  # the same for each family, and shared by all the threads
    serial = [bits(x, y, options, 1) for _, y, options in problems]
    with ThreadPoolExecutor(8) as pool:
        for n_jobs in (None, 3):
            together = [pool.submit(bits, x, y, options, n_jobs) for _, y, options in problems]
            assert [each.result() for each in together] == serial


def test_overlapping_fits_leave_blas_threads_as_they_were(monkeypatch):
    monkeypatch.setattr(runtime, "kernels", "portable")  # the widest kernels do without BLAS
    x, y, options = problem("gaussian", 5000, 60)
    wanted = bits(x, y, options, 1)
    before = threadpool_info()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: bits(x, y, options, None), range(16))) == [wanted] * 16
    assert {each["filepath"]: each for each in threadpool_info()} == {
        each["filepath"]: each for each in before
    }


def test_blas_is_held_and_released_whichever_threads_come_first_and_last():
    def counts():
        return {each["num_threads"] for each in threadpool_info() if "scipy" in each["prefix"]}

    with one_blas_thread:
        pass
    before = counts()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(one_blas_thread.__enter__).result()
        assert counts() <= {1}
        one_blas_thread.__exit__()
        assert counts() == before
        one_blas_thread.__enter__()
        assert counts() <= {1}
        pool.submit(one_blas_thread.__exit__).result()
        assert counts() == before


def test_a_second_call_takes_only_the_cores_that_are_left():
    def threads_of_a_call():
        with Work() as work:
            return work.threads

    with ThreadPoolExecutor(1) as pool:
        with Work() as first:
            assert (first.threads, pool.submit(threads_of_a_call).result()) == (usable_cores(), 1)
        assert pool.submit(threads_of_a_call).result() == usable_cores()


def test_cores_that_an_interrupted_call_kept_are_free_for_the_next():
    Work().__enter__()
    with Work() as work:
        assert work.threads == usable_cores()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.skipif(
    bool(os.environ.get("ENPATH_SANITIZED")),
    reason="the sanitizer's own locks do not survive a fork",
)
def test_workers_forked_in_the_middle_of_a_fit(run_apart):
    run_apart("""
        import multiprocessing, threading
        from enpath_py._core import runtime
        from enpath_py._support.threads import Work

        runtime.kernels = "portable"  # so that BLAS and its lock are in use
        x, y, options = problem("binomial", 5000, 41)

        def curve(_=None):
            return ep.cv_glmnet(x, y, **options, nlambda=8, nfolds=3, seed=1).cvm.tolist()

        def in_worker(_):
            with Work() as work:
                threads = work.threads
            return threads, curve()

        def keep_fitting():
            while not finished.is_set():
                curve()

        wanted, finished = curve(), threading.Event()
        busy = threading.Thread(target=keep_fitting, daemon=True)
        busy.start()
        for _ in range(8):
            with multiprocessing.get_context("fork").Pool(2) as pool:
                assert pool.map_async(in_worker, range(2)).get(120) == [(1, wanted)] * 2
        finished.set()
        busy.join()
    """)
