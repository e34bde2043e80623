"""The duality gap of some coefficients, from the data alone. Nothing here calls the core."""

import math
from contextlib import nullcontext
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._core.blas import one_blas_thread
from .._support.types import Floats, Ints

_UNTHREADED_ENTRIES = 5_000  # BLAS gives products this small to one thread of its own accord
_ROUNDING = 1e-14
_LOST_IN_ROUNDING = 1e-11  # a lasso term below this share of the largest terms of X'y
_BLOCK_ROWS = 4096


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
            gap = math.inf
            if self.lasso > 0:
                largest = float(np.abs(pull).max())
                c = 1.0 if largest <= self.lasso else self.lasso / largest
                # The documented G, rearranged so that no terms the size of |y|² cancel.
                gap = max((1 - c) ** 2 * squares / 2 + sizes - c * float(pull @ coef), 0.0)
            if gap > allowed and self.ridge > 0:
                other = self._ridge_gap(coef, pull)
                if self.lasso == 0 or (other <= allowed and self._lasso_is_lost):
                    gap = other
            penalties = sizes + shrinkage / 2
            if penalties <= allowed < gap and self._lasso_is_lost:
                gap = min(
                    self._total((residual - self._orthogonal_point) ** 2) / 2 + penalties, gap
                )
        objective = (squares / 2 + sizes) / self.n
        return Certificate(gap, allowed, self.y_mean + shift, objective, pull)

    def hessian(self, columns: Ints) -> Floats:
        """That of n times the criterion's smooth part, for these columns."""
        counts = np.ones(len(self.y_centred)) if self.counts is None else self.counts
        means = (counts @ self.x)[columns] * (self.centre_x / self.n)
        hessian = self.ridge * np.eye(len(columns))
        if not isinstance(self.x, np.ndarray):
            chosen = self.x[:, columns]
            hessian += (chosen.T @ chosen.multiply(counts[:, None])).toarray()
            return hessian - self.n * np.outer(means, means)
        for first in range(0, len(counts), _BLOCK_ROWS):
            rows = slice(first, first + _BLOCK_ROWS)
            block = (self.x[rows, columns] - means) * np.sqrt(counts[rows, None])
            hessian += block.T @ block
        return hessian

    def _times(self, coef: Floats) -> Floats:
        if self.x.size > _UNTHREADED_ENTRIES and 20 * np.count_nonzero(coef) < len(coef):
            support = np.flatnonzero(coef)
            return self.x[:, support] @ coef[support]
        return self.x @ coef

    def _ridge_gap(self, coef: Floats, pull: Floats) -> float:
        """With a ridge term, the residual itself is a dual point."""
        held = np.clip(pull + self.ridge * coef, -self.lasso, self.lasso)
        slack = self.lasso * np.abs(coef) - held * coef
        return float((pull - held) @ (pull - held) / (2 * self.ridge) + slack.sum())

    @cached_property
    def _lasso_is_lost(self) -> bool:
        """Whether the lasso term is 0, or too small beside the rounding of X'r for G to close."""
        if self.lasso == 0:
            return True
        entries = self.x if isinstance(self.x, np.ndarray) else self.x.data
        largest = max(entries.max(initial=0), -entries.min(initial=0))
        return self.lasso < _LOST_IN_ROUNDING * largest * self._total(np.abs(self.y_centred))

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
