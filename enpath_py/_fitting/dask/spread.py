"""A problem whose x stays on the workers. y and the other row arguments are held here."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..._core.fit import CoreProblem, fit_path
from ..._core.interpolation import Regridded
from ..._core.path import Path
from ..._core.sums import Position, SummedDesign, null_intercepts
from ..._inputs.matrix import Matrix
from ..._support.threads import Work
from ..._support.types import Ints
from ..cv.run import Assessment, Plan
from ..cv.scoring import Score, score, score_later, scored_rows
from ..likelihoods.base import Training
from ..likelihoods.glm_rows import FamilyOnRows
from ..problem import Problem
from .holding import HeldData
from .lockstep import ask
from .moments import Moments
from .problem import SketchedProblem
from .questions import NO_FOLD, ForScores, ForTerms, Scores, copy_of
from .summaries import FamilySums, Sums

_GATHERED_ENTRIES = 2**25  # of linear predictors in one round, for a measure that ranks the rows


@dataclass(slots=True)
class AbsentMatrix(Matrix):
    """The shape and names of x, and the few columns that a family object's start is fitted to."""

    free: Ints = field(default_factory=lambda: np.zeros(0, int))
    free_values: Any = None

    def columns(self, positions: Ints) -> Any:
        return self.free_values[:, np.searchsorted(self.free, positions)]


class Part(NamedTuple):
    """The rows of one fit. It stands where a `Design` would."""

    fold: int
    left_out: Ints | None
    row_count: int
    sketch: Any = None  # for least squares: the design on the sketches of these rows


@dataclass(slots=True)
class SpreadProblem(Problem):
    is_spread: ClassVar[bool] = True
    x: AbsentMatrix
    data: HeldData
    # Least squares is solved on sketches, and needs rounds only to be scored.
    sketched: SketchedProblem | None = None
    sketch_rows: list[Ints] = field(default_factory=list)  # by fold
    moments: dict[int, Moments] = field(default_factory=dict)  # by fold, for any other family

    @property
    def is_small(self) -> bool:
        """A fit has one seat in the rounds, so its refits must come in turn."""
        return True

    def solve(
        self, design: Any, problem: CoreProblem, settings: dict[str, Any], work: Work
    ) -> Path:
        if self.sketched is not None:
            return self.sketched.for_the_data(fit_path(design.sketch, problem, settings, work))
        summed = self._summed(design, problem, work)
        problem.response = problem.offset = None
        if isinstance(summed.summary, FamilySums):
            problem.custom = summed.summary
            summed.summary.find_start_score()
        with summed:
            return fit_path(summed.design, problem, settings, work)

    def _summed(self, part: Part, problem: CoreProblem, work: Work) -> SummedDesign:
        options, intercepts = self.options, np.zeros(problem.channels)
        keywords = self.likelihood.design_options(self.response, options)
        moments = Moments.pooled([each for at, each in self.moments.items() if at != part.fold])
        start = problem.custom
        if options.intercept and start is None:
            weights = Training(self.x, part.left_out, None).weights(self.response)
            intercepts = null_intercepts(problem, options.control, weights / weights.sum(), work)
        sums = (Sums if start is None else FamilySums)(problem, intercepts)
        columns = moments.columns(keywords.get("drop_weightless", False))
        summed = SummedDesign(columns, sums, work, standardize=options.standardize, **keywords)
        whose = self.likelihood, problem.family, dict(options.control), part.fold, moments.weight
        sums.question = ForTerms(*whose, summed.units, np.zeros(0, int), Position(np.zeros(0)))
        if isinstance(sums, FamilySums):
            assert isinstance(start, FamilyOnRows)
            sums.begin(start, self.x.free, self.x.free_values)
        return summed


def assess(
    problem: Problem, part: Part, scored_models: Regridded, plan: Plan, work: Work
) -> Assessment:
    """The workers sum a loss. Any other measure needs the linear predictors here."""
    likelihood, response, rows = problem.likelihood, problem.response, part.left_out
    assert rows is not None
    assert part.fold != NO_FOLD
    measure, models = likelihood.measures()[plan.measure], scored_models.models()
    is_loss = measure.loss is not None
    summed = plan.measure if is_loss else None
    question = ForScores(
        likelihood, part.fold, models, summed, plan.ungrouped, plan.keep or not is_loss
    )

    def scored(answer: Scores) -> Any:
        link_of = partial(copy_of, np.concatenate(answer.links))
        return scored_rows(response, rows, link_of, plan.ungrouped)

    if not (is_loss or plan.keep or measure.drawn):
        every, step = np.arange(models.intercepts.shape[1]), _GATHERED_ENTRIES // problem.x.shape[0]
        batches = [models.take(at) for at in np.split(every, every[:: step + 1][1:])]
        scores = [score(measure, scored(ask(replace(question, models=each)))) for each in batches]
        means = np.concatenate([each.mean for each in scores])
        return Assessment(Score(means, scores[0].weight), False, (), None)
    answer: Scores = ask(question)
    here = scored(answer) if answer.links else None
    if is_loss:
        weight = len(rows) if response.weights is None else response.weights[rows].sum()
        result: Any = answer.losses[0].score(float(weight), plan.ungrouped)
    else:
        result = score_later(measure, here)  # type: ignore[arg-type]
    kept = None
    if here is not None and plan.keep:
        kept = likelihood.kept(here.link, partial(here.link_without_offset, rows), plan.measure)
    return Assessment(result, answer.overflows_in_r, (), kept)
