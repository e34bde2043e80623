"""Fits side by side, in threads and in forked processes."""

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
from every_family import FAMILIES, coefficients, problem
from threadpoolctl import threadpool_info, threadpool_limits

import enpath_py as ep
from enpath_py._core import blas, runtime
from enpath_py._core.blas import one_blas_thread
from enpath_py._support import cores
from enpath_py._support.threads import Work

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


def test_a_blas_with_64_bit_integers_is_not_given_32_bit_ones(monkeypatch):
    from scipy.linalg import cython_blas

    monkeypatch.setattr(runtime, "kernels", "portable")
    x, y, _ = problem("gaussian", 5000, 60)
    wanted = ep.glmnet(x, y, **SHORT)
    assert blas.routine("dgemm")
    idle, signature = ctypes.CFUNCTYPE(None)(lambda: None), b"void (char *, char *, int64_t *)"
    new = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    capsule = new(("PyCapsule_New", ctypes.pythonapi))(idle, signature, None)
    monkeypatch.setattr(cython_blas, "__pyx_capi__", {"dsyrk": capsule, "dgemm": capsule})
    monkeypatch.setattr(blas, "routine", blas.routine.__wrapped__)
    np.testing.assert_allclose(ep.glmnet(x, y, **SHORT).dev_ratio, wanted.dev_ratio, atol=1e-12)


@pytest.fixture
def eight_cores(monkeypatch):
    """A container that sees 64 cores and may use 8."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cores._within_quota.cache_clear()
    yield
    cores._within_quota.cache_clear()


def threads_of_a_call(n_jobs=None):
    with Work(n_jobs) as work:
        return work.threads


@pytest.mark.usefixtures("eight_cores")
class TestThreadsOfACall:
    def test_the_quota_bounds_all_but_a_number(self):
        assert [threads_of_a_call(n_jobs) for n_jobs in (None, -1, -2, 20)] == [8, 8, 7, 20]

    @pytest.mark.parametrize(
        ("value", "wanted"),
        [("1", 1), (" 3 ", 3), ("4,2", 4), ("99", 8), ("", 8), ("0", 8), ("-1", 8), ("all", 8)],
    )
    def test_omp_num_threads(self, monkeypatch, value, wanted):
        monkeypatch.setenv("OMP_NUM_THREADS", value)
        assert (threads_of_a_call(), threads_of_a_call(5)) == (wanted, 5)

    def test_threadpool_limits(self, monkeypatch):
        with threadpool_limits(3):
            with threadpool_limits(1):
                assert (threads_of_a_call(), threads_of_a_call(5)) == (1, 5)
            assert threads_of_a_call() == 3
        assert threads_of_a_call() == 8
        monkeypatch.setenv("OMP_NUM_THREADS", "2")
        with threadpool_limits(4, user_api="enpath"):
            assert threads_of_a_call() == 4
        assert threads_of_a_call() == 2

    def test_our_hold_on_blas_is_no_limit(self):
        with one_blas_thread:
            assert threads_of_a_call() == 8

    def test_a_second_call_takes_only_the_cores_that_are_left(self):
        with ThreadPoolExecutor(1) as pool:
            for n_jobs, left in [(None, 1), (3, 5)]:
                with Work(n_jobs):
                    assert pool.submit(threads_of_a_call).result() == left
            assert pool.submit(threads_of_a_call).result() == 8

    def test_a_nested_call_has_the_outer_one_s_threads_and_leaves_them_reserved(self):
        with ThreadPoolExecutor(1) as pool, Work(6) as outer:
            assert (threads_of_a_call(), threads_of_a_call(2)) == (6, 2)
            assert outer.map(lambda *_: threads_of_a_call(), range(3)) == [2, 2, 2]
            assert pool.submit(threads_of_a_call).result() == 2
            with Work() as inner:
                outer.cancelled = True
                assert inner.stopped()

    def test_cores_that_an_interrupted_call_kept_are_free_for_the_next(self):
        Work(3).__enter__()
        assert threads_of_a_call() == 8


def test_a_first_fit_on_a_thread_that_outlives_the_main_one(run_apart):
    printed = run_apart("""
        import threading

        def fit():
            threading.main_thread().join()
            print(ep.glmnet(*problem("gaussian")[:2], nlambda=3).lambda_.size)

        threading.Thread(target=fit).start()
    """)
    assert printed.split() == ["3"]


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
