"""Column sums as exact as R's, whose 80-bit accumulator NumPy lacks on many platforms."""

from fractions import Fraction

import numpy as np

from .._support.types import Floats


def column_sums(matrix: Floats) -> Floats:
    """Missing values are skipped."""
    leading, trailing = _split_sums(matrix)
    return leading + trailing


def column_means(matrix: Floats) -> Floats:
    """Missing values are skipped. The mean of a constant column is exactly that constant."""
    counts = (~np.isnan(matrix)).sum(axis=0)
    leading, trailing = _split_sums(matrix)
    with np.errstate(invalid="ignore"):
        means: Floats = (leading + trailing) / counts
    for j in np.flatnonzero(np.isfinite(means) & (trailing != 0)):
        means[j] = float((Fraction(leading[j]) + Fraction(trailing[j])) / int(counts[j]))
    return means


def _split_sums(matrix: Floats) -> tuple[Floats, Floats]:
    """The exact sum of the leading bits, and the sum of the rest (Rump, Ogita and Oishi 2008)."""
    values = np.where(np.isnan(matrix), 0.0, matrix)
    with np.errstate(all="ignore"):
        largest = np.abs(values).max(axis=0, initial=0)
        pivot = np.ldexp(1.0, np.frexp(largest)[1] + len(values).bit_length() + 1)
        splits = np.isfinite(largest) & np.isfinite(pivot)
        pivot[~splits] = 0
        leading = values + pivot
        leading -= pivot
        values -= leading
        return leading.sum(axis=0), np.where(splits, values.sum(axis=0), 0.0)
