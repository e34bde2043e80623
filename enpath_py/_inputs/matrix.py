"""The matrix of predictors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import (
    as_pandas,
    column_of,
    is_pandas,
    is_sparse,
    not_finite,
    pandas_index,
    place,
    require_finite,
    to_floats,
)

MOST_ROWS_OR_COLUMNS = 2**31 - 2**16


@dataclass(slots=True)
class Matrix:
    """`values` is a float64 array in any layout, or a canonical SciPy CSC array."""

    values: Any
    names: tuple[Any, ...] | None = None
    index: Any = None  # pandas row labels, to hold other arguments against

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    def require_finite(self, name: str = "x") -> None:
        """Fitting finds such entries as it goes, and calls this only to name the place."""
        if not self.is_sparse:
            require_finite(self.values, name, self.names)
        elif not (finite := np.isfinite(self.values.data)).all():
            at = np.argmin(finite)
            column = int(np.searchsorted(self.values.indptr, at, side="right")) - 1
            where = place((self.values.indices[at], column), self.names)
            raise not_finite(name, self.values.data[at], where)


def read_matrix(x: Any, name: str = "x") -> Matrix:
    """`x` as a Matrix, copied only if need be. Its entries are not checked to be finite."""
    names = index = None
    if type(x) is not np.ndarray:
        index = pandas_index(x)
        x = as_pandas(x)
        if is_pandas(x, "DataFrame"):
            names = tuple(x.columns.tolist())
            x = _stack_sparse_columns(x, name)
    if max(getattr(x, "shape", ()), default=0) > MOST_ROWS_OR_COLUMNS:
        raise ValueError(f"{name} may have at most {MOST_ROWS_OR_COLUMNS:,} rows or columns")
    values = _canonical(x, name) if is_sparse(x) and x.ndim == 2 else to_floats(x, name)
    if values.ndim != 2:
        raise ValueError(
            f"{name} must be two-dimensional, rows by columns, but has shape {values.shape}"
            + (f"; for one column pass {name}.reshape(-1, 1)" if values.ndim == 1 else "")
        )
    return Matrix(values, names, index)


def read_training_matrix(x: Any, name: str = "x") -> Matrix:
    matrix = x if isinstance(x, Matrix) else read_matrix(x, name)
    if matrix.shape[0] < 2 or matrix.shape[1] < 1:
        raise ValueError(f"{name} needs at least 2 rows and 1 column, but has shape {matrix.shape}")
    return matrix


def read_new_matrix(
    x: Any, names: tuple[Any, ...] | None, width: int, name: str = "newx"
) -> Matrix:
    """Rows to predict for, with the columns of the fit. A flat `x` is a single row."""
    index = pandas_index(x)
    x = as_pandas(x)
    if is_pandas(x, "Series") and (width > 1 or len(x) == 1):
        numbered = is_pandas(x.index, "RangeIndex")
        named = names is not None and (not numbered or set(names) == set(x.index))
        x, index = (x.to_frame().T if named else to_floats(x, name)), None
    if is_pandas(x, "DataFrame"):
        x = x if names is None else _match_columns(x, names, name)
    elif not (is_sparse(x) and x.ndim == 2):
        x = to_floats(x, name)
        x = x.reshape((-1, 1) if width == 1 else (1, -1)) if x.ndim == 1 else x
    matrix = read_matrix(x, name)
    matrix.index = index
    if matrix.shape[1] != width:
        raise ValueError(f"{name} has {matrix.shape[1]} columns, but the fit has {width}")
    matrix.require_finite(name)
    return matrix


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


def _stack_sparse_columns(frame: Any, name: str) -> Any:
    """A frame that has sparse columns, as a SciPy array. Any other comes back as it is."""
    if not any(is_pandas(dtype, "SparseDtype") for dtype in frame.dtypes):
        return frame
    import scipy.sparse as sp

    rows, values = [], []
    for label, column in frame.items():
        array, where = column.array, column_of(label, name)
        if is_pandas(column.dtype, "SparseDtype") and array.fill_value == 0:
            rows.append(array.sp_index.indices)
            values.append(to_floats(array.sp_values, where))
        elif is_pandas(column.dtype, "SparseDtype") and array.sp_index.ngaps and array.isna().any():
            raise ValueError(
                f"{where} is sparse, and what it leaves out is missing (NaN), as at row "
                f"{np.asarray(array.isna()).argmax()}; if zeros are meant, pass {name}.fillna(0)"
            )
        else:
            dense = to_floats(column, where)
            rows.append(np.flatnonzero(dense))
            values.append(dense[rows[-1]])
    starts = np.cumsum([0, *map(len, rows)])
    return sp.csc_array((np.concatenate(values), np.concatenate(rows), starts), shape=frame.shape)


def _canonical(x: Any, name: str) -> Any:
    import scipy.sparse as sp

    if x.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {x.dtype}")
    is_logical = x.dtype.kind == "b"
    if x.format in ("csr", "csc"):
        # A new object: SciPy's flags may be stale, and its checks change what they check.
        kind = sp.csr_array if x.format == "csr" else sp.csc_array
        x = kind((to_floats(x.data, name), x.indices, x.indptr), shape=x.shape)
        try:
            x.check_format(full_check=True)
        except ValueError as error:
            raise ValueError(f"{name} is not a valid sparse matrix: {error}") from error
    elif x.format == "coo":  # convert first, or repeated small integers would overflow
        x = sp.coo_array((to_floats(x.data, name), (x.row, x.col)), shape=x.shape)
    columns = sp.csc_array(x, dtype=np.float64)
    if not columns.has_canonical_format:
        columns = columns.copy()
        columns.sum_duplicates()
    if is_logical:  # True given twice is still True
        columns.data = np.minimum(columns.data, 1)
    return columns
