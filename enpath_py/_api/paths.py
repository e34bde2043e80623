"""`glmnet`, and relaxing a fit afterwards."""

import math
from collections.abc import Mapping
from typing import Any

from .._core.path import Path
from .._fitting.dask.problem import SketchedProblem
from .._fitting.options import wants_progress
from .._fitting.problem import Problem
from .._fitting.relax import Refits, Relaxation, fit_and_relax, refit
from .._inputs.arrays import is_dask
from .._support import scalars
from .._support.threads import Work
from ..fit import GlmnetFit, Origin, warn_of
from ..r.stream import shared_stream


def glmnet(
    x: Any,
    y: Any,
    family: Any = "gaussian",
    *,
    weights: Any = None,
    offset: Any = None,
    alpha: float = 1.0,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: Any = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: float | None = None,
    maxit: int | None = None,
    dfmax: int | None = None,
    pmax: int | None = None,
    exclude: Any = None,
    penalty_factor: Any = None,
    lower_limits: Any = -math.inf,
    upper_limits: Any = math.inf,
    type_gaussian: str | None = None,
    type_logistic: str = "Newton",
    type_multinomial: str = "ungrouped",
    standardize_response: bool = False,
    cox_ties: str = "breslow",
    strata: Any = None,
    reference: str | None = None,
    relax: bool = False,
    maxp: int | None = None,
    path: bool = False,
    control: Mapping[str, Any] | None = None,
    trace_it: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
    **unknown: Any,
) -> GlmnetFit:
    """Fit a lasso or elastic-net path, with the digits of R's `glmnet`.

    At each penalty lambda this minimises half the mean deviance plus
    lambda * sum(f * (alpha * |b| + (1 - alpha) * b**2 / 2)), where b are the coefficients of the
    standardised columns and f the penalty factors. As in R, the gaussian family also divides the
    ridge term by the standard deviation of y.

    Parameters
    ----------
    x : array_like, DataFrame or sparse matrix
        Rows by columns. It is never changed, and a sparse one is never made dense. For the
        gaussian family it can be a Dask array or DataFrame too large for memory.
    y : array_like
        Numbers; for "binomial" and "multinomial", labels or a column of counts for each class
        (the binomial model is for the second class); for "mgaussian", a column for each response;
        for "cox", columns (time, status) or (start, stop, status).
    family : str or family object
        "gaussian", "binomial", "poisson", "multinomial", "mgaussian", "cox", or an object from
        `enpath_py.families`.
    weights : array_like, optional
        Non-negative, one a row.
    offset : array_like, optional
        Added to the linear predictor; a column for each class or response if there are several.
    alpha : float
        From 0 (ridge) to 1 (lasso).
    nlambda : int
        The most points on the path, up to 100,000. It ends sooner once the fit stops improving.
    lambda_min_ratio : float, optional
        The last penalty over the first: 0.01 with fewer rows than columns, and otherwise 1e-4.
    lambda_ : array_like, optional
        Your own penalties. They are sorted downwards, and all are fitted.
    standardize, intercept : bool
        Whether columns are scaled to unit variance for the penalty, and whether there is an
        intercept. Coefficients are always returned on the scale of x.
    thresh : float, default 1e-7
        A point has converged when no update changes the objective by this share of the null
        deviance. The default stops well short of the optimum, just where R does.
    maxit : int, default 100,000
        The most passes over the variables, along the whole path.
    dfmax, pmax : int, optional
        End the path once it has more than `dfmax` variables, or before more than `pmax` have ever
        entered.
    exclude : positions, names, mask or function, optional
        Columns to leave out. A function of `(x, y, weights)` that returns those is called on the
        training rows of every fit, so it can screen variables within cross-validation.
    penalty_factor : array_like or dict, optional
        One a column, rescaled to sum to their number. 0 is unpenalised, and infinity excluded.
    lower_limits, upper_limits : float, array_like or dict
        Bounds on the coefficients, which must allow 0.
    type_gaussian : {"covariance", "naive"}, optional
        R's two orders of iteration; "covariance" with fewer than 500 columns.
    type_logistic : {"Newton", "modified.Newton"}
    type_multinomial : {"ungrouped", "grouped"}
        Whether a variable enters for all the classes at once.
    standardize_response : bool
        For "mgaussian": whether the responses are scaled to unit variance.
    cox_ties : {"breslow", "efron"}
    strata : array_like, optional
        For "cox": a label for each row.
    reference : {"5.0", "4.1"}, optional
        For "cox": give that glmnet version's own digits. By default columns are centred, which
        5.0 fails to do.
    relax : bool
        Also refit each model without a penalty, for `gamma` in `coef` and `predict`.
    maxp, path
        With `relax`: refit only models with at most `maxp` variables (rows - 3 by default), and
        reach each refit along a path if `path`.
    control : dict, optional
        Settings of R's `glmnet.control` for this call: fdev, devmax, mnlam, eps, big, pmin, exmx,
        prec, mxit, epsnr and mxitnr, and also thresh, maxit, dfmax and pmax.
    trace_it : int
        R's spelling of `progress=True`.
    n_jobs : int, optional
        Threads; by default the cores that are free. Results do not depend on it.
    progress : bool, optional
        Show a bar. By default one appears for long work in a terminal or notebook.

    Returns
    -------
    GlmnetFit

    Warns
    -----
    ConvergenceWarning
        If `maxit` or `pmax` cuts the path short.

    Examples
    --------
    >>> import enpath_py as ep
    >>> x = [[1, 1, 2], [3, 4, 2], [6, 5, 2], [5, 5, 3]]
    >>> fit = ep.glmnet(x, [1, 0, 0, 1], alpha=0, lambda_=0.5)
    >>> fit.coef(s=0.5).round(6).tolist()
    [-0.038621, -0.03997, -0.072765, 0.42728]
    """
    given = locals().copy()
    del given["x"], given["y"], given["unknown"]
    scalars.reject_unknown(unknown, DEFAULTS, "glmnet")
    if is_dask(x):
        from .._fitting.dask.reading import read_problem

        problem = read_problem(x, y, given)
    else:
        problem = Problem.read(x, y, given)
    with Work(n_jobs, wants_progress(given)) as work:
        work.progress.expect(problem.options.nlambda, "lambda")
        problem = problem.with_exclusions(None)
        fitted = fit_and_relax(problem, problem.open_design(work), work)
    if relax:
        skip_relaxation_draws(problem, 1)
    return finish_fit(problem, *fitted)


