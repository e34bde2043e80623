"""caret's summary functions, for all the candidates at once."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._support import scalars
from .._support.types import Bools, Floats
from .._support.warnings import warn
from .control import TrainControl
from .outcome import Outcome

SMALLER_IS_BETTER = ("RMSE", "MAE", "logLoss")
_LEAST_CHANCE = 1e-15
_TAKEN = ("pred", "obs", "rowIndex", "alpha", "lambda", "Resample")  # in the table of predictions


class Predicted(NamedTuple):
    values: np.ndarray[Any, Any]  # rows by candidates: numbers, or classes from 0
    chances: Floats | None  # rows by classes by candidates

    def take(self, candidates: Any) -> "Predicted":
        chances = None if self.chances is None else self.chances[:, :, candidates]
        return Predicted(self.values[:, candidates], chances)


Scores = dict[str, Floats]  # by metric, with a value for each candidate
Summary = Callable[[Outcome, Predicted], Scores]


def choose_summary(control: TrainControl, y: Outcome) -> Summary:
    name = control.summary_function
    if callable(name):
        return partial(_by_function, name)
    if name == "defaultSummary":
        return _errors if y.levels is None else _agreement
    if y.levels is None:
        raise ValueError(f"{name} needs classes, but y is numeric; make it a category")
    if not control.class_probs:
        raise ValueError(f"{name} needs class_probs=True in train_control")
    if name == "twoClassSummary" and len(y.levels) != 2:
        raise ValueError(f"twoClassSummary needs two classes, but y has {len(y.levels)}")
    return _two_class if name == "twoClassSummary" else _log_loss


def metric_names(control: TrainControl, y: Outcome) -> list[str]:
    """Found by scoring perfect predictions, so a function of the user's is tried early too."""
    chances = None
    if y.levels is not None and control.class_probs:
        chances = (y.values[:100, None] == np.arange(len(y.levels)))[:, :, None].astype(float)
    first = Outcome(y.values[:100], y.levels)
    with np.errstate(all="ignore"):
        return list(choose_summary(control, y)(first, Predicted(first.values[:, None], chances)))


def _errors(y: Outcome, predicted: Predicted) -> Scores:
    truth, guesses, count = y.values, predicted.values, len(y.values)
    errors = guesses - truth[:, None]
    # From the first row, so that a constant becomes exactly 0 and has no correlation.
    truth, guesses = truth - truth[0], guesses - guesses[0]
    truth -= truth.sum() / count
    guesses -= guesses.sum(axis=0) / count
    spread = np.sqrt(np.einsum("im,im->m", guesses, guesses)) * np.sqrt(np.square(truth).sum())
    return {
        "RMSE": np.sqrt(np.einsum("im,im->m", errors, errors) / count),
        "Rsquared": np.minimum((np.einsum("i,im->m", truth, guesses) / spread) ** 2, 1),
        "MAE": np.abs(errors, out=errors).sum(axis=0) / count,
    }


def _agreement(y: Outcome, predicted: Predicted) -> Scores:
    assert y.levels is not None
    (count, width), classes = predicted.values.shape, len(y.levels)
    cells = (predicted.values + classes * np.arange(width)).ravel()
    guessed = np.bincount(cells, minlength=classes * width).reshape(width, classes)
    accuracy = (predicted.values == y.values[:, None]).sum(axis=0) / count
    by_chance = _sums(guessed / count * (np.bincount(y.values, minlength=classes) / count))
    return {"Accuracy": accuracy, "Kappa": (accuracy - by_chance) / (1 - by_chance)}


def _two_class(y: Outcome, predicted: Predicted) -> Scores:
    assert predicted.chances is not None
    event, right = y.values == 0, predicted.values == y.values[:, None]
    return {
        "ROC": _roc_area(predicted.chances[:, 0], event),
        "Sens": right[event].sum(axis=0) / event.sum(),
        "Spec": right[~event].sum(axis=0) / (~event).sum(),
    }


def _roc_area(chances: Floats, event: Bools) -> Floats:
    """By trapezoids. Counting pairs rounds otherwise, and R's rounding decides between ties."""
    by_candidate = np.ascontiguousarray(chances.T)
    order = np.argsort(by_candidate, axis=1)
    ranked = np.take_along_axis(by_candidate, order, axis=1)
    # A cut below each row, and one above all. A cut within a run of ties repeats the one before.
    below = np.tile(np.arange(len(event) + 1), (len(order), 1))
    below[:, 1:-1] *= ranked[:, 1:] != ranked[:, :-1]
    below = np.maximum.accumulate(below, axis=1)
    missed = np.zeros(below.shape, dtype=np.intp)
    np.cumsum(event[order], axis=1, out=missed[:, 1:])
    missed, events = np.take_along_axis(missed, below, axis=1), event.sum()
    sens, spec = (events - missed) / events, (below - missed) / (len(event) - events)
    return _sums((sens[:, :-1] - sens[:, 1:]) * (spec[:, :-1] + spec[:, 1:]) / 2)


def _sums(terms: Floats) -> Floats:
    """Of each row of shares, rounded once, as by R's extended precision."""
    coarse = (terms + 1) - 1  # these add up exactly
    return coarse.sum(axis=1) + (terms - coarse).sum(axis=1)


def _log_loss(y: Outcome, predicted: Predicted) -> Scores:
    assert predicted.chances is not None
    chances = predicted.chances[np.arange(len(y.values)), y.values]
    return {"logLoss": -np.log(np.clip(chances, _LEAST_CHANCE, 1 - _LEAST_CHANCE)).mean(axis=0)}


def _by_function(
    function: Callable[..., Mapping[str, float]], y: Outcome, predicted: Predicted
) -> Scores:
    import pandas as pd

    candidates = range(predicted.values.shape[1])
    results = [function(pd.DataFrame(columns(y, predicted.take([at])))) for at in candidates]
    if not isinstance(results[0], Mapping) or not results[0]:
        raise TypeError(f"summary_function must return a dict of numbers, not {results[0]!r:.60}")
    return {name: np.array([each[name] for each in results], float) for name in results[0]}


def columns(y: Outcome, predicted: Predicted) -> dict[Any, Any]:
    """caret's table of held-out predictions, with one candidate after another."""
    pred, obs = predicted.values.ravel(order="F"), np.tile(y.values, predicted.values.shape[1])
    if y.levels is None:
        return {"pred": pred, "obs": obs}
    table = {"pred": y.levels[pred], "obs": y.levels[obs]}
    if predicted.chances is not None:
        for at, level in enumerate(y.levels.tolist()):
            table[f"{level}.prob" if level in _TAKEN else level] = predicted.chances[:, at].ravel(
                order="F"
            )
    return table


class Goal(NamedTuple):
    metrics: list[str]
    metric: str
    maximize: bool

    @classmethod
    def read(cls, control: TrainControl, y: Outcome, metric: Any, maximize: Any) -> "Goal":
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
