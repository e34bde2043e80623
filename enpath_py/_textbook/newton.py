"""Newton steps on the nonzero coefficients, for when a first-order method crawls.

While no sign changes the criterion is a quadratic, so one step crosses the long valley that
collinear columns make. The result is only a new start: each solver's own rule decides when to stop.
"""

import numpy as np

from .._support.types import Floats

MOST_NONZERO = 600  # with more, the steps cost more than the iterations between them
_DAMPING = 1e-14  # for each column, which outweighs the rounding of a singular Hessian
_REFINEMENTS = 2


def newton_steps(hessian: Floats, pull: Floats, lasso: Floats | float, coef: Floats) -> Floats:
    """The minimiser with the signs of `coef`, where a coefficient that reaches 0 stays there.

    `pull` is minus the gradient of the smooth part at `coef`.
    """
    units = np.sqrt(np.where(hessian.diagonal() > 0, hessian.diagonal(), 1))
    hessian = hessian / units / units[:, None]
    np.fill_diagonal(hessian, 1 + _DAMPING * len(coef))
    point, downhill = coef * units, (pull - lasso * np.sign(coef)) / units
    for _ in range(_REFINEMENTS):
        free = np.flatnonzero(point)
        point[free], downhill[free] = _walk(
            hessian[np.ix_(free, free)], point[free], downhill[free], bool(np.any(lasso))
        )
    return point / units


def _walk(hessian: Floats, point: Floats, downhill: Floats, has_kinks: bool) -> tuple[Floats, ...]:
    inverse = np.linalg.inv(hessian)
    for _ in range(len(point)):
        direction = inverse @ downhill
        direction /= np.abs(direction).max() or 1  # so that its square is within range
        change = hessian @ direction
        slope, curvature = direction @ downhill, direction @ change
        if not (slope > 0 and curvature > 0):
            break
        closing = (np.sign(point) * direction < 0) & has_kinks
        to_zero = np.divide(point, -direction, np.full(len(point), np.inf), where=closing)
        first = to_zero.argmin()
        length = min(slope / curvature, to_zero[first])
        point += length * direction
        downhill -= length * change
        if length < to_zero[first]:
            break
        point[first] = 0
        if inverse[first, first] <= 0:
            break
        inverse -= np.outer(inverse[first], inverse[first] / inverse[first, first])
        inverse[first] = inverse[:, first] = 0
    return point, downhill
