"""One fit's side of the rounds: it answers the core from the sums that it has, or asks for more."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from ..._core.fit import CoreProblem
from ..._core.sums import FIRST, NO_CHANNEL, Position, Terms, vector_length
from ..._support.types import Floats, Ints
from ..likelihoods.glm_rows import FamilyOnRows
from .lockstep import ask
from .questions import ForTerms

_LOOKAHEAD = 8  # columns beyond the strong set, or a quarter as many as it has if that is more


class Sums:
    """The core's `Summary` for a family that it has built in.

    The strong set of a step is known only once that step's gradient is. So a round also forms the
    products of the columns likeliest to join, and a second is needed only if another does.
    """

    weighs = False
    question: ForTerms  # the latest, once the design has given its units

    def __init__(self, problem: CoreProblem, null_intercepts: Floats) -> None:
        self.null_intercepts, self._problem = null_intercepts, problem
        self._strong: Ints = np.zeros(0, np.int32)
        self._listed: Ints = self._strong
        self._gradient: Floats | None = None

    @property
    def eligible(self) -> Ints:
        usable, excluded = self.question.units.scale > 0, self._problem.excluded
        return np.flatnonzero(usable if excluded is None else usable & ~excluded)

    def terms(self, at: Position) -> Terms:
        keeps_products = at.channel == NO_CHANNEL  # as the weights never change
        terms = self._ask(at, self._strong[:0]) if keeps_products else self._expand(at)
        if terms.scores.size or len(at.eta) == 1:
            self._gradient = np.abs(np.vstack([terms.score, terms.scores])[:, FIRST:]).max(axis=0)
        return terms

    def cross(self, columns: Ints) -> tuple[Floats, Floats]:
        self._strong = columns
        if not np.isin(columns, self._listed).all():
            self._expand(self.question.at._replace(all_classes=False))
        at = np.searchsorted(self._listed, columns)
        return self._expanded.cross[np.ix_(at, at)], self._expanded.weight[FIRST + columns]

    def weigh(self, movement: Floats) -> Floats:
        raise AssertionError("only a family object's schedule reads the residual after a step")

    def _ask(self, at: Position, columns: Ints) -> Terms:
        self.question = replace(self.question, at=at, columns=columns)
        terms: Terms = ask(self.question)
        return terms

    def _expand(self, at: Position) -> Terms:
        self._listed = np.union1d(self._strong, self._likely_to_join())
        self._expanded = self._ask(at, self._listed)
        return self._expanded

    def _likely_to_join(self) -> Ints:
        if self._gradient is None:
            return self._strong
        outside, factor = np.setdiff1d(self.eligible, self._strong), self._problem.penalty_factor
        with np.errstate(all="ignore"):
            urge = self._gradient[outside] / (1 if factor is None else factor[outside])
        return outside[np.argsort(-urge)[: max(_LOOKAHEAD, len(self._strong) // 4)]]


class FamilySums(Sums):
    """For a family object, this is the core's `CustomFamily` too.

    Its schedule checks every column within a step, so a round forms the products of them all.
    """

    weighs = True
    is_cox: ClassVar[bool] = False

    def begin(self, start: FamilyOnRows, free: Ints, columns: Floats) -> None:
        """`start` is a fit to the intercept and the `free` columns, whose values are given."""
        centre, scale = self.question.units
        basis = (columns[start.kept] - centre[free]) * scale[free]
        basis = np.column_stack([np.full(len(basis), float(self._problem.intercept)), basis])
        sizes = np.maximum(np.abs(basis).max(axis=0), np.finfo(float).tiny)
        links = np.array([start.start_eta[start.kept], start.scored_eta]) - start.sample.offset
        etas = np.zeros((3, vector_length(len(scale))))
        etas[:2, np.r_[0, FIRST + free]] = (
            np.linalg.lstsq(basis / sizes, links.T, 1e-11)[0].T / sizes
        )
        # The core restarts from zero, and takes only its first row's link from the start.
        etas[2, 0] = links[0, np.argmax(start.sample.weights > 0)]
        self._start: Floats | None = etas[0]
        self._scored_at, self.start_eta = etas[1:]
        self.null_deviance, self._listed = start.null_deviance, self.eligible

    def find_start_score(self) -> None:
        self.start_score = self._ask(Position(self._scored_at[None]), self._listed[:0]).score

    def deviance(self, eta: Floats) -> tuple[float, bool]:
        at = eta if self._start is None else self._start
        self._latest = self._ask(Position(at[None]), self._listed)
        return 2 * self._latest.loss, not self._latest.invalid

    def reweight(self, eta: Floats) -> tuple[Floats, Floats]:
        terms = self._expanded = self._latest
        score = terms.score
        if self._start is not None:  # with what the core will not add as it restarts
            score, self._start = score + self.weigh(self._start), None
            score[0] -= terms.weight[0] * eta[0]
        return terms.weight, score

    def weigh(self, movement: Floats) -> Floats:
        terms, places = self._expanded, FIRST + self._listed
        with np.errstate(all="ignore"):
            weighed = movement[0] * terms.weight
            weighed[0] += np.einsum("j,j", terms.weight[places], movement[places])
            weighed[places] += np.einsum("ij,j", terms.cross, movement[places])
        return weighed
