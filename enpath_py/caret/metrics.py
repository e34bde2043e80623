"""caret's summary functions, for all the candidates at once."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._fitting.likelihoods.auc import area_under_curve
from .._support.types import Floats
from .control import TrainControl
from .outcome import Outcome

SMALLER_IS_BETTER = ("RMSE", "MAE", "logLoss")
_LEAST_CHANCE = 1e-15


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
    by_chance = (guessed * np.bincount(y.values, minlength=classes)).sum(axis=1) / count**2
    return {"Accuracy": accuracy, "Kappa": (accuracy - by_chance) / (1 - by_chance)}


def _two_class(y: Outcome, predicted: Predicted) -> Scores:
    assert predicted.chances is not None
    event, right = y.values == 0, predicted.values == y.values[:, None]
    return {
        "ROC": area_under_curve(predicted.chances[:, 0], 1.0 * event, 1.0 * ~event),
        "Sens": right[event].sum(axis=0) / event.sum(),
        "Spec": right[~event].sum(axis=0) / (~event).sum(),
    }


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
            table[level] = predicted.chances[:, at].ravel(order="F")
    return table
