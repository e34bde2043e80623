"""The score of the partial likelihood in NumPy, apart from the core, for `audit`."""

from itertools import pairwise

import numpy as np

from ..._core.survival import RiskSets
from ..._support.types import Floats, Ints


def cox_score(sets: RiskSets, status: Floats, weights: Floats, eta: Floats) -> Floats:
    """Rows by models. Each stratum has an empty slot, and then a slot for each event time."""
    starts = sets.first_time + np.arange(len(sets.first_time))
    enter, leave, slots = sets.enter + sets.stratum, sets.leave + sets.stratum, int(starts[-1])
    eta = np.where(((weights > 0) & (enter < leave))[:, None], eta, -np.inf)
    highest = np.full((len(starts), eta.shape[1]), np.finfo(float).min)
    np.maximum.at(highest, sets.stratum, eta)
    risk = weights[:, None] * np.exp(eta - highest[sets.stratum])
    at_risk = _sum_by(leave, risk, slots) - _sum_by(enter, risk, slots)
    for first, end in pairwise(starts):
        at_risk[first:end] = at_risk[first:end][::-1].cumsum(axis=0)[::-1]

    events = np.flatnonzero(weights * status)
    events = events[np.argsort(leave[events])]
    time = leave[events]
    ties = np.bincount(time)[time]
    # Efron's rule takes a growing share of the tied events out of the risk set.
    gone = ((np.arange(len(time)) - np.searchsorted(time, time)) / ties)[:, None]
    gone *= sets.method == "efron"
    remaining = at_risk[time] - gone * _sum_by(time, risk[events], slots)[time]
    steps = (np.bincount(time, weights[events])[time] / ties)[:, None] / remaining
    hazard = _sum_by(time, steps, slots)
    for first, end in pairwise(starts):
        hazard[first:end] = hazard[first:end].cumsum(axis=0)
    score = risk * (hazard[enter] - hazard[leave])
    score[events] += weights[events, None] + risk[events] * _sum_by(time, gone * steps, slots)[time]
    return score


def _sum_by(slot: Ints, values: Floats, slots: int) -> Floats:
    return np.column_stack([np.bincount(slot, column, slots) for column in values.T])
