"""Dense x in the types that the core reads where they lie, so that none is widened to float64."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from .._support.types import Floats
from .arrays import is_pandas, to_floats

# The core's enp_element, in order.
ELEMENTS = tuple(map(np.dtype, ("f8", "f4", "i4", "i2", "i1", "u1")))
_HELD_AS = {np.dtype("f2"): np.dtype("f4"), np.dtype("u2"): np.dtype("i4")}
# A smaller frame is widened faster than pandas hands over its columns.
_LEAST_APART_ENTRIES = 1 << 20
# From here a column is worth a call of its own, which never copies it.
_LONG_COLUMN = 20_000


@dataclass(frozen=True)
class ColumnRuns:
    """A table as arrays side by side, each of its own type."""

    runs: list[np.ndarray[Any, Any]]
    shape: tuple[int, int]

    def widened(self) -> Floats:
        return np.concatenate([run.T for run in self.runs], dtype=np.float64).T


def as_stored(x: Any, name: str) -> np.ndarray[Any, Any] | ColumnRuns:
    """Anything that is not plain numbers of a narrow type becomes float64."""
    if type(x) in (np.ndarray, np.memmap):
        return _array(np.asarray(x), name)
    if not is_pandas(x, "DataFrame") or x.size < _LEAST_APART_ENTRIES:
        return to_floats(x, name)
    dtypes = x.dtypes.tolist()
    changes = [at for at in range(1, len(dtypes)) if dtypes[at] != dtypes[at - 1]]
    if not changes or not any(map(_is_narrow, set(dtypes))):
        return _run(x, name)
    starts = range(len(dtypes)) if len(x) >= _LONG_COLUMN else [0, *changes]
    runs = [_run(x.iloc[:, first:end], name) for first, end in pairwise([*starts, len(dtypes)])]
    return ColumnRuns(runs, x.shape)


def _is_narrow(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and (dtype in ELEMENTS[1:] or dtype in (bool, *_HELD_AS))


def _run(frame: Any, name: str) -> np.ndarray[Any, Any]:
    narrow = _is_narrow(frame.dtypes.iloc[0])
    return _array(frame.to_numpy(), name) if narrow else to_floats(frame, name)


def _array(array: np.ndarray[Any, Any], name: str) -> np.ndarray[Any, Any]:
    if array.dtype == np.float64 or not _is_narrow(array.dtype):
        return to_floats(array, name)
    if array.dtype == bool:
        return array.view(np.int8)
    return np.require(array, _HELD_AS.get(array.dtype), "A")
