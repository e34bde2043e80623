"""Fits to rows that lie elsewhere: the core asks for sums, and adds them up where the rows are.

See enp_summary in enpath.h. A vector has the intercept's entry first, and the columns' at `FIRST`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._inputs.matrix import Matrix
from .._support.threads import Work
from .._support.types import Bools, Floats, Ints
from ._native import ffi, lib
from .design import Design
from .fit import CoreProblem, describe_problem, raise_failure
from .runtime import Call, keep_error

FIRST: int = lib.ENP_FIRST_COLUMN
NO_CHANNEL: int = lib.ENP_NO_CHANNEL


def vector_length(width: int) -> int:
    return FIRST + -(-width // FIRST) * FIRST


class Columns(NamedTuple):
    """What a design must know of the rows that it fits."""

    total_weight: float
    mean: Floats
    variance: Floats
    varies: Bools
    constant: Bools


class Units(NamedTuple):
    centre: Floats
    scale: Floats  # 0 for a column that cannot be used


class Position(NamedTuple):
    """See enp_position."""

    eta: Floats
    channel: int = 0
    last_moved: int = 0
    all_classes: bool = False


class Terms(NamedTuple):
    """See enp_terms."""

    weight: Floats
    score: Floats
    scores: Floats
    cross: Floats
    loss: float
    largest_variance: float
    invalid: bool

    @classmethod
    def pooled(cls, parts: Sequence["Terms"]) -> "Terms":
        *sums, variances, invalid = zip(*parts, strict=True)
        with np.errstate(all="ignore"):
            weight, score, scores, cross, loss = map(sum, sums)
        return cls(weight, score, scores, cross, loss, max(variances), any(invalid))  # type: ignore[arg-type]


class Summary(Protocol):
    """The callbacks of enp_summary."""

    null_intercepts: Floats
    weighs: bool

    def terms(self, at: Position) -> Terms: ...
    def cross(self, columns: Ints) -> tuple[Floats, Floats]: ...
    def weigh(self, movement: Floats) -> Floats: ...


class SummedDesign:
    """A design for one fit, made in a `with` block, which raises any error of a callback."""

    def __init__(self, columns: Columns, summary: Summary, work: Work, **options: Any) -> None:
        width = len(columns.mean)
        self.summary, self.length = summary, vector_length(width)
        self.error: BaseException | None = None
        self._handle, self._call = ffi.new_handle(self), Call(work)
        pointer = self._call.pointer
        moments = pointer(columns.mean), pointer(columns.variance)
        shapes = pointer(columns.varies, bool), pointer(columns.constant, bool)
        callbacks = lib.on_terms, lib.on_cross, lib.on_weigh if summary.weighs else ffi.NULL
        fields = (*moments, *shapes, pointer(summary.null_intercepts), self._handle, *callbacks)
        self._described = ffi.new("enp_summary *", fields)
        one_row, weights = Matrix(np.zeros((1, width))), np.array([columns.total_weight])
        self.design = Design.open(
            one_row, work, weights=weights, summary=self._described, **options
        )
        self.units = Units(np.empty(width), np.empty(width))
        lib.enp_design_units(self.design.handle, *map(pointer, self.units))

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        error, self.error, self._handle = self.error, None, None  # or they would make a cycle
        if error is not None:
            raise error


def _at(pointer: Any, *shape: int, dtype: Any = np.float64) -> Any:
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.ndarray(shape, dtype, ffi.buffer(pointer, size))


@ffi.def_extern(error=False, onerror=keep_error)  # type: ignore[untyped-decorator]
def on_terms(handle: Any, at: Any, out: Any) -> bool:
    owner = ffi.from_handle(handle)
    channels = len(owner.summary.null_intercepts)
    eta = _at(at.eta, 2 * channels if channels > 1 else 1, owner.length).copy()
    terms = owner.summary.terms(Position(eta, at.channel, at.last_moved, at.all_classes))
    for name in ("weight", "score", "scores"):
        if (values := getattr(terms, name)).size:
            _at(getattr(out, name), *values.shape)[:] = values
    out.loss, out.largest_variance = terms.loss, terms.largest_variance
    return True


@ffi.def_extern(error=False, onerror=keep_error)  # type: ignore[untyped-decorator]
def on_cross(handle: Any, columns: Any, count: int, stride: int, out: Any, totals: Any) -> bool:
    found = ffi.from_handle(handle).summary.cross(_at(columns, count, dtype=np.int32).copy())
    _at(out, count, stride)[:, :count], _at(totals, count)[:] = found
    return True


@ffi.def_extern(error=False, onerror=keep_error)  # type: ignore[untyped-decorator]
def on_weigh(handle: Any, movement: Any, out: Any) -> bool:
    owner = ffi.from_handle(handle)
    _at(out, owner.length)[:] = owner.summary.weigh(_at(movement, owner.length))
    return True


def _limits(control: Mapping[str, Any]) -> Any:
    """The settings that a family reads."""
    return ffi.new("enp_settings *", {"pmin": control["pmin"], "exmx": control["exmx"]})


def null_intercepts(
    problem: CoreProblem, control: Mapping[str, Any], weights: Floats, work: Work
) -> Floats:
    """The weights sum to 1."""
    intercepts = np.zeros(problem.channels)
    with Call(work) as call:
        share = ffi.new("enp_share *", (len(weights), call.pointer(weights)))
        arguments = describe_problem(problem, call), _limits(control), share
        status = lib.enp_null_intercepts(*arguments, call.runtime, call.pointer(intercepts))
        call.check(status)
    raise_failure(status)
    return intercepts


class TermsAdder:
    """Adds up one fit's terms at one position, over blocks of its rows."""

    def __init__(
        self, control: Mapping[str, Any], units: Units, columns: Ints, at: Position, work: Work
    ) -> None:
        length, classes = vector_length(len(units.scale)), at.all_classes * len(at.eta) // 2
        shapes = (length,), (length,), (classes, length), (len(columns),) * 2
        self._sums = [np.zeros(shape) for shape in shapes]
        self._work, self._limits, self._held = work, _limits(control), Call(work)
        pointer = self._held.pointer
        listed = pointer(columns, np.int32), len(columns)
        self._share = ffi.new("enp_share *", (0, ffi.NULL, *map(pointer, units), *listed))
        self._at = ffi.new("enp_position *", (pointer(at.eta), *at[1:]))
        self._out = ffi.new("enp_terms *", list(map(pointer, self._sums)))

    def add(self, block: Design, problem: CoreProblem, weights: Floats) -> None:
        """`problem` and `weights` cover the block's rows."""
        with Call(self._work) as call:
            self._share.rows, self._share.weights = len(weights), call.pointer(weights)
            arguments = describe_problem(problem, call), self._limits, self._share, self._at
            call.check(lib.enp_add_terms(block.handle, *arguments, call.runtime, self._out))

    def terms(self) -> Terms:
        (weight, score, scores, cross), out = self._sums, self._out
        return Terms(weight, score, scores, cross, out.loss, out.largest_variance, out.invalid)
