"""Sparse input of any format, as the one form that the core reads."""

from typing import Any

import numpy as np

from .arrays import column_of, is_pandas, to_floats


def stack_sparse_columns(frame: Any, name: str) -> Any:
    """A frame that has sparse columns, as a SciPy array. Any other comes back as it is."""
    if not any(is_pandas(dtype, "SparseDtype") for dtype in set(frame.dtypes.tolist())):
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


def canonical(x: Any, name: str) -> Any:
    """A float64 CSC array with sorted rows and no repeats. `x` is not changed."""
    import scipy.sparse as sp

    if x.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {x.dtype}")
    try:
        columns = sp.csc_array(_checked(x, name))
    except ValueError as error:
        raise ValueError(f"{name} is not a valid sparse matrix: {error}") from error
    if not columns.has_canonical_format:
        columns = columns.copy()
        columns.sum_duplicates()
    if x.dtype.kind == "b":  # True given twice is still True
        columns.data = np.minimum(columns.data, 1)
    return columns


def _checked(x: Any, name: str) -> Any:
    """A new float64 object whose indices are in range, as SciPy's conversions assume.

    It is new because SciPy's flags may be stale, and its checks change what they check. It is
    float64 before repeats are added up, or small integers would overflow.
    """
    import scipy.sparse as sp

    if x.format == "coo":
        return sp.coo_array((to_floats(x.data, name), (x.row, x.col)), shape=x.shape)
    kinds: dict[str, Any] = {"csr": sp.csr_array, "csc": sp.csc_array, "bsr": sp.bsr_array}
    if x.format not in kinds:
        x = x.tocsr()
    if (x.indptr[1:] < x.indptr[:-1]).any():  # SciPy skips this when the last is 0
        raise ValueError("indptr must not decrease")
    x = kinds[x.format]((to_floats(x.data, name), x.indices, x.indptr), shape=x.shape)
    x.check_format(full_check=True)
    return x
