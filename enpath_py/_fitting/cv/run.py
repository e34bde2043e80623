"""Fitting and scoring the folds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._core.design import Design
from ..._core.fit import EmptyModelError
from ..._core.interpolation import Regridded
from ..._core.path import Path
from ..._inputs.matrix import sparse_identity
from ..._support.threads import Result, Work
from ..._support.types import Floats, Ints
from ..._support.warnings import warn
from ..arguments import FoldArguments
from ..likelihoods.base import DrawnScore
from ..problem import Problem
from ..relax import Refits, blend, fit_and_relax, read_gamma
from ..versions import CONCORDANCE, FRACTION_ALIGNMENT, LATEST
from .folds import Folds
from .scoring import Score, score_later, scored_rows


@dataclass(frozen=True, slots=True)
class Plan:
    """How each fold is scored."""

    measure: str
    ungrouped: bool
    by_fraction: bool = False
    keep: bool = False
    tried: tuple[float, ...] = ()  # the values of gamma to choose among, increasing

    @property
    def gammas(self) -> tuple[float, ...]:
        """Those to score: the penalised fit always is."""
        return self.tried if 1 in self.tried else (*self.tried, 1.0)

    @classmethod
    def read(cls, problem: Problem, folds: Folds, own: FoldArguments) -> "Plan":
        """Applies R's overrides, with R's warnings."""
        likelihood, name = problem.likelihood, own["type_measure"]
        measures = likelihood.measures()
        if name == "C" and name in measures:
            likelihood.version.require(CONCORDANCE)
        if name not in measures:
            default = next(iter(measures))
            if name != "default":
                warn(f"{likelihood.name} has only the measures {list(measures)}; using {default!r}")
            name = default
        fold_rows = sum(map(len, folds.rows)) / (len(folds.rows) + folds.empty)
        name, grouped = likelihood.choose_measure(name, own["grouped"], fold_rows)
        if grouped and fold_rows < 3 and measures[name].loss is not None:
            warn("grouped=False is enforced, since there are fewer than 3 rows a fold")
            grouped = False
        if by_fraction := own["alignment"] == "fraction":
            likelihood.version.require(FRACTION_ALIGNMENT)
        if problem.options.lambda_ is not None:
            if problem.options.nlambda < 2:
                raise ValueError("cross-validation needs more than one value in lambda_")
            if by_fraction:
                warn("alignment='fraction' is not for a given lambda_; using 'lambda'")
                by_fraction = False
        gammas = np.unique(read_gamma(own["gamma"])).tolist() if problem.given["relax"] else []
        return cls(name, not grouped, by_fraction, own["keep"], tuple(gammas))


class Setting(NamedTuple):
    """An alpha, and the penalties of the full fit with it."""

    alpha: float
    grid: Floats
    grid_in_r: Floats | None  # if it is another

    @classmethod
    def of(cls, alpha: float, path: Path) -> "Setting":
        return cls(alpha, path.lambda_, None if path.unsolved_first is None else path.lambda_in_r)


class FoldResult(NamedTuple):
    scores: list[Score | DrawnScore]  # by gamma
    in_r: list[Score | DrawnScore]  # R's scores, if it meets a fault here that we put right
    links: list[Floats]  # by gamma, if kept
    last_lambda: float
    notes: tuple[str, ...]


class Assessment(NamedTuple):
    """Of some models, on the rows that a design leaves out."""

    score: Score | DrawnScore
    overflows_in_r: bool
    notes: tuple[str, ...]
    kept: Floats | None


def assess(
    problem: Problem, design: Design, models: Regridded, plan: Plan, work: Work
) -> Assessment:
    rows, likelihood = design.left_out, problem.likelihood
    assert rows is not None
    link_of = partial(models.links, problem.x, work)
    scored = scored_rows(problem.response, rows, link_of, plan.ungrouped)
    return Assessment(
        score_later(likelihood.measures()[plan.measure], scored),
        likelihood.overflows_in_r(scored),
        likelihood.scoring_notes(scored),
        likelihood.kept(scored.link, partial(link_of, rows), plan.measure) if plan.keep else None,
    )


def run_fold(
    problem: Problem, design: Design, setting: Setting, plan: Plan, work: Work
) -> FoldResult:
    """Fits a design that leaves some rows out, and scores it on them along the setting's grid."""
    problem = problem.with_exclusions(design.left_out)
    if not _keeps_only_predictions(problem, design):
        fitted = fit_and_relax(problem, design, work)
        return score_fold(problem, design, fitted, setting, plan, work)
    path = problem.fit(design, work, predicts_left_out=True)
    # Such a path has a coefficient for each row, so its x is the identity.
    by_row = replace(problem, x=sparse_identity(problem.x.shape[0]))
    return score_fold(by_row, design, (path, None), setting, plan, work)


