"""FISTA (Beck and Teboulle), with the gradient restart of O'Donoghue and Candès.

From the extrapolated point z, the proximal step lands on w. A target is done once no entry of
z - w exceeds its limit. Both loops return the last w, and how many targets are not done.
"""

import math

import numpy as np

from .._support.types import Floats
from .gradient_steps import GradientStep


def one_target(
    step: GradientStep, width: int, threshold: float, limit: float, max_iter: int
) -> tuple[Floats, int]:
    """On small problems the time is the number of NumPy calls, so the momentum is a float."""
    low, high = np.array(-threshold), np.array(threshold)
    take, minimum, maximum = step.take, np.minimum, np.maximum
    squares_when_done = 2 * width * limit * limit  # a cheap test to pass before the exact one
    z = last = np.zeros(width)
    t = 1.0
    for _ in range(max_iter):
        w = take(z)
        w -= minimum(maximum(w, low), high)
        back = z - w
        if back.dot(back) <= squares_when_done and np.abs(back).max() <= limit:
            return w, 0
        z = w - last
        if back.dot(z) > 0:
            z, t = w, 1.0
        else:
            before, t = t, 0.5 + math.sqrt(0.25 + t * t)
            z *= (before - 1) / t
            z += w
        last = w
    return last, 1


def many_targets(
    step: GradientStep, width: int, threshold: float, limits: Floats, max_iter: int
) -> tuple[Floats, int]:
    """Targets share each matrix product and nothing else. They leave as they finish."""
    result = np.empty((len(limits), width))
    running = np.arange(len(limits))
    z = last = np.zeros(result.shape)
    t = np.ones(len(limits))
    for _ in range(max_iter):
        w = step.take(z)
        w -= np.minimum(np.maximum(w, -threshold), threshold)
        back = z - w
        z = w - last
        steady = np.einsum("kj,kj->k", back, z) <= 0
        before, t = t, np.where(steady, 0.5 + np.sqrt(0.25 + t * t), 1)
        z *= (steady * (before - 1) / t)[:, None]
        z += w
        last = w
        done = np.abs(back, back).max(axis=1) <= limits
        if done.any():
            result[running[done]] = w[done]
            rest = ~done
            running, z, last, t, limits = running[rest], z[rest], w[rest], t[rest], limits[rest]
            if not len(running):
                break
            step.keep(rest)
    result[running] = last
    return result, len(running)
