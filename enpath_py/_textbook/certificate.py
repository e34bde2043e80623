"""The duality gap of some coefficients, from the data alone. Nothing here calls the core."""

import math
from contextlib import nullcontext
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._core.blas import one_blas_thread
from .._support.types import Floats

_UNTHREADED_ENTRIES = 5_000  # BLAS gives products this small to one thread of its own accord
_ROUNDING = 1e-14


class Certificate(NamedTuple):
    gap: float  # bounds n times the objective's excess over its minimum
    allowed_gap: float
    intercept: float
    objective: float
    pull: Floats  # X'r less the ridge term. A coefficient stays 0 if the lasso term exceeds it.

    @property
    def holds(self) -> bool:
        return math.isfinite(self.gap) and self.gap <= self.allowed_gap


class Criterion:
    """The elastic net on one data set, in which row i appears `counts[i]` times."""

    def __init__(
        self,
        x: Any,
        y: Floats,
        counts: Floats | None,
        *,
        penalty: float,
        l1_ratio: float,
        centre_x: bool,
        tolerance: float,
    ) -> None:
        self.x, self.counts, self.centre_x, self.tolerance = x, counts, centre_x, tolerance
        self.n = len(y) if counts is None else float(counts.sum())
        self.lasso = self.n * penalty * l1_ratio
        self.ridge = self.n * penalty * (1 - l1_ratio)
        # About one of its values, so that a constant y is centred to exact zeros.
        origin = y[0 if counts is None else counts.argmax()]
        self.y_mean = float(origin + self._total(y - origin) / self.n)
        self.y_centred = y - self.y_mean

    def _total(self, values: Floats) -> float:
        return float(np.add.reduce(values if self.counts is None else values * self.counts))

    def certify(self, coef: Floats) -> Certificate:
        is_small = max(self.x.size, *self.x.shape) <= _UNTHREADED_ENTRIES
        with nullcontext() if is_small else one_blas_thread, np.errstate(all="ignore"):
            residual = self.y_centred - self._times(coef)
            shift = 0.0
            if self.centre_x:
                shift = self._total(residual) / self.n
                residual -= shift
                residual -= self._total(residual) / self.n  # or large column means magnify it
            counted = residual if self.counts is None else residual * self.counts
            pull = counted @ self.x - self.ridge * coef
            shrinkage = self.ridge * float(coef @ coef)
            squares = float(counted @ residual) + shrinkage
            sizes = self.lasso * float(np.abs(coef).sum())
            allowed = self.tolerance * self._total(self.y_centred**2)
            if self.lasso > 0:
                largest = float(np.abs(pull).max())
                c = 1.0 if largest <= self.lasso else self.lasso / largest
                # The documented G, rearranged so that no terms the size of |y|² cancel.
                gap = max((1 - c) ** 2 * squares / 2 + sizes - c * float(pull @ coef), 0.0)
            else:
                gap = self._smooth_gap(residual, pull, shrinkage, allowed)
        objective = (squares / 2 + sizes) / self.n
        return Certificate(gap, allowed, self.y_mean + shift, objective, pull)

    def _times(self, coef: Floats) -> Floats:
        if self.x.size > _UNTHREADED_ENTRIES and 20 * np.count_nonzero(coef) < len(coef):
            support = np.flatnonzero(coef)
            return self.x[:, support] @ coef[support]
        return self.x @ coef

    def _smooth_gap(
        self, residual: Floats, pull: Floats, shrinkage: float, allowed: float
    ) -> float:
        """With no lasso term, a dual point t gives |r - t|²/2 + |X't - ridge β|²/(2 ridge)."""
        gap = float(pull @ pull) / (2 * self.ridge) if self.ridge > 0 else math.inf  # t = r
        if self.ridge == 0 or shrinkage < allowed < gap:
            distance = self._total((residual - self._orthogonal_point) ** 2)
            gap = min((distance + shrinkage) / 2, gap)
        return gap

    @cached_property
    def _orthogonal_point(self) -> Floats:
        """The best dual point with X't = 0, which is the residual of least squares."""
        counts = np.ones(len(self.y_centred)) if self.counts is None else self.counts
        rows = np.flatnonzero(counts)
        root = np.sqrt(counts[rows])
        project = _dense_residual if isinstance(self.x, np.ndarray) else _sparse_residual
        point = np.zeros(len(counts))
        point[rows] = project(self.x[rows], root * self.y_centred[rows], root, self.centre_x) / root
        return point


def _dense_residual(x: Floats, target: Floats, root: Floats, centre: bool) -> Floats:
    """What the columns of `x`, with rows times `root`, leave of `target`. Overwrites `x`."""
    if centre:
        x -= x[0].copy()
        x -= root**2 @ x / (root @ root)
    x *= root[:, None]
    norms = np.linalg.norm(x, axis=0)
    x /= np.where(norms > 0, norms, 1)
    return target - x @ np.linalg.lstsq(x, target, rcond=None)[0]


def _sparse_residual(x: Any, target: Floats, root: Floats, centre: bool) -> Floats:
    import scipy.sparse as sp
    from scipy.sparse.linalg import lsmr, norm

    if centre:
        x = sp.hstack([x, sp.csc_array(np.ones((len(root), 1)))])
    x = x.multiply(root[:, None])
    norms = norm(x, axis=0)
    x = sp.csr_array(x.multiply(1 / np.where(norms > 0, norms, 1)))
    most = 1000 + 10 * min(x.shape)
    coef, reason = lsmr(x, target, atol=_ROUNDING, btol=_ROUNDING, conlim=0, maxiter=most)[:2]
    solved = reason < 6
    return target - x @ coef if solved else np.zeros(len(target))  # 0 is always a dual point
