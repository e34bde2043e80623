"""`glmnet` and `cv_glmnet` as users see them: their signatures and their help."""

import math
from collections.abc import Mapping
from typing import Any

from .._fitting.arguments import GAMMAS, R_CV_GLMNET, R_GLMNET, read_arguments, read_fold_arguments
from .._support.keywords import with_hints
from ..cv_fit import CvFit
from ..fit import GlmnetFit
from ..r.stream import SampleKind
from .cross_validation import cross_validate, read_folds
from .paths import fit_glmnet
from .watching import watched


@with_hints(R_GLMNET)
@watched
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
) -> GlmnetFit:
    """Fit a lasso or elastic-net path, with the digits of R's `glmnet`.

    At each penalty lambda this minimises half the mean deviance plus
    lambda * sum(f * (alpha * |b| + (1 - alpha) * b**2 / 2)), where b are the coefficients of the
    standardised columns and f the penalty factors. As in R, the gaussian family also divides the
    ridge term by the standard deviation of y.

    Parameters
    ----------
    x : array_like, DataFrame or sparse matrix
        Rows by columns. It is never changed, and a sparse one is never made dense. But for
        Cox and mgaussian, it can be a Dask array or DataFrame too large for memory.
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
    lambda_ : float or array_like, optional
        Your own penalties. They are sorted downwards, and all are fitted. With one number,
        `coef` and `predict` have no axis for the penalty.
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
    reference : str, optional
        A release of glmnet from "2.0-5" to "5.0", such as "4.1-8" or "4.1.8". The results are then
        that release's own, faults included. By default they are 5.0's, with its faults put right.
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
    >>> fit.coef().round(6).tolist()
    [-0.038621, -0.03997, -0.072765, 0.42728]
    """
    return fit_glmnet(x, y, read_arguments(locals()))


@with_hints(R_CV_GLMNET)
@watched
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
    gamma: Any = GAMMAS,
    seed: int | None = None,
    sample_kind: SampleKind | None = None,
    parallel: bool = True,
    executor: Any = None,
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
) -> CvFit:
    """Choose the penalty by cross-validation, with the folds and digits of R's `cv.glmnet`.

    It takes every argument of `glmnet`, and these.

    Parameters
    ----------
    type_measure : {"default", "mse", "mae", "deviance", "class", "auc", "C"}
        The default is "mse" for the gaussian families, and otherwise "deviance".
    nfolds : int
        At least 3. The folds are drawn from `enpath_py.r`'s stream, as R draws them. With no
        more rows than folds, each row is a fold.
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
    sample_kind : {"Rejection", "Rounding"}, optional
        The sampler for `seed`; by default the one in force, as for `set.seed`. "Rounding" is that
        of R before 3.6.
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
    passed = locals()
    given, own = read_arguments(passed), read_fold_arguments(passed)
    return cross_validate(*read_folds(x, y, given, own), executor)
