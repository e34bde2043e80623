"""Cross-validation, from its arguments to its result."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._fitting.arguments import (
    Arguments,
    FoldArguments,
    read_arguments,
    read_fold_arguments,
    reject_unknown,
)
from .._fitting.cv.folds import Folds, given_folds, random_folds
from .._fitting.cv.run import FoldResult, Plan, Setting, Shared, run_folds, with_alpha
from .._fitting.cv.scoring import choose, settled, summarise
from .._fitting.options import wants_progress
from .._fitting.problem import Problem
from .._fitting.relax import fit_and_relax
from .._fitting.versions import LATEST
from .._inputs.arrays import is_dask, pandas_index
from .._inputs.rows import Rows
from .._support.threads import Work
from .._support.types import Floats
from .._support.warnings import ConvergenceWarning, warn
from ..cv_fit import RULES, Choice, CvCurve, CvFit, RelaxedCv
from ..fit import GlmnetFit, parts_of
from ..r.stream import stream_for
from .paths import finish_fit, skip_relaxation_draws


def split_arguments(
    arguments: Mapping[str, Any], where: str, *own: str
) -> tuple[Arguments, FoldArguments]:
    """For a function that passes keywords on to `cv_glmnet`, and has `own` too."""
    reject_unknown(arguments, where, *own, cv=True)
    return read_arguments(arguments), read_fold_arguments(arguments)


def read_folds(x: Any, y: Any, given: Arguments, own: FoldArguments) -> tuple[Problem, Folds, Plan]:
    if own["executor"] is not None:
        from .._support.executors import check_executor

        check_executor(own["executor"])
    stream = stream_for(own["seed"], own["sample_kind"])
    if is_dask(x):
        from .._fitting.dask import reading

        problem, folds, plan = reading.read_folds(x, y, given, own, stream)
        return problem, folds._replace(stream=stream), plan
    problem = Problem.read(x, y, given)
    if own["foldid"] is not None:
        labelled = (pandas_index(y), "y") if problem.x.index is None else (problem.x.index, "x")
        folds = given_folds(own["foldid"], Rows(problem.x.shape[0], *labelled))._replace(
            stream=stream
        )
    else:
        folds = random_folds(own["nfolds"], problem.x.shape[0], stream)
    return problem, folds, Plan.read(problem, folds, own)


def cross_validate(problem: Problem, folds: Folds, plan: Plan, executor: Any = None) -> CvFit:
    return cross_validate_alphas(problem, [problem.options.alpha], folds, plan, executor)[0]


def cross_validate_alphas(
    problem: Problem, alphas: Sequence[float], folds: Folds, plan: Plan, executor: Any
) -> list[CvFit]:
    with Work(problem.given["n_jobs"], wants_progress(problem.given)) as work:
        if problem.is_spread:
            from .._fitting.dask.running import fit_together

            paths, results = fit_together(problem, alphas, work, folds, plan)
            pairs = zip(alphas, paths, strict=True)
            fits = [finish_fit(with_alpha(problem, alpha), *fitted) for alpha, fitted in pairs]
        else:
            work.progress.expect(len(folds.rows), "fold")
            shared = problem, problem.open_design(work)
            fits = fit_whole(shared, alphas, work)
            shared[1].retire()
            settings = [
                Setting.of(alpha, parts_of(fit).path)
                for alpha, fit in zip(alphas, fits, strict=True)
            ]
            results = run_folds(shared, settings, folds, plan, work, executor)
    return [gather(fit, folds, plan, each) for fit, each in zip(fits, results, strict=True)]


def fit_whole(shared: Shared, alphas: Sequence[float], work: Work) -> list[GlmnetFit]:
    """The path on all the rows, for each alpha. Its time decides whether the folds get threads."""
    start = time.perf_counter()
    problem, design = shared[0].with_exclusions(None), shared[1]
    problems = [with_alpha(problem, alpha) for alpha in alphas]
    paths = work.uncounted().map(
        lambda each, share: fit_and_relax(each, design, share), problems, small=problem.is_small
    )
    shared[0].path_seconds = time.perf_counter() - start
    return [finish_fit(each, *fitted) for each, fitted in zip(problems, paths, strict=True)]


def gather(fit: GlmnetFit, folds: Folds, plan: Plan, results: Sequence[FoldResult]) -> CvFit:
    """The folds' scores, put together."""
    troubled = [
        (label, each.notes[0])
        for label, each in zip(folds.labels, results, strict=True)
        if each.notes
    ]
    if troubled:
        others = f" (and in {len(troubled) - 1} other folds)" if len(troubled) > 1 else ""
        warn("with fold {!r} left out, {}".format(*troubled[0]) + others, ConvergenceWarning)

    if fit.relaxed is not None and folds.stream is not None:
        skip_relaxation_draws(fit, folds.stream, 1 + len(folds.rows) + folds.empty)
    result = _summarise(fit, fit.lambda_, folds, plan, results)
    if any(each.in_r for each in results):
        _warn_if_r_differs(result, folds, plan, results)
    if plan.keep:
        kept = {
            gamma: _in_row_order(fit, folds, results, at) for at, gamma in enumerate(plan.gammas)
        }
        if parts_of(fit).origin.likelihood.version.cuts_cv_curve:
            kept[1.0][..., fit.lambda_ < result.lambda_[-1]] = np.nan
        result.fit_preval = kept[1.0] if fit.relaxed is None else kept
    return result


