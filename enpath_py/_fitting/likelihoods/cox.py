"""Survival times, by the Cox partial likelihood."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from ..._core.fit import CoreProblem
from ..._core.survival import RiskSets, cox_deviance
from ..._inputs.arrays import is_sparse
from ..._inputs.rows import Rows
from ..._support.types import Bools, Floats
from ..._support.warnings import warn
from ..arguments import Arguments
from ..options import Options
from ..versions import version_of
from .base import Likelihood, Measure, Response, Scored, Training
from .cox_response import SurvivalResponse, read_times, require_positive_times, with_strata
from .cox_score import cox_score
from .cox_times import Times

TIES = ("breslow", "efron")
_SCORE_FLOOR = 1e-10  # with dense x, glmnet 5.0 drops the score of a row with no more curvature
_ETA_CAP = 30.0  # it holds each risk to exp(30) times the geometric mean in its stratum


@dataclass(frozen=True)
class Cox(Likelihood):
    """glmnet 5.0's solver. Without a `reference` it is given centred columns."""

    name: ClassVar[str] = "cox"
    r_class: ClassVar[str] = "coxnet"
    task: ClassVar[Literal["survival"]] = "survival"
    has_intercept: ClassVar[bool] = False
    keeps_unfinished: ClassVar[bool] = False
    gain_rule: ClassVar[str] = "over_window"
    gain_multiple: ClassVar[float] = 100
    ties: str = "breslow"

    @classmethod
    def of(cls, given: Arguments) -> Likelihood:
        from .cox_4_1 import Cox41

        version = version_of(given["reference"])
        return (Cox41 if version.sorts_cox_rows else Cox)(given["cox_ties"], version=version)

    def read(self, y: Any, weights: Floats | None, offset: Any, rows: Rows) -> Response:
        times = read_times(y, rows)
        require_positive_times(times)
        offset = self.read_offset(offset, 1, rows, "offset")
        return SurvivalResponse(times.status[None], weights, offset, times=times)

    def stratified(self, response: Response, strata: Any, rows: Rows) -> Response:
        assert isinstance(response, SurvivalResponse)
        return replace(response, times=with_strata(response.times, strata, rows)[0])

    def mean(self, link: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(link)

    def score(self, response: Response, weights: Floats, link: Floats) -> Floats:
        times = times_of(response)
        sets = times.risk_sets._replace(method=self.ties)
        return cox_score(sets, times.status, weights, link[:, 0])[:, None]

    def measures(self) -> Mapping[str, Measure]:
        return {
            "deviance": Measure("Partial Likelihood Deviance", score=self._score_deviance),
            "C": Measure("C-index", score=self._score_concordance, larger_is_better=True),
        }

    def choose_measure(self, name: str, grouped: bool, fold_rows: float) -> tuple[str, bool]:
        if name == "deviance" and not grouped and fold_rows < 10:
            warn("grouped=True is enforced for Cox, since there are fewer than 10 rows a fold")
            return name, True
        return name, grouped

    def design_options(self, response: Response, options: Options) -> dict[str, Any]:
        return {"centring": "once" if not self.version.keeps_faults else "no"}

    def core_problem(self, response: Response, options: Options, training: Training) -> CoreProblem:
        times, weights = times_of(response), training.weights(response)
        if not (times.status * weights).any():
            cause = "every event has weight 0" if times.status.any() else "every row is censored"
            left = training.left_out is not None
            raise ValueError("y has no events" + ("" if left else f": {cause}"))
        sets = self._risk_sets(times, weights, training)
        _require_a_comparison(sets, weights > 0, times.status > 0)
        return CoreProblem("cox", 1, response.y, response.offset, risk_sets=sets)

    def _risk_sets(self, times: Times, weights: Floats, training: Training) -> RiskSets:
        # Centred columns are dense, so by default sparse x follows the dense rule.
        floored = not self.version.keeps_faults or not is_sparse(training.x)
        floor = _SCORE_FLOOR if floored else -1.0
        sets = true_risk_sets(times, self.ties)
        return sets._replace(score_floor=floor, safeguarded=not self.version.keeps_faults)

    def _deviance(
        self, times: Times, link: Floats, weights: Floats, left_out: Any = None
    ) -> Floats:
        """As R scores a fold: by Breslow's method, whatever the fit used."""
        sets = true_risk_sets(times, "breslow")._replace(safeguarded=not self.version.keeps_faults)
        return cox_deviance(sets, times.status, weights, link, left_out)[0]

    def _fold_weight(self, scored: Scored) -> float:
        return float(scored.weights.sum())

    def _score_deviance(self, scored: Scored) -> tuple[Floats, float]:
        response, times = scored.response, times_of(scored.response)
        if scored.ungrouped:
            total = self._deviance(times.take(scored.rows), scored.link[:, 0], scored.weights)
        else:
            link = scored.link_without_offset(np.arange(len(times.stop)))[:, 0]
            if response.offset is not None:
                link += response.offset.T
            weights = np.ones(len(link)) if response.weights is None else response.weights
            total = self._deviance(times, link, weights)
            total -= self._deviance(times, link, weights, scored.rows)
        weight = self._fold_weight(scored)
        return total / (weight or np.nan), weight

    def _score_concordance(self, scored: Scored) -> tuple[Floats, float]:
        offset = scored.response.offset is not None
        link = scored.link_without_offset(scored.rows) if offset else scored.link
        times = times_of(scored.response).take(scored.rows)
        return times.concordance(link[:, 0], scored.weights), float(scored.weights.sum())


def true_risk_sets(times: Times, ties: str) -> RiskSets:
    """For the true likelihood, which has glmnet's digits wherever its cap does not bind."""
    return times.risk_sets._replace(method=ties, eta_cap=_ETA_CAP, safeguarded=True)


def _require_a_comparison(sets: RiskSets, counted: Bools, failed: Bools) -> None:
    failures = sets.leave[counted & failed]
    times_passed = np.cumsum(np.bincount(failures, minlength=sets.first_time[-1] + 1) > 0)
    if (times_passed[sets.leave] - times_passed[sets.enter])[counted].sum() == len(failures):
        raise ValueError(
            "no event has another row at risk that outlasts it, so there is nothing to explain; "
            "check the times and any strata"
        )


def times_of(response: Response) -> Times:
    assert isinstance(response, SurvivalResponse)
    return response.times
