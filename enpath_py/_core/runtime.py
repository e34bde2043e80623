"""One call into the core: its kernels, threads, callbacks and status."""

import os
from typing import Any

import numpy as np

from .._support.threads import Cancelled, Work
from ._native import ffi, lib

KERNEL_SETS = {
    name: code
    for name in ("scalar", "portable", "avx2", "avx512")
    if lib.enp_kernels_available(code := getattr(lib, f"ENP_{name.upper()}"))
}


def _starting_kernels() -> str:
    name = os.environ.get("ENPATH_KERNELS") or list(KERNEL_SETS)[-1]
    if name not in KERNEL_SETS:
        raise ImportError(f"ENPATH_KERNELS is {name!r}, but this machine has {list(KERNEL_SETS)}")
    return name


kernels = _starting_kernels()
may_round = True  # the campaign turns this off, to hold rounded columns against float64
allocator = ffi.new("enp_allocator *")  # malloc and free, unless a test replaces it

_RUNTIME = ffi.typeof("enp_runtime *")
_ELEMENTS = {
    np.dtype(dtype): ffi.typeof(f"{name}[]")
    for dtype, name in [("f8", "double"), ("i4", "int32_t"), ("i8", "int64_t"), ("?", "bool")]
}


def aligned(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """An array that was unpickled in place, as Dask does it, can start at any byte."""
    return array if array.flags.aligned else array.copy("K")


def pointer_to(array: Any, dtype: Any = np.float64) -> Any:
    """To `array` in C order. It keeps the array, or the copy that it needed, alive."""
    array = aligned(np.ascontiguousarray(array, dtype))
    return ffi.from_buffer(_ELEMENTS[array.dtype], array)


class RecyclingWork(Work):
    """One thread, for many short calls. Each reuses the last one's memory, which the system's
    allocator would hand back and fault in again, as Dask's workers tell it to."""

    def __init__(self) -> None:
        super().__init__()
        spares = ffi.new("void **")
        own = ffi.new("enp_allocator *", (allocator.allocate, allocator.release, spares))
        self.allocator = ffi.gc(own, lambda own, _kept=spares: lib.enp_release_spares(own))


class Call:
    """Keeps alive what the core points at, and carries errors out of callbacks."""

    __slots__ = ("_held", "custom", "error", "handle", "runtime", "work")

    def __init__(self, work: Work) -> None:
        self.work = work
        self.error: BaseException | None = None
        self.custom: Any = None
        self._held: list[Any] = []

    def __enter__(self) -> "Call":
        self.handle = ffi.new_handle(self)
        self.runtime = ffi.new(
            _RUNTIME,
            (
                self.work.threads,
                KERNEL_SETS[kernels],
                ffi.NULL,
                ffi.NULL,
                _POLL,
                self.handle,
                (self.work.allocator or allocator)[0],
            ),
        )
        return self

    def __exit__(self, *exception: object) -> None:
        self.handle = self.error = None  # or the cycle would keep the arrays until a collection

    def hold(self, value: Any) -> Any:
        self._held.append(value)
        return value

    def pointer(self, array: Any, dtype: Any = np.float64) -> Any:
        """To `array` in C order, valid while this object lives. None gives NULL."""
        return ffi.NULL if array is None else self.hold(pointer_to(array, dtype))

    def check(self, status: int) -> None:
        """Raises for the statuses that any call can end with."""
        if self.error is not None:
            raise self.error
        if status == lib.ENP_CANCELLED:
            raise Cancelled
        if status == lib.ENP_NO_MEMORY:
            raise MemoryError("not enough memory for this fit")


def keep_error(kind: type, error: BaseException, traceback: Any) -> None:
    """An exception in a callback, Ctrl-C included, is raised once the core has returned."""
    ffi.from_handle(traceback.tb_frame.f_locals["handle"]).error = error


@ffi.def_extern(error=True, onerror=keep_error)  # type: ignore[untyped-decorator]
def on_poll(handle: Any, points_done: int) -> bool:
    work: Work = ffi.from_handle(handle).work
    work.progress.reach_point(points_done)
    return work.stopped()


_POLL = lib.on_poll
