"""R's ``scale``."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._inputs.arrays import as_pandas
from ._arguments import numbers, one_per_column
from .sums import column_means, column_sums


class Scaling(NamedTuple):
    """What `scale` subtracts from each column, and what it then divides by."""

    center: Any
    scale: Any


def scale(x: Any, center: Any = True, scale: Any = True) -> Any:
    """Centre and scale columns, as R's ``scale`` does.

    Parameters
    ----------
    x : array_like, DataFrame or Series
        A vector counts as one column. Missing values are skipped, and stay missing.
    center : bool or array_like
        True subtracts the means. Otherwise False, or a value for each column.
    scale : bool or array_like
        True divides by the root mean square after centring, on n - 1, so a constant column
        becomes NaN. Otherwise False, or a value for each column.

    Returns
    -------
    ndarray, DataFrame or Series
        With the shape and labels of `x`.

    See Also
    --------
    scaling : The centres and scales, to apply to new data.

    Examples
    --------
    >>> scale([1, 2, 3])
    array([-1.,  0.,  1.])
    """
    centred, found = _centre(x, center, scale)
    with np.errstate(divide="ignore", invalid="ignore"):
        centred /= found.scale
    if hasattr(x, "iloc"):
        import pandas as pd

        if x.ndim == 1:
            return pd.Series(centred[:, 0], x.index, name=x.name)
        return pd.DataFrame(centred, x.index, x.columns, copy=False)
    return centred.reshape(np.shape(x))


def scaling(x: Any, center: Any = True, scale: Any = True) -> Scaling:
    """The centres and scales that `scale` uses with the same arguments.

    Returns
    -------
    Scaling
        The pair (center, scale), R's attributes "scaled:center" and "scaled:scale". For a
        DataFrame they are Series, which `scale` matches to columns by name.

    Examples
    --------
    >>> train, test = [1, 2, 3], [4, 5]
    >>> scale(test, *scaling(train))
    array([2., 3.])
    """
    x = as_pandas(x)
    found = _centre(x, center, scale)[1]
    if hasattr(x, "columns"):
        import pandas as pd

        return Scaling(pd.Series(found.center, x.columns), pd.Series(found.scale, x.columns))
    return found


def _centre(x: Any, center: Any, scale: Any) -> tuple[NDArray[np.float64], Scaling]:
    matrix = numbers("x", x)
    if matrix.ndim == 1:
        matrix = matrix[:, None]
    if matrix.ndim != 2:
        raise ValueError(f"x must be a vector or a matrix, not of shape {matrix.shape}")
    width = matrix.shape[1]

    if isinstance(center, bool | np.bool_):
        centres = column_means(matrix) if center else np.zeros(width)
    else:
        centres = one_per_column("center", center, x, width)
    with np.errstate(invalid="ignore"):
        centred = matrix - centres

    if not isinstance(scale, bool | np.bool_):
        scales = one_per_column("scale", scale, x, width)
    elif scale:
        counts = (~np.isnan(centred)).sum(axis=0)
        scales = np.sqrt(column_sums(np.square(centred)) / np.maximum(counts - 1, 1))
    else:
        scales = np.ones(width)
    return centred, Scaling(centres, scales)
