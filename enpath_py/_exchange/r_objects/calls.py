"""The arguments of a fit, in the call that R keeps with it. A call is read, and never run."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..._fitting.arguments import GLMNET, R_CV_GLMNET, in_scope
from ..._fitting.origin import Origin
from ..._support.keywords import dotted, matches_in_r
from ..restore import known_and_lost, options_for, positions
from .tree import Node, call_node, node, symbol

# Our own attribute on an object, for values that are too long for its printed call.
VALUES = "enpath.arguments"

_LIMITS, _COLUMNS = in_scope("limit"), in_scope("columns")
_SCALARS = tuple(
    name for name in in_scope("model", "sequence") if GLMNET[name].r_name and name != "lambda_"
)
_RECOVERED = (*_SCALARS, *_LIMITS, *_COLUMNS, "control", "lambda_", "weights")
# The fitted object shows all that a refit needs of these.
_EVIDENT = (*in_scope("sequence"), "type_multinomial")
_LONGEST_LITERAL = 10**7


def _our_name(written: str) -> str | None:
    """R accepts any unambiguous start of a name, and `cv.glmnet` records it as written."""
    matches = matches_in_r(written, R_CV_GLMNET) if written else []
    return matches[0] if len(matches) == 1 and matches[0] in _RECOVERED else None


def _length(count: Any) -> int:
    if not 0 <= count <= _LONGEST_LITERAL:
        raise ValueError("too long")
    return int(count)


def _range(first: Any, last: Any) -> Any:
    gap = (last - first).item()
    return first + np.sign(gap) * np.arange(_length(abs(gap) + 1))


def _repeat(values: Any, times: Any) -> Any:
    _length(times.sum() * len(values))
    return np.tile(values, int(times[0])) if len(times) == 1 else values.repeat(times.astype(int))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "c": lambda *parts: np.concatenate(parts),
    "(": lambda value: value,
    "~": lambda value: value,  # parsnip passes each argument as a quosure
    "-": lambda first, second=None: -first if second is None else first - second,
    "*": np.multiply,
    "/": np.divide,
    "^": np.float_power,
    ":": _range,
    "rep": _repeat,
}


def _literal(item: Node) -> Any:
    """The value of an expression that has no variables. Any other raises."""
    if item.kind in ("null", "vector"):
        return item.value
    if item.kind == "symbol":
        return np.array([{"T": True, "F": False}[item.value]])
    if item.kind == "list":
        return {name: _literal(each).item() for name, each in item.items()}
    (_, function), *arguments = item.items()
    if function.value == "list":
        return _literal(node(dict(arguments)))
    if function.value != "c" and any(name for name, _ in arguments):
        raise ValueError("named arguments change the meaning")
    with np.errstate(all="raise"):
        return _FUNCTIONS[function.value](*(_literal(each) for _, each in arguments))


def _argument(name: str, item: Node, width: int) -> Any:
    value = _literal(item)
    if value is None:
        return GLMNET[name].default
    if name == "exclude":
        chosen = np.zeros(width, dtype=bool)
        chosen[positions(np.unique(value - 1.0), name, width)] = True
        value = chosen
    elif name in (*_SCALARS, *_LIMITS):
        value = value.item()
        if isinstance(GLMNET[name].default, bool) and value in (0, 1):
            value = bool(value)
    options_for({name: value}, width)
    return value


def read_call(fit: Node, lambda_: Any, width: int) -> tuple[dict[str, Any], list[str]]:
    """The arguments that the call spells out, and the names of those that it does not."""
    call = fit["call"]
    if call.kind != "call":
        unused = (*_EVIDENT, *_COLUMNS, "weights")
        return {}, [name for name in _RECOVERED if name not in unused]
    arguments, lost = {}, []
    for written, item in {**dict(call.items()[1:]), **dict(fit.attribute(VALUES).items())}.items():
        name = _our_name(written)
        if name is None or item.kind == "null":
            continue
        if name == "weights":
            lost.append(name)
        elif name == "lambda_":
            arguments[name] = lambda_
        else:
            try:
                arguments[name] = _argument(name, item, width)
            except (
                ValueError,
                TypeError,
                LookupError,
                AttributeError,
                ArithmeticError,
                RecursionError,
            ):
                lost += [] if name in _EVIDENT else [name]
    response = call["y"]
    if response.kind == "call" and response.value[0].value == "stratifySurv":
        lost.append("strata")
    if reference := fit.attribute(VALUES)["reference"].scalar():
        arguments["reference"] = reference
    return arguments, lost


def write_call(origin: Origin, family: Any) -> tuple[dict[str, Any], Mapping[str, Any]]:
    """The arguments of an R call for this fit, and the values of those that are symbols."""
    known, lost = known_and_lost(origin)
    arguments: dict[str, Any] = {"x": symbol("x"), "y": symbol("y"), "family": family}
    if "strata" in origin.row_arguments:
        arguments["y"] = call_node("stratifySurv", {"y": symbol("y"), "strata": symbol("strata")})
    for name in _SCALARS:
        value = known[name]
        # R warns that its default for ties will change, unless they are named.
        if value != GLMNET[name].default or (
            name == "cox_ties" and family == "cox" and name not in lost
        ):
            arguments[dotted(name)] = value if isinstance(value, (str, int)) else float(value)
    usual = options_for({}, origin.shape[1]).control
    control = {name: value for name, value in known["control"].items() if value != usual[name]}
    arguments |= {name: control.pop(name) for name in _LIMITS if name in control}
    if control:
        arguments["control"] = control
    values = {name: known[name] for name in _COLUMNS if known[name] is not None}
    for name in ("lower_limits", "upper_limits"):
        if name in values and np.isinf(values[name]).all():
            del values[name]
    if "exclude" in values:
        values["exclude"] = np.flatnonzero(values["exclude"]) + 1
    by_name = [*values, *lost, *origin.row_arguments]
    by_name += [] if known["lambda_"] is None else ["lambda_"]
    arguments |= {dotted(name): symbol(dotted(name)) for name in by_name if name != "strata"}
    if known["reference"] is not None:
        values["reference"] = known["reference"]
    return arguments, {dotted(name): value for name, value in values.items()}
