"""How one variable of a formula becomes columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..frames.blocks import Block
from ..frames.values import Value, as_categories
from .contrasts import Contrasts
from .functions import known_levels

_WIDEST_MATRIX = 100_000


class Variable:
    """Numbers, a matrix or a factor, as in `value`. `contrasts` None stands for R's default."""

    def __init__(self, name: str, value: Value, contrasts: Any) -> None:
        self.name = name
        self.contrasts = None
        if value.is_categorical:
            value = as_categories(name, value)
            if len(value.labels) < 2:
                raise ValueError(
                    f"{name} has fewer than two levels in the complete rows: "
                    f"take it out with '- {name}'"
                )
            if contrasts is None:
                contrasts = "polynomial" if value.kind == "ordered" else "treatment"
            try:
                self.contrasts = Contrasts(contrasts, value.labels)
            except ValueError as error:
                raise ValueError(f"in {name}: {error}") from None
        elif contrasts is not None:
            raise ValueError(f"{name} has contrasts, but holds numbers: make it a factor")
        self.kind, self.labels = value.kind, value.labels

    @property
    def is_factor(self) -> bool:
        return self.contrasts is not None

    @property
    def r_class(self) -> str:
        """The inverse of `empty_value`."""
        if self.kind == "matrix":
            return f"nmatrix.{len(self.labels)}"
        return self.kind if self.is_factor else "numeric"

    def names(self, contrasts: bool) -> list[str]:
        labels = self.contrasts.labels if contrasts and self.contrasts else self.labels or ("",)
        return [self.name + label for label in labels]

    def conform(self, value: Value) -> Value:
        """New values, coded as the training values were."""
        if self.is_factor:
            try:
                return replace(known_levels(value, self.labels), kind="factor")
            except ValueError as error:
                raise ValueError(f"in {self.name}: {error}") from None
        numeric = value.kind in ("double", "integer", "matrix")
        if not (len(value.labels) == len(self.labels) if numeric else value.missing().all()):
            raise TypeError(
                f"{self.name} is {value.kind} here, but was {self.r_class} in the training data: "
                "convert it"
            )
        return value

    def block(self, value: Value, contrasts: bool) -> Block:
        if self.contrasts is None:
            return Block.of_numbers(value.data)
        return self.contrasts.block(value) if contrasts else Block.of_indicators(value, False)


def empty_value(name: str, r_class: str | None, levels: Sequence[str] | None) -> Value:
    """A value without rows, from R's name for its class (the "dataClasses" of `terms`)."""
    r_class = r_class or ("numeric" if levels is None else "factor")
    nothing = np.empty(0)
    if r_class in ("numeric", "nmatrix.1"):
        return Value("double", nothing)
    if r_class == "logical":
        return Value("logical", nothing)
    if r_class in ("factor", "ordered", "character") and levels is not None:
        return Value("ordered" if r_class == "ordered" else "factor", nothing, tuple(levels))
    if r_class.startswith("nmatrix."):
        width = int(r_class.removeprefix("nmatrix."))
        if 1 < width <= _WIDEST_MATRIX:
            return Value("matrix", nothing, tuple(levels or map(str, range(1, width + 1))))
    raise ValueError(f"{name} is stored with R's class {r_class!r}, which cannot be encoded")
