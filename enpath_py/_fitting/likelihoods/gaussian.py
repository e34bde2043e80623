"""Least squares, with one response or several."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from ..._core.fit import CoreProblem
from ..._inputs.rows import Rows, column_labels
from ..._support.types import Floats
from ..options import Options
from .base import Likelihood, Measure, Response, Training
from .losses import error_measures

_SMALLEST_Y, _LARGEST_Y = 1e-140, 1e150
_MEASURES = error_measures(lambda link: link)
_MEASURES["deviance"] = replace(_MEASURES["mse"], label="Mean-squared Error")


@dataclass(frozen=True)
class Gaussian(Likelihood):
    name: ClassVar[str] = "gaussian"
    gain_rule: ClassVar[str] = "of_explained"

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
        targets = response.y if response.offset is None else response.y - response.offset
        return {**super().design_options(response, options), "targets": targets}

    def core_problem(self, response: Response, options: Options, training: Training) -> CoreProblem:
        return CoreProblem(self.name, len(response.y))

    def adjust_settings(self, settings: dict[str, Any], options: Options) -> None:
        settings["covariance"] = options.covariance


@dataclass(frozen=True)
class MultiGaussian(Gaussian):
    name: ClassVar[str] = "mgaussian"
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
