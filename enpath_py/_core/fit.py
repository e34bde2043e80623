"""Fitting a path in the core."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Protocol

import numpy as np

from .._support.threads import Work
from .._support.types import Bools, Floats
from . import blas, runtime
from ._native import ffi, lib
from .design import Design
from .path import Models, Path
from .runtime import Call, keep_error
from .survival import RiskSets


class CustomFamily(Protocol):
    """See enp_custom_family in enpath.h."""

    start_eta: Floats
    start_score: Floats
    null_deviance: float
    is_cox: ClassVar[bool]

    def reweight(self, eta: Floats) -> tuple[Floats, Floats]:
        """The working weights and the score."""

    def deviance(self, eta: Floats) -> tuple[float, bool]:
        """The deviance, and whether eta and its mean are valid."""


@dataclass(slots=True)
class CoreProblem:
    """See enp_problem in enpath.h. `family` is an enp_family, in lower case and without ENP_."""

    family: str
    channels: int = 1
    response: Floats | None = None
    offset: Floats | None = None
    intercept: bool = True
    risk_sets: RiskSets | None = None
    custom: CustomFamily | None = None
    penalty_factor: Floats | None = None
    excluded: Bools | None = None
    lower: Floats | None = None
    upper: Floats | None = None
    start: Floats | None = None


class EmptyModelError(ValueError):
    """The path was cut short at its first point."""


_FAILURES = {
    lib.ENP_NO_COLUMNS: "no column of x can be used: each one is constant or excluded",
    lib.ENP_UNKNOWN_FAMILY: "the core has no method for this family; see schedule/methods.c",
    lib.ENP_CONSTANT_RESPONSE: "y is constant, or the null model fits it exactly, so there is "
    "nothing to explain",
    lib.ENP_NO_LAMBDA_MAX: "there is no lambda sequence, because no penalised column is related "
    "to y: each is constant, excluded or exactly orthogonal to the residual; pass lambda_",
    lib.ENP_DIVERGED: "the fit diverged; check y and the offset for extreme values",
}
# What R's jerr counts down from, and the cause.
_CUT_SHORT = {
    lib.ENP_MAXIT: (0, "it did not converge within maxit={maxit} passes"),
    lib.ENP_PMAX: (-10000, "more than pmax={pmax} variables had entered"),
    lib.ENP_SATURATED: (-20000, "every fitted probability was 0 or 1"),
    lib.ENP_NO_CURVATURE: (-30000, "the partial likelihood had no curvature left"),
    lib.ENP_OVERSHOT: (
        0,
        "the fit diverged, as it can when x orders the events or risk sets are tiny",
    ),
    lib.ENP_NO_STEP: (0, "no step gave valid means and a better fit; another link may suit y"),
}
CAP_BINDS = (
    "glmnet's cap on extreme risks binds, so its digits are not those of the Cox likelihood; "
    "leave out reference= for the true ones"
)
_BLAS_FROM_ENTRIES = 200_000  # below this, limiting BLAS's threads costs more than BLAS saves
_PROBLEM, _SETTINGS, _PATH = map(ffi.typeof, ("enp_problem *", "enp_settings *", "enp_path *"))
_PRECISIONS = {
    lib.ENP_UNROUNDED: "float64",
    lib.ENP_ROUNDED: "rounded",
    lib.ENP_REFITTED: "refitted",
}
_BYTES = ffi.typeof("char *")


def _constant(name: str) -> int:
    return getattr(lib, f"ENP_{name.upper()}")


def fit_path(design: Design, problem: CoreProblem, settings: Mapping[str, Any], work: Work) -> Path:
    """`settings` is enp_settings, with an array for lambda and a name for the gain rule."""
    with Call(work) as call:
        fields = {
            "may_round": runtime.may_round,
            **settings,
            "lambda": call.pointer(settings.get("lambda")),
            "gain_rule": _constant("gain_" + settings.get("gain_rule", "absolute")),
        }
        result = ffi.new(_PATH)
        arguments = (design.handle, describe_problem(problem, call), ffi.new(_SETTINGS, fields))
        release = partial(lib.enp_release, runtime.allocator)
        try:
            if _wants_blas(design):
                call.runtime.dsyrk, call.runtime.dgemm = map(blas.routine, ("dsyrk", "dgemm"))
                with blas.one_blas_thread:
                    status = lib.enp_fit(*arguments, call.runtime, result)
            else:
                status = lib.enp_fit(*arguments, call.runtime, result)
        finally:  # a Ctrl-C that the core did not see is raised just as it returns
            block = ffi.gc(getattr(result, "lambda"), release)
        call.check(status)
    raise_failure(status)
    jerr, notes = 0, []
    if status != lib.ENP_OK:
        origin, cause = _CUT_SHORT[status]
        cause = cause.format_map(settings)
        if not result.points:
            raise EmptyModelError(f"no model could be fitted: at the first lambda {cause}")
        failed = result.points + (not (status == lib.ENP_MAXIT and settings.get("keep_unfinished")))
        jerr = origin - failed
        notes.append(f"the path stops at lambda number {failed}, where {cause}")
    if result.unconverged:
        notes.append(f"reweighting did not converge in mxitnr={settings['mxitnr']} iterations")
    if result.unbounded:
        notes.append(
            "the likelihood has no maximum, since unpenalised columns order some of the events; "
            "their coefficients are arbitrarily large"
        )
    safeguarded = problem.risk_sets is not None and problem.risk_sets.safeguarded
    if result.capped and not safeguarded:
        notes.append(CAP_BINDS)
    if result.at_boundary:
        notes.append("some fitted means lie at or past the edge of their range; try another link")
    departs = result.capped and safeguarded
    return _read_path(result, block, problem.channels, jerr, tuple(notes), departs)


def raise_failure(status: int) -> None:
    if status in _FAILURES:
        raise ValueError(_FAILURES[status])


def _wants_blas(design: Design) -> bool:
    rows, columns = design.x.shape
    large = rows * columns >= _BLAS_FROM_ENTRIES and not design.x.is_sparse
    return large and runtime.kernels != "avx512"


def describe_problem(problem: CoreProblem, call: Call) -> Any:
    described = ffi.new(_PROBLEM)
    described.family = _constant(problem.family)
    described.channels = problem.channels
    described.intercept = problem.intercept
    for name in ("response", "offset", "penalty_factor", "lower", "upper", "start"):
        if (array := getattr(problem, name)) is not None:
            setattr(described, name, call.pointer(array))
    described.excluded = call.pointer(problem.excluded, bool)
    if problem.risk_sets is not None:
        described.risk_sets = problem.risk_sets.described(call)
    if (custom := problem.custom) is not None:
        call.custom = custom
        starts = call.pointer(custom.start_eta), call.pointer(custom.start_score)
        callbacks = call.handle, lib.on_reweight, lib.on_deviance
        fields = (*callbacks, *starts, custom.null_deviance, custom.is_cox)
        described.custom = call.hold(ffi.new("enp_custom_family *", fields))
    return described


def _read_path(
    result: Any, block: Any, channels: int, jerr: int, notes: tuple[str, ...], departs: bool
) -> Path:
    points, used = result.points, result.used
    whole, start = ffi.buffer(block, result.bytes), ffi.cast(_BYTES, block)

    def part(pointer: Any, *shape: int, dtype: Any = np.float64) -> Any:
        return np.ndarray(shape, dtype, whole, ffi.cast(_BYTES, pointer) - start)

    models = Models(
        part(result.columns, used, dtype=np.int64),
        part(result.intercepts, channels, points),
        part(result.coefficients, channels, points, used),
    )
    return Path(
        part(block, points),
        models,
        part(result.deviance_ratio, points),
        part(result.df, points, dtype=np.int64),
        result.null_deviance,
        result.passes,
        jerr,
        notes,
        result.unsolved_first or None,
        precision=_PRECISIONS[result.precision],
        departs=departs,
    )


def _rows(custom: CustomFamily, pointer: Any) -> Floats:
    return np.frombuffer(ffi.buffer(pointer, 8 * len(custom.start_eta)))


@ffi.def_extern(error=False, onerror=keep_error)  # type: ignore[untyped-decorator]
def on_reweight(handle: Any, eta: Any, weight: Any, score: Any) -> bool:
    custom = ffi.from_handle(handle).custom
    # A family gets a copy of eta, since it may keep it after the core has freed its own.
    _rows(custom, weight)[:], _rows(custom, score)[:] = custom.reweight(_rows(custom, eta).copy())
    return True


@ffi.def_extern(error=False, onerror=keep_error)  # type: ignore[untyped-decorator]
def on_deviance(handle: Any, eta: Any, deviance: Any, valid: Any) -> bool:
    custom = ffi.from_handle(handle).custom
    deviance[0], valid[0] = custom.deviance(_rows(custom, eta).copy())
    return True
