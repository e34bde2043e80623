"""Centred data for the NumPy solvers, as cross-products where those are the smaller."""

from typing import NamedTuple

import numpy as np

from .._inputs.matrix import Matrix
from .._support.types import Floats

_FEW_COLUMNS = 100
_LEAST_BLOCK_ROWS = 2048
_SAMPLED_ROWS = 32
_SQUARES = 1e-280, 1e300


class Moments(NamedTuple):
    """X and Y are centred if there is an intercept."""

    rows: int
    x_mean: Floats
    y_mean: Floats
    held: Floats  # X'X, or X itself if it is wide
    squares: Floats  # the diagonal of X'X
    products: Floats  # Y'X
    y: Floats  # targets by rows
    is_wide: bool
    is_centred: bool


def centred(x: Floats, centre: bool) -> tuple[Floats, Floats]:
    """A float64 copy and the column means taken out of it. A constant column becomes exactly 0."""
    if not centre:
        return x.astype(np.float64), np.zeros(x.shape[1])
    first = x[0].astype(np.float64)
    copy = x - first
    rest = np.add.reduce(copy) / len(x)
    copy -= rest
    return copy, first + rest


def measure(x: Matrix, y: Floats, centre: bool) -> Moments:
    """`y` is rows by targets. `x` may be float32."""
    n, p = x.shape
    is_wide = p > max(n, _FEW_COLUMNS)
    block_rows = max(_LEAST_BLOCK_ROWS, 4 * p)
    with np.errstate(all="ignore"):
        y, y_mean = centred(y, centre)
        if n > block_rows:
            x_mean, held, products = _in_blocks(x.floats, y, centre, block_rows)
        else:
            values, x_mean = centred(x.floats, centre)
            held, products = values if is_wide else values.T @ values, y.T @ values
        squares = np.einsum("ij,ij->j", held, held) if is_wide else held.diagonal()
        total = squares.sum()
    if not _SQUARES[0] < total < _SQUARES[1]:
        x.require_finite("X")
        if (x.floats != x_mean).any():
            raise ValueError(
                "X is too large or too small to be squared: "
                "rescale it so that its spread is between 1e-140 and 1e140"
            )
    if not np.isfinite(products).all():
        raise ValueError("Y is too large to be multiplied by X: rescale it")
    return Moments(n, x_mean, y_mean, held, squares, products, y.T, is_wide, centre)


def _in_blocks(x: Floats, y: Floats, centre: bool, rows: int) -> tuple[Floats, Floats, Floats]:
    """One pass and no copy of x. Sums are taken about a rough mean, so that little cancels."""
    n, p = x.shape
    origin = centred(x[:: n // _SAMPLED_ROWS], centre)[1]
    buffer = np.empty_like(x[:rows], np.float64)
    with_ones = np.vstack([y.T, np.ones(n)])
    gram, sums = np.zeros((p, p)), np.zeros((len(with_ones), p))
    for first in range(0, n, rows):
        block = np.subtract(x[first : first + rows], origin, buffer[: n - first])
        gram += block.T @ block
        sums += with_ones[:, first : first + rows] @ block
    rest = sums[-1] / n * centre
    gram -= np.outer(n * rest, rest)
    return origin + rest, gram, sums[:-1]
