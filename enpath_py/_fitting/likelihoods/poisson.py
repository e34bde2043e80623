"""Counts, with the log link."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..._core.fit import CoreProblem
from ..._inputs.arrays import require_non_negative
from ..._inputs.rows import Rows
from ..._support.types import Floats
from ..options import Options
from .base import Likelihood, Measure, Response, Training, canonical_score
from .losses import error_measures, over_channels, y_log_y


@dataclass(frozen=True)
class Poisson(Likelihood):
    name: ClassVar[str] = "poisson"
    r_class: ClassVar[str] = "fishnet"
    gain_rule: ClassVar[str] = "over_window"
    gain_multiple: ClassVar[float] = 10
    score = canonical_score

    def read(self, y: Any, weights: Floats | None, offset: Any, rows: Rows) -> Response:
        counts = rows.vector(y, "y")
        require_non_negative(counts, "y, which holds counts,")
        return Response(counts[None], weights, self.read_offset(offset, 1, rows, "offset"))

    def mean(self, link: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(link)

    def measures(self) -> Mapping[str, Measure]:
        def deviance(y: Floats, link: Floats) -> Floats:
            return 2 * over_channels(self.mean(link) - y * link + (y_log_y(y) - y))

        return {"deviance": Measure("Poisson Deviance", deviance), **error_measures(self.mean)}

    def core_problem(self, response: Response, options: Options, training: Training) -> CoreProblem:
        counts = response.y[0, training.weights(response) > 0]
        fitted_exactly = options.intercept and (response.offset is None or counts[0] == 0)
        if fitted_exactly and counts.min() == counts.max():
            raise ValueError(f"y is constant (every count is {counts[0]:g}): nothing to explain")
        # Those solvers start from a wrong gradient, which is harmless if nothing moves at first.
        moves_at_first = options.lambda_ is not None or options.has_unpenalised or not options.alpha
        has_weightless = response.weights is not None and not response.weights.all()
        if moves_at_first and (
            response.offset is not None or has_weightless or not options.intercept
        ):
            what = "this Poisson fit, which has an offset, a weight of 0 or no intercept,"
            self.refuse_if_old_and_sparse(training, what)
        return super().core_problem(response, options, training)
