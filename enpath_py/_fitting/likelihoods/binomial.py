"""Two classes, with the logit link. The model is for the second."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from ..._core.fit import CoreProblem
from ..._inputs.rows import Rows
from ..._support.types import Floats, Ints
from ..._support.warnings import warn
from ..options import Options
from .auc import area_under_curve, area_with_random_ties
from .base import DrawnScore, Measure, Response, Scored, Training
from .classes import LEAST_SCORED, ClassLikelihood
from .losses import error_measures, over_channels, y_log_y

_SCORED_LOGIT = np.log(1 / LEAST_SCORED - 1)


@dataclass(frozen=True)
class Binomial(ClassLikelihood):
    name: ClassVar[str] = "binomial"
    r_class: ClassVar[str] = "lognet"

    def read(self, y: Any, weights: Floats | None, offset: Any, rows: Rows) -> Response:
        response = self.read_classes(y, weights, rows)
        response.y = response.y[1:]
        rows.channels = response.labels
        response.offset = self.read_offset(offset, 1, rows, "offset")
        return response

    def check_class_count(self, labels: np.ndarray[Any, Any]) -> None:
        super().check_class_count(labels)
        if len(labels) > 2:
            raise ValueError(
                f"family='binomial' needs two classes, but y has {len(labels)} "
                f"({str(labels[:5].tolist())[1:-1]}{', ...' if len(labels) > 5 else ''}); use "
                "family='multinomial' or, for proportions, two columns: failures and successes"
            )

    def read_offset(self, offset: Any, channels: int, rows: Rows, name: str) -> Floats | None:
        # R takes two columns as well, and fits with the first.
        two = offset is not None and np.shape(offset)[1:] == (2,)
        read = super().read_offset(offset, 2 if two else 1, rows, name)
        return None if read is None else read[:1]

    def mean(self, link: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-link))

    def classify(self, link: Floats) -> Ints:
        return (link[:, 0] > 0).astype(np.intp)

    def measures(self) -> Mapping[str, Measure]:
        def misclassified(y: Floats, link: Floats) -> Floats:
            return over_channels(np.where(self.mean(link) > 0.5, 1 - y, y))

        def by_pairs(scored: Scored) -> tuple[Floats, Floats, Floats, float]:
            positive = scored.weights * scored.response.y[0, scored.rows]
            # Unlike for the losses, R weighs these folds without the row totals of y.
            own = getattr(scored.response, "row_weights", None)
            weight = float((scored.weights if own is None else own[scored.rows]).sum())
            return self.mean(scored.link)[:, 0], positive, scored.weights - positive, weight

        def auc(scored: Scored) -> tuple[Floats, float]:
            *pairs, weight = by_pairs(scored)
            return area_under_curve(*pairs), weight

        def drawn_auc(scored: Scored) -> DrawnScore:
            return partial(area_with_random_ties, *by_pairs(scored))

        at_random = self.version.breaks_auc_ties_at_random
        return {
            "deviance": Measure("Binomial Deviance", _deviance),
            "class": Measure("Misclassification Error", misclassified),
            "auc": Measure(
                "AUC", score=auc, larger_is_better=True, drawn=drawn_auc if at_random else None
            ),
            **error_measures(self.mean, times=2),  # R adds the errors of both classes
        }

    def choose_measure(self, name: str, grouped: bool, fold_rows: float) -> tuple[str, bool]:
        if name == "auc" and fold_rows < 10:
            warn("too few rows a fold (under 10) for type_measure='auc'; using 'deviance' instead")
            return "deviance", grouped
        return name, grouped

    def core_problem(self, response: Response, options: Options, training: Training) -> CoreProblem:
        self.check_classes(response, options, training)
        self.refuse_old_modified_newton(options, training)
        return super().core_problem(response, options, training)

    def adjust_settings(self, settings: dict[str, Any], options: Options) -> None:
        settings["modified_newton"] = options.modified_newton


def _deviance(y: Floats, link: Floats) -> Floats:
    held = np.minimum(np.maximum(link, -_SCORED_LOGIT), _SCORED_LOGIT)
    losses = np.log1p(np.exp(held))
    losses -= np.multiply(held, y, out=held)
    losses += y_log_y(y) + y_log_y(1 - y)
    return 2 * over_channels(losses)
