"""SciPy's BLAS, for the Gram matrices of processors that our own kernel is not tuned for."""

import ctypes
import os
import threading
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from ._native import ffi


@cache
def routine(name: str) -> Any:
    """Its address, or NULL if its integers are not the C ints that the core passes."""
    from scipy.linalg import cython_blas

    capsule = vars(cython_blas)["__pyx_capi__"][name]
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    signature = name_of(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    if b", int *" not in signature:
        return ffi.NULL
    address = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, signature)
    return ffi.cast("void *", address)


@cache
def _controller() -> Any:
    routine("dgemm")  # a controller sees only the libraries that are already loaded
    return ThreadpoolController().select(user_api="blas")


def _let_other_threads_set_limits() -> None:
    """threadpoolctl ignores all but the last thread to set a limit, until that leaves a `with`."""
    with _controller().select(user_api=[]).limit():
        pass


class _OneThread:
    """Holds BLAS at one thread, because its bits depend on its thread count.

    The limit is process-wide, so it is lifted when the last holder leaves.
    """

    def __init__(self) -> None:
        self._holders = 0
        self._limit: Any = None
        self._renew_lock()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._renew_lock)

    def _renew_lock(self) -> None:
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        with self._lock:
            if self._holders == 0:
                self._limit = _controller().limit(limits=1)
                _let_other_threads_set_limits()
            self._holders += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._holders -= 1
            if self._holders == 0:
                self._limit.restore_original_limits()
                _let_other_threads_set_limits()


one_blas_thread = _OneThread()
