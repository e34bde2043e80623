"""Arguments that name columns of x, or have an entry for each."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from .._support.types import Floats, Ints
from .arrays import as_pandas, is_pandas, not_finite, to_floats
from .matrix import Matrix, default_names

_LOGICAL = (bool, np.bool_)


def positions(value: Any, x: Matrix, name: str) -> Ints:
    """Positions from 0, out of positions, column names or a mask (which may be a dict)."""
    if isinstance(value, Mapping) or _is_flagged_by_name(value, x):
        return _flagged(value, x, name)
    if hasattr(value, "__array__"):
        array = np.asarray(value).ravel()
        if x.names is None and array.dtype.kind in "iuf":
            _refuse_numeric_mask(array, x, name)
            return _in_range(array, x, name)
        items = array.tolist()
    elif isinstance(value, Iterable) and not isinstance(value, str):
        items = list(value)
        if len(items) == 1 and isinstance(items[0], np.ndarray):  # as np.where gives them
            return positions(items[0], x, name)
    else:
        items = [value]
    if items and all(isinstance(item, _LOGICAL) for item in items):
        return _flagged(value if hasattr(value, "iloc") else items, x, name)
    if all(isinstance(item, _LOGICAL) or _is_number(item) for item in items):
        _refuse_numeric_mask(np.array(items, dtype=float), x, name)
    return _look_up(items, x, name)


def _flagged(mask: Any, x: Matrix, name: str) -> Ints:
    flags = by_column(mask, x, name, 0.0)
    if (other := (flags != 0) & (flags != 1)).any():
        raise ValueError(
            f"{name} by column name must hold True or False (or 1 or 0), not {flags[other][0]:g}; "
            "or pass a list of the names"
        )
    return np.flatnonzero(flags)


def _is_flagged_by_name(value: Any, x: Matrix) -> bool:
    """A Series of numbers under x's names is a mask, unless each is its own column's position."""
    if not is_pandas(value, "Series") or value.dtype.kind not in "iuf" or value.empty:
        return False
    places = {label: at for at, label in enumerate(x.names or default_names(x.shape[1]))}
    labels = value.index.tolist()
    if any(map(_is_number, labels)) or not places.keys() >= set(labels):
        return False
    return len(labels) == x.shape[1] or value.tolist() != [places[label] for label in labels]


def _refuse_numeric_mask(values: np.ndarray[Any, Any], x: Matrix, name: str) -> None:
    if len(values) == x.shape[1] > 1 and ((values == 0) | (values == 1)).all():
        raise ValueError(
            f"{name} has a 0 or 1 for each column, which could be a mask or repeated positions; "
            "pass True and False for a mask, or each position once"
        )


def _in_range(array: np.ndarray[Any, Any], x: Matrix, name: str) -> Ints:
    width = x.shape[1]
    wrong = ~((array >= 0) & (array < width) & (array == np.round(array)))
    if wrong.any():
        raise ValueError(
            f"{name} holds {array[wrong][0]:.16g}, but positions count from 0 to {width - 1}"
        )
    return array.astype(np.intp)


def _is_number(item: Any) -> bool:
    return isinstance(item, (int, float, np.integer, np.floating)) and not isinstance(item, bool)


def _look_up(items: list[Any], x: Matrix, name: str, *, labels: bool = False) -> Ints:
    """A number can be a name or a position. Among pandas `labels`, the name wins."""
    if x.names is None and all(map(_is_number, items)):
        return _in_range(np.array(items, dtype=float), x, name)
    found: dict[Any, list[int]] = {}
    for at, label in enumerate(x.names or default_names(x.shape[1])):
        found.setdefault(label, []).append(at)
    result = []
    for item in items:
        named = found.get(item, []) if isinstance(item, Hashable) else []
        if _is_number(item) and not named:
            result.append(item)
        elif len(named) != 1:
            how_many = "several columns" if named else "no column"
            raise ValueError(f"{name} names {item!r:.60}, but x has {how_many} of that name")
        elif not labels and _is_number(item) and item != named[0] and item in range(x.shape[1]):
            raise ValueError(
                f"{item} in {name} is both a position and the name of another column; "
                "pass a pandas Series with a value for each name, or give the columns text names"
            )
        else:
            result.append(named[0])
    return _in_range(np.array(result, dtype=float), x, name)


def _labels_that_count(series: Any, x: Matrix) -> list[Any] | None:
    """None if the Series is to be read in order: its labels agree with x's, or say nothing."""
    labels = series.index.tolist()
    if tuple(labels) == x.names:
        return None
    numbers = list(range(len(labels)))
    if x.names is not None:
        return None if labels == numbers and set(labels) != set(x.names) else labels
    shuffled = labels != numbers and set(labels) == set(numbers) and len(labels) == x.shape[1]
    return labels if shuffled or set(labels) <= set(default_names(x.shape[1])) else None


def by_column(value: Any, x: Matrix, name: str, default: float, *, repeat: bool = False) -> Floats:
    """A new array with a number for each column. Infinities are allowed.

    A dict or a labelled Series is matched by name, and columns that it omits get `default`.
    """
    width = x.shape[1]
    value = as_pandas(value)
    if is_pandas(value, "DataFrame") and 1 in value.shape:
        value = value.iloc[:, 0] if value.shape[1] == 1 else value.iloc[0]
    at = None
    if isinstance(value, Mapping):
        at, value = _look_up(list(value), x, name), list(value.values())
    elif is_pandas(value, "Series") and (labels := _labels_that_count(value, x)) is not None:
        at = _look_up(labels, x, name, labels=True)
    result = to_floats(value, name)
    if result.size != max(result.shape, default=1):
        raise ValueError(f"{name} must have one number for each column, not shape {result.shape}")
    result = result.flatten()
    if at is not None:
        if len(np.unique(at)) != len(result):
            raise ValueError(f"{name} must give one number, once, for each column that it names")
        given, result = result, np.full(width, default)
        result[at] = given
    elif repeat and len(result) == 1:
        result = np.full(width, result[0])
    if len(result) != width:
        raise ValueError(f"{name} has length {len(result)}, but x has {width} columns")
    if np.isnan(result).any():
        first = int(np.argmax(np.isnan(result)))
        raise not_finite(name, np.nan, f"column {x.names[first] if x.names else first!r}")
    return result
