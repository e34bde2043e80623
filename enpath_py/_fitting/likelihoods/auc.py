"""The area under the ROC curve."""

import numpy as np

from ..._support.types import Bools, Floats
from ...r.stream import Stream


def area_under_curve(scores: Floats, positive: Floats, negative: Floats) -> Floats:
    """The weighted share of (positive, negative) pairs in the right order, for each column of
    `scores`. Ties count a half, and without any pair the area is NaN."""
    by_model = np.ascontiguousarray(scores.T)
    order = np.argsort(by_model, axis=1)
    ranked = np.take_along_axis(by_model, order, axis=1)
    starts_run = np.ones(ranked.shape, dtype=bool)
    starts_run[:, 1:] = ranked[:, 1:] != ranked[:, :-1]
    starts = np.flatnonzero(starts_run)
    negatives = negative[order]
    below = (np.cumsum(negatives, axis=1) - negatives).ravel()[starts]
    tied = np.add.reduceat(negatives.ravel(), starts)
    wins = np.add.reduceat(positive[order].ravel(), starts) * (below + tied / 2)
    pairs = positive.sum() * negative.sum()
    return np.bincount(starts // ranked.shape[1], wins) / (pairs if pairs > 0 else np.nan)


def area_with_random_ties(
    scores: Floats, positive: Floats, negative: Floats, weight: float, stream: Stream, wanted: Bools
) -> tuple[Floats, float]:
    """Each row is listed as a negative and again as a positive, and a uniform draw breaks ties."""
    areas, none = np.full(len(wanted), np.nan), np.zeros(len(positive))
    negatives, positives = np.r_[negative, none], np.r_[none, positive]
    pairs = positive.sum() * negative.sum()
    for model in np.flatnonzero(wanted):
        order = np.lexsort((stream.runif(len(negatives)), np.tile(scores[:, model], 2)))
        wins = (positives[order] * np.cumsum(negatives[order])).sum()
        areas[model] = wins / (pairs if pairs > 0 else np.nan)
    return areas, weight
