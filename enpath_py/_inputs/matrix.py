"""The matrix of predictors."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._support.types import Ints
from .arrays import (
    as_pandas,
    column_of,
    is_pandas,
    is_sparse,
    not_finite,
    pandas_index,
    place,
    refuse_dask,
    require_finite,
    to_floats,
)
from .narrow import ColumnRuns, as_stored
from .sparse import canonical, stack_sparse_columns

MOST_ROWS_OR_COLUMNS = 2**31 - 2**16


@dataclass(slots=True)
class Matrix:
    """x as the core reads it: an array in any layout, runs of columns, or a canonical CSC array."""

    stored: Any
    names: tuple[Any, ...] | None = None
    index: Any = None  # pandas row labels, to hold other arguments against
    _widened: Any = field(default=None, init=False)

    @property
    def shape(self) -> tuple[int, int]:
        return self.stored.shape

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.stored, (np.ndarray, ColumnRuns))

    @property
    def size(self) -> int:
        """The entries that are stored."""
        return self.stored.size if self.is_sparse else self.shape[0] * self.shape[1]

    @property
    def values(self) -> Any:
        """In float64, for work outside the core. A narrow x is then copied, once."""
        if self._widened is None:
            runs = isinstance(self.stored, ColumnRuns)
            self._widened = self.stored.widened() if runs else self.stored.astype(float, copy=False)
        return self._widened

    @property
    def floats(self) -> Any:
        """`values`, but a float32 array stays as it is."""
        return self.stored if getattr(self.stored, "dtype", None) == np.float32 else self.values

    def columns(self, positions: Ints) -> Any:
        """A few columns in float64."""
        if not isinstance(self.stored, ColumnRuns):
            return self.stored[:, positions].astype(float, copy=False)
        every = [column for run in self.stored.runs for column in run.T]
        return np.array([every[at] for at in positions], dtype=float).T

    def require_finite(self, name: str = "x") -> None:
        """Fitting finds such entries as it goes, and calls this only to name the place."""
        if not self.is_sparse:
            runs = self.stored.runs if isinstance(self.stored, ColumnRuns) else [self.stored]
            first = 0
            for run in runs:
                if run.dtype.kind == "f":
                    require_finite(
                        run, name, self.names and self.names[first : first + run.shape[1]]
                    )
                first += run.shape[1]
        elif not (finite := np.isfinite(self.values.data)).all():
            at = np.argmin(finite)
            column = int(np.searchsorted(self.values.indptr, at, side="right")) - 1
            where = place((self.values.indices[at], column), self.names)
            raise not_finite(name, self.values.data[at], where)


def _with_named_columns(x: Any, name: str) -> tuple[Any, Any]:
    """A record array or a polars or Arrow table as a DataFrame, and any row labels that x has."""
    refuse_dask(x, name)
    if isinstance(x, np.ndarray) and x.dtype.names and x.ndim == 1:
        import pandas as pd

        columns = {label: to_floats(x[label], column_of(label, name)) for label in x.dtype.names}
        return pd.DataFrame(columns), None
    return as_pandas(x), pandas_index(x)


def _require_countable(x: Any, name: str) -> None:
    if max(getattr(x, "shape", ()), default=0) > MOST_ROWS_OR_COLUMNS:
        raise ValueError(f"{name} may have at most {MOST_ROWS_OR_COLUMNS:,} rows or columns")


def read_matrix(x: Any, name: str = "x") -> Matrix:
    """`x` as a Matrix, copied only if need be. Its entries are not checked to be finite."""
    names = index = None
    if type(x) is not np.ndarray or x.dtype.names:
        x, index = _with_named_columns(x, name)
        if is_pandas(x, "DataFrame"):
            names = tuple(x.columns.tolist())
            x = stack_sparse_columns(x, name)
    _require_countable(x, name)
    values = canonical(x, name) if is_sparse(x) and x.ndim == 2 else as_stored(x, name)
    if len(values.shape) != 2:
        raise ValueError(
            f"{name} must be two-dimensional, rows by columns, but has shape {values.shape}"
            + (f"; for one column pass {name}.reshape(-1, 1)" if len(values.shape) == 1 else "")
        )
    return Matrix(values, names, index)


def sparse_identity(size: int) -> Matrix:
    from scipy.sparse import csc_array

    places = np.arange(size + 1, dtype=np.int32)
    return Matrix(csc_array((np.ones(size), places[:-1], places), (size, size)))


def default_names(width: int) -> list[str]:
    return [f"V{number}" for number in range(1, width + 1)]


def read_training_matrix(x: Any, name: str = "x") -> Matrix:
    matrix = x if isinstance(x, Matrix) else read_matrix(x, name)
    if matrix.shape[0] < 2 or matrix.shape[1] < 1:
        raise ValueError(f"{name} needs at least 2 rows and 1 column, but has shape {matrix.shape}")
    return matrix


def read_new_matrix(
    x: Any, names: tuple[Any, ...] | None, width: int, name: str = "newx", *, missing: bool = False
) -> Matrix:
    """Rows to predict for, with the columns of the fit. A flat `x` is a single row.

    With `missing`, the entries are not checked to be finite.
    """
    x, index = _with_named_columns(x, name)
    _require_countable(x, name)
    if pandas_index(x) is not None:
        names = _names_to_match(x, names, width)
    if is_pandas(x, "Series"):
        x, index = _series_as_table(x, names, width, name)
    if is_pandas(x, "DataFrame"):
        x = x if names is None else _match_columns(x, names, name)
    elif not (is_sparse(x) and x.ndim == 2):
        x = as_stored(x, name)
        x = x.reshape((-1, 1) if width == 1 else (1, -1)) if x.ndim < 2 else x
    matrix = read_matrix(x, name)
    matrix.index = index
    if matrix.shape[1] != width:
        raise ValueError(f"{name} has {matrix.shape[1]} columns, but the fit has {width}")
    if not missing:
        matrix.require_finite(name)
    return matrix


def _names_to_match(x: Any, names: tuple[Any, ...] | None, width: int) -> tuple[Any, ...] | None:
    """V1, V2, ... may be real names or stand for none, so they count only if `x` uses them."""
    if names is not None and not (isinstance(names[0], str) and names[0] == "V1"):
        return names
    numbered = tuple(default_names(width))
    if names not in (None, numbered):
        return names
    labels = set(x.columns if x.ndim == 2 else [x.name, *x.index])
    uses_them = labels == set(numbered) or (names is not None and not labels.isdisjoint(numbered))
    return numbered if uses_them else None


def _series_as_table(
    series: Any, names: tuple[Any, ...] | None, width: int, name: str
) -> tuple[Any, Any]:
    """The table and its row labels. A Series is one row, or the column of a fit that has one."""
    numbered = is_pandas(series.index, "RangeIndex")
    if width > 1:
        named = names is not None and (not numbered or set(names) == set(series.index))
        return series.to_frame().T if named else to_floats(series, name), None
    if names is not None and isinstance(names[0], str) and series.name != names[0]:
        if names[0] in series.index.tolist():
            return series.to_frame().T, None
        if isinstance(series.name, str):  # some other column
            return series.to_frame(), series.index
    return to_floats(series, name), series.index if len(series) > 1 else None


def _match_columns(frame: Any, names: tuple[Any, ...], name: str) -> Any:
    labels = frame.columns.tolist()
    if tuple(labels) == names:
        return frame
    present = set(labels)
    missing = [label for label in names if label not in present]
    if missing:
        more = f" and {len(missing) - 10} more" if len(missing) > 10 else ""
        raise ValueError(f"{name} lacks columns that the fit has: {missing[:10]}{more}")
    matched = frame[list(names)]
    if matched.shape[1] != len(names) or len(set(names)) != len(names):
        raise ValueError(f"{name} cannot be matched to the fit by name, as column names repeat")
    return matched
