"""Weighted averages of models. In NumPy they would hold a wide path four times over."""

from typing import Any, NamedTuple

import numpy as np

from .._inputs.matrix import Matrix
from .._support.threads import Work
from .._support.types import Floats, Ints
from ._native import ffi, lib
from .design import linear_predictors
from .path import Models
from .runtime import pointer_to

_BLENDS = ffi.typeof("enp_blend[]")


class Regridded(NamedTuple):
    """Averages of a path's models, which are formed only if they are needed."""

    path: Models
    blends: Any

    @classmethod
    def at_penalties(cls, lambda_: Floats, path: Models, s: Floats) -> "Regridded":
        """Linear in lambda between points, and flat beyond the ends."""
        blends = ffi.new(_BLENDS, len(s))
        lib.enp_locate(pointer_to(lambda_), len(lambda_), pointer_to(s), len(s), blends)
        return cls(path, blends)

    @classmethod
    def at_points(cls, path: Models, points: Ints) -> "Regridded":
        return cls(path, ffi.new(_BLENDS, [(at, at, 1) for at in points.tolist()]))

    def models(self) -> Models:
        return _mixed_models(self.path, self.path, self.blends)

    def links(self, x: Matrix, work: Work, rows: Ints | None = None) -> Floats:
        """As `linear_predictors`. It averages the predictions, if they are the smaller array."""
        if (x.shape[0] if rows is None else len(rows)) >= len(self.path.columns):
            return linear_predictors(x, self.models(), work, rows)
        links = linear_predictors(x, self.path, work, rows)
        flat = links.reshape(-1, links.shape[2])
        return _mixed(flat, flat, self.blends).reshape(*links.shape[:2], len(self.blends))


def interpolate(lambda_: Floats, models: Models, s: Floats) -> Models:
    return Regridded.at_penalties(lambda_, models, s).models()


def mix(one: Models, other: Models, others: Ints, share: float) -> Models:
    """`share` of each model of `one`, and the rest from those at `others`, on the same columns."""
    blends = [(at, partner, share) for at, partner in enumerate(others.tolist())]
    return _mixed_models(one, other, ffi.new(_BLENDS, blends))


def _mixed_models(one: Models, other: Models, blends: Any) -> Models:
    coefficients = _mixed(one.coefficients, other.coefficients, blends, len(one.columns))
    return Models(one.columns, _mixed(one.intercepts, other.intercepts, blends), coefficients)


def _mixed(first: Floats, second: Floats, blends: Any, *width: int) -> Floats:
    out = np.empty((len(first), len(blends), *width))
    sources = pointer_to(first), first.shape[1], pointer_to(second), second.shape[1]
    sizes = len(blends), len(out), width[0] if width else 1
    lib.enp_mix(*sources, blends, *sizes, pointer_to(out))
    return out
