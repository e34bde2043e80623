"""Ridge and least squares of least norm, in closed form, for columns in any units."""

import numpy as np

from .._support.types import Floats
from .moments import Moments, centred

_WORST_CONDITION = 1e7  # of normal equations that are solved as they stand
_PREFERENCE = 1e3  # for the longest column over the shortest, as a pivot


def solve_ridge(x: Floats, moments: Moments, alpha: float) -> Floats:
    """The coefficients, targets by columns."""
    ridge = min(moments.rows * alpha, 1e305)
    if moments.is_wide:
        dual = _solve_normal_equations(moments.held @ moments.held.T, ridge, moments.y)
        if dual is not None:
            return dual @ moments.held
    elif (coef := _solve_normal_equations(moments.held, ridge, moments.products)) is not None:
        return coef
    return _solve_by_factoring(centred(x, moments.is_centred)[0], moments, ridge)


def _solve_normal_equations(gram: Floats, ridge: float, right: Floats) -> Floats | None:
    """None if that would lose too many digits."""
    diagonal = gram.diagonal() + ridge
    scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, 1))
    system = gram * scale * scale[:, None]
    np.fill_diagonal(system, 1)
    if gram.trace() / _WORST_CONDITION >= ridge:
        values = np.linalg.eigvalsh(system)
        if values[-1] > _WORST_CONDITION * values[0]:
            return None
    return np.linalg.solve(system, (right * scale).T).T * scale


def _solve_by_factoring(x: Floats, moments: Moments, ridge: float) -> Floats:
    """Overwrites `x`. An SVD would take its small columns for the rounding of its large ones."""
    from scipy.linalg import qr, qr_multiply, solve_triangular

    lengths = np.sqrt(np.where(moments.squares > 0, moments.squares, 1))
    # Long columns go first, or the rounding of one that repeats another would pass for a short one.
    logs = np.log(lengths)
    weights = _PREFERENCE ** ((logs - logs.max()) / (np.ptp(logs) + 1))
    x *= weights / lengths
    targets, triangle, order = qr_multiply(x, moments.y, pivoting=True)
    triangle /= weights[order]
    rounding = max(*x.shape, _PREFERENCE) * np.finfo(float).eps  # such pivots can magnify it
    rank = np.logical_and.accumulate(np.abs(triangle.diagonal()) > rounding).sum()
    coef = np.zeros(moments.products.shape)
    if rank == 0:
        return coef
    # Each column as a mix of the independent ones. The solution lies in the span of its rows.
    independent = triangle[:rank, :rank]
    mixes = solve_triangular(independent, triangle[:rank])
    mixes[np.abs(mixes) <= rounding] = 0
    mixes *= lengths[order]
    # Longest first and pivoted, QR is accurate in each column's own units (Cox and Higham, 1998).
    longest = np.argsort(-lengths[order])
    span, reduced, pivots = qr(mixes.T[longest], mode="economic", pivoting=True)
    stacked = np.vstack([independent[:, pivots] @ reduced.T, np.sqrt(ridge) * np.eye(rank)])
    right, factor = qr_multiply(stacked, np.pad(targets[:, :rank], [(0, 0), (0, rank)]))
    coef[:, order[longest]] = solve_triangular(factor, right.T).T @ span.T
    return coef
