"""`cv_glmnet`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._fitting.cv.folds import Folds, given_folds, random_folds
from .._fitting.cv.run import SCORING, FoldResult, Plan, Shared, run_folds, with_alpha
from .._fitting.cv.scoring import choose, summarise
from .._fitting.options import wants_progress
from .._fitting.problem import Problem
from .._fitting.relax import fit_and_relax
from .._inputs.arrays import is_dask, pandas_index
from .._inputs.rows import Rows
from .._support import scalars
from .._support.threads import Work
from .._support.types import Floats
from .._support.warnings import ConvergenceWarning, warn
from ..cv_fit import CvCurve, CvFit, RelaxedCv
from ..fit import GlmnetFit
from ..r.stream import Stream, shared_stream
from .paths import finish_fit, skip_relaxation_draws, with_defaults


def cv_glmnet(
    x: Any,
    y: Any,
    family: Any = "gaussian",
    *,
    type_measure: str = "default",
    nfolds: int = 10,
    foldid: Any = None,
    alignment: str = "lambda",
    grouped: bool = True,
    keep: bool = False,
    gamma: Any = (0, 0.25, 0.5, 0.75, 1),
    seed: int | None = None,
    parallel: bool = True,
    executor: Any = None,
    **arguments: Any,
) -> CvFit:
    """Choose the penalty by cross-validation, with the folds and digits of R's `cv.glmnet`.

    Parameters
    ----------
    x, y, family, **arguments
        As for `glmnet`, including `weights`, `offset`, `lambda_`, `relax` and `n_jobs`.
    type_measure : {"default", "mse", "mae", "deviance", "class", "auc", "C"}
        The default is "mse" for the gaussian families, and otherwise "deviance".
    nfolds : int
        At least 3. The folds are drawn from `enpath_py.r`'s stream, as R draws them.
    foldid : array_like, optional
        Your own folds: any label for each row.
    alignment : {"lambda", "fraction"}
        Each fold has its own penalties. They are matched to the full fit's by value, or by their
        place along the path.
    grouped : bool
        Whether the standard error is taken over folds, or over rows.
    keep : bool
        Keep each row's held-out linear predictor, as `fit_preval`.
    gamma : array_like
        With `relax=True`, the blends to try.
    seed : int, optional
        Draw the folds that R would draw after `set.seed(seed)`, and leave the shared stream alone.
    parallel : bool
        Accepted for R scripts. Folds always run side by side; `n_jobs` sets how many at once.
    executor : Dask Client or concurrent.futures.Executor, optional
        Runs the folds, with the same results. The data goes to each worker once.

    Returns
    -------
    CvFit

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.r.set_seed(1)
    >>> x = ep.r.rnorm(1000).reshape(5, 200).T
    >>> y = x[:, 0] - 0.5 * x[:, 1] + ep.r.rnorm(200)
    >>> cv = ep.cv_glmnet(x, y, nlambda=20, foldid=[1, 2, 3, 4, 5] * 40)
    >>> round(cv.lambda_min, 8)
    0.04707722
    """
    own = locals().copy()
    given = with_defaults({**arguments, "family": family}, "cv_glmnet", tuple(_OWN_DEFAULTS))
    problem, folds, plan = read_folds(x, y, given, own)
    result = cross_validate(problem, folds, plan, executor)
    if given["relax"] and seed is None:
        skip_relaxation_draws(problem, 1 + len(folds.rows))
    return result


_OWN_DEFAULTS: dict[str, Any] = cv_glmnet.__kwdefaults__ or {}


def split_arguments(
    arguments: Mapping[str, Any], where: str, extra: str
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Every keyword of `glmnet`, and every one that `cv_glmnet` adds. `where` also has `extra`."""
    others = {name: value for name, value in arguments.items() if name not in _OWN_DEFAULTS}
    own = {name: arguments.get(name, default) for name, default in _OWN_DEFAULTS.items()}
    return with_defaults(others, where, (*_OWN_DEFAULTS, extra)), own


