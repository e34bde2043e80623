"""A measure on one set of rows, and its mean and standard error over the folds."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ..._support.types import Bools, Floats, Ints
from ...r.stream import Stream
from ..likelihoods.base import DrawnScore, Measure, Response, Scored

_BLOCK_ENTRIES = 32_768


class Score(NamedTuple):
    """Each field has an entry for each model, or one for all."""

    mean: Floats  # NaN if there is nothing to average
    weight: Any
    # For statistics over rows: their number, and their weighted norm about the mean.
    count: Any = 1
    spread: Any = 0.0


def scored_rows(
    response: Response, rows: Ints, link_of: Callable[[Ints], Floats], ungrouped: bool
) -> Scored:
    """`link_of` gives a new array of linear predictors without the offset."""
    link = link_of(rows)
    if response.offset is not None:
        link += response.offset.T[rows, :, None]
    weights = np.ones(len(rows)) if response.weights is None else response.weights[rows]
    return Scored(response, rows, weights, link, link_of, ungrouped)


def score_later(measure: Measure, scored: Scored) -> Score | DrawnScore:
    """A measure that draws random numbers waits for `settled`, as its folds must draw in order."""
    return score(measure, scored) if measure.drawn is None else measure.drawn(scored)


def settled(pending: Score | DrawnScore, stream: Stream | None, wanted: Bools) -> Score:
    if isinstance(pending, Score):
        return pending
    return Score(*pending(Stream(1) if stream is None else stream, wanted))


def score(measure: Measure, scored: Scored) -> Score:
    if measure.score is not None:
        return Score(*measure.score(scored))
    return sum_losses(measure, scored).score(scored.weights.sum(), scored.ungrouped)


class Losses(NamedTuple):
    """Weighted sums over the rows whose loss is finite, with an entry for each model."""

    total: Floats
    weight: Any
    count: Any = 1  # these two as for a Score, and only if it is ungrouped
    spread: Any = 0.0

    @classmethod
    def pooled(cls, parts: Sequence["Losses"]) -> "Losses":
        total, weight, count = (reduce(np.add, (each[at] for each in parts)) for at in range(3))
        with np.errstate(all="ignore"):
            gaps = [np.sqrt(w) * (part / w - total / weight) for part, w, _, _ in parts]
        gaps = [np.where(each.weight > 0, gap, 0) for each, gap in zip(parts, gaps, strict=True)]
        return cls(total, weight, count, reduce(np.hypot, gaps + [each.spread for each in parts]))

    def score(self, weight: float, ungrouped: bool) -> Score:
        """`weight` is that of all the rows."""
        with np.errstate(all="ignore"):
            mean = self.total / self.weight
        return Score(mean, *self[1:]) if ungrouped else Score(mean, weight)


def sum_losses(measure: Measure, scored: Scored) -> Losses:
    assert measure.loss is not None
    with np.errstate(all="ignore"):
        y = scored.response.y.T[scored.rows, :, None]
        if not scored.ungrouped:
            total = _total(measure.loss, y, scored.link, scored.weights)
            if np.isfinite(total).all():
                return Losses(total, scored.weights.sum())
        losses = measure.loss(y, scored.link)
        counted = np.isfinite(losses)  # R leaves the others out, but a NaN still counts as a row
        count = (~np.isinf(losses)).sum(axis=0)
        weights, losses = scored.weights[:, None] * counted, np.where(counted, losses, 0)
        total, weight = (weights * losses).sum(axis=0), weights.sum(axis=0)
        if not scored.ungrouped:
            return Losses(total, weight)
        mean = total / weight
        unit = _unit(mean)
        spread = unit * np.sqrt(np.nansum(weights * ((losses - mean) / unit) ** 2, axis=0))
        return Losses(total, weight, count, spread)


def _total(
    loss: Callable[[Floats, Floats], Floats], y: Floats, link: Floats, weights: Floats
) -> Floats:
    """A few rows at a time, so that the loss's temporary arrays stay in the cache."""
    step = 1 + _BLOCK_ENTRIES // max(1, link[:1].size)
    blocks = (slice(first, first + step) for first in range(0, len(link), step))
    # einsum, because BLAS would give different bits at different thread counts.
    parts = (np.einsum("i,im->m", weights[at], loss(y[at], link[at])) for at in blocks)
    return sum(parts, np.zeros(link.shape[2]))


def _unit(size: Floats) -> Floats:
    """A power of two near `size`. A squared error, squared again, would overflow without it."""
    return np.ldexp(0.5, np.frexp(size)[1])


def summarise(scores: Sequence[Score]) -> tuple[Floats, Floats]:
    """cvm and cvsd. A fold with no value drops out of the sums, but still counts as a fold."""
    means = np.array([each.mean for each in scores])
    weights = np.array([each.weight for each in scores]).reshape(len(scores), -1)
    missing = np.isnan(means)
    weights, means = np.where(missing, 0, weights), np.where(missing, 0, means)
    with np.errstate(all="ignore"):
        means = _without_noise(means)
        total, weighted = _exact_sum(np.stack([weights, weights * means], axis=1))
        cvm = weighted / total
        unit = _unit(cvm)
        squares = (weights * ((means - cvm) / unit) ** 2).sum(axis=0)
        squares += sum((each.spread / unit) ** 2 for each in scores)
        return cvm, unit * np.sqrt(squares / total / (sum(each.count for each in scores) - 1))


def _without_noise(means: Floats) -> Floats:
    """Neighbours that every fold scores alike but for rounding, as null models are, tie in R."""
    is_new = ~(np.abs(means[:, 1:] - means[:, :-1]) <= 2e-15 * np.abs(means[:, 1:])).all(axis=0)
    if is_new.all():
        return means
    return means[:, np.maximum.accumulate(np.arange(means.shape[1]) * np.r_[True, is_new])]


def _exact_sum(terms: Floats) -> Floats:
    """R adds in extended precision. Error rates tie often, and lambda.min depends on those ties."""
    total, lost = terms[0], 0.0
    for term in terms[1:]:
        before, total = total, total + term
        taken = total - before
        lost = lost + ((before - (total - taken)) + (term - taken))
    return total + lost


def choose(cvm: Floats, cvsd: Floats, larger_is_better: bool) -> tuple[int, int]:
    """With the simplest models first: the first best, and the first within an SE of it."""
    loss = -cvm if larger_is_better else cvm
    best = int(np.argmin(loss))
    return best, int(np.argmax(loss <= loss[best] + cvsd[best]))
