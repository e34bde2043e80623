"""Fitting and scoring all the paths of one call together, on data that stays on the workers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from typing import Any

from ..._core.path import Path
from ..._support.threads import Work
from ..cv.folds import Folds
from ..cv.run import FoldResult, Plan, Setting, score_fold, with_alpha
from ..problem import Problem
from ..relax import Refits, fit_and_relax
from .lockstep import in_lockstep
from .questions import NO_FOLD, ForMoments
from .spread import Part, SpreadProblem, assess

Fitted = tuple[Path, Refits | None]


def fit_together(
    problem: Problem,
    alphas: Sequence[float],
    work: Work,
    folds: Folds | None = None,
    plan: Plan | None = None,
) -> tuple[list[Fitted], list[tuple[FoldResult, ...]]]:
    """By alpha: the fit to all the rows, and the result of each fold."""
    assert isinstance(problem, SpreadProblem)
    data, labels = problem.data, [] if folds is None else folds.labels
    work.progress.expect(problem.options.nlambda, "lambda")

    @contextmanager
    def naming(fold: int) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            if fold == NO_FOLD:
                raise
            raise ValueError(f"with fold {labels[fold]!r} left out, {error}") from error

    def fit(item: tuple[int, float], share: Work) -> Fitted:
        fold, alpha = item
        with naming(fold):
            part: Any = _part(problem, folds, fold, sketch, share)
            return fit_and_relax(with_alpha(problem, alpha), part, share)

    def score(item: tuple[int, float], share: Work) -> FoldResult:
        fold, alpha = item
        assert plan is not None
        part: Any = _part(problem, folds, fold, None, share)
        setting = Setting.of(alpha, fitted[NO_FOLD, alpha][0])
        return score_fold(problem, part, fitted[item], setting, plan, share, assess)

    def for_each(task: Any, numbers: Sequence[int]) -> dict[tuple[int, float], Any]:
        items = list(product(numbers, alphas))
        return dict(zip(items, in_lockstep(task, items, data.answer, work.progress), strict=True))

    every_fold = range(len(labels))
    try:
        sketch = None if problem.sketched is None else problem.sketched.open_design(work)
        if sketch is None:
            (problem.moments,) = data.answer([ForMoments()])
        fitted: dict[tuple[int, float], Fitted] = for_each(fit, [NO_FOLD, *every_fold])
        results = for_each(score, every_fold) if labels else {}
    finally:
        data.release()
    whole = [fitted[NO_FOLD, alpha] for alpha in alphas]
    return (
        [(replace(path, rounds=data.rounds), refits) for path, refits in whole],
        [tuple(results[fold, alpha] for fold in every_fold) for alpha in alphas],
    )


def _part(problem: SpreadProblem, folds: Folds | None, fold: int, sketch: Any, work: Work) -> Part:
    if folds is None or fold == NO_FOLD:
        return Part(fold, None, problem.x.shape[0], sketch)
    own = None if sketch is None else sketch.without(problem.sketch_rows[fold], work)
    return Part(fold, folds.rows[fold], problem.x.shape[0] - len(folds.rows[fold]), own)
