"""What the workers run: a block of rows to a sketch of each fold, and sketches to one."""

from collections import defaultdict
from typing import Any

import numpy as np

from ..._core.blas import one_blas_thread
from ..._inputs.arrays import not_finite, place, to_floats
from ..._inputs.matrix import read_matrix
from ..._inputs.rows import Rows
from ..._support.types import Floats
from .sketch import Sketch, merge, most_rows, sketch

Sketches = dict[Any, Sketch]  # by fold label, of the columns of x and then y less its offset

MOST_ENTRIES = 2**28  # in the sketches of all the folds
_SLAB_ENTRIES = 2**20  # copied at a time, so that a block needs little memory beyond its own


def require_room(row_count: int, width: int, fold_count: int) -> None:
    """`width` is that of x."""
    entries = min(row_count, fold_count * most_rows(width + 1)) * (width + 1)
    if entries > MOST_ENTRIES:
        raise ValueError(
            f"the moments of {width:,} columns in {fold_count:,} fold(s) would take "
            f"{entries / 2**27:.1f} GiB or more, and the limit for Dask data is "
            f"{MOST_ENTRIES // 2**27} GiB; use fewer columns or folds, or pass the data in memory"
        )


def sketch_block(start: int, x: Any, y: Any, weights: Any, offset: Any, foldid: Any) -> Sketches:
    """`start` is the block's first row, for messages."""
    matrix = read_matrix(x)
    count, width = matrix.shape
    rows = Rows(count, matrix.index)
    target = _vector(y, "y", rows, start)
    if offset is not None:
        target = target - _vector(offset, "offset", rows, start)
    weights = np.ones(count) if weights is None else _vector(weights, "weights", rows, start)
    if weights.min() < 0:
        at = int(np.argmax(weights < 0))
        raise ValueError(
            f"weights must not be negative, but is {weights[at]:g} at position {start + at}"
        )
    if foldid is None:
        codes, labels = np.zeros(count, np.uint8), np.zeros(1)
    else:
        codes, labels = in_block(start, rows.labels, foldid, "foldid")
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes)))
    require_room(count, width, sum(len(each) > 0 for each in members))

    values = matrix.values.tocsr() if matrix.is_sparse else matrix.values
    step = max(_SLAB_ENTRIES // (width + 1), 4 * most_rows(width + 1))
    sketches: Sketches = {}
    with one_blas_thread:
        for label, fold in zip(labels.tolist(), members, strict=False):
            for first in range(0, len(fold), step):
                slab = fold[first : first + step]
                table = np.column_stack([to_floats(values[slab], "x"), target[slab]])
                _require_finite(table[:, :-1], "x", start + slab, matrix.names)
                part = sketch(table, weights[slab])
                sketches[label] = merge([sketches[label], part]) if first else part
    return sketches


def merge_blocks(*blocks: Sketches) -> Sketches:
    parts = defaultdict(list)
    for block in blocks:
        for label, part in block.items():
            parts[label].append(part)
    row_count = sum(len(part.rows) for each in parts.values() for part in each)
    require_room(row_count, len(part.origin) - 1, len(parts))
    with one_blas_thread:
        return {label: merge(each) for label, each in parts.items()}


def _vector(value: Any, name: str, rows: Rows, start: int) -> Floats:
    numbers = to_floats(value, name)
    if numbers.size == rows.count:
        _require_finite(numbers.ravel(), name, range(start, start + rows.count))
    return in_block(start, rows.vector, value, name)


def in_block(start: int, read: Any, *arguments: Any) -> Any:
    try:
        return read(*arguments)
    except ValueError as error:
        raise ValueError(f"counting from row {start}, {error}") from error


def require_finite_rows(values: Any, start: int, names: Any) -> None:
    """Of a block of x."""
    step = 1 + _SLAB_ENTRIES // values.shape[1]
    for first in range(0, values.shape[0], step):
        slab = to_floats(values[first : first + step], "x")
        _require_finite(slab, "x", range(start + first, start + first + step), names)


def _require_finite(values: Floats, name: str, row_numbers: Any, names: Any = None) -> None:
    finite = np.isfinite(values)
    if not finite.all():
        at = [int(each) for each in np.unravel_index(finite.argmin(), finite.shape)]
        raise not_finite(name, values[tuple(at)], place([row_numbers[at[0]], *at[1:]], names))
