"""The one excuse for a mismatch: R differs from itself as much, in that field, on shuffled rows."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from ..._support.types import Floats
from .fields import Fields, difference, mismatches

# Where R has two answers and we give the other, the gap equals the spread but for rounding.
_SLACK = 1 + 1e-6


def beyond_spread(
    ours: Fields, theirs: Fields, names: Collection[str], shuffled: Iterable[Fields], x: Any
) -> list[str]:
    """The fields in `names` where we are farther from R than any two of R's answers are apart.

    `shuffled` are R's answers with the rows in other orders. No more are taken than are needed.
    """
    gaps = {name: _distance(ours[name], theirs[name]) for name in names}
    spreads = {name: np.zeros(2) for name in names}
    farthest = {name: (0.0, theirs[name]) for name in names}
    for again in shuffled if gaps else ():
        for name in gaps.keys() & mismatches(again, theirs, x):
            moved = _distance(again[name], theirs[name])
            if not np.isfinite(moved).all():  # a NaN in R would excuse anything
                continue
            record, other = farthest[name]
            spreads[name] = np.max([spreads[name], moved, _distance(again[name], other)], axis=0)
            if moved[0] > record:
                farthest[name] = moved[0], again[name]
            if (gaps[name] <= _SLACK * spreads[name]).all() or _same(ours, again, name):
                del gaps[name]
        if not gaps:
            break
    return list(gaps)


def _distance(field: Any, other: Any) -> Floats:
    """How far apart the values are where both have points, and how far apart the lengths are."""
    found = difference(field, other)
    extra = abs(field.shape[1] - other.shape[1]) if np.ndim(other) else 0
    only_longer = extra and found.first_point == min(field.shape[1], other.shape[1])
    return np.array([0 if only_longer or found.agrees else found.absolute, extra])


def _same(ours: Fields, again: Fields, name: str) -> bool:
    return difference(ours[name], again[name]).agrees
