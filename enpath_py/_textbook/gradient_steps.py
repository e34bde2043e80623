"""The gradient step z - ∇f(z) on the smooth part of the elastic net.

The columns come in units in which the step has length 1. A point z is flat for one target, and
otherwise has a row for each. `decay` and `threshold` have an entry for each column.
"""

from typing import Protocol

import numpy as np

from .._support.types import Bools, Floats, Ints

_SCREENED_ENTRIES = 100_000  # with fewer, screening costs more than it saves
_SPARE_SHARE, _MOST_SHARE = 1 / 25, 1 / 3  # of the columns, in a shortlist


class GradientStep(Protocol):
    def take(self, z: Floats) -> Floats:
        """A new array. An entry that is within the soft threshold may be given as 0."""

    def keep(self, targets: Bools) -> None:
        """Forgets the other targets."""

    def hessian(self, columns: Ints) -> Floats:
        """That of f, for these columns."""


class GramStep:
    """An affine map, which never reads the rows."""

    def __init__(self, gram: Floats, products: Floats, rate: float, decay: Floats) -> None:
        self._matrix = gram * -rate
        self._matrix.flat[:: len(gram) + 1] += decay
        self._offset = products * rate

    def take(self, z: Floats) -> Floats:
        moved = z.dot(self._matrix)
        moved += self._offset
        return moved

    def keep(self, targets: Bools) -> None:
        self._offset = self._offset[targets]

    def hessian(self, columns: Ints) -> Floats:
        return np.eye(len(columns)) - self._matrix[np.ix_(columns, columns)]


class ResidualStep:
    """For wide data. It multiplies only a shortlist of columns, while that is provably enough.

    The gradient of column j moves by at most |x_j| |r - r0| when the residual moves from r0 to r.
    So within some radius of r0, the zero coefficients that were far from entering stay at 0, and
    the iterates are those of the whole problem.
    """

    def __init__(self, x: Floats, y: Floats, rate: float, decay: Floats, threshold: Floats) -> None:
        self._x, self._y, self._rate, self._decay, self._threshold = x, y, rate, decay, threshold
        self._screens = threshold.any() and x.size >= _SCREENED_ENTRIES
        self._reach = np.sqrt(np.einsum("ij,ij->j", x, x)) * rate
        self._shortlist: Ints | None = None
        self._columns, self._anchor, self._radius = x, y, 0.0

    def take(self, z: Floats) -> Floats:
        listed = self._shortlist
        if listed is None or _count(part := z.take(listed, -1)) < _count(z):
            return self._whole_step(z, self._y - z @ self._x.T)
        residual = self._y - part @ self._columns.T
        if np.linalg.norm(residual - self._anchor, axis=-1).max() >= self._radius:
            return self._whole_step(z, residual)
        moved = np.zeros(z.shape)
        moved[..., listed] = (residual * self._rate) @ self._columns + self._decay[listed] * part
        return moved

    def _whole_step(self, z: Floats, residual: Floats) -> Floats:
        moved = (residual * self._rate) @ self._x
        moved += self._decay * z
        if self._screens:
            self._choose_shortlist(np.atleast_2d(z), np.atleast_2d(moved))
            self._anchor = residual
        return moved

    def _choose_shortlist(self, z: Floats, moved: Floats) -> None:
        room = self._threshold - np.abs(moved).max(axis=0)
        needed = (room <= 0) | z.any(axis=0)
        size = int(1.25 * np.count_nonzero(needed) + _SPARE_SHARE * len(room))
        self._shortlist = None
        if size < _MOST_SHARE * len(room):
            with np.errstate(divide="ignore", over="ignore"):
                radii = np.where(needed, 0, room / self._reach)
            self._radius = np.partition(radii, size)[size]
            self._shortlist = np.flatnonzero(radii < self._radius)
            self._columns = self._x[:, self._shortlist]

    def keep(self, targets: Bools) -> None:
        self._y, self._anchor = self._y[targets], self._anchor[targets]

    def hessian(self, columns: Ints) -> Floats:
        chosen = self._x[:, columns]
        return chosen.T @ chosen * self._rate + np.diag(1 - self._decay[columns])


def _count(values: Floats) -> int:
    return int(np.count_nonzero(values != 0))  # several times faster than on the floats
