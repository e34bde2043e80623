"""The score of the partial likelihood in NumPy, apart from the core, for `audit`.

Sums are held as logs and never subtracted, so that no row is too wild.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..._core.survival import RiskSets
from ..._support.types import Floats, Ints

_WIDEST_GAP = 200.0  # between two links: the lower one's share of a risk set is then nothing


def cox_score(sets: RiskSets, status: Floats, weights: Floats, eta: Floats) -> Floats:
    """Rows by models."""
    times = int(sets.first_time[-1])
    events = np.flatnonzero(weights * status)
    events = events[np.argsort(sets.leave[events])]
    time = sets.leave[events] - 1
    ties = np.bincount(time)[time]
    # Efron's rule takes a growing share of the tied events out of the risk set.
    gone = (np.arange(len(time)) - np.searchsorted(time, time)) / ties * (sets.method == "efron")
    kept, each = np.log1p(-gone)[:, None], np.bincount(time, weights[events])[time] / ties

    end = sets.leave - (weights * status > 0)  # of the times that a row outlasts
    outlasts = (weights > 0) & (sets.enter < end)
    from_start = sets.enter == sets.first_time[sets.stratum]
    early, late = np.flatnonzero(outlasts & from_start), np.flatnonzero(outlasts & ~from_start)
    with np.errstate(divide="ignore"):
        risk = np.log(weights)[:, None] + _with_narrow_gaps(eta)

    outlasting = _sum_by(end[early] - 1, risk[early], times)
    for first, last in pairwise(sets.first_time):
        outlasting[first:last] = np.logaddexp.accumulate(outlasting[first:last][::-1])[::-1]
    for width, rows, block in _blocks(late, sets.enter[late], end[late]):
        in_block = _sum_by(block, risk[rows], times)
        outlasting = np.logaddexp(outlasting, in_block[np.arange(times) // width])
    at_risk = np.logaddexp(outlasting[time], kept + _sum_by(time, risk[events], times)[time])
    steps = np.log(each)[:, None] - at_risk

    score = np.zeros_like(risk)
    own_hazard = _sum_by(time, kept + steps, times)[time]
    score[events] = weights[events, None] - np.exp(risk[events] + own_hazard)
    for width, rows, block in _blocks(late, sets.enter[late], end[late]):
        score[rows] -= np.exp(risk[rows] + _sum_by(time // width, steps, times)[block])
    hazard = _sum_by(time, steps, times)
    for first, last in pairwise(sets.first_time):
        hazard[first:last] = np.logaddexp.accumulate(hazard[first:last])
    score[early] -= np.exp(risk[early] + hazard[end[early] - 1])
    return score


def _with_narrow_gaps(eta: Floats) -> Floats:
    """The same likelihood, from links small enough to keep their digits when logs are added."""
    if np.ptp(eta, axis=0).max() <= _WIDEST_GAP:
        return eta - eta[0]
    order, narrowed = eta.argsort(axis=0), np.zeros_like(eta)
    gaps = np.minimum(np.diff(np.take_along_axis(eta, order, 0), axis=0), _WIDEST_GAP)
    np.put_along_axis(narrowed, order[1:], gaps.cumsum(axis=0), 0)
    return narrowed


def _blocks(rows: Ints, low: Ints, high: Ints) -> Iterator[tuple[int, Ints, Ints]]:
    """Cuts each row's range of times into aligned blocks: a width, some rows, and a block each."""
    width = 1
    while (is_open := low < high).any():
        for edge, block in ((low, low), (high, high - 1)):
            odd = is_open & (edge % 2 == 1)
            yield width, rows[odd], block[odd]
        low, high, width = (low + 1) // 2, high // 2, 2 * width


def _sum_by(slot: Ints, logs: Floats, slots: int) -> Floats:
    top = np.full((slots, logs.shape[1]), -np.inf)
    np.maximum.at(top, slot, logs)
    sums = [np.bincount(slot, column, slots) for column in np.exp(logs - top[slot]).T]
    with np.errstate(divide="ignore"):
        return top + np.log(np.column_stack(sums))
