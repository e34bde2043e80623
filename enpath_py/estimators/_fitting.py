"""Fits for the estimators. Unlike `glmnet` and `cv_glmnet`, they never draw from R's stream."""

from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from .._api.cross_validation import cross_validate, gather
from .._api.paths import finish_fit
from .._fitting.arguments import in_scope
from .._fitting.cv.run import FoldResult, Plan, Setting, run_fold
from .._fitting.problem import Problem
from .._fitting.relax import fit_and_relax
from .._inputs.matrix import Matrix, read_matrix
from .._support.threads import Work
from .._support.types import Ints
from ..cv_fit import CvFit
from ..fit import GlmnetFit, parts_of
from ._splits import Splits


def named_matrix(values: Any, names: Any) -> Matrix:
    return Matrix(read_matrix(values, "X").stored, None if names is None else tuple(names))


def fit_whole(problem: Problem) -> GlmnetFit:
    with Work(problem.given["n_jobs"], progress=False) as work:
        problem = problem.with_exclusions(None)
        return finish_fit(problem, *fit_and_relax(problem, problem.open_design(work), work))


def fit_splits(problem: Problem, splits: Splits, plan: Plan) -> CvFit:
    folds = splits.folds
    if not splits.training:
        return cross_validate(problem, folds, plan)
    # Some rows are on neither side, as in a time series, so each split is a problem of its own.
    fit = fit_whole(problem)
    setting = Setting.of(problem.options.alpha, parts_of(fit).path)

    def run(fold: tuple[Any, Ints], share: Work) -> FoldResult:
        label, test = fold
        train = splits.training.get(label, np.delete(np.arange(fit.nobs), test))
        try:
            part = _on_rows(problem, np.concatenate([train, test]))
            held_out = np.arange(len(train), len(train) + len(test), dtype=np.int32)
            design = part.open_design(share).without(held_out, share)
            return run_fold(part, design, setting, plan, share)
        except ValueError as error:
            raise ValueError(f"in split {label}, {error}") from error

    with Work(problem.given["n_jobs"], progress=False) as work:
        each = list(zip(folds.labels, folds.rows, strict=True))
        return gather(fit, folds, plan, work.map(run, each, small=problem.is_small))


def _on_rows(problem: Problem, rows: Ints) -> Problem:
    by_row: Any = {
        name: _safe_indexing(value, rows)
        for name, value in problem.given.items()
        if name in in_scope("rows") and value is not None
    }
    x = named_matrix(problem.x.stored[rows], problem.x.names)
    return Problem.read(x, _safe_indexing(problem.given_y, rows), problem.given | by_row)
