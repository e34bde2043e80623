"""The values of a formula's variables in a data frame."""

import inspect
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..frames.values import Value, as_text, read_column
from .functions import FUNCTIONS, State, known_levels
from .operators import Argument, binary, unary
from .syntax import Call, Chain, Constant, Expression, Name, Prefix

_BUILT_IN = {"T": True, "F": False, "pi": np.pi}


@dataclass
class Memory:
    """What the training data decided: the type and levels of columns, and the state of calls."""

    columns: dict[str, Value] = field(default_factory=dict)
    calls: dict[str, State] = field(default_factory=dict)


def evaluate(variable: Expression, data: pd.DataFrame, memory: Memory) -> Value:
    """One value for each row of `data`."""
    try:
        with np.errstate(all="ignore"):
            value = _evaluate(variable, data, memory)
    except ValueError as error:
        raise ValueError(f"in {variable}: {error}") from None
    if isinstance(value, tuple) or value.data.ndim != 1 + (value.kind == "matrix"):
        raise ValueError(f"{variable} in the formula does not have a value for each row")
    return value


def _evaluate(expression: Expression, data: pd.DataFrame, memory: Memory) -> Argument:
    match expression:
        case Constant(value):
            return _constant(value)
        case Name(name) if name in data.columns:
            return _column(name, data, memory)
        case Name(name):
            if name in memory.columns or name not in _BUILT_IN:
                raise ValueError(f"data has no column {name!r}")
            return _constant(_BUILT_IN[name])
        case Prefix(operator, operand):
            return unary(operator, _evaluate(operand, data, memory))
        case Chain(first, steps):
            result = _evaluate(first, data, memory)
            for operator, operand in steps:
                result = binary(operator, result, _evaluate(operand, data, memory))
            return result
        case Call():
            return _call(expression, data, memory)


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


def _call(call: Call, data: pd.DataFrame, memory: Memory) -> Argument:
    if call.function not in FUNCTIONS:
        raise ValueError(
            f"{call.function}() is not available: compute the column first, or use one of "
            + ", ".join(sorted(FUNCTIONS, key=str.lower))
        )
    function = FUNCTIONS[call.function]
    positional = []
    named: list[tuple[str, Any]] = []
    for name, argument in call.arguments:
        value = _evaluate(argument, data, memory)
        if name is None or call.function == "cbind":
            positional.append(value)
        else:
            named.append((name.replace(".", "_"), value))
    signature = inspect.signature(function)
    if "state" in signature.parameters:
        named.append(("state", memory.calls.setdefault(str(call), {})))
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
