"""The resamples' results, put together in caret's tables."""

import math
from collections.abc import Sequence

import numpy as np

from .._support.types import Floats, Ints
from .._support.warnings import ConvergenceWarning, warn
from .control import TrainControl
from .metrics import Goal, Predicted, Summary, choose_summary, columns
from .model import Table
from .outcome import Outcome
from .resamples import Resample
from .resampling import Held
from .tuning import Grid, mean_and_sd, select


def _report_trouble(names: Sequence[str], held: Sequence[Held]) -> None:
    """As in caret, a resample that cannot be fitted drops out of the results."""

    def first_of(texts: list[str | None]) -> str | None:
        found = [f"in {name}, {text}" for name, text in zip(names, texts, strict=True) if text]
        others = f" (and in {len(found) - 1} other resamples)" if len(found) > 1 else ""
        return found[0] + others if found else None

    failure = first_of([each.failure for each in held])
    if not any(len(each.rows) for each in held):
        raise ValueError(f"no resample can be scored: {failure or 'each one fits every row'}")
    if failure:
        warn(f"the results leave out what could not be fitted: {failure}")
    if note := first_of([each.note for each in held]):
        warn(note, ConvergenceWarning)


def _stacked_scores(held: Sequence[Held], metrics: list[str], width: int) -> Floats:
    """Resamples by metrics by candidates."""
    scores = np.full((len(held), len(metrics), width), np.nan)
    for row, each in zip(scores, held, strict=True):
        if each.scores is not None:
            row[:] = [each.scores[name] for name in metrics]
    return scores


def _averaged(scores: Floats, metrics: list[str]) -> Table:
    means, sds = mean_and_sd(scores)
    return dict(zip([*metrics, *(f"{name}SD" for name in metrics)], [*means, *sds], strict=True))


def _pooled(y: Outcome, held: Sequence[Held]) -> tuple[Ints, Outcome, Predicted]:
    rows = np.concatenate([each.rows for each in held]).astype(np.int64)
    values, chances = zip(*(each.predicted for each in held if each.predicted), strict=True)
    all_chances = None if chances[0] is None else np.concatenate(chances)
    return rows, Outcome(y.values[rows], y.levels), Predicted(np.concatenate(values), all_chances)


def _scored_together(y: Outcome, held: Sequence[Held], summary: Summary) -> Table:
    with np.errstate(all="ignore"):
        return summary(*_pooled(y, held)[1:])


def _resample_table(
    names: Sequence[str], scores: Floats, metrics: list[str], grid: Grid, best: int | None
) -> Table:
    """For the `best` candidate, or for all."""
    if best is not None:
        return {
            **dict(zip(metrics, scores[:, :, best].T, strict=True)),
            "Resample": np.array(names),
        }
    return {
        "alpha": np.tile(grid.alpha, len(names)),
        "lambda": np.tile(grid.lambda_, len(names)),
        **{name: scores[:, at].ravel() for at, name in enumerate(metrics)},
        "Resample": np.repeat(names, len(grid.alpha)),
    }


def _prediction_table(
    names: Sequence[str], held: Sequence[Held], y: Outcome, grid: Grid, best: int | None
) -> Table:
    """For the `best` candidate, or for all."""
    rows, truth, predicted = _pooled(y, held)
    shown = np.arange(len(grid.alpha)) if best is None else np.array([best])
    owners = np.repeat(np.array(names, dtype=object), [len(each.rows) for each in held])
    return {
        **columns(truth, predicted.take(shown)),
        "rowIndex": np.tile(rows, len(shown)),
        "alpha": np.repeat(grid.alpha[shown], len(rows)),
        "lambda": np.repeat(grid.lambda_[shown], len(rows)),
        "Resample": np.tile(owners, len(shown)),
    }


def tune(
    resamples: list[Resample],
    held: list[Held],
    y: Outcome,
    grid: Grid,
    control: TrainControl,
    goal: Goal,
) -> tuple[int, tuple[Table, Table | None, Table | None]]:
    """The chosen candidate, and the tables `results`, `resample` and `pred`."""
    names, pooled = [each.name for each in resamples], control.method == "LOOCV"
    _report_trouble(names, held)
    if pooled:
        results = _scored_together(y, held, choose_summary(control, y))
    else:
        scores = _stacked_scores(held, goal.metrics, len(grid.alpha))
        results = _averaged(scores, goal.metrics)
    mean = results[goal.metric]
    if np.isnan(mean).all():
        raise ValueError(f"no candidate has a value of {goal.metric}; try smaller lambdas or folds")
    error = results.get(f"{goal.metric}SD", mean * np.nan) / math.sqrt(len(names))
    best = select(grid, control.selection_function, mean, error, goal.maximize)
    resample = pred = None
    if not pooled and control.return_resamp != "none":
        shown = best if control.return_resamp == "final" else None
        resample = _resample_table(names, scores, goal.metrics, grid, shown)
    if pooled or control.save_predictions != "none":
        shown = best if control.save_predictions == "final" else None
        pred = _prediction_table(names, held, y, grid, shown)
    return best, ({"alpha": grid.alpha, "lambda": grid.lambda_, **results}, resample, pred)
