"""From a formula and data to R's design matrix."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import product
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from .._arguments import flag
from ..frames.blocks import Block, assemble
from ..frames.values import Floats, Value, as_categories, require_frame
from .evaluation import Memory, evaluate
from .functions import known_levels
from .polynomials import polynomial_contrasts
from .syntax import Expression, Name, names_in
from .terms import Terms

_MOST_COLUMNS = 10_000_000


class ModelMatrix(pd.DataFrame):
    """A design matrix. Whatever is sliced or computed from it is a plain DataFrame.

    Attributes
    ----------
    response : Series, DataFrame or None
        The left-hand side of the formula, on the rows that were kept.
    offset : Series or None
        The sum of the ``offset()`` terms.
    encoding : Encoding
        Its `transform` gives the same columns for new data.
    """

    _metadata: ClassVar[list[str]] = ["response", "offset", "encoding"]

    response: Any
    offset: Any
    encoding: "Encoding"


class _Variable:
    """How one variable of the training data becomes columns."""

    def __init__(self, name: str, value: Value) -> None:
        self.name = name
        self.is_factor = value.is_labelled or value.kind == "logical"
        if self.is_factor:
            value = as_categories(name, value)
            if len(value.labels) < 2:
                raise ValueError(
                    f"{name} has fewer than two levels in the complete rows: "
                    f"take it out with '- {name}'"
                )
        self.labels = value.labels or ("",)
        self.polynomials = None
        self.contrast_labels = list(self.labels[1:])
        if value.kind == "ordered":
            self.polynomials, self.contrast_labels = polynomial_contrasts(name, len(self.labels))

    def names(self, contrasts: bool) -> list[str]:
        return [self.name + label for label in (self.contrast_labels if contrasts else self.labels)]

    def conform(self, value: Value) -> Value:
        if not self.is_factor:
            return value
        try:
            return replace(known_levels(value, self.labels), kind="factor")
        except ValueError as error:
            raise ValueError(f"in {self.name}: {error}") from None

    def block(self, value: Value, contrasts: bool) -> Block:
        if not self.is_factor:
            return Block.of_numbers(value.data)
        if contrasts and self.polynomials is not None:
            return Block.of_numbers(self.polynomials[value.data.astype(np.intp)])
        return Block.of_indicators(value, skip_first=contrasts)


class Encoding:
    """The columns that a formula made of its training data."""

    def __init__(self, formula: str, columns: list[str]) -> None:
        self.formula = formula
        self._terms = Terms(formula, columns)
        self._used = sorted(frozenset().union(*self._terms.terms))
        self._memory = Memory()

    def __repr__(self) -> str:
        return f"Encoding({self.formula!r})"

    @classmethod
    def train(cls, formula: str, data: pd.DataFrame, sparse: bool) -> ModelMatrix:
        """The matrix of the training data, which carries the new encoding."""
        frame = require_frame("data", data)
        encoding = cls(formula, list(frame.columns))
        values, complete = encoding._complete_rows(frame, encoding._terms.variables)
        if not complete.any():
            raise ValueError(
                "no row of data is complete in the formula's variables (those after '-' count too)"
            )
        encoding._choose_columns(values)
        return encoding._matrix(frame, values, complete, sparse)

    def transform(self, data: pd.DataFrame, sparse: bool = False) -> ModelMatrix:
        """Encode new data with the levels, polynomials and scales of the training data.

        Parameters
        ----------
        data : DataFrame
            Columns are found by name. The response may be absent or missing. Rows that lack a
            predictor are dropped, and a level that the training data lacked is an error.
        sparse : bool
            Whether to give sparse columns.

        Returns
        -------
        ModelMatrix
        """
        frame = require_frame("data", data)
        optional = self._terms.variables[self._terms.response is not None :]
        present = [variable for variable in optional if self._is_in(variable, frame)]
        return self._matrix(frame, *self._complete_rows(frame, present), sparse)

    def _is_in(self, variable: Expression, frame: pd.DataFrame) -> bool:
        if isinstance(variable, Name):
            return variable.name in frame.columns
        return all(name in frame for name in names_in(variable) if name in self._memory.columns)

    def _complete_rows(
        self, frame: pd.DataFrame, required: list[Expression]
    ) -> tuple[dict[int, Value], Any]:
        """The values that the matrix needs, on the rows that also have the `required` ones."""
        needed = {p: self._terms.variables[p] for p in (*self._used, *self._terms.offsets)}
        values = {p: evaluate(variable, frame, self._memory) for p, variable in needed.items()}
        complete = np.ones(len(frame), dtype=bool)
        for value in values.values():
            complete &= ~value.missing()
        for variable in set(required).difference(needed.values()):
            if isinstance(variable, Name) and variable.name in frame.columns:
                complete &= frame[variable.name].notna().to_numpy()  # of any type, such as dates
            else:
                complete &= ~evaluate(variable, frame, self._memory).missing()
        if not complete.all():
            values = {position: value.rows(complete) for position, value in values.items()}
        return values, complete

    def _choose_columns(self, values: dict[int, Value]) -> None:
        self._variables = {
            position: _Variable(str(self._terms.variables[position]), values[position])
            for position in self._used
        }
        factors = {position for position, found in self._variables.items() if found.is_factor}
        self._codings = list(self._terms.codings(factors))
        self._names = ["(Intercept)"] * self._terms.intercept
        for coding in self._codings:
            parts = [self._variables[position].names(contrasts) for position, contrasts in coding]
            if len(self._names) + math.prod(map(len, parts)) > _MOST_COLUMNS:
                raise ValueError(f"formula gives more than {_MOST_COLUMNS:,} columns: drop terms")
            self._names += (":".join(names[::-1]) for names in product(*parts[::-1]))

    def _matrix(
        self, frame: pd.DataFrame, values: dict[int, Value], complete: Any, sparse: bool
    ) -> ModelMatrix:
        index = frame.index[complete]
        blocks = self._blocks(values, len(index))
        matrix = ModelMatrix(assemble(blocks, self._names, index, flag("sparse", sparse)))
        matrix.encoding = self
        response = self._response(frame)
        matrix.response = None if response is None else response[complete]
        offsets: list[Floats] = [values[position].data for position in self._terms.offsets]
        matrix.offset = pd.Series(np.sum(offsets, axis=0), index) if offsets else None
        return matrix

    def _blocks(self, values: dict[int, Value], rows: int) -> Iterator[Block]:
        values = {p: variable.conform(values[p]) for p, variable in self._variables.items()}
        infinite = {position for position, value in values.items() if np.isinf(value.data).any()}
        if self._terms.intercept:
            yield Block.of_numbers(np.ones(rows))
        for coding in self._codings:
            for position in infinite.intersection(dict(coding)) if len(coding) > 1 else ():
                raise ValueError(
                    f"{self._variables[position].name} has infinite values, which make its "
                    "interactions undefined: drop those rows"
                )
            parts = (self._variables[p].block(values[p], contrasts) for p, contrasts in coding)
            yield reduce(Block.times, parts)

    def _response(self, frame: pd.DataFrame) -> Any:
        response = self._terms.response
        if response is None or not self._is_in(response, frame):
            return None
        if isinstance(response, Name):
            return frame[response.name]
        value = evaluate(response, frame, self._memory)
        if value.kind == "matrix":
            return pd.DataFrame(value.data, frame.index, list(value.labels))
        column: Any = value.data
        if value.is_labelled:
            value = as_categories(str(response), value)
            codes = np.nan_to_num(value.data, nan=-1).astype(int)
            column = pd.Categorical.from_codes(codes, pd.Index(value.labels))
        return pd.Series(column, frame.index, name=str(response))
