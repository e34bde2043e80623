"""The core's random number generator. Callers check the arguments."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import ffi, lib

WORDS = 624

_POINTERS = {np.float64: ffi.typeof("double[]"), np.int64: ffi.typeof("int64_t[]")}


def _pointer(array: NDArray[Any]) -> Any:
    return ffi.from_buffer(_POINTERS[array.dtype.type], np.ascontiguousarray(array))


class Generator:
    """One generator state. The core runs without the GIL, so each call holds a lock."""

    def __init__(self, seed: int, rounding: bool) -> None:
        self._lock = threading.Lock()
        self._state = ffi.new("enp_stream *")
        lib.enp_stream_seed(self._state, seed % 2**32, rounding)

    @classmethod
    def resume(cls, words: NDArray[np.uint32], position: int, rounding: bool) -> "Generator":
        """The generator that has used `position` of its `words`."""
        generator = cls(0, rounding)
        generator._state.words, generator._state.next = words.tolist(), position
        return generator

    @property
    def rounding(self) -> bool:
        return bool(self._state.rounding)

    def state(self) -> tuple[NDArray[np.uint32], int]:
        with self._lock:
            return np.array(list(self._state.words), dtype=np.uint32), self._state.next

    def renew_lock(self) -> None:
        """For a forked child, where the thread that held the lock no longer exists."""
        self._lock = threading.Lock()

    def __getstate__(self) -> bytes:
        return bytes(ffi.buffer(self._state))

    def __setstate__(self, state: bytes) -> None:
        self._lock, self._state = threading.Lock(), ffi.new("enp_stream *")
        ffi.buffer(self._state)[:] = state

    def uniform(self, count: int) -> NDArray[np.float64]:
        return self._fill(np.empty(count), lib.enp_draw_uniform)

    def normal(self, count: int) -> NDArray[np.float64]:
        return self._fill(np.empty(count), lib.enp_draw_normal)

    def exponential(self, count: int) -> NDArray[np.float64]:
        return self._fill(np.empty(count), lib.enp_draw_exponential)

    def poisson(self, means: NDArray[np.float64]) -> NDArray[np.int64]:
        out = np.empty(len(means), dtype=np.int64)
        return self._fill(out, lib.enp_draw_poisson, _pointer(means))

    def binomial(
        self, trials: NDArray[np.float64], chances: NDArray[np.float64]
    ) -> NDArray[np.int64]:
        out = np.empty(len(trials), dtype=np.int64)
        return self._fill(out, lib.enp_draw_binomial, _pointer(trials), _pointer(chances))

    def classes(self, weights: NDArray[np.float64]) -> NDArray[np.int64]:
        out = np.empty(len(weights), dtype=np.int64)
        return self._fill(out, lib.enp_draw_classes, _pointer(weights), weights.shape[1])

    def positions(
        self, population: int, count: int, replace: bool, weights: NDArray[np.float64] | None
    ) -> NDArray[np.int64]:
        out = np.empty(count, dtype=np.int64)
        if weights is None:
            return self._fill(out, lib.enp_sample, population, replace)
        return self._fill(out, lib.enp_sample_weighted, population, _pointer(weights), replace)

    def _fill(self, out: NDArray[Any], draw: Any, *parameters: Any) -> NDArray[Any]:
        with self._lock:
            status = draw(self._state, *parameters, len(out), _pointer(out))
        if status == lib.ENP_NO_MEMORY:
            raise MemoryError("not enough memory to draw this sample")
        return out
