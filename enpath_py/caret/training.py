"""caret's `train`, for ``method="glmnet"``."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._api.cross_validation import fit_whole
from .._api.paths import skip_relaxation_draws
from .._api.watching import watched
from .._core.design import linear_predictors
from .._fitting.arguments import Arguments, read_arguments, reject_unknown
from .._fitting.cv.run import Shared, map_shared
from .._fitting.likelihoods import read_family
from .._fitting.options import wants_progress
from .._fitting.problem import Problem
from .._inputs.matrix import Matrix
from .._inputs.rows import Rows
from .._support import scalars
from .._support.executors import check_executor
from .._support.threads import Work
from .._support.types import Floats
from .._support.warnings import warn
from ..r.stream import shared_stream
from . import gathering
from .control import TrainControl, supported, train_control
from .metrics import SMALLER_IS_BETTER, choose_summary, metric_names
from .model import Table, Train
from .outcome import Outcome
from .predictors import Data, Predictors, read_data, require_no_infinity
from .preprocess import PreProcess, learn, read_steps
from .printing import resampling_name
from .resamples import Resample, draw_resamples, reseed, skip_trial_draws
from .resampling import Held, Job
from .tuning import MOST_LENGTH, Grid, select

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
    goal = _Goal.read(control, outcome, metric, maximize)
    grid, length = _read_grid(tune_grid, tune_length, control)

    stream = shared_stream()
    with Work(problem.given["n_jobs"], wants_progress(problem.given)) as work:
        shared = problem, problem.open_design(work)
        if grid is None and control.search == "grid":
            grid = _default_grid(shared, outcome, length, work.uncounted())
        resamples = draw_resamples(outcome, control, stream)
        grid = grid or Grid.random(length, stream)
        if resamples:
            job = _job(problem, rows.x, learnt, outcome, grid, control)
            reseed(stream, len(resamples) * len(job.settings))
            work.progress.expect(len(resamples), "resample")
            held = map_shared(executor, job.run, shared, resamples, work)
            best, tables = _tune(resamples, held, outcome, grid, control, goal)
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


class _Goal(NamedTuple):
    metrics: list[str]
    metric: str
    maximize: bool

    @classmethod
    def read(cls, control: TrainControl, y: Outcome, metric: Any, maximize: Any) -> "_Goal":
        metrics = metric_names(control, y)
        if control.method == "LOOCV" and control.selection_function == "oneSE":
            raise ValueError("LOOCV scores the rows together, so oneSE has no standard error")
        if metric is not None and metric not in metrics:
            foreign = ("Accuracy", "Kappa") if y.levels is None else ("RMSE", "Rsquared")
            problem = f"metric is {metric!r:.40}, but the summary function gives {metrics}"
            if metric in foreign or (metric == "ROC" and not control.class_probs):
                raise ValueError(problem)
            warn(f"{problem}; using {metrics[0]!r}, as caret does")
            metric = maximize = None
        metric = metric or metrics[0]
        if maximize is None:
            maximize = metric not in SMALLER_IS_BETTER
        return cls(metrics, metric, scalars.flag(maximize, "maximize"))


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


def _default_family(y: Outcome) -> str:
    return "gaussian" if y.levels is None else "binomial" if len(y.levels) < 3 else "multinomial"


def _glmnet_arguments(arguments: dict[str, Any], rows: Data, y: Outcome) -> Arguments:
    if "alpha" in arguments:
        raise TypeError("train tunes alpha; to hold it, give it one value in tune_grid")
    given = read_arguments({"family": _default_family(y), **arguments, "weights": rows.weights})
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


def _read_grid(table: Any, length: Any, control: TrainControl) -> tuple[Grid | None, int]:
    if length is None:
        length = 1 if control.method == "none" else 3
    length = scalars.count(length, "tune_length", 1, MOST_LENGTH)
    grid = None if table is None else Grid.read(table)
    if control.method == "none" and (length if grid is None else len(grid.alpha)) > 1:
        raise ValueError("method 'none' cannot choose, so the grid must have one candidate")
    return grid, length


def _default_grid(shared: Shared, y: Outcome, length: int, work: Work) -> Grid:
    """The inner points of a short path, for which caret drops the weights and other arguments."""
    problem, design = shared
    arguments = {"family": _default_family(y), "alpha": 0.5, "nlambda": length + 2}
    given = read_arguments({**arguments, "reference": problem.given["reference"]})
    plain = Problem.read(problem.x, problem.given_y, given)
    options = problem.options
    alike = options.standardize and options.intercept and problem.response.weights is None
    if not (alike and plain.likelihood == problem.likelihood):
        design = plain.open_design(work)
    lambdas = plain.fit(design, work).lambda_[1:-1]
    if not len(lambdas):
        raise ValueError("the path is too short to give a grid; pass tune_grid")
    return Grid.crossed(np.linspace(0.1, 1, length), lambdas)


def _job(
    problem: Problem,
    raw: Matrix,
    learnt: PreProcess | None,
    y: Outcome,
    grid: Grid,
    control: TrainControl,
) -> Job:
    options, steps = problem.options, () if learnt is None else learnt.steps
    # glmnet centres and scales each resample itself, which usually makes caret's doing so idle.
    limits = np.r_[0 if options.lower is None else np.r_[options.lower, options.upper]]
    is_bounded = np.isfinite(limits[limits != 0]).any()
    relearns = bool(steps) and bool(
        ("center" in steps and not options.intercept)
        or ("scale" in steps and (is_bounded or not options.standardize))
        or options.exclude_function is not None
        or ("medianImpute" in steps and np.isnan(raw.values).any())
    )
    settings, pooled = grid.by_alpha(), control.method == "LOOCV"
    has_link = y.levels is None and problem.likelihood.mean(np.full((1, 1, 1), 2.0)).item() != 2
    keeps_faults = problem.likelihood.version.keeps_faults
    if has_link and not keeps_faults and len(settings) < len(grid.alpha):
        warn(
            "with this family caret scores all but the largest lambda on the scale of the link, "
            "and these results score means; pass reference='5.0' for caret's numbers"
        )
    return Job(
        y,
        settings,
        None if pooled else choose_summary(control, y),
        control.class_probs,
        pooled or control.save_predictions != "none",
        has_link and keeps_faults,
        raw if relearns or "zv" in steps or "nzv" in steps else None,
        learnt,
        control.pre_proc_options,
        relearns,
    )


def _tune(
    resamples: list[Resample],
    held: list[Held],
    y: Outcome,
    grid: Grid,
    control: TrainControl,
    goal: _Goal,
) -> tuple[int, tuple[Table, Table | None, Table | None]]:
    """The chosen candidate, and the tables `results`, `resample` and `pred`."""
    names, pooled = [each.name for each in resamples], control.method == "LOOCV"
    gathering.report_trouble(names, held)
    if pooled:
        results = gathering.scored_together(y, held, choose_summary(control, y))
    else:
        scores = gathering.stacked_scores(held, goal.metrics, len(grid.alpha))
        results = gathering.averaged(scores, goal.metrics)
    mean = results[goal.metric]
    if np.isnan(mean).all():
        raise ValueError(f"no candidate has a value of {goal.metric}; try smaller lambdas or folds")
    error = results.get(f"{goal.metric}SD", mean * np.nan) / math.sqrt(len(names))
    best = select(grid, control.selection_function, mean, error, goal.maximize)
    resample = pred = None
    if not pooled and control.return_resamp != "none":
        shown = best if control.return_resamp == "final" else None
        resample = gathering.resample_table(names, scores, goal.metrics, grid, shown)
    if pooled or control.save_predictions != "none":
        shown = best if control.save_predictions == "final" else None
        pred = gathering.prediction_table(names, held, y, grid, shown)
    return best, ({"alpha": grid.alpha, "lambda": grid.lambda_, **results}, resample, pred)
