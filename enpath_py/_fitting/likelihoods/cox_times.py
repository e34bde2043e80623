"""Survival times, and what follows from their order: risk sets and concordance."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._core.survival import RiskSets, concordant_weight
from ..._support.types import Floats, Ints

_SAME_TIME = float(np.sqrt(np.finfo(float).eps))


@dataclass(frozen=True)
class Times:
    """A row is at risk after its start, up to and including its stop."""

    start: Floats | None
    stop: Floats
    status: Floats  # 1 for an event, 0 if censored
    stratum: Ints | None = None  # codes from 0

    def take(self, rows: Ints) -> "Times":
        start = None if self.start is None else self.start[rows]
        stratum = None if self.stratum is None else self.stratum[rows]
        return Times(start, self.stop[rows], self.status[rows], stratum)

    @cached_property
    def risk_sets(self) -> RiskSets:
        """They hold for any weights, so all the folds share them."""
        events = self.status > 0
        times = np.unique(self.stop[events])
        stratum = np.zeros(len(events), np.int64) if self.stratum is None else self.stratum
        leave = np.searchsorted(times, self.stop, "right")
        enter = 0 * leave if self.start is None else np.searchsorted(times, self.start, "right")
        first_time = np.array([0, len(times)])
        if self.stratum is not None:
            # One whole number stands for a stratum and a time within it.
            origins = np.arange(stratum.max() + 2, dtype=np.int64) * (len(times) + 1)
            enter, leave = enter + origins[stratum], leave + origins[stratum]
            keys = np.unique(leave[events])
            first_time, enter, leave = (
                np.searchsorted(keys, each, "right") for each in (origins, enter, leave)
            )
        arrays = [each.astype(np.int32) for each in (first_time, stratum, enter, leave)]
        return RiskSets(arrays[0], arrays[1], arrays[2], arrays[3])

    def with_near_ties_merged(self) -> "Times":
        """Times that differ only by rounding become the smallest of them, as in R's survival."""
        every = self.stop if self.start is None else np.concatenate([self.start, self.stop])
        distinct, place = np.unique(every, return_inverse=True)
        apart = np.append(True, np.diff(distinct) > _SAME_TIME * max(1, np.abs(distinct).mean()))
        if apart.all():
            return self
        merged = distinct[apart][np.cumsum(apart) - 1][place]
        if self.start is None:
            return replace(self, stop=merged)
        start, stop = np.split(merged, 2)
        if (start == stop).any():
            raise ValueError("y has a row whose start and stop differ only by rounding; drop it")
        return replace(self, start=start, stop=stop)

    def concordance(self, scores: Floats, weights: Floats) -> Floats:
        """Harrell's C of each column of `scores`, ignoring strata. NaN without a pair to rank."""
        return _share(*self.with_near_ties_merged()._ranked_pairs(scores, weights, weights, True))

    def additive_concordance(self, scores: Floats, weights: Floats) -> Floats:
        """Up to glmnet 4.0, a pair's weights were added, and its times had to differ."""
        ones = np.ones(len(weights))
        by_event = self._ranked_pairs(scores, weights, ones, False)
        by_other = self._ranked_pairs(scores, ones, weights, False)
        return _share(by_event[0] + by_other[0], by_event[1] + by_other[1])

    def _ranked_pairs(
        self, scores: Floats, as_event: Floats, as_other: Floats, censored_outlast: bool
    ) -> tuple[Floats, float]:
        """The weight of the pairs that each column ranks rightly, and that of all pairs."""
        rows, events = np.arange(len(scores)), np.flatnonzero(self.status)
        # Backwards in time. At each, rows that start then leave the pool and censored rows join;
        # the events are compared with it, and only then do they join too.
        leaves, compared = 0, 2
        joins = np.where((self.status == 0) & censored_outlast, 1, 3)
        kind = np.concatenate([joins, np.full(len(events), compared)])
        row, when = np.concatenate([rows, events]), np.concatenate([self.stop, self.stop[events]])
        if self.start is not None:
            kind = np.concatenate([kind, np.full(len(rows), leaves)])
            row, when = np.concatenate([row, rows]), np.concatenate([when, self.start])
        order = np.lexsort((kind, -when))
        row, kind = row[order], kind[order]
        compares = kind == compared
        weight = np.where(compares, as_event[row], np.where(kind == leaves, -1, 1) * as_other[row])
        # Counted in whole numbers too, since weights that come and go need not cancel exactly.
        any_pairs = np.cumsum(np.sign(weight) * ~compares)[compares & (weight > 0)].any()
        # Added in the core's order, so that a model without variables scores exactly a half.
        pairs = np.cumsum(np.cumsum(weight * ~compares) * weight * compares)[-1]
        return concordant_weight(row, weight, compares, scores), pairs * any_pairs


def _share(ranked: Floats, pairs: float) -> Floats:
    return ranked / (pairs or np.nan)
