"""Weighted averages of models. In NumPy they would hold a wide path four times over."""

import numpy as np

from .._path import Models
from .._types import Floats, Ints
from ._native import lib
from .runtime import pointer_to


def mix(one: Models, ones: Ints, other: Models, others: Ints, share: Floats) -> Models:
    """`share` of the models at `ones`, and the rest from those at `others`, on the same columns."""
    picks = pointer_to(ones, np.int64), pointer_to(others, np.int64), pointer_to(share), len(share)

    def mixed(first: Floats, second: Floats, *width: int) -> Floats:
        out = np.empty((len(first), len(share), *width))
        sources = pointer_to(first), first.shape[1], pointer_to(second), second.shape[1]
        lib.enp_mix(*sources, *picks, len(out), width[0] if width else 1, pointer_to(out))
        return out

    coefficients = mixed(one.coefficients, other.coefficients, len(one.columns))
    return Models(one.columns, mixed(one.intercepts, other.intercepts), coefficients)