def _summarise(
    fit: GlmnetFit, grid: Floats, folds: Folds, plan: Plan, results: Sequence[FoldResult]
) -> CvFit:
    origin, path, _ = parts_of(fit)
    measure, nzero = origin.likelihood.measures()[plan.measure], origin.likelihood.counted(path)
    scored = np.ones(len(grid), dtype=bool)
    if origin.likelihood.version.cuts_cv_curve:
        scored = grid >= max(each.last_lambda for each in results)
    curves = {}
    for at, gamma in enumerate(plan.gammas):
        scores = [settled(each.scores[at], folds.stream, scored) for each in results]
        cvm, cvsd = summarise(scores)
        defined = scored & ~np.isnan(cvsd)
        if not defined.any():
            raise ValueError(f"no fold gives a value of {plan.measure!r}; use fewer, larger folds")
        cvm, cvsd = cvm[defined], cvsd[defined]
        choices = choose(cvm, cvsd, measure.larger_is_better)
        curves[gamma] = CvCurve(grid[defined], cvm, cvsd, nzero[defined], *choices)
    tried = {gamma: curves[gamma] for gamma in plan.tried}
    return CvFit(
        **vars(curves[1.0]),
        glmnet_fit=fit,
        type_measure=plan.measure,
        name=measure.label,
        foldid=folds.foldid,
        relaxed=RelaxedCv.of(tried, measure.larger_is_better) if tried else None,
    )


def _warn_if_r_differs(
    ours: CvFit, folds: Folds, plan: Plan, results: Sequence[FoldResult]
) -> None:
    """Some fold has met a fault of R's that we put right."""
    fit = ours.glmnet_fit
    faulty = [each._replace(scores=each.in_r or each.scores) for each in results]
    try:
        theirs = _summarise(fit, parts_of(fit).path.lambda_in_r, folds, plan, faulty)
    except ValueError:  # R has no answer
        return
    for rule in RULES:
        mine, its = (Choice.of(each, rule).lambda_ for each in (ours, theirs))
        if mine != its and parts_of(fit).origin.likelihood.task == "survival":
            warn(  # with no number, since `its` is R's choice for centred columns
                f"R would choose another lambda.{rule}: it caps extreme risks and its steps can "
                "overshoot, where we follow the true Cox likelihood; for R's numbers pass "
                f"reference={LATEST.name!r}"
            )
            return
        if mine != its:
            warn(
                f"R would choose lambda.{rule} = {its:.7g}, and not {mine:.7g}, through a fault "
                "that we put right (probabilities that overflow, or about 1e36 as the first lambda "
                f"of a very short path); for R's numbers pass reference={LATEST.name!r}"
            )
            return


def _in_row_order(fit: GlmnetFit, folds: Folds, results: Sequence[FoldResult], at: int) -> Floats:
    links = np.empty((fit.nobs, *results[0].links[at].shape[1:]))
    for rows, each in zip(folds.rows, results, strict=True):
        links[rows] = each.links[at]
    return links if parts_of(fit).origin.likelihood.has_channels else links[:, 0]
