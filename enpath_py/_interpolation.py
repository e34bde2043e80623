"""Models between the points of a path."""

import numpy as np

from ._core.models import mix
from ._path import Models
from ._types import Floats


def interpolate(lambda_: Floats, models: Models, s: Floats) -> Models:
    """The models at penalties `s`: linear in lambda between points, and flat beyond the ends."""
    span = lambda_[0] - lambda_[-1]
    if span == 0:
        return models.take(np.zeros(len(s), dtype=np.intp))
    # R works in shares of the whole span. On a wide grid, their rounding shows in its digits.
    knots = (lambda_[0] - lambda_) / span
    at = (lambda_[0] - np.minimum(np.maximum(s, lambda_[-1]), lambda_[0])) / span
    distinct, places = knots, np.arange(len(knots), dtype=float)
    if (knots[1:] == knots[:-1]).any():  # R puts a repeated penalty at the middle of its run
        distinct, first, counts = np.unique(knots, return_index=True, return_counts=True)
        places = first + (counts - 1) / 2
    place = np.interp(at, distinct, places)
    above, below = place.astype(np.intp), np.ceil(place).astype(np.intp)
    gap = knots[below] - knots[above]
    share = np.divide(knots[below] - at, gap, np.ones(len(s)), where=gap >= 2.0**-52)
    return mix(models, above, models, below, share)
