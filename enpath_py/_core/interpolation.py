"""Weighted averages of models. In NumPy they would hold a wide path four times over."""

from typing import Any

import numpy as np

from .._support.types import Floats, Ints
from ._native import ffi, lib
from .path import Models
from .runtime import pointer_to

_BLENDS = ffi.typeof("enp_blend[]")


def interpolate(lambda_: Floats, models: Models, s: Floats) -> Models:
    """The models at penalties `s`: linear in lambda between points, and flat beyond the ends."""
    blends = ffi.new(_BLENDS, len(s))
    lib.enp_locate(pointer_to(lambda_), len(lambda_), pointer_to(s), len(s), blends)
    return _mixed(models, models, blends)


def mix(one: Models, other: Models, others: Ints, share: float) -> Models:
    """`share` of each model of `one`, and the rest from those at `others`, on the same columns."""
    blends = [(at, partner, share) for at, partner in enumerate(others.tolist())]
    return _mixed(one, other, ffi.new(_BLENDS, blends))


def _mixed(one: Models, other: Models, blends: Any) -> Models:
    def mixed(first: Floats, second: Floats, *width: int) -> Floats:
        out = np.empty((len(first), len(blends), *width))
        sources = pointer_to(first), first.shape[1], pointer_to(second), second.shape[1]
        sizes = len(blends), len(out), width[0] if width else 1
        lib.enp_mix(*sources, blends, *sizes, pointer_to(out))
        return out

    coefficients = mixed(one.coefficients, other.coefficients, len(one.columns))
    return Models(one.columns, mixed(one.intercepts, other.intercepts), coefficients)
