"""The means, variances and ranges of the columns, over any set of rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._core.sums import Columns
from ..._support.types import Floats


class Moments(NamedTuple):
    """The mean is `origin + drift`, and the origin is one of the rows, so it costs no digits."""

    weight: float
    origin: Floats
    drift: Floats
    squares: Floats  # about the mean
    # The least values and minus the largest: in the rows of positive weight, and then in all.
    ends: Floats

    @classmethod
    def of(cls, rows: Floats, weights: Floats) -> "Moments":
        """`rows` is overwritten."""
        weighted = rows if weights.all() else rows[weights > 0]
        ends = _ends(rows)
        ends = np.array([ends if weighted is rows else _ends(weighted), ends])
        origin, total = rows[weights.argmax()].copy(), float(weights.sum())
        with np.errstate(over="ignore", invalid="ignore"):
            rows -= origin
            rows[weights == 0] = 0
            drift = np.einsum("i,ij->j", weights, rows) / (total or 1)
            rows -= drift
            return cls(total, origin, drift, np.einsum("i,ij,ij->j", weights, rows, rows), ends)

    @classmethod
    def pooled(cls, parts: Sequence["Moments"]) -> "Moments":
        weights, origins, drifts, squares, ends = map(np.array, zip(*parts, strict=True))
        origin = origins[weights.argmax()]
        with np.errstate(over="ignore", invalid="ignore"):
            means = cls.of(origins - origin + drifts, weights)
            within = squares.sum(axis=0) + means.squares
        return cls(means.weight, origin, means.origin + means.drift, within, ends.min(axis=0))

    def columns(self, drop_weightless: bool) -> Columns:
        varies = self.ends[:, 0] < -self.ends[:, 1]
        variance = np.where(varies[0], self.squares / (self.weight or 1), 0)
        constant = ~varies[0 if drop_weightless else 1]
        return Columns(self.weight, self.origin + self.drift, variance, varies[0], constant)


def _ends(rows: Floats) -> Floats:
    return np.array([rows.min(axis=0, initial=np.inf), -rows.max(axis=0, initial=-np.inf)])
