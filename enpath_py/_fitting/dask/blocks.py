"""Cutting x, and the arguments over its rows, into the same blocks."""

import operator
from typing import Any, NamedTuple

import dask
import numpy as np

from ..._inputs.arrays import is_pandas, is_sparse

_MERGED_AT_ONCE = 4


class Blocks(NamedTuple):
    """A Dask collection as delayed runs of whole rows."""

    parts: list[Any]
    ends: list[int]

    @property
    def row_count(self) -> int:
        return self.ends[-1]

    def between(self, start: int, stop: int) -> Any:
        """Those rows, delayed."""
        first, last = np.searchsorted(self.ends, [start, stop - 1], side="right").tolist()
        edges = [0, *self.ends[: last + 1]][first:]
        return dask.delayed(_joined)(edges, start, stop, *self.parts[first : last + 1])


def is_array(collection: Any) -> bool:
    """It asks the type, because a frame has each of its columns as an attribute."""
    return hasattr(type(collection), "chunks")


def read_blocks(collections: dict[str, Any], scheduler: Any) -> dict[str, Blocks]:
    """Rows that Dask has not counted are counted, all in one pass."""
    parts, lengths = {}, {}
    for name, value in collections.items():
        parts[name], lengths[name] = split_rows(value, name)
    (lengths,) = dask.compute(lengths, scheduler=scheduler)
    return {name: Blocks(parts[name], np.cumsum(lengths[name]).tolist()) for name in parts}


def split_rows(value: Any, name: str) -> tuple[list[Any], list[Any]]:
    """The blocks, and their lengths, which are delayed if Dask does not know them."""
    # Unoptimised, so that x and y share the tasks that they come from. Apart, each might run its
    # own shuffle and get its rows in another order.
    if is_array(value):
        if value.ndim not in (1, 2):
            raise ValueError(f"{name} must have one or two dimensions, not shape {value.shape}")
        known = not np.isnan(value.shape[0])
        if value.ndim == 2 and value.numblocks[1] > 1:
            value = value.rechunk({0: "auto", 1: -1} if known else {1: -1})
        parts = value.to_delayed(optimize_graph=False).ravel().tolist()
        if known:
            return parts, list(value.chunks[0])
    else:
        parts = value.to_delayed(optimize_graph=False)
    return parts, [dask.delayed(_length)(part) for part in parts]


def _length(part: Any) -> int:
    return int(part.shape[0])


def rows_between(value: Any, start: int, stop: int) -> Any:
    """Those rows of an argument: its `Blocks`, or an array or Series in memory."""
    if isinstance(value, Blocks):
        return value.between(start, stop)
    return None if value is None else dask.delayed(_sliced(value, start, stop), traverse=False)


def _sliced(part: Any, start: int, stop: int) -> Any:
    return part.iloc[start:stop] if hasattr(part, "iloc") else part[start:stop]


def _joined(edges: list[int], start: int, stop: int, *parts: Any) -> Any:
    if list(map(_length, parts)) != list(map(operator.sub, edges[1:], edges)):
        raise ValueError(
            "a block of the Dask data has another number of rows than was declared or counted; "
            "it must give the same rows each time that it is computed"
        )
    if edges == [start, stop]:
        return parts[0]
    return concatenate(
        [
            _sliced(part, max(0, start - edge), stop - edge)
            for part, edge in zip(parts, edges, strict=False)
        ]
    )


def reduce_tree(merge: Any, tasks: list[Any]) -> list[Any]:
    """To a few, for the caller to merge. The tree is fixed, so the workers do not affect it."""
    merged = dask.delayed(merge)
    while len(tasks) > _MERGED_AT_ONCE:
        groups = range(0, len(tasks), _MERGED_AT_ONCE)
        tasks = [merged(*tasks[at : at + _MERGED_AT_ONCE]) for at in groups]
    return tasks


def concatenate(parts: list[Any]) -> Any:
    if is_pandas(parts[0], "Series") or is_pandas(parts[0], "DataFrame"):
        import pandas as pd

        return pd.concat(parts)
    if any(map(is_sparse, parts)):
        import scipy.sparse as sp

        return sp.vstack(parts, "csr")
    masked = any(isinstance(part, np.ma.MaskedArray) for part in parts)
    return np.ma.concatenate(parts) if masked else np.concatenate(parts)
