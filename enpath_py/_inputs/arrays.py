"""Numbers out of whatever holds them: lists, arrays, pandas, polars or Arrow."""

import numbers
import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from .._support.types import Floats
from .collation import sort_text

Names = Sequence[Any] | None
_LARGE = 1 << 24  # entries, from which a flag for each is memory worth saving


def is_pandas(value: Any, kind: str) -> bool:
    """Whether `value` is of that pandas class, without importing pandas to ask."""
    return isinstance(value, getattr(sys.modules.get("pandas"), kind, ()))


def is_sparse(value: Any) -> bool:
    module = sys.modules.get("scipy.sparse")
    return module is not None and bool(module.issparse(value))


def is_dask(value: Any) -> bool:
    """Whether `value` is a Dask array, DataFrame or Series."""
    kinds = (("dask.array", "Array"), ("dask.dataframe", "DataFrame"), ("dask.dataframe", "Series"))
    return any(isinstance(value, getattr(sys.modules.get(home), kind, ())) for home, kind in kinds)


def refuse_dask(value: Any, name: str) -> None:
    """NumPy would quietly compute it whole, and it may be far larger than memory."""
    if is_dask(value):
        raise TypeError(
            f"{name} is Dask data, which only glmnet, cv_glmnet, cv_alpha and predict take; this "
            f"needs the data in memory: pass {name}.compute() if it fits, or work a block at a time"
        )


def _library(value: Any) -> str:
    return type(value).__module__.partition(".")[0]


def as_pandas(value: Any) -> Any:
    """A polars or Arrow table or column as pandas. Anything else comes back as it is."""
    library = _library(value)
    if library == "pyarrow" and hasattr(value, "to_pandas"):
        return _from_arrow(value)
    if library != "polars":
        return value
    if hasattr(value, "collect"):
        raise TypeError("a polars LazyFrame holds no data yet; pass the result of its .collect()")
    import pandas as pd

    if hasattr(value, "columns"):
        return pd.DataFrame({name: as_pandas(value[name]) for name in value.columns})
    if type(value.dtype).__name__ == "Enum":  # its order means what a factor's does
        return pd.Categorical(value.to_list(), categories=value.dtype.categories.to_list())
    return np.asarray(value)


def _from_arrow(value: Any) -> Any:
    converted = value.to_pandas()  # a stored pandas index is no column
    if converted.ndim == 1:
        return _as_text_is_sorted(converted.array)
    for at, dtype in enumerate(converted.dtypes):
        if dtype.name == "category":
            converted.isetitem(at, _as_text_is_sorted(converted.iloc[:, at].array))
    return converted


def _as_text_is_sorted(column: Any) -> Any:
    """An Arrow dictionary is in order of appearance, which means nothing unless it is ordered."""
    if column.dtype.name != "category" or column.ordered:
        return column
    column = column.remove_unused_categories()
    return column.reorder_categories(sort_labels(column.categories.tolist()))


def sort_labels(labels: list[Any]) -> list[Any]:
    """As R's `factor` does."""
    return sort_text(labels) if all(isinstance(each, str) for each in labels) else sorted(labels)


def as_factor(column: Any) -> Any:
    """A pandas Categorical, or None if the column does not hold categories."""
    kind = getattr(getattr(column, "dtype", None), "name", "")
    if kind.startswith("dictionary<"):  # Arrow-backed
        return as_pandas(getattr(column, "array", column).__arrow_array__())
    return getattr(column, "array", column) if kind == "category" else None


def pandas_index(value: Any) -> Any:
    return value.index if is_pandas(value, "Series") or is_pandas(value, "DataFrame") else None


def place(position: Sequence[int], names: Names = None) -> str:
    if len(position) != 2:
        return f"position {position[0] if position else 0}"
    row, column = position
    return f"row {row}, column {column if names is None else repr(names[column])}"


def column_of(label: Any, name: str) -> str:
    return f"column {label!r} of {name}"


