"""The one excuse for a mismatch: R differs from itself as much, in that field, on shuffled rows."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from ..._fitting.likelihoods.cox_response import read_times
from ..._fitting.versions import version_of
from ..._inputs.rows import Rows
from ..._support.types import Floats
from .fields import Fields, difference, mismatches
from .reasons import SCORED, Evidence

# Where R has two answers and we give the other, the gap equals the spread but for rounding.
_SLACK = 1 + 1e-6
_COUNTS = {"df", "nzero"}  # of the variables at each point
_NUDGE_IS_LOST = 256  # from this time up, what R adds to a censored time is rounded away


def unexcused(evidence: Evidence, names: Collection[str], shuffled: Iterable[Fields]) -> list[str]:
    """The fields in `names` where we are farther from R than any two of R's answers are apart.

    `shuffled` are R's answers with the rows in other orders. No more are taken than are needed.
    """
    if ordered := _decided_by_row_order(evidence, names):
        return ordered
    ours, theirs, x = evidence.ours, evidence.theirs, evidence.x
    gaps = {name: _distance(ours[name], theirs[name]) for name in names}
    spreads = {name: np.zeros(2) for name in names}
    farthest = {name: (0.0, theirs[name]) for name in names}
    steady = _flipped(ours, theirs)  # what is 0 on one side only, and that R has not yet flipped
    counts = gaps.keys() & _COUNTS if _flips_cover_df(ours, theirs, steady) else set()
    for again in shuffled if gaps else ():
        if counts and again["beta"].shape == theirs["beta"].shape:
            steady = steady > _flipped(again, theirs)
            if not steady.nnz:
                gaps = {name: gap for name, gap in gaps.items() if name not in counts}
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


def _decided_by_row_order(evidence: Evidence, names: Collection[str]) -> list[str]:
    """The fields that an old release changes with the order of the rows, whatever the rounding.

    Shuffling proves nothing about these, so they have no excuse.
    """
    version = version_of(evidence.arguments.get("reference"))
    if evidence.family == "cox" and version.sorts_cox_rows:
        times = read_times(evidence.y, Rows(len(evidence.y)))
        tied = np.intersect1d(times.stop[times.status == 0], times.stop[times.status == 1])
        if (tied >= (_NUDGE_IS_LOST if version.nudges_censored_times else 0)).any():
            return list(names)
    if version.breaks_auc_ties_at_random and evidence.arguments.get("type_measure") == "auc":
        return [name for name in names if name.startswith(SCORED) and name != "fit_preval"]
    return []


def _flipped(one: Fields, other: Fields) -> Any:
    """The coefficients that are 0 in one and not in the other, or None if the shapes differ."""
    if one["beta"].shape != other["beta"].shape:
        return None
    return (one["beta"] != 0) != (other["beta"] != 0)


def _flips_cover_df(ours: Fields, theirs: Fields, flipped: Any) -> bool:
    """A count of variables is then within R's spread if each of its terms is.

    Where a gradient is exactly 0, rounding decides each variable alone, and no one order of the
    rows need flip them all.
    """
    if flipped is None or "df" not in theirs or not flipped.nnz:
        return False
    gaps = (ours[name] - theirs[name] for name in _COUNTS & theirs.keys())
    flips = np.reshape(flipped.sum(axis=0), (1, -1))
    same_shape = all(
        ours[name].shape == theirs[name].shape == flips.shape for name in _COUNTS & theirs.keys()
    )
    return same_shape and all((abs(gap) <= flips).all() for gap in gaps)


def _distance(field: Any, other: Any) -> Floats:
    """How far apart the values are where both have points, and how far apart the lengths are."""
    found = difference(field, other)
    extra = abs(field.shape[1] - other.shape[1]) if np.ndim(other) else 0
    only_longer = extra and found.first_point == min(field.shape[1], other.shape[1])
    return np.array([0 if only_longer or found.agrees else found.absolute, extra])


def _same(ours: Fields, again: Fields, name: str) -> bool:
    return difference(ours[name], again[name]).agrees
