"""Several classes, each with its own coefficients."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from ..._core.fit import CoreProblem
from ..._core.path import Path
from ..._inputs.rows import Rows
from ..._support.types import Floats, Ints
from ..arguments import Arguments
from ..options import Options
from ..versions import version_of
from .base import Likelihood, Measure, Response, Scored, Training
from .classes import LEAST_SCORED, ClassLikelihood
from .losses import error_measures, over_channels, y_log_y

MOST_CLASSES = 1000
_OVERFLOWS = 700  # a link a little below that at which a sum of exponentials can


@dataclass(frozen=True)
class Multinomial(ClassLikelihood):
    name: ClassVar[str] = "multinomial"
    r_class: ClassVar[str] = "multnet"
    has_channels: ClassVar[bool] = True
    grouped: bool = False

    @classmethod
    def of(cls, given: Arguments) -> Likelihood:
        return cls(given["type_multinomial"] == "grouped", version=version_of(given["reference"]))

    @property
    def selects_by_channel(self) -> bool:
        return not self.grouped

    def read(self, y: Any, weights: Floats | None, offset: Any, rows: Rows) -> Response:
        response = self.read_classes(y, weights, rows)
        rows.channels = response.labels
        response.offset = self.read_offset(offset, len(response.y), rows, "offset")
        return response

    def check_class_count(self, labels: np.ndarray[Any, Any]) -> None:
        super().check_class_count(labels)
        if len(labels) > MOST_CLASSES:
            raise ValueError(
                f"y has {len(labels):,} classes, but family='multinomial' takes at most "
                f"{MOST_CLASSES:,}; for a continuous y use family='gaussian'"
            )

    def mean(self, link: Floats) -> Floats:
        odds = np.exp(link - link.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def classify(self, link: Floats) -> Ints:
        return link.argmax(axis=1)

    def overflows_in_r(self, scored: Scored) -> bool:
        link = scored.link
        return not self.version.keeps_faults and bool(max(link.max(), -link.min()) > _OVERFLOWS)

    def _scored_mean(self, link: Floats) -> Floats:
        """R does not shift the links, so a row can have NaN, which drops it from its fold."""
        if not self.version.keeps_faults:
            return self.mean(link)
        odds = np.exp(link)
        return odds / odds.sum(axis=1, keepdims=True)

    def measures(self) -> Mapping[str, Measure]:
        def deviance(y: Floats, link: Floats) -> Floats:
            chance = np.clip(self._scored_mean(link), LEAST_SCORED, 1 - LEAST_SCORED)
            return 2 * over_channels(y_log_y(y) - y * np.log(chance))

        def misclassified(y: Floats, link: Floats) -> Floats:
            # By probability, as in R: classes tie at the start of a ridge path without intercepts.
            chance = self._scored_mean(link)
            wrong = 1 - np.take_along_axis(y[:, :, 0], chance.argmax(axis=1), axis=1)
            return wrong + 0 * chance.sum(axis=1) if self.version.keeps_faults else wrong

        return {
            "deviance": Measure("Multinomial Deviance", deviance),
            "class": Measure("Misclassification Error", misclassified),
            **error_measures(self._scored_mean),
        }

    def core_problem(self, response: Response, options: Options, training: Training) -> CoreProblem:
        self.check_classes(response, options, training)
        if self.grouped and options.intercept:
            self.refuse_if_old_and_sparse(training, "a grouped multinomial")
        elif options.intercept and options.has_unpenalised and options.lambda_ is None:
            self.refuse_if_old_and_sparse(training, "a multinomial with an unpenalised column")
        elif not self.grouped:
            self.refuse_old_modified_newton(options, training)
        offset = None if response.offset is None else response.offset - response.offset.mean(axis=0)
        family = "grouped_multinomial" if self.grouped else "multinomial"
        return CoreProblem(family, len(response.y), response.y, offset)

    def adjust_settings(self, settings: dict[str, Any], options: Options) -> None:
        settings["modified_newton"] = options.modified_newton
        settings["roots_null_gradients"] = self.version.roots_null_gradients

    def finish(self, path: Path, response: Response, options: Options, training: Training) -> Path:
        intercepts = path.models.intercepts
        intercepts -= intercepts.mean(axis=0)
        if (
            options.intercept
            or response.offset is not None
            or self.name not in self.version.single_precision
        ):
            return path
        exact = math.log(len(response.y))  # the null model's loss
        nulldev = path.nulldev + 2 * training.weights(response).sum() * (
            float(np.float32(exact)) - exact
        )
        dev_ratio = 1 - (1 - path.dev_ratio) * (path.nulldev / nulldev)
        return replace(path, nulldev=float(nulldev), dev_ratio=dev_ratio)

    def counted(self, path: Path) -> Ints:
        if self.grouped:
            return path.df + (self.version.keeps_faults and self.version.counts_group_intercept)
        by_class = np.count_nonzero(path.models.coefficients, axis=2)
        return np.ceil(np.median(by_class, axis=0)).astype(np.int64)
