"""glmnet's arguments other than the data, checked and with their defaults filled in."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._inputs import columns
from .._inputs.arrays import penalties
from .._inputs.matrix import Matrix
from .._support import scalars
from .._support.types import Bools, Floats

MOST_LAMBDAS = 100_000
_INT32 = 2**31 - 1


def _limit(value: Any, name: str, low: int = 1, most: int = _INT32) -> int:
    """A count that only ever bounds something, so any larger value means the same."""
    endless = isinstance(value, float) and value == math.inf
    return most if endless else min(scalars.count(value, name, low), most)


_positive = partial(scalars.number, strict=True)
# glmnet.control's settings: the default, and the check.
_CONTROL: dict[str, tuple[Any, Callable[[Any, str], Any]]] = {
    "thresh": (1e-7, _positive),
    "maxit": (100_000, partial(_limit, most=2**62)),
    "dfmax": (None, partial(_limit, low=0)),
    "pmax": (None, partial(_limit, low=0)),
    "fdev": (1e-5, scalars.number),
    "devmax": (0.999, scalars.number),
    "mnlam": (5, _limit),
    "eps": (1e-6, partial(scalars.number, high=1)),
    "big": (9.9e35, _positive),
    "pmin": (1e-9, partial(scalars.number, high=0.5)),
    "exmx": (250.0, _positive),
    "prec": (1e-10, scalars.number),
    "mxit": (100, _limit),
    "epsnr": (1e-6, _positive),
    "mxitnr": (25, _limit),
}
_DEFAULT_CONTROL = {name: default for name, (default, _) in _CONTROL.items()}
_TRACING = ("itrace", "trace_it", "trace.it")


@dataclass(slots=True)
class Options:
    alpha: float
    nlambda: int
    lambda_: Floats | None  # decreasing
    lambda_min_ratio: float | None
    standardize: bool
    intercept: bool
    covariance: bool
    modified_newton: bool
    standardize_response: bool
    control: dict[str, Any]
    penalty_factor: Floats | None
    lower: Floats | None
    upper: Floats | None
    excluded: Bools | None
    exclude_function: Callable[..., Any] | None


def read_options(given: Mapping[str, Any], x: Matrix) -> Options:
    """`given` has every keyword of `glmnet`."""
    width = x.shape[1]
    lambda_ = given["lambda_"]
    if lambda_ is not None:
        lambda_ = np.sort(penalties(lambda_, "lambda_", MOST_LAMBDAS))[::-1].copy()
    nlambda = given["nlambda"] if lambda_ is None else len(lambda_)
    ratio = given["lambda_min_ratio"]
    if ratio is not None and (ratio := scalars.number(ratio, "lambda_min_ratio", 0, 1)) == 1:
        raise ValueError("lambda_min_ratio must be less than 1")
    schedule = given["type_gaussian"] or ("covariance" if width < 500 else "naive")
    newton = scalars.choice(given["type_logistic"], "type_logistic", ("Newton", "modified.Newton"))
    exclude = given["exclude"]
    factor, excluded = _penalty_factor(given["penalty_factor"], x)
    if exclude is not None and not callable(exclude):
        excluded = with_excluded(excluded, exclude, x)
    return Options(
        scalars.number(given["alpha"], "alpha", 0, 1),
        scalars.count(nlambda, "nlambda", 1, MOST_LAMBDAS),
        lambda_,
        ratio,
        scalars.flag(given["standardize"], "standardize"),
        scalars.flag(given["intercept"], "intercept"),
        scalars.choice(schedule, "type_gaussian", ("covariance", "naive")) == "covariance",
        newton != "Newton",
        scalars.flag(given["standardize_response"], "standardize_response"),
        _control(given, width),
        factor,
        *_limits(given["lower_limits"], given["upper_limits"], x),
        excluded,
        exclude if callable(exclude) else None,
    )


def wants_progress(given: Mapping[str, Any]) -> Any:
    """`progress`, which R's `trace.it` also switches on."""
    control = given["control"]
    traced = isinstance(control, Mapping) and any(control.get(name) for name in _TRACING)
    return (
        True if given["progress"] is None and (traced or given["trace_it"]) else given["progress"]
    )


def _control(given: Mapping[str, Any], width: int) -> dict[str, Any]:
    control = _DEFAULT_CONTROL.copy()
    chosen = given["control"] or {}
    if not isinstance(chosen, Mapping):
        raise TypeError(f"control must be a dict such as {{'fdev': 0}}, not {chosen!r:.60}")
    if chosen:
        scalars.reject_unknown(chosen, [*_CONTROL, *_TRACING], "control")
    direct = [(name, given[name]) for name in ("thresh", "maxit", "dfmax", "pmax")]
    for name, value in (*chosen.items(), *direct):
        if value is not None and name in _CONTROL:
            control[name] = _CONTROL[name][1](value, name)
    if control["dfmax"] is None:
        control["dfmax"] = width + 1
    if control["pmax"] is None:
        control["pmax"] = min(2 * control["dfmax"] + 20, width)
    return control


def _penalty_factor(value: Any, x: Matrix) -> tuple[Floats | None, Bools | None]:
    if value is None:
        return None, None
    factor = np.maximum(columns.by_column(value, x, "penalty_factor", 1.0), 0)
    infinite = np.isinf(factor)
    factor[infinite] = 1
    return factor, infinite if infinite.any() else None


def _limits(lower: Any, upper: Any, x: Matrix) -> tuple[Floats | None, Floats | None]:
    if type(lower) is type(upper) is float and lower == -math.inf and upper == math.inf:
        return None, None
    limits = []
    for name, value, sign in (("lower_limits", lower, -1), ("upper_limits", upper, 1)):
        none = sign * math.inf
        limits.append(
            columns.by_column(none if value is None else value, x, name, none, repeat=True)
        )
        if (wrong := sign * limits[-1] < 0).any():
            raise ValueError(
                f"{name} must be {'at most' if sign < 0 else 'at least'} 0, so that a coefficient "
                f"can be 0, but is {limits[-1][wrong][0]:g} at position {wrong.argmax()}"
            )
    return limits[0], limits[1]


def with_excluded(excluded: Bools | None, more: Any, x: Matrix) -> Bools:
    result = np.zeros(x.shape[1], dtype=bool) if excluded is None else excluded.copy()
    if more is not None:
        result[columns.positions(more, x, "exclude")] = True
    return result


def call_exclude(function: Callable[..., Any], x: Any, y: Any, weights: Floats) -> Any:
    """It gets as many of (x, y, weights) as it requires, and the rest if it names them."""
    parameters = inspect.signature(function).parameters
    kinds = {parameter.kind for parameter in parameters.values()}
    if inspect.Parameter.VAR_POSITIONAL in kinds:
        return function(x, y, weights)
    required = sum(p.default is p.empty and p.kind < p.VAR_POSITIONAL for p in parameters.values())
    offered = [("x", x), ("y", y), ("weights", weights)]
    required = max(1, required)
    named = {
        name: value
        for name, value in offered[required:]
        if name in parameters or inspect.Parameter.VAR_KEYWORD in kinds
    }
    return function(*(value for _, value in offered[:required]), **named)
