"""R's vectors, and how pandas columns become them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._inputs import arrays
from ..._inputs.collation import sort_levels
from .spelling import as_character

Kind = Literal["double", "integer", "logical", "text", "factor", "ordered", "matrix"]
Floats = NDArray[np.float64]

_KIND_OF_CONTENT: dict[str, Kind] = {
    "floating": "double",
    "mixed-integer-float": "double",
    "decimal": "double",
    "integer": "integer",
    "boolean": "logical",
    "empty": "logical",
    "string": "text",
}


@dataclass(frozen=True, eq=False)
class Value:
    """A constant, a column or a matrix of columns.

    `data` has NaN for missing values. For text and factors it holds positions in `labels`; a
    matrix has its column names there.
    """

    kind: Kind
    data: Floats
    labels: tuple[str, ...] = ()

    @property
    def is_factor(self) -> bool:
        return self.kind in ("factor", "ordered")

    @property
    def is_labelled(self) -> bool:
        return self.is_factor or self.kind == "text"

    @property
    def is_categorical(self) -> bool:
        """Whether a design matrix makes a factor of it."""
        return self.is_labelled or self.kind == "logical"

    def rows(self, chosen: NDArray[np.bool_]) -> "Value":
        return replace(self, data=self.data[chosen])

    def missing(self) -> NDArray[np.bool_]:
        absent = np.isnan(self.data)
        return np.asarray(absent.any(axis=1) if absent.ndim == 2 else absent)

    def look_up(self, table: Any) -> Floats:
        """For each row, the entry of `table` that belongs to its label."""
        codes = np.nan_to_num(self.data, nan=-1).astype(np.intp)
        return np.asarray(np.append(np.asarray(table, dtype=float), np.nan)[codes])

    def with_levels(self, levels: Sequence[str]) -> "Value":
        """The same labels, coded by `levels`. A label that is not among them becomes missing."""
        position = {level: code for code, level in enumerate(levels)}
        codes = self.look_up([position.get(old, np.nan) for old in self.labels])
        return Value(self.kind, codes, tuple(levels))

    def used_labels(self) -> list[str]:
        """The labels that occur, in order of first appearance."""
        codes = pd.unique(self.data[~np.isnan(self.data)])
        return [self.labels[int(code)] for code in codes]


def require_frame(name: str, data: Any) -> pd.DataFrame:
    """A data frame whose columns have distinct text names."""
    arrays.refuse_dask(data, name)
    data = pd.DataFrame(data) if isinstance(data, dict) else arrays.as_pandas(data)
    if not isinstance(data, pd.DataFrame):
        raise TypeError(
            f"{name} must be a pandas, polars or Arrow table, not {type(data).__name__}"
        )
    names = pd.Index([str(column) for column in data.columns])
    if names.has_duplicates:
        raise ValueError(f"{name} has two columns named {names[names.duplicated()][0]!r}")
    renamed = data.copy(deep=False)
    renamed.columns = names
    return renamed


def as_series(name: str, values: Any) -> "pd.Series[Any]":
    """One value for each row, however it is held."""
    arrays.refuse_dask(values, name)
    values = arrays.as_pandas(values)
    shape = np.shape(values)
    if not shape or shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must have one value for each row, but has the shape {shape}")
    if len(shape) == 2:
        values = pd.DataFrame(values).iloc[:, 0]
    return values if isinstance(values, pd.Series) else pd.Series(values, name=name)


def read_column(column: "pd.Series[Any]") -> Value:
    if (factor := arrays.as_factor(column)) is not None:
        return _coded("ordered" if factor.ordered else "factor", factor.codes, factor.categories)
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(column.to_numpy(), name=column.name)
    content = pd.api.types.infer_dtype(column.dropna() if column.dtype == object else column)
    kind = _KIND_OF_CONTENT.get(content)
    if kind is None:
        raise TypeError(
            f"column {column.name!r} holds {content} values: "
            "convert it to numbers, text or a Categorical, or leave it out"
        )
    if kind == "text":
        return _coded(kind, *pd.factorize(column))
    return Value(kind, column.to_numpy(dtype=np.float64, na_value=np.nan))


def as_text(value: Value) -> Value:
    """R's ``as.character``. The labels of numbers come in increasing order."""
    if value.is_labelled:
        return replace(value, kind="text")
    codes, numbers = pd.factorize(value.data.ravel(), sort=True)
    number_type = {"logical": bool, "integer": int}.get(value.kind, float)
    return _coded("text", codes.reshape(value.data.shape), map(number_type, numbers))


def as_factor(name: str, value: Value) -> Value:
    """R's ``factor``: the levels are the values that occur, sorted."""
    text = as_text(value)
    used = set(text.used_labels())
    levels = [level for level in text.labels if level in used]
    if value.kind == "text":
        levels = sort_levels(name, levels)
    return replace(text.with_levels(levels), kind=value.kind if value.is_factor else "factor")


def as_codes(name: str, value: Value) -> Floats:
    """Numbers as they are, and for text or a factor its codes, counted from 1."""
    return as_categories(name, value).data + 1 if value.is_labelled else value.data


def as_categories(name: str, value: Value) -> Value:
    """The factor that a design matrix makes of text, a logical or a factor."""
    if value.kind == "logical":
        return Value("factor", value.data, ("FALSE", "TRUE"))
    return value if value.is_factor else as_factor(name, value)


def _coded(kind: Kind, codes: NDArray[Any], items: Any) -> Value:
    value = Value(kind, np.where(codes < 0, np.nan, codes), tuple(map(as_character, items)))
    return value.with_levels(list(dict.fromkeys(value.labels)))  # two items may print alike
