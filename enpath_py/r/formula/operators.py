"""R's arithmetic, comparisons and logic, with its rules for missing values."""

from typing import Any

import numpy as np

from ..frames.values import Floats, Value, as_text

Argument = Value | tuple[Value, ...]  # the tuple is what c() and from:to give

_LONGEST_SEQUENCE = 100_000
_WHOLE = ("integer", "logical")


def _floor_division(left: Floats, right: Floats) -> Floats:
    return np.where(np.isfinite(left), np.floor_divide(left, right), left / right)


_ARITHMETIC: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": _floor_division,
}
_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
}


def single(argument: Argument) -> Value:
    """A column or a constant."""
    if isinstance(argument, tuple) or argument.kind == "matrix":
        raise ValueError("it takes single columns, not several columns or a list of values")
    return argument


def numeric(argument: Argument) -> Floats:
    value = single(argument)
    if value.is_labelled:
        raise ValueError("it needs numbers, not text or a factor")
    return value.data


def constant(argument: Argument) -> float:
    data = numeric(argument)
    if data.ndim or not np.isfinite(data):
        raise ValueError("an option must be one finite number, TRUE or FALSE")
    return float(data)


def constants(argument: Argument) -> tuple[Value, ...]:
    items = argument if isinstance(argument, tuple) else (argument,)
    if any(item.data.ndim or item.missing() for item in items):
        raise ValueError("a list of values must be written out without NA, as in c(1, 2)")
    return items


def texts(argument: Argument) -> list[str]:
    return [as_text(item).used_labels()[0] for item in constants(argument)]


def number_like(data: Any, *operands: Argument) -> Value:
    """Numbers that are integers if all the operands are, which decides how levels are written."""
    whole = all(single(operand).kind in _WHOLE for operand in operands)
    return Value("integer" if whole else "double", np.asarray(data, dtype=float))


def logical(truth: Any, missing: Any = False) -> Value:
    return Value("logical", np.where(missing, np.nan, truth))


def on_shared_labels(left: Value, right: Value) -> tuple[Value, Value]:
    """Both as text, with equal codes for equal labels."""
    left, right = as_text(left), as_text(right)
    labels = list(dict.fromkeys(left.labels + right.labels))
    return left.with_levels(labels), right.with_levels(labels)


def unary(operator: str, operand: Argument) -> Argument:
    if operator == "(":
        return operand
    data = numeric(operand)
    if operator == "!":
        return logical(data == 0, np.isnan(data))
    return number_like(-data if operator == "-" else data, operand)


def binary(operator: str, left: Argument, right: Argument) -> Argument:
    if operator in _COMPARISONS:
        return _compare(operator, single(left), single(right))
    if operator == "%in%":
        found = np.zeros(single(left).data.shape, dtype=bool)
        for item in constants(right):
            found |= _compare("==", single(left), item).data == 1
        return logical(found)
    if operator == ":":
        return _sequence(constant(left), constant(right))
    x, y = numeric(left), numeric(right)
    if operator in ("&", "|"):
        decider = operator == "|"
        decided = (~np.isnan(x) & ((x != 0) == decider)) | (~np.isnan(y) & ((y != 0) == decider))
        return logical(decided == decider, ~decided & (np.isnan(x) | np.isnan(y)))
    result = number_like(_ARITHMETIC[operator](x, y), left, right)
    if operator in ("/", "^") or result.kind == "double":
        return Value("double", result.data)
    return Value("integer", np.where(np.isfinite(result.data), result.data, np.nan))


def _compare(operator: str, left: Value, right: Value) -> Value:
    if left.is_labelled or right.is_labelled:
        if operator in ("==", "!="):
            left, right = on_shared_labels(left, right)
        elif left.kind == "ordered" and not right.data.ndim:
            right = as_text(right).with_levels(left.labels)
        elif right.kind == "ordered" and not left.data.ndim:
            left = as_text(left).with_levels(right.labels)
        else:
            raise ValueError(f"{operator} compares numbers, or an ordered factor with a level")
    return logical(_COMPARISONS[operator](left.data, right.data), left.missing() | right.missing())


def _sequence(start: float, stop: float) -> tuple[Value, ...]:
    if start % 1 or stop % 1 or abs(stop - start) >= _LONGEST_SEQUENCE:
        raise ValueError(f"from:to needs whole numbers less than {_LONGEST_SEQUENCE:,} apart")
    step = 1 if stop >= start else -1
    return tuple(Value("integer", np.array(item)) for item in np.arange(start, stop + step, step))
