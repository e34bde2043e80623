"""A new frame's columns, as the types that the model was trained on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...._support.warnings import warn
from ....r.frames.values import Floats, Kind, Value, as_text, read_column
from ..tree import Node

Columns = dict[str, Value]
# One part of the preprocessing. It changes the dict that it is given, but none of the arrays.
Stage = Callable[[Columns], None]


@dataclass(frozen=True)
class ColumnType:
    """`kind` is None where the model does not say, and `levels` are a factor's."""

    kind: Kind | None = None
    levels: tuple[str, ...] = ()

    @classmethod
    def of(cls, prototype: Node) -> "ColumnType":
        if "factor" in prototype.classes:
            kind: Kind = "ordered" if "ordered" in prototype.classes else "factor"
            return cls(kind, tuple(prototype.attribute("levels").texts()))
        if prototype.kind != "vector" or prototype.classes:
            return cls()
        kinds: dict[str, Kind] = {"O": "text", "b": "logical"}
        return cls(kinds.get(prototype.value.dtype.kind, "double"))

    def conform(self, name: str, value: Value) -> Value:
        if self.kind in ("factor", "ordered"):
            return replace(with_levels(name, value, self.levels), kind=self.kind)
        if self.kind == "text":
            return as_text(value)
        if self.kind is None:
            return value
        if value.is_labelled and value.used_labels():
            raise ValueError(
                f"column {name!r} holds text or categories, but the model was trained on "
                + ("True and False" if self.kind == "logical" else "numbers")
            )
        if self.kind == "logical" and not np.isin(value.data[~value.missing()], (0, 1)).all():
            raise ValueError(f"column {name!r} must hold True and False, as it did in training")
        return Value("logical" if self.kind == "logical" else "double", value.data)


def with_levels(name: str, value: Value, levels: tuple[str, ...]) -> Value:
    """A level that the training data lacked becomes missing, with a warning, as in R."""
    text = as_text(value)
    if not value.is_labelled:  # pandas does not keep R's choice between 100000 and 1e+05
        as_whole = {label: f"{float(label):.0f}" for label in text.labels if "e+" in label}
        as_double = as_text(Value("double", value.data))
        as_integer = replace(text, labels=tuple(as_whole.get(each, each) for each in text.labels))
        known = set(levels)
        text = max(text, as_double, as_integer, key=lambda each: len(known & set(each.labels)))
    if new := sorted(set(text.used_labels()).difference(levels)):
        warn(
            f"column {name!r} has levels that the training data lacked, which count as missing: "
            f"{new[:5]}; its levels are {list(levels[:5])}" + " and others" * (len(levels) > 5)
        )
    return text.with_levels(levels)


def read_columns(frame: pd.DataFrame, types: Mapping[str, ColumnType]) -> Columns:
    require(frame.columns, types, "new_data lacks columns that the model was trained on")
    return {name: kind.conform(name, read_column(frame[name])) for name, kind in types.items()}


def require(present: Any, wanted: Any, complaint: str) -> None:
    if missing := [name for name in wanted if name not in present]:
        more = f" and {len(missing) - 10} more" if len(missing) > 10 else ""
        raise ValueError(f"{complaint}: {missing[:10]}{more}")


def numbers(name: str, value: Value) -> Floats:
    if value.is_labelled:
        raise ValueError(f"column {name!r} holds text or categories where the model needs numbers")
    return value.data


def as_frame(columns: Columns) -> pd.DataFrame:
    def series(value: Value) -> Any:
        if value.is_labelled:
            codes = np.nan_to_num(value.data, nan=-1).astype(int)
            return pd.Categorical.from_codes(codes, pd.Index(value.labels), value.kind == "ordered")
        return pd.Series(value.data, dtype="boolean") if value.kind == "logical" else value.data

    return pd.DataFrame({name: series(value) for name, value in columns.items()})
