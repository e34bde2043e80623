"""The core's routines for survival data, other than fitting."""

from typing import Any, NamedTuple

import numpy as np

from .._support.threads import Work
from .._support.types import Bools, Floats, Ints
from ._native import ffi, lib
from .runtime import Call

_SETS, _SURVIVAL, _SWEEP = map(ffi.typeof, ("enp_risk_sets *", "enp_survival *", "enp_sweep *"))


class RiskSets(NamedTuple):
    """See enp_risk_sets in enpath.h."""

    first_time: Ints
    stratum: Ints
    enter: Ints
    leave: Ints
    method: str = "breslow"  # or "efron" or "breslow_4_1"
    score_floor: float = -1.0
    eta_cap: float = np.inf
    safeguarded: bool = False
    stray: Bools | None = None

    def described(self, call: Call) -> Any:
        arrays = (self.first_time, self.stratum, self.enter, self.leave)
        pointers = [call.pointer(array, np.int32) for array in arrays]
        method = getattr(lib, f"ENP_{self.method.upper()}")
        guards = self.score_floor, self.eta_cap, self.safeguarded, call.pointer(self.stray, bool)
        fields = (method, len(self.first_time) - 1, *pointers, *guards)
        return call.hold(ffi.new(_SETS, fields))


class CoxTerms(NamedTuple):
    """By row. See enp_cox_terms in enpath.h."""

    score: Floats
    weight: Floats
    log_hazard: Floats


def _describe(
    sets: RiskSets, status: Floats, weights: Floats, call: Call, left_out: Ints | None = None
) -> Any:
    included = np.ones(len(status), dtype=bool)
    if left_out is not None:
        included[left_out] = False
    rows = call.pointer(status), call.pointer(weights), call.pointer(included, bool)
    fields = len(status), *rows, sets.described(call)
    return ffi.new(_SURVIVAL, fields)


def cox_deviance(
    sets: RiskSets, status: Floats, weights: Floats, link: Floats, left_out: Ints | None = None
) -> tuple[Floats, bool]:
    """The total deviance of each column of `link`, which has all the rows, and `capped`."""
    out, capped = np.empty(link.shape[1]), ffi.new("bool *")
    with Work() as work, Call(work) as call:
        data, eta = _describe(sets, status, weights, call, left_out), call.pointer(link)
        results = call.pointer(out), capped
        call.check(lib.enp_cox_deviance(data, eta, len(out), call.runtime, *results))
    return out, capped[0]


def cox_terms(sets: RiskSets, status: Floats, weights: Floats, link: Floats) -> CoxTerms:
    out = CoxTerms(*np.empty((3, len(link))))
    with Work() as work, Call(work) as call:
        data, eta = _describe(sets, status, weights, call), call.pointer(link)
        call.check(lib.enp_cox_terms(data, eta, call.runtime, *map(call.pointer, out)))
    return out


def concordant_weight(row: Ints, weight: Floats, compares: Bools, scores: Floats) -> Floats:
    """For each column of `scores`. The other arguments are the steps of enp_sweep in enpath.h."""
    by_model = np.ascontiguousarray(scores.T)
    out = np.empty(len(by_model))
    with Work() as work, Call(work) as call:
        steps = call.pointer(row, np.int32), call.pointer(weight), call.pointer(compares, bool)
        sweep = ffi.new(_SWEEP, (len(scores), len(row), *steps))
        ranked = call.pointer(by_model), call.pointer(by_model.argsort(axis=1), np.int64)
        status = lib.enp_concordant_weight(
            sweep, *ranked, len(out), call.runtime, call.pointer(out)
        )
        call.check(status)
    return out


def singleton_sort(keys: Floats, rows: Ints) -> Ints:
    """`rows` in the order of their keys, with ties as glmnet 4.1 leaves them."""
    keys, order = np.ascontiguousarray(keys), rows.astype(np.int32)
    lib.enp_singleton_sort(
        ffi.from_buffer("double[]", keys), len(order), ffi.from_buffer("int32_t[]", order)
    )
    return order