def read_folds(
    x: Any, y: Any, given: Mapping[str, Any], own: Mapping[str, Any]
) -> tuple[Problem, Folds, Plan]:
    """The checked call. `own` has the keywords that `cv_glmnet` adds to those of `glmnet`."""
    scalars.flag(own["parallel"], "parallel")
    if own["executor"] is not None:
        from .._support.executors import check_executor

        check_executor(own["executor"])
    stream = shared_stream() if own["seed"] is None else Stream(own["seed"])
    if is_dask(x):
        from .._fitting.dask import reading

        return reading.read_folds(x, y, given, own, stream)
    problem = Problem.read(x, y, given)
    if own["foldid"] is not None:
        labelled = (pandas_index(y), "y") if problem.x.index is None else (problem.x.index, "x")
        folds = given_folds(own["foldid"], Rows(problem.x.shape[0], *labelled))
    else:
        folds = random_folds(own["nfolds"], problem.x.shape[0], stream)
    return problem, folds, Plan.read(problem, folds, *map(own.get, SCORING))


def cross_validate(problem: Problem, folds: Folds, plan: Plan, executor: Any = None) -> CvFit:
    return cross_validate_alphas(problem, [problem.options.alpha], folds, plan, executor)[0]


def cross_validate_alphas(
    problem: Problem, alphas: Sequence[float], folds: Folds, plan: Plan, executor: Any
) -> list[CvFit]:
    with Work(problem.given["n_jobs"], wants_progress(problem.given)) as work:
        work.progress.expect(len(folds.rows), "fold")
        shared = problem, problem.open_design(work)
        fits = fit_whole(shared, alphas, work)
        settings = [(alpha, fit.lambda_) for alpha, fit in zip(alphas, fits, strict=True)]
        results = run_folds(shared, settings, folds, plan, work, executor)
    return [gather(fit, folds, plan, each) for fit, each in zip(fits, results, strict=True)]


def fit_whole(shared: Shared, alphas: Sequence[float], work: Work) -> list[GlmnetFit]:
    """The path on all the rows, for each alpha."""
    problem, design = shared[0].with_exclusions(None), shared[1]
    problems = [with_alpha(problem, alpha) for alpha in alphas]
    paths = work.uncounted().map(
        lambda each, share: fit_and_relax(each, design, share), problems, small=problem.is_small
    )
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

    likelihood = fit._origin.likelihood
    measure = likelihood.measures()[plan.measure]
    nzero = fit.df
    if likelihood.selects_by_channel:
        nzero = np.ceil(np.median(fit.dfmat, axis=0)).astype(np.int64)
    curves = {}
    for at, gamma in enumerate(plan.gammas):
        cvm, cvsd = summarise([each.scores[at] for each in results])
        defined = ~np.isnan(cvsd)
        if not defined.any():
            raise ValueError(f"no fold gives a value of {plan.measure!r}; use fewer, larger folds")
        cvm, cvsd = cvm[defined], cvsd[defined]
        choices = choose(cvm, cvsd, measure.larger_is_better)
        curves[gamma] = CvCurve(fit.lambda_[defined], cvm, cvsd, nzero[defined], *choices)

    result = CvFit(
        **vars(curves[1.0]),
        glmnet_fit=fit,
        type_measure=plan.measure,
        name=measure.label,
        foldid=folds.foldid,
    )
    if plan.keep:
        kept = {
            gamma: _in_row_order(fit, folds, results, at) for at, gamma in enumerate(plan.gammas)
        }
        result.fit_preval = kept[1.0] if fit.relaxed is None else kept
    if fit.relaxed is not None:
        result.relaxed = RelaxedCv.of(
            {gamma: curves[gamma] for gamma in plan.tried}, measure.larger_is_better
        )
    return result


def _in_row_order(fit: GlmnetFit, folds: Folds, results: Sequence[FoldResult], at: int) -> Floats:
    links = np.empty((fit.nobs, *results[0].links[at].shape[1:]))
    for rows, each in zip(folds.rows, results, strict=True):
        links[rows] = each.links[at]
    return links if fit._origin.likelihood.has_channels else links[:, 0]
