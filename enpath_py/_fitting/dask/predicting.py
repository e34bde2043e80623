"""Lazy predictions, a block at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dask
import numpy as np

from ..._inputs.arrays import is_dask
from ..._inputs.row_order import require_one_order
from ..._inputs.rows import Rows
from .blocks import is_array, read_blocks, rows_between, split_rows


def predict_lazily(
    of_block: Callable[[Any, Any], Any], newx: Any, newoffset: Any, channels: int, labels: Any
) -> Any:
    """`of_block` takes rows in memory and their offset.

    An array gives an array. A frame gives a Series, or a frame with `labels`, on its index.
    """
    if newx.ndim != 2:
        raise ValueError(f"newx must be two-dimensional, but has {newx.ndim} dimension(s)")
    require_one_order({"newx": newx, "newoffset": newoffset})
    sample = of_block(_one_row(newx), None if newoffset is None else np.zeros((1, channels)))[:0]
    if sample.ndim == 3 and not is_array(newx):
        raise ValueError(
            "a Dask frame cannot hold rows by classes by penalties; pass one number as s, or "
            "newx.to_dask_array()"
        )
    task = partial(_predicted, of_block, sample, labels)
    if newoffset is None and not is_array(newx):
        return newx.map_partitions(task, meta=task(newx._meta))
    if newoffset is None:
        blocks, lengths = split_rows(newx, "newx")
        parts = list(map(dask.delayed(task), blocks))
    else:
        parts, lengths = _with_offset(dask.delayed(task), newx, newoffset)
    if not is_array(newx):
        import dask.dataframe as dd

        return dd.from_delayed(parts, task(newx._meta), newx.divisions, verify_meta=False)
    import dask.array as da

    shapes = [(np.nan if dask.is_dask_collection(n) else n, *sample.shape[1:]) for n in lengths]
    return da.concatenate(list(map(partial(da.from_delayed, meta=sample), parts, shapes)))


def _one_row(newx: Any) -> Any:
    """Of zeros, with which the columns are checked at once."""
    if is_array(newx):
        if np.isnan(newx.shape[1]):
            raise ValueError("the columns of newx are not counted; call newx.compute_chunk_sizes()")
        return np.zeros((1, newx.shape[1]))
    import pandas as pd

    return pd.DataFrame(0.0, [0], newx.columns)


def _with_offset(task: Any, newx: Any, newoffset: Any) -> tuple[list[Any], list[int]]:
    """Rows that Dask has not counted are counted now, to match the offset to them."""
    lazy = {"newoffset": newoffset} if is_dask(newoffset) else {}
    blocks = read_blocks({"newx": newx, **lazy}, None)
    x = blocks["newx"]
    offset: Any = blocks.get("newoffset", newoffset)
    if not lazy and not hasattr(offset, "iloc"):
        offset = np.asanyarray(offset)
    Rows(x.row_count, owner="newx").check(
        (), (offset.row_count,) if lazy else offset.shape, "newoffset"
    )
    spans = list(zip([0, *x.ends], x.ends, strict=False))
    parts = [
        task(part, rows_between(offset, start, stop) if start < stop else None)
        for part, (start, stop) in zip(x.parts, spans, strict=True)
    ]
    return parts, [stop - start for start, stop in spans]


def _predicted(of_block: Any, sample: Any, labels: Any, x: Any, offset: Any = None) -> Any:
    values = of_block(x, offset) if x.shape[0] else sample
    if not hasattr(x, "iloc"):
        return values
    import pandas as pd

    return pd.Series(values, x.index) if values.ndim == 1 else pd.DataFrame(values, x.index, labels)
