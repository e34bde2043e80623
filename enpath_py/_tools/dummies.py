"""From a data frame to the x of a fit: glmnet's ``makeX`` and ``na.replace``."""

from typing import Any

import numpy as np

from ..r._arguments import flag, numbers, one_per_column
from ..r.sums import column_means


def make_x(
    train: Any,
    test: Any = None,
    na_impute: bool = False,
    sparse: bool = False,
) -> Any:
    """Turn a data frame into numbers, with an indicator for every level, as ``makeX`` does.

    Parameters
    ----------
    train : DataFrame
        Of pandas, polars or Arrow, with numbers, text, booleans and categories.
    test : DataFrame, optional
        The same columns, in any order. Levels that occur only here get indicators too.
    na_impute : bool
        Whether to replace missing values by the means of the training columns. Otherwise a
        missing value makes all the columns of its variable NaN.
    sparse : bool
        Whether to give sparse pandas columns.

    Returns
    -------
    DataFrame, or a pair of them if `test` is given

    Examples
    --------
    >>> import pandas as pd
    >>> make_x(pd.DataFrame({"x": [1, None, 3], "g": ["a", "b", None]}), na_impute=True)
         x   ga   gb
    0  1.0  1.0  0.0
    1  2.0  0.0  1.0
    2  3.0  0.5  0.5
    """
    from ..r.frames.one_hot import one_hot
    from ..r.frames.values import require_frame

    parts = [require_frame("train", train)]
    if test is not None:
        parts.append(require_frame("test", test))
        if unmatched := sorted(set(parts[0].columns) ^ set(parts[1].columns)):
            raise ValueError(
                f"train and test must have the same columns, but only one has {unmatched[0]!r}"
            )
    encoded = one_hot(parts, flag("na_impute", na_impute), flag("sparse", sparse))
    return encoded[0] if test is None else tuple(encoded)


def na_replace(x: Any, m: Any = None) -> Any:
    """Replace missing values column by column, as glmnet's ``na.replace`` does.

    Parameters
    ----------
    x : array_like, DataFrame or SciPy sparse matrix
    m : array_like, optional
        A value for each column, by default the column means. R's help page says the same,
        but its default is the row sums.

    Returns
    -------
    A copy of `x`. Labels stay, and sparse input stays sparse.

    Examples
    --------
    >>> na_replace([[1, 4], [np.nan, 5], [3, np.nan]])
    array([[1. , 4. ],
           [2. , 5. ],
           [3. , 4.5]])
    """
    import pandas as pd
    import scipy.sparse as sp

    if np.ndim(x) != 2:
        raise ValueError(f"x must be a matrix, not of shape {np.shape(x)}")
    fill = None if m is None else one_per_column("m", m, x, np.shape(x)[1])
    if sp.issparse(x):
        return _replace_in_sparse(x, fill)
    if not isinstance(x, pd.DataFrame):
        return _replace_in_dense(numbers("x", x), fill)

    columns = {}
    for j, (name, column) in enumerate(x.items()):
        values = numbers(f"column {name!r} of x", column)[:, None]
        filled = _replace_in_dense(values, None if fill is None else fill[j])[:, 0]
        is_sparse = isinstance(column.dtype, pd.SparseDtype)
        columns[j] = pd.arrays.SparseArray(filled, fill_value=0.0) if is_sparse else filled
    return pd.DataFrame(columns, index=x.index).set_axis(x.columns, axis=1)


def _replace_in_dense(matrix: Any, fill: Any) -> Any:
    return np.where(np.isnan(matrix), column_means(matrix) if fill is None else fill, matrix)


def _replace_in_sparse(x: Any, fill: Any) -> Any:
    matrix = x.tocsc().astype(np.float64, copy=True)
    matrix.sum_duplicates()
    rows, width = matrix.shape
    missing = np.isnan(matrix.data)
    columns = np.repeat(np.arange(width), np.diff(matrix.indptr))
    if fill is None:
        totals = np.bincount(columns[~missing], matrix.data[~missing], minlength=width)
        with np.errstate(invalid="ignore"):
            fill = totals / (rows - np.bincount(columns[missing], minlength=width))
    matrix.data[missing] = fill[columns[missing]]
    return matrix.asformat(x.format)
