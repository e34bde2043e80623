"""The Cox model as glmnet 4.1 fitted it, which most published results come from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core.survival import RiskSets, cox_deviance, singleton_sort
from ..._inputs.arrays import is_sparse
from ..._inputs.rows import Rows
from ..._support.types import Floats, Ints
from ..options import Options
from .base import Response, Scored, Training
from .cox import Cox, times_of
from .cox_times import Times

# Added to censored times, to put them after tied events. From 256 up it is lost to rounding.
_NUDGE = 100 * 2.0**-52


@dataclass(frozen=True)
class Cox41(Cox):
    def __post_init__(self) -> None:
        if self.ties != "breslow":
            raise _beyond_4_1("cox_ties='efron'")

    def read(self, y: Any, weights: Floats | None, offset: Any, rows: Rows) -> Response:
        response = super().read(y, weights, offset, rows)
        if times_of(response).start is not None:
            raise _beyond_4_1("(start, stop] data")
        return response

    def stratified(self, response: Response, strata: Any, rows: Rows) -> Response:
        raise _beyond_4_1("strata")

    def design_options(self, response: Response, options: Options) -> dict[str, Any]:
        return {"centring": "yes"}

    def adjust_settings(self, settings: dict[str, Any], options: Options) -> None:
        settings["devmax"] *= 0.99 / 0.999

    def _risk_sets(self, times: Times, weights: Floats, training: Training) -> RiskSets:
        if is_sparse(training.x):
            raise _beyond_4_1("sparse x")
        return _sorted_risk_sets(times, weights, _kept(times, training.left_out))

    def _deviance(
        self, times: Times, link: Floats, weights: Floats, left_out: Any = None
    ) -> Floats:
        rows = _kept(times, left_out)
        rescaled = np.zeros(len(weights))
        if weights[rows].any():
            rescaled[rows] = weights[rows] / weights[rows].mean()
        sets = _sorted_risk_sets(times, rescaled, rows)
        return cox_deviance(sets, times.status, rescaled, link)[0]

    def _fold_weight(self, scored: Scored) -> float:
        return float((scored.weights * scored.response.y[0, scored.rows]).sum())


def _beyond_4_1(what: str) -> ValueError:
    return ValueError(
        "reference='4.1' is for dense x, right-censored times, no strata and Breslow's ties, "
        f"not {what}; leave reference out, or pass reference='5.0'"
    )


def _kept(times: Times, left_out: Ints | None) -> Ints:
    rows = np.arange(len(times.stop))
    return rows if left_out is None else np.delete(rows, left_out)


def _sorted_risk_sets(times: Times, weights: Floats, rows: Ints) -> RiskSets:
    """Risk sets by position after sorting `rows`. The other rows must have weight 0."""
    stop = times.stop + _NUDGE * (1 - times.status)
    order = singleton_sort(stop, rows)
    order = order[weights[order] > 0]
    events = np.flatnonzero(times.status[order])
    if len(events) == 0 or events[0] >= len(order) - 2:
        raise ValueError(
            "reference='4.1' needs an event that is not among the last two times, as glmnet 4.1 did"
        )
    # A risk set opens at the first event at its time, but the earliest takes all its ties.
    opens = events[np.append(True, np.diff(stop[order[events]]) > 0)]
    opens[0] = np.searchsorted(stop[order], stop[order[opens[0]]])
    zeros, leave = np.zeros((2, len(stop)), np.int32)
    leave[order] = np.cumsum(np.bincount(opens, minlength=len(order)))
    return RiskSets(np.array([0, len(opens)]), zeros, zeros, leave, "breslow_4_1")
