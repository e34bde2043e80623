"""Checks of numeric arguments, with R's conventions."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._inputs.arrays import as_pandas, is_sparse, to_floats
from .._support import scalars


def truncated(name: str, value: Any, lowest: int, highest: int = 2**52) -> int:
    """A number with its fraction dropped, as R reads a count or a seed."""
    value = scalars.real(value, name)
    if not lowest <= value < highest + 1:
        raise ValueError(f"{name} must lie between {lowest} and {highest}, but is {value}")
    return math.trunc(value)


def draw_count(n: Any) -> int:
    """R's `n`: a count, or a vector whose length is the count."""
    if type(n) is int or isinstance(n, str) or np.size(n) == 1:
        return truncated("n", n if np.isscalar(n) else np.ravel(n)[0], 0)
    return int(np.size(n))


def flag(name: str, value: Any) -> bool:
    """True or False. Text such as "FALSE" would otherwise count as true."""
    return scalars.flag(value, name)


def numbers(name: str, values: Any) -> NDArray[np.float64]:
    """An array of doubles, with NaN for missing values. It may share the caller's memory."""
    if is_sparse(values):
        raise TypeError(f"{name} is sparse: pass {name}.toarray()")
    return to_floats(as_pandas(values), name)


def finite_vector(name: str, values: ArrayLike) -> NDArray[np.float64]:
    """Finite numbers, flattened by column as R flattens a matrix."""
    vector = numbers(name, values).ravel(order="F")
    require_all(name, vector, np.isfinite(vector), "be finite")
    return vector


def recycled(name: str, values: ArrayLike, count: int) -> NDArray[np.float64]:
    """Finite numbers, repeated or cut to `count`."""
    vector = finite_vector(name, values)
    if len(vector) == 0:
        raise ValueError(f"{name} is empty: give it at least one value")
    return vector if len(vector) == count else np.tile(vector, -(-count // len(vector)))[:count]


def require_all(name: str, values: NDArray[Any], valid: NDArray[np.bool_], rule: str) -> None:
    """Name the first of `values` that breaks the rule."""
    if not valid.all():
        position = int(valid.argmin())
        raise ValueError(f"{name} must {rule}, but is {values[position]} at position {position}")


def one_per_column(name: str, values: Any, x: Any, width: int) -> NDArray[np.float64]:
    """A number for each column of `x`. A Series is matched to a data frame by name."""
    x = as_pandas(x) if hasattr(values, "iloc") else x
    if hasattr(x, "columns") and hasattr(values, "iloc") and not values.index.equals(x.columns):
        if absent := [column for column in x.columns if column not in values.index]:
            raise ValueError(f"{name} has no value for column {absent[0]!r} of x")
        values = values.loc[x.columns]
    vector = numbers(name, values).ravel()
    if len(vector) != width:
        raise ValueError(f"{name} has {len(vector)} values, but x has {width} columns")
    return vector
