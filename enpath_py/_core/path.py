"""A fitted path as plain arrays, and the models along it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._support.types import Floats, Ints


class Models(NamedTuple):
    """Linear models over the same few columns. A channel is a class or a response."""

    columns: Ints  # increasing
    intercepts: Floats  # channels by models
    coefficients: Floats  # channels by models by columns

    def take(self, points: Ints) -> "Models":
        return Models(
            self.columns, self.intercepts.take(points, 1), self.coefficients.take(points, 1)
        )

    def over_all(self, column_count: int) -> Floats:
        """The coefficients, with zeros filled in for the other columns."""
        full = np.zeros((*self.intercepts.shape, column_count))
        full[:, :, self.columns] = self.coefficients
        return full


@dataclass(frozen=True, slots=True)
class Path:
    lambda_: Floats
    models: Models
    dev_ratio: Floats
    df: Ints
    nulldev: float
    npasses: int
    jerr: int = 0  # R's code for why the path was cut short
    notes: tuple[str, ...] = ()  # convergence warnings, for the caller to raise
    # What R reports as the first lambda of a path too short to extrapolate it from: about 1e36.
    unsolved_first: float | None = None
    departs: bool = False  # from R's Cox steps, for safe ones on the true likelihood
    # "float64"; "rounded" columns; or "refitted" in float64, since rounded ones would not do.
    precision: str = "float64"
    rounds: int | None = None  # over Dask data, by the whole call that fitted it

    @property
    def lambda_in_r(self) -> Floats:
        first = self.unsolved_first
        return self.lambda_ if first is None else np.r_[first, self.lambda_[1:]]

    def lock(self) -> None:
        """Makes the arrays read-only."""
        for array in (self.lambda_, *self.models, self.dev_ratio, self.df):
            array.setflags(write=False)