def _keeps_only_predictions(problem: Problem, design: Design) -> bool:
    """Whether the coefficients could outweigh a sparse x, and nothing but the score needs them."""
    rows, columns = problem.x.shape
    needs_models = problem.given["relax"] or problem.likelihood.name == "cox"
    return problem.x.is_sparse and not needs_models and 4 * (rows - design.row_count) < columns


def score_fold(
    problem: Problem,
    design: Design,
    fitted: tuple[Path, Refits | None],
    setting: Setting,
    plan: Plan,
    work: Work,
    assess: Callable[..., Assessment] = assess,
) -> FoldResult:
    path, refits = fitted

    def held_out(lambda_: Floats, grid: Floats) -> Iterator[Assessment]:
        for gamma in plan.gammas:
            blended = blend(path, refits, gamma)
            if plan.by_fraction:
                points = np.minimum(np.arange(len(grid)), len(lambda_) - 1)
                models = Regridded.at_points(blended, points)
            else:
                models = Regridded.at_penalties(lambda_, blended, grid)
            yield assess(problem, design, models, plan, work)

    scores, overflows, notes, kept = zip(*held_out(path.lambda_, setting.grid), strict=True)
    every_note = sum(notes, path.notes + (refits.path.notes if refits else ()))
    result = FoldResult([*scores], [], [*kept] if plan.keep else [], path.lambda_[-1], every_note)
    departs = path.departs or (refits is not None and refits.path.departs)
    is_short = path.unsolved_first is not None or setting.grid_in_r is not None
    if departs or is_short or any(overflows):
        problem = replace(problem, likelihood=replace(problem.likelihood, version=LATEST))
        plan = replace(plan, keep=False)
        if departs:
            with suppress(EmptyModelError):  # R has no answer to differ with
                path, refits = fit_and_relax(problem, design, work)
        grid = setting.grid if setting.grid_in_r is None else setting.grid_in_r
        result.in_r.extend(each.score for each in held_out(path.lambda_in_r, grid))
    return result


Shared = tuple[Problem, Design]


def with_alpha(problem: Problem, alpha: float) -> Problem:
    if alpha == problem.options.alpha:
        return problem
    options = replace(problem.options, alpha=alpha)
    return replace(problem, options=options, given=problem.given | {"alpha": alpha})


def run_folds(
    shared: Shared,
    settings: Sequence[Setting],
    folds: Folds,
    plan: Plan,
    work: Work,
    executor: Any = None,
) -> list[tuple[FoldResult, ...]]:
    """The results by setting, and then by fold."""
    items = list(zip(folds.labels, folds.rows, strict=True))
    results = map_shared(executor, partial(_run_settings, settings, plan), shared, items, work)
    return list(zip(*results, strict=True))


def _run_settings(
    settings: Sequence[Setting], plan: Plan, shared: Shared, fold: tuple[Any, Ints], work: Work
) -> list[FoldResult]:
    (problem, whole), (label, rows) = shared, fold
    try:
        design, problem = whole.without(rows, work), problem.with_exclusions(rows)  # once for all
        return [
            run_fold(with_alpha(problem, setting.alpha), design, setting, plan, work)
            for setting in settings
        ]
    except ValueError as error:
        raise ValueError(f"with fold {label!r} left out, {error}") from error


def map_shared(
    executor: Any,
    task: Callable[[Shared, Any, Work], Result],
    shared: Shared,
    items: Sequence[Any],
    work: Work,
) -> list[Result]:
    """A Design cannot travel, so each of an executor's workers opens its own."""
    problem = shared[0]
    if executor is None:
        return work.map(partial(task, shared), items, small=problem.is_small)
    from ..._support.executors import map_on

    return map_on(executor, task, problem, items, work, prepare=_opened)


def _opened(problem: Problem, work: Work) -> Shared:
    return problem, problem.open_design(work)
