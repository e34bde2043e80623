"""What follows from glmnet's arguments, once the columns of x are known."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._inputs import columns
from .._inputs.arrays import penalties
from .._inputs.matrix import Matrix
from .._support import keywords
from .._support.types import Bools, Floats
from . import versions
from .arguments import CONTROL, MOST_LAMBDAS, Arguments, in_scope

_DEFAULT_CONTROL = {name: entry.default for name, entry in CONTROL.items()}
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

    def as_arguments(self, given: Arguments) -> dict[str, Any]:
        """Our own copies, by position, in place of objects that the caller may change."""
        lambda_: Any = self.lambda_
        one_number = lambda_ is not None and np.ndim(given["lambda_"]) == 0
        return {
            "lambda_": lambda_.item() if one_number else lambda_,
            "penalty_factor": self.penalty_factor,
            "lower_limits": self.lower,
            "upper_limits": self.upper,
            "exclude": self.excluded,
            "control": self.control,
        }

    @property
    def has_unpenalised(self) -> bool:
        return self.penalty_factor is not None and not self.penalty_factor.all()


def read_options(given: Arguments, x: Matrix) -> Options:
    width, version = x.shape[1], versions.version_of(given["reference"])
    lambda_, exclude, schedule = given["lambda_"], given["exclude"], given["type_gaussian"]
    if lambda_ is not None:
        lambda_ = np.sort(penalties(lambda_, "lambda_", MOST_LAMBDAS))[::-1].copy()
    factor, excluded = _penalty_factor(given["penalty_factor"], x)
    if excluded is not None:
        version.require(versions.INFINITE_PENALTY_FACTOR)
    if callable(exclude):
        version.require(versions.EXCLUDE_FUNCTION)
    elif exclude is not None:
        excluded = with_excluded(excluded, exclude, x)
    if given["relax"]:
        version.require(versions.RELAXED_FITS)
    return Options(
        given["alpha"],
        given["nlambda"] if lambda_ is None else len(lambda_),
        lambda_,
        given["lambda_min_ratio"],
        given["standardize"],
        given["intercept"],
        width < 500 if schedule is None else schedule == "covariance",
        given["type_logistic"] != "Newton",
        given["standardize_response"],
        _control(given, width, version),
        factor,
        *_limits(given["lower_limits"], given["upper_limits"], x),
        excluded,
        exclude if callable(exclude) else None,
    )


def wants_progress(given: Arguments) -> Any:
    """`progress`, which R's `trace.it` also switches on."""
    control = given["control"]
    traced = isinstance(control, Mapping) and any(control.get(name) for name in _TRACING)
    return (
        True if given["progress"] is None and (traced or given["trace_it"]) else given["progress"]
    )


def _control(given: Arguments, width: int, version: versions.Version) -> dict[str, Any]:
    control = _DEFAULT_CONTROL.copy()
    if not isinstance(given["family"], str):
        control |= version.family_object_control
    chosen = given["control"] or {}
    if not isinstance(chosen, Mapping):
        raise TypeError(f"control must be a dict such as {{'fdev': 0}}, not {chosen!r:.60}")
    if chosen:
        keywords.reject_unknown(chosen, [*CONTROL, *_TRACING], "control")
    direct: Mapping[str, Any] = given
    for name, value in (*chosen.items(), *((name, direct[name]) for name in in_scope("limit"))):
        if value is not None and name in CONTROL and (check := CONTROL[name].check):
            control[name] = check(value, name)
    if chosen and any(control[name] != _DEFAULT_CONTROL[name] for name in ("epsnr", "mxitnr")):
        version.require(versions.REWEIGHTING_CONTROL)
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
    return (limits[0], limits[1]) if np.isfinite(limits).any() else (None, None)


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