DEFAULTS: dict[str, Any] = {"family": "gaussian", **(glmnet.__kwdefaults__ or {})}


def with_defaults(
    arguments: Mapping[str, Any], where: str, own: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Every keyword of `glmnet`, for a function that passes them on. `own` are its other ones."""
    if not arguments.keys() <= DEFAULTS.keys():
        scalars.reject_unknown(arguments, [*DEFAULTS, *own], where)
    return {**DEFAULTS, **arguments}


def finish_fit(problem: Problem, path: Path, refits: Refits | None) -> GlmnetFit:
    warn_of(path)
    if refits is not None:
        warn_of(refits.path)
    fit = GlmnetFit(Origin.of(problem), path, refits)
    return problem.for_the_data(fit) if isinstance(problem, SketchedProblem) else fit


def skip_relaxation_draws(problem: Problem, fits: int) -> None:
    """R draws a normal for each column in every relaxed fit, so later draws depend on it."""
    for _ in range(fits):
        shared_stream().rnorm(problem.x.shape[1])


def relax_glmnet(
    fit: GlmnetFit,
    x: Any,
    y: Any,
    *,
    maxp: int | None = None,
    path: bool = False,
    n_jobs: int | None = None,
    **data: Any,
) -> GlmnetFit:
    """Add unpenalised refits to a fit that was made without `relax=True`.

    Pass the `x` and `y` that were fitted, and `weights=`, `offset=` and `strata=` if the fit had
    them. `maxp` and `path` are as for `glmnet`. The result is a new fit.
    """
    scalars.reject_unknown(data, DEFAULTS, "relax_glmnet")
    problem = fit._problem("relax_glmnet", x, y, **data, relax=True, maxp=maxp, path=path)
    with Work(n_jobs) as work:
        how = Relaxation.read(maxp, path)
        refits = refit(problem, problem.open_design(work), fit._path, how, work)
    warn_of(refits.path)
    skip_relaxation_draws(problem, 1)
    return GlmnetFit(Origin.of(problem), fit._path, refits)
