"""A problem whose rows stand for many more."""

from dataclasses import dataclass, replace

import numpy as np

from ..._core.path import Path
from ..._support.types import Floats
from ..problem import Problem


@dataclass(slots=True)
class SketchedProblem(Problem):
    """Its rows are sketches, less `shift`, so that a large mean costs them no digits."""

    shift: Floats  # of the columns of x, and then y
    row_count: int  # of the data

    @property
    def data_shape(self) -> tuple[int, int]:
        return self.row_count, self.x.shape[1]

    def for_the_data(self, path: Path) -> Path:
        columns, intercepts, coefficients = path.models
        moved = self.shift[-1] - np.einsum("kmj,j", coefficients, self.shift[columns])
        return replace(path, models=path.models._replace(intercepts=intercepts + moved))
