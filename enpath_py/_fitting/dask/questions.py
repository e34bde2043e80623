"""What a fit can ask of the rows. A worker answers for one block, and the answers are pooled."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._core.design import Design, linear_predictors
from ..._core.fit import CoreProblem
from ..._core.path import Models
from ..._core.runtime import RecyclingWork
from ..._core.sums import Position, Terms, TermsAdder, Units
from ..._inputs.arrays import is_sparse, to_floats
from ..._inputs.matrix import Matrix, read_matrix
from ..._support.threads import Work
from ..._support.types import Floats, Ints
from ..cv.scoring import Losses, scored_rows, sum_losses
from ..likelihoods.base import Likelihood, Response
from ..likelihoods.glm_rows import FamilyOnRows, Sample, kept_rows
from .moments import Moments

NO_FOLD = -1
_TILE_ENTRIES = 2**18  # which stay in the cache while every fit reads them
_LEAST_TILE_ROWS = 64


@dataclass(frozen=True, slots=True)
class Labelled:
    """All that is known of some rows but x."""

    response: Response  # with weights
    folds: Ints  # numbered from 0

    def between(self, start: int, stop: int) -> "Labelled":
        y, weights, offset = self.response.y, self.response.weights, self.response.offset
        folds = self.folds[start:stop]
        weights = np.ones(len(folds)) if weights is None else weights[start:stop]
        offset = None if offset is None else offset[:, start:stop].copy()
        return Labelled(Response(y[:, start:stop].copy(), weights, offset), folds)

    @property
    def weights(self) -> Floats:
        assert self.response.weights is not None
        return self.response.weights


@dataclass(frozen=True, slots=True)
class ForTerms:
    """The loss, gradient and Gram matrix of one fit at one position."""

    likelihood: Likelihood
    family: str  # as the core names it
    control: Mapping[str, Any]
    left_out: int
    total_weight: float
    units: Units
    columns: Ints
    at: Position

    pooled = staticmethod(Terms.pooled)

    def adder(self, work: Work) -> TermsAdder:
        return TermsAdder(self.control, self.units, self.columns, self.at, work)

    def add(self, adder: TermsAdder, tile: Design, rows: Labelled) -> None:
        y, offset, left_out = rows.response.y, rows.response.offset, rows.folds == self.left_out
        weights = np.where(left_out, 0, rows.weights / self.total_weight)
        if len(y) > 1 and offset is not None:
            offset = offset - offset.mean(axis=0)
        problem = CoreProblem(self.family, len(y), y, offset)
        if self.family == "custom":
            kept = kept_rows(weights, left_out, self.likelihood.version.keeps_faults)
            blank = np.zeros(len(weights))
            sample = Sample(self.likelihood.family, y[0, kept], weights[kept], blank[kept])
            if len(sample.y) == 0:
                return
            problem.custom = FamilyOnRows(sample, kept, blank, blank, 0)
        adder.add(tile, problem, weights)


@dataclass(frozen=True, slots=True)
class ForMoments:
    """Those of each fold."""

    def answer(self, x: Any, rows: Labelled, work: Work) -> dict[int, Moments]:
        members = np.split(np.argsort(rows.folds, kind="stable"), np.bincount(rows.folds).cumsum())
        return self.pooled(
            [
                {fold: Moments.of(to_floats(x[slab], "x"), rows.weights[slab])}
                for fold, own in enumerate(members)
                for slab in _slabs(own, x.shape[1])
            ]
        )

    @staticmethod
    def pooled(parts: Sequence[dict[int, Moments]]) -> dict[int, Moments]:
        by_fold = defaultdict(list)
        for part in parts:
            for fold, moments in part.items():
                by_fold[fold].append(moments)
        return {fold: Moments.pooled(each) for fold, each in by_fold.items()}


class Scores(NamedTuple):
    losses: list[Losses]  # one, unless there were no rows or no loss
    overflows_in_r: bool
    links: list[Floats]  # without the offset, in runs of rows


@dataclass(frozen=True, slots=True)
class ForScores:
    """Some models on the rows of one fold: the sums of a loss, the linear predictors, or both."""

    likelihood: Likelihood
    fold: int
    models: Models
    measure: str | None
    ungrouped: bool
    wants_links: bool

    def answer(self, x: Any, rows: Labelled, work: Work) -> Scores:
        own, parts = np.flatnonzero(rows.folds == self.fold), []
        for slab in _slabs(own, max(x.shape[1], self.models.intercepts.size)):
            link = linear_predictors(_dense(x[slab]), self.models, work)
            part = Scores([], False, [link] if self.wants_links else [])
            if self.measure is not None:
                scored = scored_rows(rows.response, slab, partial(copy_of, link), self.ungrouped)
                losses = sum_losses(self.likelihood.measures()[self.measure], scored)
                part = Scores([losses], self.likelihood.overflows_in_r(scored), part.links)
            parts.append(part)
        return self.pooled(parts)

    @staticmethod
    def pooled(parts: Sequence[Scores]) -> Scores:
        losses = [each for part in parts for each in part.losses]
        return Scores(
            [Losses.pooled(losses)] if losses else [],
            any(part.overflows_in_r for part in parts),
            [each for part in parts for each in part.links],
        )


def copy_of(link: Floats, rows: Ints) -> Floats:
    """As `link_of`, for the rows that `link` already covers."""
    return link.copy()


def answer_block(questions: Sequence[Any], x: Any, rows: Labelled) -> list[Any]:
    """`x` is an array or a CSR array. All the fits read a tile of it before the next is opened."""
    work = RecyclingWork()
    adders = {
        at: each.adder(work) for at, each in enumerate(questions) if isinstance(each, ForTerms)
    }
    step = _rows_at_once(x.shape[1])
    for start in range(0, x.shape[0] if adders else 0, step):
        tile = Design.open(_dense(x[start : start + step]), work, centring="no", standardize=False)
        own = rows.between(start, start + step)
        for at, adder in adders.items():
            questions[at].add(adder, tile, own)
        del tile  # so that the next takes its memory, which is still in the cache
    return [
        adders[at].terms() if at in adders else each.answer(x, rows, work)
        for at, each in enumerate(questions)
    ]


def pool_answers(questions: Sequence[Any], *blocks: list[Any]) -> list[Any]:
    return [each.pooled(parts) for each, *parts in zip(questions, *blocks, strict=True)]


def _dense(rows: Any) -> Matrix:
    return read_matrix(rows.toarray() if is_sparse(rows) else rows)


def _rows_at_once(width: int) -> int:
    return max(_LEAST_TILE_ROWS, _TILE_ENTRIES // width)


def _slabs(rows: Ints, width: int) -> Iterator[Ints]:
    step = _rows_at_once(width)
    return (rows[first : first + step] for first in range(0, len(rows), step))
