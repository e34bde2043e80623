"""From a formula and data to R's design matrix."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from .._arguments import flag
from ..frames.blocks import Block, assemble
from ..frames.values import Floats, Value, as_categories, require_frame
from .contrasts import read_name
from .evaluation import Memory, can_evaluate, evaluate, find_function
from .syntax import Call, Expression, Name, names_in, walk
from .terms import Terms
from .variables import Variable, empty_value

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


class Encoding:
    """The columns that a formula made of its training data. `names` lists them."""

    def __init__(self, formula: str, columns: Sequence[str]) -> None:
        if not isinstance(formula, str):
            raise TypeError(f"formula must be text such as 'y ~ .', not {type(formula).__name__}")
        self.formula = formula
        self._columns = list(columns)
        self._terms = Terms(formula, columns)
        self._used = sorted(frozenset().union(*self._terms.terms))
        self._memory = Memory()

    def __repr__(self) -> str:
        return f"Encoding({self.formula!r})"

    @property
    def inputs(self) -> list[str]:
        """The columns that the right-hand side mentions, even after "-"."""
        names = dict.fromkeys(name for each in self._terms.predictors for name in names_in(each))
        return [name for name in names if not self._memory.is_constant(name)]

    @classmethod
    def train(
        cls,
        formula: str,
        data: Any,
        sparse: bool = False,
        contrasts: Any = None,
        keep_missing: bool = False,
    ) -> ModelMatrix:
        """The matrix of the training data, which carries the new encoding."""
        frame = require_frame("data", data)
        encoding = cls(formula, list(frame.columns))
        required = None if keep_missing else encoding._terms.variables
        values, kept = encoding._values(frame, required, encoding._memory)
        if not kept.any():
            raise ValueError(
                "no row of data is complete in the formula's variables (those after '-' count too)"
            )
        encoding._choose_columns(values, contrasts)
        return encoding._matrix(frame, values, kept, sparse, encoding._memory)

    @classmethod
    def stored(
        cls,
        formula: str,
        *,
        classes: Mapping[str, str] | None = None,
        levels: Mapping[str, Sequence[str]] | None = None,
        contrasts: Mapping[str, Any] | None = None,
        learnt: Mapping[str, Mapping[str, Any]] | None = None,
        columns: Sequence[str] = (),
        types: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> "Encoding":
        """An encoding without its training data: from `state`, or from what an R model keeps.

        Parameters
        ----------
        formula : str
        classes, levels, contrasts : dict, optional
            R's "dataClasses", "xlevels" and "contrasts", by variable.
        learnt : dict, optional
            R's "predvars": "alpha" and "norm2" for a ``poly``, "center" and "scale" for a
            ``scale``. As in R, any other summary is computed afresh from the new data.
        columns : list of str
            What "." stands for.
        types : dict, optional
            The "kind" and "labels" of the training columns.
        """
        encoding = cls(formula, columns)
        terms, memory = encoding._terms, encoding._memory
        class_at = {terms.find(name): value for name, value in (classes or {}).items()}
        levels_at = {terms.find(name): value for name, value in (levels or {}).items()}
        values = {}
        for position in (*encoding._used, *terms.offsets):
            variable = terms.variables[position]
            for part in walk(variable):
                if isinstance(part, Call):
                    find_function(part.function)
            value = empty_value(str(variable), class_at.get(position), levels_at.get(position))
            values[position] = value
            if isinstance(variable, Name) and value.is_factor:
                memory.columns[variable.name] = value
        for name, column in (types or {}).items():
            memory.columns[name] = Value(column["kind"], np.empty(0), tuple(column["labels"]))
        for name, state in (learnt or {}).items():
            found = terms.find(name)
            key = name if found is None else str(terms.variables[found])
            memory.calls[key] = {item: np.asarray(value).tolist() for item, value in state.items()}
        encoding._choose_columns(values, contrasts)
        return encoding

    def state(self) -> dict[str, Any]:
        """The arguments of `stored` that give this encoding, in types that JSON can hold."""
        variables, memory = self._variables.values(), self._memory.copy()
        return {
            "formula": self.formula,
            "classes": {each.name: each.r_class for each in variables},
            "levels": {each.name: list(each.labels) for each in variables if each.labels},
            "contrasts": {each.name: each.contrasts.plain for each in variables if each.contrasts},
            "learnt": memory.calls,
            "columns": list(self._columns),
            "types": {
                name: {"kind": value.kind, "labels": list(value.labels) * value.is_factor}
                for name, value in memory.columns.items()
            },
        }

    def transform(self, data: Any, sparse: bool = False, keep_missing: bool = False) -> ModelMatrix:
        """Encode new data with the levels, polynomials and scales of the training data.

        Parameters
        ----------
        data : DataFrame
            Columns are found by name. The response may be absent or missing. A level that the
            training data lacked is an error.
        sparse : bool
            Whether to give sparse columns.
        keep_missing : bool
            Whether a row that lacks a predictor stays, with NaN in that predictor's columns, as
            under R's ``na.pass``. By default it is dropped.

        Returns
        -------
        ModelMatrix
        """
        frame, memory = require_frame("data", data), self._memory.copy()
        required = None
        if not flag("keep_missing", keep_missing):
            required = [
                each for each in self._terms.predictors if can_evaluate(each, frame, memory)
            ]
        return self._matrix(frame, *self._values(frame, required, memory), sparse, memory)

    def _values(
        self, frame: pd.DataFrame, required: list[Expression] | None, memory: Memory
    ) -> tuple[dict[int, Value], Any]:
        """The values that the matrix needs, on the rows that have them and the `required` ones.

        None keeps every row.
        """
        needed = {p: self._terms.variables[p] for p in (*self._used, *self._terms.offsets)}
        values = {p: evaluate(variable, frame, memory) for p, variable in needed.items()}
        complete = np.ones(len(frame), dtype=bool)
        if required is None:
            return values, complete
        for value in values.values():
            complete &= ~value.missing()
        for variable in set(required).difference(needed.values()):
            if isinstance(variable, Name) and variable.name in frame.columns:
                complete &= frame[variable.name].notna().to_numpy()  # of any type, such as dates
            else:
                complete &= ~evaluate(variable, frame, memory).missing()
        if not complete.all():
            values = {position: value.rows(complete) for position, value in values.items()}
        return values, complete

    def _contrasts_by_position(self, values: dict[int, Value], contrasts: Any) -> dict[int, Any]:
        if contrasts is None:
            return {}
        if not isinstance(contrasts, Mapping):
            name = read_name(contrasts)
            return {position: name for position, value in values.items() if value.is_categorical}
        chosen = {}
        for variable, contrast in contrasts.items():
            position = self._terms.find(str(variable))
            if position is None:
                raise ValueError(f"{variable!r} has contrasts, but is no variable of the formula")
            chosen[position] = contrast
        return chosen

    def _choose_columns(self, values: dict[int, Value], contrasts: Any) -> None:
        chosen = self._contrasts_by_position(values, contrasts)
        self._variables = {
            p: Variable(str(self._terms.variables[p]), values[p], chosen.get(p)) for p in self._used
        }
        factors = {position for position, found in self._variables.items() if found.is_factor}
        self._codings = list(self._terms.codings(factors))
        self.names = ["(Intercept)"] * self._terms.intercept
        for coding in self._codings:
            parts = [self._variables[position].names(reduced) for position, reduced in coding]
            if len(self.names) + math.prod(map(len, parts)) > _MOST_COLUMNS:
                raise ValueError(f"formula gives more than {_MOST_COLUMNS:,} columns: drop terms")
            self.names += (":".join(names[::-1]) for names in product(*parts[::-1]))

    def _matrix(
        self,
        frame: pd.DataFrame,
        values: dict[int, Value],
        complete: Any,
        sparse: bool,
        memory: Memory,
    ) -> ModelMatrix:
        index = frame.index[complete]
        blocks = self._blocks(values, len(index))
        matrix = ModelMatrix(assemble(blocks, self.names, index, flag("sparse", sparse)))
        matrix.encoding = self
        response = self._response(frame, memory)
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
            block = reduce(Block.times, parts)
            if any(self._variables[position].is_factor for position, _ in coding):
                block = replace(block, fill=np.full(block.width, np.nan))  # for missing levels
            yield block

    def _response(self, frame: pd.DataFrame, memory: Memory) -> Any:
        response = self._terms.response
        if response is None or not can_evaluate(response, frame, memory):
            return None
        if isinstance(response, Name) and response.name in frame.columns:
            return frame[response.name]
        value = evaluate(response, frame, memory)
        if value.kind == "matrix":
            return pd.DataFrame(value.data, frame.index, list(value.labels))
        column: Any = value.data
        if value.is_labelled:
            value = as_categories(str(response), value)
            codes = np.nan_to_num(value.data, nan=-1).astype(int)
            column = pd.Categorical.from_codes(codes, pd.Index(value.labels))
        return pd.Series(column, frame.index, name=str(response))
