"""A problem whose rows stand for many more."""

from dataclasses import dataclass

import numpy as np

from ..._support.types import Floats
from ...fit import GlmnetFit
from ..problem import Problem


@dataclass(slots=True)
class SketchedProblem(Problem):
    """Its rows are sketches, less `shift`, so that a large mean costs them no digits."""

    shift: Floats  # of the columns of x, and then y
    row_count: int  # of the data

    def for_the_data(self, fit: GlmnetFit) -> GlmnetFit:
        """Changes a new fit to these rows into the fit to the data."""
        for path in [fit._path, *([fit._refits.path] if fit._refits else [])]:
            columns, intercepts, coefficients = path.models
            intercepts += self.shift[-1] - np.einsum("kmj,j", coefficients, self.shift[columns])
        fit._origin.shape = self.row_count, self.x.shape[1]
        return fit
