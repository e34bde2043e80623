"""glmnet 4.1 on sparse x, strata or (start, stop] data: the loop of family objects, uncentred."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..._core.design import Design, linear_predictors
from ..._core.fit import CoreProblem, fit_path
from ..._core.survival import RiskSets, cox_deviance, cox_terms
from ..._inputs.arrays import is_sparse
from ..._inputs.matrix import read_matrix
from ..._support.threads import Work
from ..._support.types import Floats
from ..options import Options
from .base import Response, Training
from .cox import times_of, true_risk_sets
from .cox_4_1 import Cox41
from .cox_times import Times
from .glm_start import descend, unpenalised_columns


@dataclass(slots=True)
class CoxOnRows:
    """The core's `CustomFamily`. That glmnet's deviance and score had different risk sets."""

    is_cox: ClassVar[bool] = True
    times: Times
    weights: Floats  # sum to 1
    deviance_sets: RiskSets
    start_eta: Floats
    start_score: Floats
    null_deviance: float = np.nan

    def deviance(self, eta: Floats) -> tuple[float, bool]:
        values, _ = cox_deviance(self.deviance_sets, self.times.status, self.weights, eta[:, None])
        return values[0], True

    def reweight(self, eta: Floats) -> tuple[Floats, Floats]:
        sets = true_risk_sets(self.times, "breslow")
        terms = cox_terms(sets, self.times.status, self.weights, eta)
        return terms.weight, terms.score


@dataclass(frozen=True)
class ReweightedCox(Cox41):
    def design_options(self, response: Response, options: Options) -> dict[str, Any]:
        return {"centring": "no"}

    def lambda_step(self, ratio: float, options: Options) -> float:
        return float(ratio ** (1 / max(1, options.nlambda - 1)))

    def adjust_settings(self, settings: dict[str, Any], options: Options) -> None:
        settings["devmax"] *= 0.99 / 0.999
        settings["min_gain"] = (
            options.control["fdev"] * self.gain_multiple
        )  # even with a limit of 0
        settings["dfmax"] = settings["pmax"] = np.iinfo(np.int32).max

    def core_problem(self, response: Response, options: Options, training: Training) -> CoreProblem:
        sets = super().core_problem(response, options, training).risk_sets
        assert sets is not None
        weights = training.weights(response)
        offset = np.zeros(len(weights)) if response.offset is None else response.offset[0]
        family = CoxOnRows(times_of(response), weights / weights.sum(), sets, offset, 0 * offset)
        family.null_deviance = family.deviance(offset)[0]
        if options.lambda_ is None:
            free = unpenalised_columns(options, training, slice(None), weights > 0)
            if free is None:
                link = offset
            elif is_sparse(free):
                link = offset + descend(free, family, family.weights, offset, options, False)
            else:
                link = offset + _fit_as_coxph(free, family, offset)
            family.start_score = family.reweight(link)[1]
        return CoreProblem("custom", offset=response.offset, custom=family)


def _fit_as_coxph(columns: Floats, family: CoxOnRows, offset: Floats) -> Floats:
    """Lambda max is taken at the unpenalised columns' optimum with Efron's ties."""
    times, x = family.times.with_near_ties_merged(), read_matrix(columns)
    sets = true_risk_sets(times, "efron")
    problem = CoreProblem("cox", 1, times.status[None], offset[None], False, sets)
    settings = {"lambda": np.zeros(1), "nlambda": 1, "pmax": x.shape[1], "exact": True}
    with Work(progress=False) as work:
        design = Design.open(x, work, weights=family.weights, centring="yes")
        path = fit_path(design, problem, settings | {"thresh": 1e-20, "maxit": 1000}, work)
        return linear_predictors(x, path.models, work)[:, 0, 0]
