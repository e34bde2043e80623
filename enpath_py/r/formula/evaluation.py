"""The values of a formula's variables in a data frame."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..frames.values import Value, as_text, read_column
from .functions import FUNCTIONS, State, known_levels
from .operators import Argument, binary, unary
from .syntax import Call, Chain, Constant, Expression, Name, Prefix, names_in

_BUILT_IN = {"T": True, "F": False, "pi": np.pi}


@dataclass
class Memory:
    """What the training data decided: the type and levels of columns, and the state of calls."""

    columns: dict[str, Value] = field(default_factory=dict)
    calls: dict[str, State] = field(default_factory=dict)

    def copy(self) -> "Memory":
        """For new data, which must teach the original nothing."""
        return Memory(dict(self.columns), copy.deepcopy(self.calls))

    def is_constant(self, name: str) -> bool:
        return name in _BUILT_IN and name not in self.columns


class _Scope(NamedTuple):
    variable: Expression
    data: pd.DataFrame
    memory: Memory


def can_evaluate(variable: Expression, data: pd.DataFrame, memory: Memory) -> bool:
    return all(name in data.columns or memory.is_constant(name) for name in names_in(variable))


def find_function(name: str) -> Callable[..., Argument]:
    if name not in FUNCTIONS:
        raise ValueError(
            f"{name}() is not available: compute the column first, or use one of "
            + ", ".join(sorted(FUNCTIONS, key=str.lower))
        )
    return FUNCTIONS[name]


def evaluate(variable: Expression, data: pd.DataFrame, memory: Memory) -> Value:
    """One value for each row of `data`."""
    try:
        with np.errstate(all="ignore"):
            value = _evaluate(variable, _Scope(variable, data, memory))
    except ValueError as error:
        raise ValueError(f"in {variable}: {error}") from None
    if isinstance(value, tuple) or value.data.ndim != 1 + (value.kind == "matrix"):
        raise ValueError(f"{variable} in the formula does not have a value for each row")
    return value


def _evaluate(expression: Expression, scope: _Scope) -> Argument:
    match expression:
        case Constant(value):
            return _constant(value)
        case Name(name) if name in scope.data.columns:
            return _column(name, scope.data, scope.memory)
        case Name(name):
            if not scope.memory.is_constant(name):
                raise ValueError(f"data has no column {name!r}")
            return _constant(_BUILT_IN[name])
        case Prefix(operator, operand):
            return unary(operator, _evaluate(operand, scope))
        case Chain(first, steps):
            result = _evaluate(first, scope)
            for operator, operand in steps:
                result = binary(operator, result, _evaluate(operand, scope))
            return result
        case Call():
            return _call(expression, scope)


def _constant(value: bool | int | float | str) -> Value:
    if isinstance(value, str):
        return Value("text", np.array(0.0), (value,))
    if isinstance(value, bool) or np.isnan(value):
        return Value("logical", np.array(float(value)))
    return Value("integer" if isinstance(value, int) else "double", np.array(float(value)))


def _column(name: str, data: pd.DataFrame, memory: Memory) -> Value:
    """A column, with the type that it had in the training data."""
    value = read_column(data[name])
    if name not in memory.columns:
        memory.columns[name] = Value(value.kind, np.empty(0), value.labels)
    trained = memory.columns[name]
    if trained.is_factor:
        return replace(known_levels(value, trained.labels), kind=trained.kind)
    if value.kind == trained.kind:
        return value
    if value.missing().all():
        return replace(trained, data=value.data)
    if trained.kind == "text" and value.is_factor:
        return as_text(value)
    if {value.kind, trained.kind} == {"integer", "double"}:
        return value if (value.data % 1 > 0).any() else replace(value, kind=trained.kind)
    raise TypeError(
        f"column {name!r} is {value.kind} here, but was {trained.kind} in the training data: "
        "convert it"
    )


def _call(call: Call, scope: _Scope) -> Argument:
    function = find_function(call.function)
    positional = []
    named: list[tuple[str, Any]] = []
    for name, argument in call.arguments:
        value = _evaluate(argument, scope)
        if name is None or call.function == "cbind":
            positional.append(value)
        else:
            named.append((name.replace(".", "_"), value))
    signature = inspect.signature(function)
    if "state" in signature.parameters:
        # R stores the state of whole variables only, so an inner call must not share it.
        key = str(call) if call is scope.variable else f"{call} in {scope.variable}"
        named.append(("state", scope.memory.calls.setdefault(key, {})))
    try:
        if len(dict(named)) < len(named):
            raise TypeError("an argument is repeated or unknown")
        signature.bind(*positional, **dict(named))
    except TypeError as error:
        raise ValueError(f"{call.function}() does not take these arguments: {error}") from None
    result = function(*positional, **dict(named))
    if call.function == "cbind" and isinstance(result, Value):
        names = (name or getattr(argument, "name", "") for name, argument in call.arguments)
        return replace(result, labels=tuple(names))
    return result
