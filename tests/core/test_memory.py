"""The core gives back all that it takes, whichever way a call ends."""

import gc
import itertools
from contextlib import suppress

import numpy as np
import pytest
import scipy.sparse as sp
from enpath_py._core._native import ffi
from every_family import FAMILIES, coefficients, problem

import enpath_py as ep
from enpath_py._core import runtime
from enpath_py._support.threads import Work


class Heap:
    """An allocator that can refuse one request. Its blocks start as NaN, to expose any reading
    of memory that was never written."""

    def __init__(self):
        self.blocks = {}
        self.strays = []
        self.refuse(None)
        self.callbacks = (
            ffi.callback("void *(size_t)", self._allocate),
            ffi.callback("void(void *)", self._release),
        )

    def refuse(self, number):
        self._requests, self._to_refuse, self.has_refused = itertools.count(), number, False

    def _allocate(self, size):
        if next(self._requests) == self._to_refuse:
            self.has_refused = True
            return ffi.NULL
        block = np.full(size, 0xFF, np.uint8)
        self.blocks[block.ctypes.data] = block
        return ffi.cast("void *", block.ctypes.data)

    def _release(self, pointer):
        if (
            pointer != ffi.NULL
            and self.blocks.pop(int(ffi.cast("uintptr_t", pointer)), None) is None
        ):
            self.strays.append(pointer)


@pytest.fixture
def heap(monkeypatch):
    heap = Heap()
    monkeypatch.setattr(runtime, "allocator", ffi.new("enp_allocator *", heap.callbacks))
    gc.disable()  # memory must come back at once, not at some later collection
    yield heap
    gc.enable()
    gc.collect()
    assert not heap.strays


def fail_each_allocation(heap, call):
    """`call` gives an array that does not keep its fit alive."""
    wanted = call()
    for number in itertools.count():
        heap.refuse(number)
        try:
            found = call()
        except MemoryError:
            found = None
        assert (found is None) == heap.has_refused
        assert not heap.blocks, f"a leak after allocation {number} failed"
        if found is not None:
            break
    assert number > 2
    assert np.array_equal(found, wanted)


def short_problem(family, storage, shape):
    x, y, options = problem(family, *shape, density=0.5)
    return storage(x), y, options | {"nlambda": 4, "lambda_min_ratio": 0.5}


# Small arrays share a block, so each shape has one side long enough for arrays to get their own.
shapes = pytest.mark.parametrize("shape", [(1600, 12), (36, 2100)], ids=["tall", "wide"])
storages = pytest.mark.parametrize("storage", [np.array, sp.csc_array], ids=["dense", "sparse"])


@shapes
@storages
@pytest.mark.parametrize("family", FAMILIES)
def test_each_allocation_of_a_path_can_fail(heap, family, storage, shape):
    x, y, options = short_problem(family, storage, shape)
    options |= {"lower_limits": -1, "weights": np.linspace(1, 2, len(y))}
    fail_each_allocation(heap, lambda: ep.glmnet(x, y, **options).predict(x))


@storages
@pytest.mark.parametrize("family", FAMILIES)
def test_each_allocation_of_cross_validation_can_fail(heap, family, storage):
    x, y, options = short_problem(family, storage, (1100, 30))
    options |= {"foldid": np.arange(len(y)) % 3, "n_jobs": 3}
    fail_each_allocation(heap, lambda: ep.cv_glmnet(x, y, **options).cvm)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_each_allocation_of_a_relaxed_fit_can_fail(heap, family):
    x, y, options = short_problem(family, np.array, (1100, 30))
    options |= {"relax": True, "n_jobs": 2}
    fail_each_allocation(heap, lambda: ep.glmnet(x, y, **options).predict(x, gamma=0))


@pytest.mark.parametrize("family", ["gaussian", "multinomial"])
def test_each_allocation_of_a_path_of_large_models_can_fail(heap, family):
    x, y, options = short_problem(family, np.array, (36, 2100))
    fail_each_allocation(heap, lambda: ep.glmnet(x, y, **options, alpha=0).predict(x))


@pytest.mark.parametrize("kernels", runtime.KERNEL_SETS)
def test_each_allocation_of_a_threaded_fit_can_fail(heap, monkeypatch, kernels):
    monkeypatch.setattr(runtime, "kernels", kernels)
    x, y, _ = problem("gaussian", 4000, 60)
    fail_each_allocation(heap, lambda: coefficients(ep.glmnet(x, y, n_jobs=3)))


@pytest.mark.filterwarnings("ignore::enpath_py.ConvergenceWarning")
@storages
@pytest.mark.parametrize("family", FAMILIES)
def test_errors_and_short_paths_leak_nothing(heap, family, storage):
    x, y, options = problem(family, 300, 20)
    for values, more in [(x * np.nan, {}), (x * 0, {}), (x, {"maxit": 9}), (x, {"pmax": 1})]:
        with suppress(ValueError):
            ep.cv_glmnet(storage(values), y, **options, **more, nfolds=3, seed=1, n_jobs=2)
        assert not heap.blocks


def test_the_core_is_never_given_an_unaligned_array():
    unaligned = np.frombuffer(bytes(1) + np.arange(6.0).tobytes(), offset=1)
    with runtime.Call(Work()) as call:
        pointer = call.pointer(unaligned)
        assert int(ffi.cast("uintptr_t", pointer)) % 8 == 0
        assert list(pointer) == list(range(6))


def test_an_interrupt_leaks_nothing(heap, monkeypatch):
    def interrupt(work):
        raise KeyboardInterrupt

    monkeypatch.setattr(Work, "stopped", interrupt)
    x, y, _ = problem("gaussian", 60, 2)
    x[:, 1] = x[:, 0] + 1e-6 * x[:, 1]
    try:
        ep.glmnet(x, y, lambda_=0, thresh=1e-300, maxit=10**10)
    except KeyboardInterrupt:
        assert heap.blocks  # the traceback still holds the design
    else:
        pytest.fail("the fit was not interrupted")
    assert not heap.blocks


def test_memory_is_flat_over_ten_thousand_fits(run_measured):
    run_measured("""
        import gc
        problems = [problem(family, 40, 4) for family in FAMILIES]
        problems += [(sp.csc_array(x), y, options) for x, y, options in problems]

        def fit(count):
            for at in range(count):
                x, y, options = problems[at % len(problems)]
                fitted = ep.glmnet(x, y, **options, nlambda=3, lambda_min_ratio=0.5)
                fitted.predict(x)
            gc.collect()
            return peak_megabytes(), sys.getallocatedblocks()

        (size, objects), (later_size, later_objects) = fit(1000), fit(10_000)
        assert later_size - size < 1, (size, later_size)
        assert later_objects - objects < 1000, (objects, later_objects)
    """)
