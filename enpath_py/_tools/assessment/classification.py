"""Confusion tables and ROC curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..._fitting.likelihoods.glm import is_binomial
from ..._support.types import Floats
from .predictions import Given, Predictions, summarise
from .tables import ConfusionTable


def confusion_glmnet(
    fit: Any, newx: Any = None, newy: Any = None, family: Any = None, **options: Any
) -> Any:
    """Counts of predicted against true classes, as R's `confusion.glmnet`.

    Parameters
    ----------
    fit, newx, newy, **options
        As for `assess_glmnet`, for a binomial or multinomial model.
    family : str or family object, optional
        The family of link values: "multinomial" if they have three axes, and otherwise "binomial".

    Returns
    -------
    ConfusionTable or list
        A DataFrame with a row and a column for every class; a list of them for several models.

    Examples
    --------
    >>> import enpath_py as ep
    >>> table = ep.confusion_glmnet([-2, -1, 1, 2], newy=["no", "no", "no", "yes"])
    >>> table.to_numpy().tolist(), table.percent_correct
    ([[2, 0], [1, 1]], 0.75)
    """
    first: Any = next(iter(fit.values()), None) if isinstance(fit, Mapping) else fit
    bare_family = "multinomial" if np.ndim(first) == 3 else "binomial"
    return summarise(Given(fit, newx, newy, family, options), _confusion, bare_family)


def roc_glmnet(fit: Any, newx: Any = None, newy: Any = None, **options: Any) -> Any:
    """The ROC curve of a binomial model, as R's `roc.glmnet`.

    Parameters
    ----------
    fit, newx, newy, **options
        As for `assess_glmnet`. The second class is the positive one.

    Returns
    -------
    DataFrame or list
        The columns FPR and TPR, with a row for each distinct link value, from the largest down:
        the rates of calling positive the rows at or above it. A list of them for several models.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.roc_glmnet([3, 2, 2, 0], newy=[1, 1, 0, 0]).to_dict("list")
    {'FPR': [0.0, 0.5, 1.0], 'TPR': [0.5, 1.0, 1.0]}
    """
    return summarise(Given(fit, newx, newy, None, options), _roc, "binomial")


def _class_counts(predictions: Predictions) -> Floats:
    """Classes by rows."""
    shares, totals = predictions.truth.y, predictions.truth.weights
    if len(shares) == 1:
        shares = np.vstack([1 - shares, shares])
    return shares if totals is None else shares * totals


def _confusion(predictions: Predictions) -> Any:
    likelihood, link, truth, single = predictions
    if not likelihood.has_classes:
        raise ValueError(
            f"a confusion table needs a binomial or multinomial model, not {likelihood.family!r}"
        )
    counts = _class_counts(predictions)
    size, models = len(counts), link.shape[2]
    cells = likelihood.classify(link) + size * np.arange(models)
    columns = []
    for count in counts:
        rows = np.flatnonzero(count)
        columns.append(np.bincount(cells[rows].ravel(), count[rows].repeat(models), size * models))
    values: Any = np.column_stack(columns).reshape(models, size, size)
    if np.allclose(counts, counts.round(), rtol=1e-12, atol=1e-9):
        values = values.round().astype(np.int64)
    assert truth.labels is not None
    predicted, true = (pd.Index(truth.labels, name=name) for name in ("Predicted", "True"))
    tables = [ConfusionTable(table, predicted.view(), true.view(), copy=False) for table in values]
    return tables[0] if single else tables


def _roc(predictions: Predictions) -> Any:
    likelihood, link, _, single = predictions
    if not is_binomial(likelihood.family):
        raise ValueError(f"an ROC curve needs a binomial model, not {likelihood.family!r}")
    counts = _class_counts(predictions)
    if not counts.any(axis=1).all():
        raise ValueError("an ROC curve needs both classes, but newy has only one")
    names, curves = pd.Index(["FPR", "TPR"]), []
    for scores in np.ascontiguousarray(link[:, 0].T):
        order = np.argsort(scores)[::-1]
        ends_run = np.append(np.diff(scores[order]) != 0, True)
        called = counts.take(order, axis=1).cumsum(axis=1).compress(ends_run, axis=1)
        curves.append(pd.DataFrame((called / called[:, -1:]).T, columns=names.view(), copy=False))
    return curves[0] if single else curves
