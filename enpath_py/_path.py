"""A fitted path as plain arrays, and the models along it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ._types import Floats, Ints


class Models(NamedTuple):
    """Linear models over the same few columns. A channel is a class or a response."""

    columns: Ints  # increasing
    intercepts: Floats  # channels by models
    coefficients: Floats  # channels by models by columns

    def take(self, points: Ints) -> "Models":
        return Models(
            self.columns, self.intercepts.take(points, 1), self.coefficients.take(points, 1)
        )

    def mixed(self, other: "Models", share: Floats) -> "Models":
        """`share` of each of these models, and the rest from `other`, over the same columns."""
        rest = 1 - share
        coefficients = self.coefficients * share[:, None]
        coefficients += other.coefficients * rest[:, None]
        return Models(self.columns, self.intercepts * share + other.intercepts * rest, coefficients)

    def over_all(self, column_count: int) -> Floats:
        """The coefficients, with zeros filled in for the other columns."""
        full = np.zeros((*self.intercepts.shape, column_count))
        full[:, :, self.columns] = self.coefficients
        return full


@dataclass(slots=True)
class Path:
    lambda_: Floats
    models: Models
    dev_ratio: Floats
    df: Ints
    nulldev: float
    npasses: int
    jerr: int = 0  # R's code for why the path was cut short
    notes: tuple[str, ...] = ()  # convergence warnings, for the caller to raise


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
    return models.take(above).mixed(models.take(below), share)
