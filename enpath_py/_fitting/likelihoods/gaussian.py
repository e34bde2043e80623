"""Least squares, with one response or several."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from ..._core.fit import CoreProblem
from ..._core.path import Path
from ..._inputs.rows import Rows, column_labels
from ..._support.types import Floats, Ints
from ..options import Options
from .base import Likelihood, Measure, Response, Training, Units, canonical_score
from .losses import error_measures

_SMALLEST_Y, _LARGEST_Y = 1e-140, 1e150
_MEASURES = error_measures(lambda link: link)
_MEASURES["deviance"] = replace(_MEASURES["mse"], label="Mean-squared Error")


@dataclass(frozen=True)
class Gaussian(Likelihood):
    name: ClassVar[str] = "gaussian"
    r_class: ClassVar[str] = "elnet"
    is_least_squares: ClassVar[bool] = True
    gain_rule: ClassVar[str] = "of_explained"
    score = canonical_score

    def read(self, y: Any, weights: Floats | None, offset: Any, rows: Rows) -> Response:
        values = rows.vector(y, "y", "; for several responses use family='mgaussian'")
        return self._response(values[None], weights, offset, rows)

    def _response(self, y: Floats, weights: Floats | None, offset: Any, rows: Rows) -> Response:
        size = np.abs(y).max()
        if size > _LARGEST_Y or 0 < size < _SMALLEST_Y:
            raise ValueError(
                f"y is too {'large' if size > 1 else 'small'} to be squared: rescale it so that "
                f"its largest size is between {_SMALLEST_Y:g} and {_LARGEST_Y:g}"
            )
        return Response(y, weights, self.read_offset(offset, len(y), rows, "offset"))

    def mean(self, link: Floats) -> Floats:
        return link

    def measures(self) -> Mapping[str, Measure]:
        return _MEASURES

    def design_options(self, response: Response, options: Options) -> dict[str, Any]:
        return {**super().design_options(response, options), "targets": _targets(response)}

    def penalty_units(self, response: Response, options: Options, weights: Floats) -> Units:
        return Units(np.ones(1), _spreads(_targets(response), weights, options.intercept)[0])

    def core_problem(self, response: Response, options: Options, training: Training) -> CoreProblem:
        return CoreProblem(self.name, len(response.y))

    def adjust_settings(self, settings: dict[str, Any], options: Options) -> None:
        settings["covariance"] = options.covariance
        settings["centred_scale"] = self.version.centres_gaussian_scale

    def finish(self, path: Path, response: Response, options: Options, training: Training) -> Path:
        # R computes this apart from the fit, and in two cases of other numbers.
        ignores_offset = self.version.null_deviance_ignores_offset and response.offset is not None
        always_centred = self.version.keeps_faults and self.has_channels
        if not ignores_offset and not (always_centred and not options.intercept):
            return path
        y, weights = (
            response.y if ignores_offset else _targets(response),
            training.weights(response),
        )
        centred = options.intercept or always_centred or self.version.centres_gaussian_scale
        spreads = _spreads(y, weights / weights.sum(), centred)
        return replace(path, nulldev=float(weights.sum() * (spreads**2).sum()))

    def kept(self, link: Floats, link_without_offset: Callable[[], Floats], measure: str) -> Floats:
        return link if self.version.keeps_links else link_without_offset()


@dataclass(frozen=True)
class MultiGaussian(Gaussian):
    name: ClassVar[str] = "mgaussian"
    r_class: ClassVar[str] = "mrelnet"
    has_channels: ClassVar[bool] = True
    gain_rule: ClassVar[str] = "of_unexplained"

    def read(self, y: Any, weights: Floats | None, offset: Any, rows: Rows) -> Response:
        table = rows.table(y, "y")
        labels = column_labels(y) or [f"y{k}" for k in range(1, table.shape[1] + 1)]
        if not labels or len(set(labels)) < len(labels):
            raise ValueError(f"y needs at least one column, each with its own name, not {labels}")
        rows.channels = np.array(labels)
        response = self._response(np.ascontiguousarray(table.T), weights, offset, rows)
        response.labels = rows.channels
        return response

    def adjust_settings(self, settings: dict[str, Any], options: Options) -> None:
        settings["standardize_response"] = options.standardize_response

    def penalty_units(self, response: Response, options: Options, weights: Floats) -> Units:
        scaled = options.standardize_response
        return Units(
            _spreads(_targets(response), weights) if scaled else np.ones(len(response.y)), 1.0
        )

    def counted(self, path: Path) -> Ints:
        return path.df + (self.version.keeps_faults and self.version.counts_group_intercept)


def _targets(response: Response) -> Floats:
    return response.y if response.offset is None else response.y - response.offset


def _spreads(y: Floats, weights: Floats, centred: bool = True) -> Floats:
    return np.sqrt((y - (y @ weights)[:, None] * centred) ** 2 @ weights)
