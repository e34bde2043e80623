"""FISTA (Beck and Teboulle), with the gradient restart of O'Donoghue and Candès.

From the extrapolated point z, the proximal step lands on w. A target is done once no entry of
z - w exceeds its limit. Both loops return the last w, and how many targets are not done.
Unless every limit is 0, a slow target starts afresh now and then from where Newton steps take it.
"""

import math

import numpy as np

from .._support.types import Bools, Floats
from .gradient_steps import GradientStep
from .newton import MOST_NONZERO, newton_steps

_PATIENCE = 400  # iterations between Newton steps


def one_target(
    step: GradientStep, threshold: Floats, limits: Floats, max_iter: int
) -> tuple[Floats, int]:
    """On small problems the time is the number of NumPy calls, so the momentum is a float."""
    low, high = -threshold, threshold
    take, minimum, maximum = step.take, np.minimum, np.maximum
    squares_when_done = 2 * limits.dot(limits)  # a cheap test to pass before the exact one
    z = last = np.zeros(len(limits))
    t = 1.0
    for iteration in range(1, max_iter + 1):
        w = take(z)
        w -= minimum(maximum(w, low), high)
        back = z - w
        if back.dot(back) <= squares_when_done and (np.abs(back) <= limits).all():
            return w, 0
        z = w - last
        if back.dot(z) > 0:
            z, t = w, 1.0
        else:
            before, t = t, 0.5 + math.sqrt(0.25 + t * t)
            z *= (before - 1) / t
            z += w
        last = w
        if iteration % _PATIENCE == 0 and limits.any() and _leap(step, threshold, last)[0]:
            z, t = last, 1.0
    return last, 1


def many_targets(
    step: GradientStep, threshold: Floats, limits: Floats, max_iter: int
) -> tuple[Floats, int]:
    """Targets share each matrix product and nothing else. They leave as they finish."""
    result = np.empty(limits.shape)
    running = np.arange(len(limits))
    z = last = np.zeros(result.shape)
    t = np.ones(len(limits))
    for iteration in range(1, max_iter + 1):
        w = step.take(z)
        w -= np.minimum(np.maximum(w, -threshold), threshold)
        back = z - w
        z = w - last
        steady = np.einsum("kj,kj->k", back, z) <= 0
        before, t = t, np.where(steady, 0.5 + np.sqrt(0.25 + t * t), 1)
        z *= (steady * (before - 1) / t)[:, None]
        z += w
        last = w
        done = (np.abs(back, back) <= limits).all(axis=1)
        if done.any():
            result[running[done]] = w[done]
            rest = ~done
            running, z, last, t, limits = running[rest], z[rest], w[rest], t[rest], limits[rest]
            if not len(running):
                break
            step.keep(rest)
        if iteration % _PATIENCE == 0 and limits.any():
            leapt = _leap(step, threshold, last)
            z[leapt], t[leapt] = last[leapt], 1
    result[running] = last
    return result, len(running)


def _leap(step: GradientStep, threshold: Floats, points: Floats) -> Bools:
    """Moves `points` in place, and says which targets were moved."""
    pulls, rows = np.atleast_2d(step.take(points) - points, points)
    sizes = np.count_nonzero(rows, axis=1)
    chosen = (sizes > 0) & (sizes <= MOST_NONZERO)
    for target in np.flatnonzero(chosen):
        used = np.flatnonzero(rows[target])
        rows[target, used] = newton_steps(
            step.hessian(used), pulls[target, used], threshold[used], rows[target, used]
        )
    return chosen
