"""Arguments that have an entry for each row of x."""

from typing import Any

import numpy as np

from .._support.types import Floats, Ints
from .arrays import (
    as_factor,
    as_pandas,
    is_dask,
    is_pandas,
    is_sparse,
    pandas_index,
    require_finite,
    require_non_negative,
    sort_labels,
    to_floats,
)
from .row_order import require_one_order

_ANY_ROW = object()  # the label of a row that has none


class Rows:
    """Reads arguments against the rows of a matrix: their number, and any pandas labels.

    Once `channels` holds the labels of the classes or responses, tables are matched to them.
    """

    __slots__ = ("channels", "count", "index", "index_owner", "owner")

    def __init__(
        self, count: int, index: Any = None, owner: str = "x", channels: Any = None
    ) -> None:
        self.count = count
        self.channels = channels
        self.owner = self.index_owner = owner
        self.index = index

    def check(self, value: Any, shape: tuple[int, ...], name: str) -> None:
        if not shape or shape[0] != self.count:
            found = f"length {shape[0]}" if shape else "a single value"
            raise ValueError(f"{name} has {found}, but {self.owner} has {self.count} rows")
        if type(value) is np.ndarray:
            return
        if is_dask(value):
            require_one_order({self.owner: (), name: value})
        index = pandas_index(value)
        if index is None or (self.count == 1 and index[0] is _ANY_ROW):
            return
        if self.index is None:
            self.index, self.index_owner = index, name
        elif (row := _first_difference(index, self.index)) is not None:
            mine, theirs = (each[row : row + 1].tolist()[0] for each in (index, self.index))
            raise ValueError(
                f"the index of {name} differs from that of {self.index_owner} at row {row} "
                f"({mine!r} against {theirs!r}); align them, or pass "
                f"{name}.to_numpy() to match by position"
            )

    def table(self, value: Any, name: str) -> Floats:
        """Finite numbers, rows by columns. A flat value is one column."""
        table = value if type(value) is np.ndarray else as_pandas(value)
        array = to_floats(table, name)
        if array.ndim > 2:
            raise ValueError(f"{name} must have one or two dimensions, not shape {array.shape}")
        self.check(value, array.shape, name)
        names = None if table is array else column_labels(table)
        require_finite(array, name, names)
        if names is not None and self.channels is not None:
            return _in_channel_order(array, names, self.channels.tolist(), name)
        return array if array.ndim == 2 else array[:, None]

    def vector(self, value: Any, name: str, hint: str = "") -> Floats:
        """Finite numbers, flat and contiguous."""
        table = self.table(value, name)
        if table.shape[1] != 1:
            raise ValueError(f"{name} must be one column, but has {table.shape[1]}{hint}")
        return table.ravel()

    def weights(self, value: Any, name: str = "weights") -> Floats | None:
        if value is None:
            return None
        weights = self.vector(value, name)
        require_non_negative(weights, name)
        with np.errstate(over="ignore"):
            total = weights.sum()
        if not 0 < total < np.inf:
            raise ValueError(f"{name} must have a positive, finite sum, not {total}")
        return weights

    def labels(self, value: Any, name: str) -> tuple[Ints, np.ndarray[Any, Any]]:
        """Codes from 0, and the levels that they stand for, in the order of R's `factor`."""
        column = as_pandas(value)
        if is_pandas(column, "DataFrame") and column.shape[1] == 1:
            column = column.iloc[:, 0]
        if (factor := as_factor(column)) is not None:
            codes, levels = np.asarray(factor.codes, dtype=np.intp), np.asarray(factor.categories)
        else:
            codes, levels = _factorise(column, name)
        self.check(value, codes.shape, name)
        if codes.min(initial=0) < 0:
            raise ValueError(
                f"{name} has a missing value (NaN, NA or masked) at row {codes.argmin()}"
            )
        return codes, levels


def _first_difference(index: Any, other: Any) -> int | None:
    """Labels count, and their dtype does not: pandas itself tells Int64 from int64."""
    if index.equals(other):
        return None
    import pandas as pd

    codes, _ = pd.factorize(np.concatenate([each.to_numpy(object) for each in (index, other)]))
    differs = codes[: len(index)] != codes[len(index) :]
    return int(differs.argmax()) if differs.any() else None


def column_labels(value: Any) -> list[Any] | None:
    """The column names of a data frame."""
    frame = as_pandas(value)
    return frame.columns.tolist() if is_pandas(frame, "DataFrame") else None


def one_row(value: Any) -> Any:
    """A flat value as a table of one row. A Series keeps its labels, as the column names."""
    if is_pandas(value, "Series"):
        return value.to_frame(_ANY_ROW).T
    return np.asanyarray(value).reshape(1, -1)


def _spelling(label: Any) -> str:
    """The same for 1, 1.0 and "1"."""
    try:
        return str(float(str(label)))
    except ValueError:
        return str(label)


def _are_names(labels: list[Any]) -> bool:
    """Whether they say more than pandas' or R's own numbering of the columns."""
    numbers = range(len(labels))
    return labels not in ([*numbers], [f"y{number + 1}" for number in numbers])


def _could_mean(names: list[Any], channels: list[Any], name: str) -> bool:
    """A response must have the fit's names. An offset may have others, unless they look alike."""
    if name == "y" and _are_names(channels):
        return True
    given, wanted = (
        [_spelling(each).strip().casefold() for each in side] for side in (names, channels)
    )
    return not set(given).isdisjoint(wanted)


def _in_channel_order(table: Floats, names: list[Any], channels: list[Any], name: str) -> Floats:
    """Columns that are named for the classes or responses go by name, and others by position."""
    for spell in (str, _spelling):
        given, wanted = list(map(spell, names)), list(map(spell, channels))
        if sorted(given) == sorted(set(wanted)):
            return table[:, [given.index(label) for label in wanted]]
    if len(given) == len(wanted) > 1 and _are_names(names) and _could_mean(names, channels, name):
        raise ValueError(
            f"{name} has the columns {names}, but needs one for each of {channels}; rename them, "
            "or pass .to_numpy() to match by position"
        )
    return table


def _factorise(column: Any, name: str) -> tuple[Ints, np.ndarray[Any, Any]]:
    array = (
        column.toarray() if is_sparse(column) and column.shape[1:] == (1,) else np.asarray(column)
    )
    if array.dtype.kind in "US" and not isinstance(column, np.ndarray):
        array = np.asarray(column, dtype=object)  # NumPy would spell a NaN among text as "nan"
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        found = f"shape {array.shape}" if array.ndim else f"{column!r:.40}"
        raise ValueError(f"{name} must be one column of labels, not {found}")
    codes: Ints
    if array.dtype.kind in "biuf":
        if array.dtype.kind == "f":
            require_finite(array, name)
        levels = np.unique(array)
        codes = np.searchsorted(levels, array)
    else:
        codes, levels = _factorise_objects(array, name)
    if isinstance(column, np.ma.MaskedArray):
        codes[np.ma.getmaskarray(column).ravel()] = -1
    return codes, levels


def _factorise_objects(array: np.ndarray[Any, Any], name: str) -> tuple[Ints, np.ndarray[Any, Any]]:
    import pandas as pd

    codes, found = pd.factorize(array)
    levels = found.tolist()
    try:
        levels = sort_labels(levels)
    except TypeError as error:
        raise TypeError(f"{name} mixes labels of different types: {found[:6].tolist()}") from error
    rank = {level: position for position, level in enumerate(levels)}
    order = np.array([*(rank[level] for level in found.tolist()), -1])
    return order[codes], np.array(levels)
