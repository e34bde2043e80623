"""Fitting and scoring the folds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._core.design import Design, linear_predictors
from ..._core.fit import EmptyModelError
from ..._core.interpolation import interpolate
from ..._core.path import Path
from ..._support.threads import Result, Work
from ..._support.types import Floats, Ints
from ..._support.warnings import warn
from ..arguments import FoldArguments
from ..likelihoods.base import DrawnScore, Measure, Scored
from ..problem import Problem
from ..relax import blend, fit_and_relax, read_gamma
from ..versions import CONCORDANCE, FRACTION_ALIGNMENT, LATEST
from .folds import Folds
from .scoring import Score, score, score_later, scored_rows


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


def run_fold(
    problem: Problem, design: Design, setting: Setting, plan: Plan, measure: Measure, work: Work
) -> FoldResult:
    """Fits a design that leaves some rows out, and scores it on them along the setting's grid."""
    rows, likelihood = design.left_out, problem.likelihood
    assert rows is not None
    problem = problem.with_exclusions(rows)
    path, refits = fit_and_relax(problem, design, work)

    def held_out(lambda_: Floats, grid: Floats, gamma: float) -> Scored:
        models = blend(path, refits, gamma)
        if plan.by_fraction:
            models = models.take(np.minimum(np.arange(len(grid)), len(lambda_) - 1))
        else:
            models = interpolate(lambda_, models, grid)
        link_of = partial(linear_predictors, problem.x, models, work)
        return scored_rows(problem.response, rows, link_of, plan.ungrouped)

    notes = path.notes + (refits.path.notes if refits else ())
    result = FoldResult([], [], [], path.lambda_[-1], notes)
    departs = path.departs or (refits is not None and refits.path.departs)
    r_differs = departs or path.unsolved_first is not None or setting.grid_in_r is not None
    for gamma in plan.gammas:
        scored = held_out(path.lambda_, setting.grid, gamma)
        result.scores.append(score_later(measure, scored))
        r_differs |= likelihood.overflows_in_r(scored)
        notes += likelihood.scoring_notes(scored)
        if plan.keep:
            result.links.append(
                likelihood.kept(
                    scored.link, partial(scored.link_without_offset, rows), plan.measure
                )
            )
    if r_differs:
        as_in_r = replace(likelihood, version=LATEST)
        if departs:
            with suppress(EmptyModelError):  # R has no answer to differ with
                path, refits = fit_and_relax(replace(problem, likelihood=as_in_r), design, work)
        faulty = as_in_r.measures()[plan.measure]
        grid = setting.grid if setting.grid_in_r is None else setting.grid_in_r
        result.in_r.extend(
            score(faulty, held_out(path.lambda_in_r, grid, at)) for at in plan.gammas
        )
    return result._replace(notes=notes)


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
    measure = problem.likelihood.measures()[plan.measure]
    try:
        design, problem = whole.without(rows, work), problem.with_exclusions(rows)  # once for all
        return [
            run_fold(with_alpha(problem, setting.alpha), design, setting, plan, measure, work)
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
