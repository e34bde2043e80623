"""caret's `train`, for ``method="glmnet"``."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._api.cross_validation import fit_whole
from .._api.paths import skip_relaxation_draws
from .._api.watching import watched
from .._core.design import linear_predictors
from .._fitting.arguments import Arguments, read_arguments, reject_unknown
from .._fitting.cv.run import map_shared
from .._fitting.likelihoods import read_family
from .._fitting.options import wants_progress
from .._fitting.problem import Problem
from .._inputs.matrix import Matrix
from .._inputs.rows import Rows
from .._support.executors import check_executor
from .._support.threads import Work
from .._support.types import Floats
from .._support.warnings import warn
from ..r.stream import shared_stream
from .control import TrainControl, supported, train_control
from .gathering import tune
from .metrics import Goal
from .model import Train
from .outcome import Outcome
from .predictors import Data, Predictors, read_data, require_no_infinity
from .preprocess import PreProcess, learn, read_steps
from .printing import resampling_name
from .resamples import draw_resamples, reseed, skip_trial_draws
from .resampling import plan_job
from .tuning import Grid, default_grid, read_grid

_OWN = (
    *("data", "method", "pre_process", "metric", "maximize", "tr_control", "tune_grid"),
    *("tune_length", "na_action", "contrasts", "executor"),
)


@watched
def train(
    x: Any,
    y: Any = None,
    method: str = "glmnet",
    pre_process: Any = None,
    *,
    data: Any = None,
    weights: Any = None,
    metric: str | None = None,
    maximize: bool | None = None,
    tr_control: TrainControl | None = None,
    tune_grid: Any = None,
    tune_length: int | None = None,
    na_action: str | None = None,
    contrasts: Any = None,
    executor: Any = None,
    **arguments: Any,
) -> Train:
    """Tune alpha and lambda by resampling, with the digits of caret's ``train``.

    The resamples come from the stream that `ep.r.set_seed` starts, which is left where R's is.

    Parameters
    ----------
    x, y
        A formula and a data frame (which can also be passed as `data`), or a matrix and an
        outcome. A numeric outcome means regression. Text, booleans and categories are classes.
    method : "glmnet"
    pre_process : str or list of str, optional
        Any of "center", "scale", "zv", "nzv" and "medianImpute", learnt in each resample.
    weights : array_like or str, optional
        One a row, or the name of a column of `data`. As in caret they weigh the fits, and not
        the scores.
    metric : str, optional
        The score to choose by. By default, the first that the summary function gives.
    maximize : bool, optional
        By default true, except for "RMSE", "MAE" and "logLoss".
    tr_control : TrainControl, optional
        From `train_control`. By default, 25 bootstrap resamples.
    tune_grid : DataFrame or dict, optional
        The candidates' `alpha` and `lambda`. A frame has one in each row. A dict gives every
        combination, as R's ``expand.grid`` does.
    tune_length : int, default 3
        Without `tune_grid`: how many values each of the two takes, up to 1,000.
    na_action : {"na.fail", "na.omit", "na.pass"}, optional
        For a formula: missing values are an error (the default), drop their rows, or are passed
        on to "medianImpute".
    contrasts : dict, optional
        For a formula, as in `ep.r.model_matrix`.
    executor : Executor or Dask Client, optional
        Where the resamples are fitted, as in `cv_glmnet`.
    **arguments
        Those of `glmnet`, such as `standardize`, `penalty_factor`, `n_jobs` and `progress`.

    Returns
    -------
    Train

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.r.set_seed(1)
    >>> x = ep.r.rnorm(300).reshape(3, 100).T
    >>> y = x[:, 0] + ep.r.rnorm(100)
    >>> model = ep.caret.train(x, y, tr_control=ep.caret.train_control("cv"))
    >>> model.best_tune.round(4).to_dict()
    {'alpha': 0.55, 'lambda': 0.1688}
    """
    reject_unknown(arguments, "train", *_OWN)
    supported(method, "method", ["glmnet"])
    control = train_control() if tr_control is None else tr_control
    if not isinstance(control, TrainControl):
        raise TypeError(f"tr_control must come from train_control(), not be {control!r:.60}")
    if (y is None) == (data is None) or not (data is None or isinstance(x, str)):
        raise TypeError("train takes a formula and a data frame, or x and y")
    check_executor(executor)
    steps = read_steps(pre_process)
    rows = read_data(x, y if data is None else data, weights, na_action, contrasts)
    outcome = Outcome.read(rows.y, Rows(rows.x.shape[0], rows.x.index))
    learnt, matrix = _preprocessed(rows.x, steps, control)
    problem = Problem.read(matrix, rows.y, _glmnet_arguments(arguments, rows, outcome))
    goal = Goal.read(control, outcome, metric, maximize)
    grid, length = read_grid(tune_grid, tune_length, control)

    stream = shared_stream()
    with Work(problem.given["n_jobs"], wants_progress(problem.given)) as work:
        shared = problem, problem.open_design(work)
        if grid is None and control.search == "grid":
            grid = default_grid(shared, outcome, length, work.uncounted())
        resamples = draw_resamples(outcome, control, stream)
        grid = grid or Grid.random(length, stream)
        if resamples:
            job = plan_job(problem, rows.x, learnt, outcome, grid, control)
            reseed(stream, control, len(resamples) * len(job.settings))
            work.progress.expect(len(resamples), "resample")
            held = map_shared(executor, job.run, shared, resamples, work)
            best, tables = tune(resamples, held, outcome, grid, control, goal)
        else:
            skip_trial_draws(stream, outcome, control.class_probs, weights is not None)
            empty = {name: np.empty(0) for name in (*goal.metrics, "alpha", "lambda")}
            best, tables = 0, (empty, None, None)
        [fit] = fit_whole(shared, [float(grid.alpha[best])], work)
        if problem.given["relax"]:
            skip_relaxation_draws(fit, stream, 1)
        model = Train(
            fit,
            goal.metric,
            goal.maximize,
            resampling_name(
                control.method, len(resamples), control.number, control.repeats, control.p
            ),
            float(grid.alpha[best]),
            float(grid.lambda_[best]),
            outcome.levels is not None,
            Predictors(rows.x.names, rows.x.shape[1], rows.encoding, learnt),
            rows.shape,
            control.selection_function,
            resamples,
            *tables,
            None,
        )
        return replace(model, _fitted=linear_predictors(matrix, model._models(), work)[:, :, 0])


def _preprocessed(
    x: Matrix, steps: tuple[str, ...], control: TrainControl
) -> tuple[PreProcess | None, Matrix]:
    if "medianImpute" not in steps and not x.is_sparse and np.isnan(x.values.sum()):
        _require_complete(x)
    if not steps:
        return None, x
    if x.is_sparse:
        raise ValueError("pre_process needs a dense x, as in caret; glmnet standardises anyway")
    require_no_infinity(x, "x")
    learnt = learn(x.values, steps, control.pre_proc_options)
    return learnt, Matrix(learnt.apply(x.values), learnt.names(x.names), x.index)


def _require_complete(x: Matrix) -> None:
    try:
        x.require_finite()
    except ValueError as error:
        raise ValueError(
            f"{error}; here, pre_process='medianImpute' fills missing values"
        ) from None


def _glmnet_arguments(arguments: dict[str, Any], rows: Data, y: Outcome) -> Arguments:
    if "alpha" in arguments:
        raise TypeError("train tunes alpha; to hold it, give it one value in tune_grid")
    given = read_arguments({"family": y.family, **arguments, "weights": rows.weights})
    if given["offset"] is not None:
        raise ValueError("caret cannot resample an offset; use cv_glmnet")
    likelihood = read_family(given)
    if y.levels is None:
        suits = likelihood.task != "survival" and not likelihood.has_channels
    else:
        suits = likelihood.task == "classes"
    if not suits:
        kind = "numeric" if y.levels is None else "made of classes"
        raise ValueError(f"train cannot use family={given['family']!r:.60} when y is {kind}")
    if likelihood.is_least_squares and _has_two_values(y.values):
        warn("y is numeric, so this is regression; for two classes, make it text or a category")
    return given


def _has_two_values(values: Floats) -> bool:
    low, high = values.min(), values.max()
    return bool(low < high and ((values == low) | (values == high)).all())
