"""Survival times, by the Cox partial likelihood."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from ..._core.fit import CAP_BINDS, CoreProblem
from ..._core.survival import RiskSets, cox_deviance
from ..._inputs.arrays import is_sparse
from ..._inputs.rows import Rows
from ..._support.types import Bools, Floats, Ints
from ..._support.warnings import warn
from ..arguments import Arguments
from ..options import Options
from ..versions import LATEST, version_of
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

    @property
    def title(self) -> str:
        if self.version.keeps_faults:
            return super().title
        return f"cox with the digits of glmnet {LATEST.name} on centred columns"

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
        sets = self._risk_sets(response, training)
        _require_a_comparison(sets, weights > 0, times.status > 0)
        return CoreProblem("cox", 1, response.y, response.offset, risk_sets=sets)

    def overflows_in_r(self, scored: Scored) -> bool:
        return not self.version.keeps_faults and self._meets_cap(scored)

    def scoring_notes(self, scored: Scored) -> tuple[str, ...]:
        return (CAP_BINDS,) if self.version.keeps_faults and self._meets_cap(scored) else ()

    def _meets_cap(self, scored: Scored) -> bool:
        # Unless the held-out rows are very few, one that passes the cap stands out among them.
        if len(scored.rows) > 2 and np.ptp(scored.link, axis=0).max() < _ETA_CAP / 2:
            return False
        times, link, weights = _all_compared(scored)
        sets = true_risk_sets(times, "breslow")._replace(safeguarded=False)
        return cox_deviance(sets, times.status, weights, link)[1]

    def _risk_sets(self, response: Response, training: Training) -> RiskSets:
        sets = true_risk_sets(times_of(response), self.ties)._replace(score_floor=_SCORE_FLOOR)
        if not self.version.keeps_faults:  # centred columns are dense, even if x is sparse
            return sets._replace(stray=_stray_rows(response, training))
        return sets._replace(
            score_floor=-1.0 if training.x.is_sparse else _SCORE_FLOOR, safeguarded=False
        )

    def _deviance(
        self, times: Times, link: Floats, weights: Floats, left_out: Ints | None = None
    ) -> Floats:
        """As R scores a fold: by Breslow's method, whatever the fit used."""
        sets = true_risk_sets(times, "breslow")._replace(safeguarded=not self.version.keeps_faults)
        return cox_deviance(sets, times.status, weights, link, left_out)[0]

    def _concordance(self, times: Times, link: Floats, weights: Floats) -> Floats:
        return times.concordance(link, weights)

    def _fold_weight(self, scored: Scored) -> float:
        return float(scored.weights.sum())

    def _score_deviance(self, scored: Scored) -> tuple[Floats, float]:
        compared = _all_compared(scored)
        total = self._deviance(*compared)
        if not scored.ungrouped:
            total -= self._deviance(*compared, scored.rows)
        weight = self._fold_weight(scored)
        return total / (weight or np.nan), weight

    def _score_concordance(self, scored: Scored) -> tuple[Floats, float]:
        offset = scored.response.offset is not None
        link = scored.link_without_offset(scored.rows) if offset else scored.link
        times = times_of(scored.response).take(scored.rows)
        return self._concordance(times, link[:, 0], scored.weights), float(scored.weights.sum())


def true_risk_sets(times: Times, ties: str) -> RiskSets:
    """For the true likelihood, which has glmnet's digits wherever its cap does not bind."""
    return times.risk_sets._replace(method=ties, eta_cap=_ETA_CAP, safeguarded=True)


def _all_compared(scored: Scored) -> tuple[Times, Floats, Floats]:
    """The times, links and weights of the risk sets in which these rows are scored."""
    response, times = scored.response, times_of(scored.response)
    if scored.ungrouped:
        return times.take(scored.rows), scored.link[:, 0], scored.weights
    link = scored.link_without_offset(np.arange(len(times.stop)))[:, 0]
    if response.offset is not None:
        link += response.offset.T
    return times, link, np.ones(len(link)) if response.weights is None else response.weights


def _stray_rows(response: Response, training: Training) -> Bools | None:
    """Rows of weight 0 that lie far outside the others. R's steps depend on every row's link."""
    if response.weights is None or response.weights.all():
        return None
    stray = _far_from(response.weights > 0, training.x.floats)
    if response.offset is not None:
        stray |= _far_from(response.weights > 0, response.offset.T)
    return stray


def _far_from(counted: Bools, x: Any) -> Bools:
    """The rows with an entry that is over three times its column's range outside that range."""
    if is_sparse(x):
        inside = x[np.flatnonzero(counted)]
        low, high = (edge.toarray().ravel() for edge in (inside.min(axis=0), inside.max(axis=0)))
        entries = x.tocoo()
        rows, columns, values = entries.row, entries.col, entries.data
    else:
        low = x.min(axis=0, where=counted[:, None], initial=np.inf)
        high = x.max(axis=0, where=counted[:, None], initial=-np.inf)
        rows, columns, values = np.flatnonzero(~counted)[:, None], slice(None), x[~counted]
    span = (high - low)[columns]
    is_far = (span > 0) & (np.abs(values - (low + high)[columns] / 2) > 3.5 * span)
    return np.bincount(np.broadcast_to(rows, is_far.shape)[is_far], minlength=len(counted)) > 0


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
