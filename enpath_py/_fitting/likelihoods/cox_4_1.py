"""The Cox model as glmnet fitted it before 5.0, which most published results come from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core.survival import RiskSets, cox_deviance, singleton_sort
from ..._inputs.matrix import Matrix
from ..._support.types import Floats, Ints
from .. import versions
from ..options import Options
from .base import Likelihood, Response, Scored, Training
from .cox import Cox, times_of, true_risk_sets
from .cox_times import Times

# Added to censored times, to put them after tied events. From 256 up it is lost to rounding.
_NUDGE = 100 * 2.0**-52


@dataclass(frozen=True)
class Cox41(Cox):
    """The solver for dense x, right-censored times and no strata, and the scoring of any data."""

    def __post_init__(self) -> None:
        if self.ties != "breslow":
            self.version.require(versions.EFRON_TIES)

    def for_data(self, x: Matrix, response: Response) -> Likelihood:
        from .cox_reweighted import ReweightedCox

        times = times_of(response)
        needs = {
            versions.SPARSE_COX: x.is_sparse,
            versions.STRATA: times.stratum is not None,
            versions.START_STOP: times.start is not None,
        }
        for feature in filter(needs.get, needs):
            self.version.require(feature)
        return (ReweightedCox if any(needs.values()) else Cox41)(version=self.version)

    def design_options(self, response: Response, options: Options) -> dict[str, Any]:
        return {"centring": "yes"}

    def adjust_settings(self, settings: dict[str, Any], options: Options) -> None:
        settings["devmax"] *= 0.99 / 0.999

    def _meets_cap(self, scored: Scored) -> bool:
        return False

    def _risk_sets(self, response: Response, training: Training) -> RiskSets:
        times, weights = times_of(response), training.weights(response)
        return self._deviance_sets(times, weights, training.left_out)

    def _deviance_sets(self, times: Times, weights: Floats, left_out: Ints | None) -> RiskSets:
        """Risk sets by position, after sorting each stratum. Rows left out must have weight 0."""
        if times.start is not None:
            return true_risk_sets(times, "breslow")
        stop = times.stop + self.version.nudges_censored_times * _NUDGE * (1 - times.status)
        stratum = np.zeros(len(stop), np.int32) if times.stratum is None else times.stratum
        rows = np.delete(np.arange(len(stop)), [] if left_out is None else left_out)
        rows = rows[np.argsort(stratum[rows], kind="stable")]
        leave, counts = np.zeros(len(stop), np.int32), [0]
        for members in np.split(rows, np.searchsorted(stratum[rows], np.arange(stratum.max()) + 1)):
            order = singleton_sort(stop, members)
            order = order[weights[order] > 0]
            opens = self._openings(stop[order], times.status[order], times.stratum is None)
            leave[order] = np.cumsum(np.bincount(opens, minlength=len(order)))
            counts.append(len(opens))
        first_time = np.cumsum(counts)
        enter = first_time[stratum]
        return RiskSets(first_time, stratum, enter, enter + leave, "breslow_4_1")

    def _openings(self, stop: Floats, status: Floats, is_whole: bool) -> Ints:
        """A risk set opens at the first event at its time, but the earliest takes all its ties."""
        events = np.flatnonzero(status)
        if is_whole and (len(events) == 0 or events[0] >= len(stop) - 2):
            raise ValueError(
                f"reference={self.version.name!r} needs an event that is not among the last two "
                "times, as that glmnet did"
            )
        opens = events[np.diff(stop[events], prepend=-np.inf) > 0]
        opens[:1] = np.searchsorted(stop, stop[opens[:1]])
        return opens

    def _deviance(
        self, times: Times, link: Floats, weights: Floats, left_out: Ints | None = None
    ) -> Floats:
        rule, weights, rows = self.version.cox_cv_deviance, weights.copy(), len(weights)
        if left_out is not None:
            weights[left_out], rows = 0, rows - len(left_out)
        if rule == "by_events" and weights.any():
            weights *= rows / weights.sum()
        sets = self._deviance_sets(times, weights, left_out)
        deviance = cox_deviance(sets, times.status, weights, link)[0]
        if rule == "unsaturated":
            failing = np.bincount(sets.leave, weights * times.status)
            deviance += 2 * failing[failing > 0] @ np.log(failing[failing > 0])
        return deviance

    def _fold_weight(self, scored: Scored) -> float:
        if self.version.cox_cv_deviance == "by_rows":
            return super()._fold_weight(scored)
        return float((scored.weights * scored.response.y[0, scored.rows]).sum())

    def _concordance(self, times: Times, link: Floats, weights: Floats) -> Floats:
        if self.version.adds_concordance_weights:
            return times.additive_concordance(link, weights)
        return times.concordance(link, weights)
