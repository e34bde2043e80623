"""Arguments that name columns of x, or have an entry for each."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._types import Floats, Ints
from .arrays import as_pandas, is_pandas, not_finite, to_floats
from .matrix import Matrix


def positions(value: Any, x: Matrix, name: str) -> Ints:
    """Positions from 0, out of positions, column names or a mask."""
    width = x.shape[1]
    if isinstance(value, (set, frozenset, Mapping)):
        value = list(value)
    array = np.asarray(value).ravel()
    if array.dtype.kind == "b":
        return np.flatnonzero(by_column(value, x, name, 0.0))
    if array.dtype.kind not in "iuf":
        return _named_positions(np.asarray(value, dtype=object).ravel().tolist(), x, name)
    wrong = ~((array >= 0) & (array < width) & (array == np.round(array)))
    if wrong.any():
        raise ValueError(
            f"{name} holds {array[wrong][0]}, but positions count from 0 to {width - 1}"
        )
    result = array.astype(np.intp)
    if x.names is not None:
        labels = set(x.names)
        for at in result.tolist():
            if at in labels and x.names[at] != at:
                raise ValueError(
                    f"{at} in {name} is both a position and the name of another column; "
                    "pass a mask, or give the columns text names"
                )
    return result


def _named_positions(items: list[Any], x: Matrix, name: str) -> Ints:
    found: dict[Any, list[int]] = {}
    for at, label in enumerate(x.names or default_names(x.shape[1])):
        found.setdefault(label, []).append(at)
    result = []
    for item in items:
        if isinstance(item, (int, np.integer)):
            result.append(positions(item, x, name)[0])
        elif len(found.get(item, ())) == 1:
            result.append(found[item][0])
        else:
            how_many = "several columns" if item in found else "no column"
            raise ValueError(f"{name} names {item!r}, but x has {how_many} of that name")
    return np.array(result, dtype=np.intp)


def default_names(width: int) -> list[str]:
    return [f"V{number}" for number in range(1, width + 1)]


def by_column(value: Any, x: Matrix, name: str, default: float, *, repeat: bool = False) -> Floats:
    """A new array with a number for each column. Infinities are allowed.

    A dict or a labelled Series is matched by name, and columns that it omits get `default`.
    """
    width = x.shape[1]
    if is_pandas(value, "Series") and x.names is not None:
        labels = tuple(value.index.tolist())
        if labels not in (x.names, tuple(range(width))):
            value = dict(zip(labels, value, strict=True))
    if isinstance(value, Mapping):
        result = np.full(width, default)
        result[positions(list(value), x, name)] = to_floats(list(value.values()), name)
    else:
        result = to_floats(as_pandas(value), name).flatten()
        if repeat and len(result) == 1:
            result = np.full(width, result[0])
        if len(result) != width:
            raise ValueError(f"{name} has length {len(result)}, but x has {width} columns")
    if np.isnan(result).any():
        raise not_finite(name, np.nan, f"position {np.argmax(np.isnan(result))}")
    return result