def to_floats(value: Any, name: str) -> Floats:
    """`value` as float64, copied only if need be. Missing entries become NaN."""
    if type(value) is np.ndarray and value.dtype == np.float64 and value.flags.aligned:
        return value
    if is_pandas(value, "DataFrame"):
        return _frame_to_floats(value, name)
    if is_pandas(value, "Series") or as_factor(value) is not None:
        return _column_to_floats(value, name)
    if hasattr(value, "unit") or hasattr(value, "units"):
        raise ValueError(f"{name} carries physical units; pass plain numbers in the units you want")
    if is_sparse(value):
        value = value.toarray()
    if isinstance(value, (list, tuple)) and np.ma.MaskedArray in set(map(type, value)):
        value = [to_floats(row, name) for row in value]  # NumPy would drop their masks
    if isinstance(value, np.ma.MaskedArray):
        filled = to_floats(value.data, name).copy()
        filled[np.ma.getmaskarray(value)] = np.nan
        return filled
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be rectangular, but its rows differ in length") from error
    if array.dtype.kind == "O":
        if array.ndim == 0 and not isinstance(value, (np.ndarray, numbers.Number)):
            raise TypeError(f"{name} must be numbers in an array, list or table, not {value!r:.40}")
        try:
            return _objects_to_floats(array, name)
        except OverflowError as error:
            raise ValueError(f"{name} holds a number that is too large for float64") from error
    if array.dtype.kind in "SU" and isinstance(value, (list, tuple)):
        return _objects_to_floats(np.asarray(value, dtype=object), name)  # to name the place
    if array.dtype.kind not in "biuf":
        raise _not_numeric(name, "text" if array.dtype.kind in "SUT" else f"{array.dtype} values")
    return np.require(array, np.float64, "A")


class NotNumericError(TypeError, ValueError):
    """Text where numbers belong is a bad type and a bad value alike."""


def _not_numeric(name: str, found: str) -> NotNumericError:
    message = f"{name} must hold numbers, but has non-numeric entries: {found}"
    if name.endswith("x"):
        message += (
            "; encode text and categories as dummies with ep.r.model_matrix or ep.make_x or, where "
            "the R script has data.matrix, as integer codes with ep.r.data_matrix"
        )
    return NotNumericError(message)


def _objects_to_floats(array: np.ndarray[Any, Any], name: str) -> Floats:
    kinds = set(map(type, array.flat))
    others = {kind for kind in kinds if not issubclass(kind, (numbers.Real, Decimal, np.bool_))}
    if not others:
        return array.astype(np.float64)
    is_other = np.array([type(item) in others for item in array.flat]).reshape(array.shape)
    for position, item in zip(np.argwhere(is_other).tolist(), array[is_other], strict=True):
        if item is not None and type(item).__name__ != "NAType":
            kind = "text" if isinstance(item, str) else "objects"
            raise _not_numeric(name, f"{kind} ({item!r:.40} at {place(position)})")
    return np.where(is_other, np.nan, array).astype(np.float64)


def _column_to_floats(column: Any, name: str) -> Floats:
    if as_factor(column) is not None:
        raise _not_numeric(name, "categories")
    if column.dtype.kind in "biuf":
        return np.asarray(column.to_numpy(dtype=np.float64, na_value=np.nan))
    return to_floats(np.asarray(column), name)


def _frame_to_floats(frame: Any, name: str) -> Floats:
    dtypes = set(frame.dtypes.tolist())
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
        return to_floats(frame.to_numpy(dtype=np.float64), name)
    result = np.empty(frame.shape, order="F")
    for position, (label, column) in enumerate(frame.items()):
        result[:, position] = _column_to_floats(column, column_of(label, name))
    return result


def not_finite(name: str, value: float, where: str) -> ValueError:
    if np.isnan(value):
        return ValueError(
            f"{name} has a missing value (NaN, NA or masked) at {where}; drop or impute it first"
        )
    return ValueError(f"{name} has an infinite value at {where}; every entry must be finite")


def require_finite(array: Floats, name: str, names: Names = None) -> None:
    if array.size > _LARGE:
        with np.errstate(all="ignore"):
            if np.isfinite(array.sum()):
                return
    finite = np.isfinite(array)
    if not finite.all():
        position = np.unravel_index(np.argmin(finite), array.shape)
        raise not_finite(name, array[position], place([int(at) for at in position], names))


def require_non_negative(array: Floats, name: str) -> None:
    if array.size and array.min() < 0:
        position = np.unravel_index(np.argmax(array < 0), array.shape)
        where = place([int(at) for at in position])
        raise ValueError(f"{name} must not be negative, but is {array[position]:g} at {where}")


def penalties(value: Any, name: str, most: float = np.inf) -> Floats:
    """One penalty or several, as a flat array."""
    array = to_floats(as_pandas(value), name)
    if array.size > most:
        raise ValueError(f"{name} may have at most {most:,} values, but has {array.size:,}")
    if array.size == 0 or array.size != max(array.shape, default=1):
        raise ValueError(
            f"{name} must be one number or a flat list of them, not shape {array.shape}"
        )
    array = array.ravel()
    require_finite(array, name)
    require_non_negative(array, name)
    return array
