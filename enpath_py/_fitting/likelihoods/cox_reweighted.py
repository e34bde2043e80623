"""glmnet 4.1 on sparse x, strata or (start, stop] data: the loop of family objects, uncentred."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..._core.fit import CoreProblem
from ..._core.survival import CoxTerms, RiskSets, cox_deviance, cox_terms
from ..._inputs.arrays import is_sparse
from ..._support.types import Floats
from ..options import Options
from .base import Response, Training
from .cox import times_of, true_risk_sets
from .cox_4_1 import Cox41
from .cox_times import Times
from .glm_start import descend, unpenalised_columns

_COXPH_ITERATIONS = 20
_NUDGE = 1e-5  # for the Hessian, by central differences


@dataclass(slots=True)
class CoxOnRows:
    """The core's `CustomFamily`. That glmnet's deviance and score had different risk sets."""

    is_cox: ClassVar[bool] = True
    times: Times
    weights: Floats  # sum to 1
    deviance_sets: RiskSets
    start_eta: Floats
    start_score: Floats
    scores_latecomers: bool
    null_deviance: float = np.nan

    def deviance(self, eta: Floats) -> tuple[float, bool]:
        values, _ = cox_deviance(self.deviance_sets, self.times.status, self.weights, eta[:, None])
        return values[0], True

    def reweight(self, eta: Floats) -> tuple[Floats, Floats]:
        sets = true_risk_sets(self.times, "breslow")
        terms = cox_terms(sets, self.times.status, self.weights, eta)
        if self.scores_latecomers and self.times.start is not None:
            self._score_latecomers(sets, eta, terms)
        return terms.weight, terms.score

    def _score_latecomers(self, sets: RiskSets, eta: Floats, terms: CoxTerms) -> None:
        """Rows that start after their stratum's last event, and so are in no risk set."""
        failing = self.weights * self.times.status
        last = np.zeros(len(sets.first_time), np.int32)
        np.maximum.at(last, sets.stratum[failing > 0], sets.leave[failing > 0])
        is_late = (sets.enter >= last[sets.stratum]) & (last[sets.stratum] > 0)
        for stratum in np.unique(sets.stratum[is_late]):
            within = sets.stratum == stratum
            events = np.flatnonzero(failing * within)
            _, one, time = np.unique(sets.leave[events], return_index=True, return_inverse=True)
            log_hazard = terms.log_hazard[events[one]]
            shares = np.diff(np.exp(log_hazard - log_hazard[-1]), prepend=0)
            spread = (shares**2 / np.bincount(time, failing[events])).sum()
            rows = is_late & within
            expected = self.weights[rows] * np.exp(eta[rows] + log_hazard[-1])
            terms.score[rows], terms.weight[rows] = -expected, expected - spread * expected**2


@dataclass(frozen=True)
class ReweightedCox(Cox41):
    def design_options(self, response: Response, options: Options) -> dict[str, Any]:
        return {"centring": "no"}

    def lambda_step(self, ratio: float, options: Options) -> float:
        return float(ratio ** (1 / max(1, options.nlambda - 1)))

    def adjust_settings(self, settings: dict[str, Any], options: Options) -> None:
        settings["devmax"] *= 0.99 / 0.999
        # Unlike the other solver, this one stops early even if a limit is 0.
        settings["min_gain"] = options.control["fdev"] * self.gain_multiple
        settings["dfmax"] = settings["pmax"] = np.iinfo(np.int32).max

    def core_problem(self, response: Response, options: Options, training: Training) -> CoreProblem:
        sets = super().core_problem(response, options, training).risk_sets
        assert sets is not None
        weights = training.weights(response)
        offset = np.zeros(len(weights)) if response.offset is None else response.offset[0]
        family = CoxOnRows(
            times_of(response),
            weights / weights.sum(),
            sets,
            offset,
            0 * offset,
            self.version.scores_latecomers,
        )
        family.null_deviance = family.deviance(offset)[0]
        if options.lambda_ is None:
            free = unpenalised_columns(options, training, slice(None), weights > 0)
            if free is None:
                link = offset
            elif is_sparse(free):
                link = offset + descend(free, family, family.weights, offset, options, False)
            else:
                link = _fit_as_coxph(free, family.times, weights, offset, options.control["epsnr"])
            family.start_score = family.reweight(link)[1]
        return CoreProblem("custom", offset=response.offset, custom=family)


def _fit_as_coxph(
    columns: Floats, times: Times, weights: Floats, offset: Floats, tolerance: float
) -> Floats:
    """The link where `coxph` stops, which shows in lambda max: Newton steps, with Efron's ties."""
    sets = true_risk_sets(times.with_near_ties_merged(), "efron")
    counted = columns[weights > 0]
    columns = (columns - counted.mean(axis=0)) / counted.std(axis=0)
    saturated = _saturated_with_efron(sets, weights * times.status)

    def log_likelihood(link: Floats) -> float:
        deviance, _ = cox_deviance(sets, times.status, weights, link[:, None])
        return float(saturated - deviance[0] / 2)

    def gradient(link: Floats) -> Floats:
        return cox_terms(sets, times.status, weights, link).score @ columns

    link, reached, step = offset, log_likelihood(offset), None
    for _ in range(_COXPH_ITERATIONS):
        if step is None:
            nudges = _NUDGE * columns.T
            hessian = [(gradient(link - by) - gradient(link + by)) / (2 * _NUDGE) for by in nudges]
            step = columns @ np.linalg.lstsq(hessian, gradient(link), 1e-9)[0]
        tried = log_likelihood(link + step)
        if abs(tried - reached) <= tolerance * abs(tried):
            return link + step
        link, reached, step = (
            (link + step, tried, None) if tried > reached else (link, reached, step / 2)
        )
    return link


def _saturated_with_efron(sets: RiskSets, failing: Floats) -> float:
    time = np.sort(sets.leave[failing > 0])
    ties, total = np.bincount(time)[time], np.bincount(sets.leave, failing)[time]
    gone = (np.arange(len(time)) - np.searchsorted(time, time)) / ties
    return float(-(total / ties) @ np.log(total * (1 - gone)))
