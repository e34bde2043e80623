"""A few weighted rows that least squares cannot tell from many.

They have the same total weight, means and cross products as the rows that they stand for. So they
can be stacked and sketched again, fitted, and scored by squared error, as any rows can.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._support.types import Floats

# A column with a smaller share of its variance left by those before it is too nearly their
# combination: its cross products have lost digits that the rows themselves still hold.
_LEAST_PIVOT = 1e-4


class Sketch(NamedTuple):
    """The rows are `origin + rows`.

    A column that is constant has exactly its value as the origin, and exact zeros in `rows`.
    """

    origin: Floats
    rows: Floats
    weights: Floats

    def about(self, origin: Floats) -> Floats:
        return self.rows + (self.origin - origin)


def most_rows(width: int) -> int:
    """No more rows than this are kept, and any fewer are kept as they are.

    A sketch that stands for more has at least `width + 2`. That is enough for every rule that
    compares a fit's rows with its columns to decide as it would for the rows themselves.
    """
    return width + 4


def sketch(rows: Floats, weights: Floats) -> Sketch:
    """`rows` is overwritten."""
    first = rows[weights.argmax()].copy()
    rows -= first
    return _compressed(first, rows, weights)


def merge(parts: Sequence[Sketch]) -> Sketch:
    if len(parts) == 1:
        return parts[0]
    origin = max(parts, key=lambda part: part.weights.sum()).origin
    rows = np.concatenate([part.about(origin) for part in parts])
    return _compressed(origin, rows, np.concatenate([part.weights for part in parts]))


def _compressed(origin: Floats, rows: Floats, weights: Floats) -> Sketch:
    count, width = len(rows), rows.shape[1]
    if count <= most_rows(width):
        return Sketch(origin, rows, weights)
    # Rows of no weight still decide whether a column counts as constant, so their range is kept.
    weightless = rows[weights == 0]
    ends = np.array([weightless.min(0), weightless.max(0)]) if len(weightless) else rows[:0]
    size, total = width + 2, weights.sum()
    if total == 0:
        return Sketch(origin, np.resize(ends, (size, width)), np.zeros(size))
    shares = weights / total
    mean = shares @ rows
    rows -= mean
    rows *= np.sqrt(shares)[:, None]
    kept = np.concatenate([_spread_out(_factor(rows), size) + mean, ends])
    centre = origin + mean
    kept -= centre - origin
    return Sketch(centre, kept, np.repeat([total / size, 0], [size, len(ends)]))


def _factor(rows: Floats) -> Floats:
    """A square matrix with the same cross products, and the same columns of zeros."""
    with np.errstate(over="ignore", invalid="ignore"):
        products = rows.T @ rows
    squares = products.diagonal()
    empty = np.flatnonzero(squares == 0)
    if np.isfinite(squares).all() and not rows[:, empty].any():
        products[empty, empty] = 1
        try:
            factor = np.linalg.cholesky(products).T
        except np.linalg.LinAlgError:
            pass
        else:
            if (factor.diagonal() ** 2 > _LEAST_PIVOT * products.diagonal()).all():
                factor[empty, empty] = 0
                return factor
    return np.linalg.qr(rows, mode="r")  # several times slower


def _spread_out(factor: Floats, size: int) -> Floats:
    """`size` rows with mean 0 whose mean cross products are those of `factor`.

    They are the factor, padded with zeros, after the reflection that swaps the last axis with the
    direction of equal entries.
    """
    root = np.sqrt(size)
    sums = factor.sum(axis=0)
    rows = np.zeros((size, factor.shape[1]))
    rows[: len(factor)] = root * factor
    rows[:-1] -= sums / (root - 1)
    rows[-1] = sums
    return rows
