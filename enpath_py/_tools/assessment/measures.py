"""Every measure of cross-validation, on one set of rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._fitting.cv.scoring import score_later, settled
from ..._fitting.likelihoods import BUILT_IN
from ..._fitting.likelihoods.base import Likelihood, Measure, Scored
from ..._support import scalars
from ..._support.warnings import ConvergenceWarning, warn
from ...families import gaussian
from ...r.stream import shared_stream
from .predictions import Given, Predictions, likelihood_of, summarise
from .tables import Assessment


def assess_glmnet(
    fit: Any,
    newx: Any = None,
    newy: Any = None,
    weights: Any = None,
    family: Any = None,
    *,
    strata: Any = None,
    **options: Any,
) -> Any:
    """Every measure that `cv_glmnet` has for the family, on test rows, as R's `assess.glmnet`.

    Parameters
    ----------
    fit : GlmnetFit, CvFit or array_like
        A fit, or link values shaped as `predict` shapes them, such as a CV result's `fit_preval`.
    newx : array_like, DataFrame or sparse matrix
        With a fit, the rows to predict for.
    newy : array_like
        Their responses, in any form that `glmnet` takes. Some classes may be absent.
    weights : array_like, optional
        One a row.
    family : str or family object, default "gaussian"
        The family of link values. A fit knows its own.
    strata : array_like, optional
        For "cox": a label for each row.
    **options
        For `predict`: `s`, `newoffset`, `gamma` and so on. A path is assessed at every penalty by
        default, and a CV result at "lambda.1se".

    Returns
    -------
    Assessment
        A dict by measure, of an array over the models or, for one model, a number. Several values
        of `gamma` give a dict of those.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.assess_glmnet([1.0, 2.0, 4.0], newy=[1, 2, 1])
    mse mae
      3   1
    """
    given = Given(fit, newx, newy, family, options, weights, strata)
    return summarise(given, _assess, "gaussian")


def _assess(predictions: Predictions) -> Assessment:
    likelihood, link, truth, single = predictions
    weights = np.ones(len(link)) if truth.weights is None else truth.weights
    if not weights.any():
        raise ValueError("no row has both a count in newy and a weight")
    truth = replace(truth, weights=weights / weights.mean())
    assert truth.weights is not None
    scored = Scored(truth, np.arange(len(link)), truth.weights, link, link.__getitem__, True)
    for note in likelihood.scoring_notes(scored):
        warn(note, ConvergenceWarning)
    result = Assessment()
    for name, measure in _measures(likelihood).items():
        # Only a score for the rows as a whole has to know that there are no other folds.
        pending = score_later(measure, scored._replace(ungrouped=measure.loss is None))
        mean, weight, *_ = settled(pending, shared_stream(), np.ones(link.shape[2], dtype=bool))
        values = mean * weight if (likelihood.task, name) == ("survival", "deviance") else mean
        result[name] = float(values[0]) if single else values
    return result


def _measures(likelihood: Likelihood) -> dict[str, Measure]:
    measures = dict(likelihood.measures())
    if likelihood.is_least_squares:
        del measures["deviance"]  # only another name for "mse"
    return measures


def glmnet_measures(family: Any = "all") -> Any:
    """The choices of `type_measure` for a family, with the default first.

    Parameters
    ----------
    family : str or family object
        "GLM" stands for every family object, and "all" gives a dict by family.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.glmnet_measures("binomial")
    ['deviance', 'class', 'auc', 'mse', 'mae']
    """
    names = (*BUILT_IN, "GLM")
    if isinstance(family, str):
        family = scalars.choice(family, "family", ("all", *names))
    if family == "all":
        return {name: glmnet_measures(name) for name in names}
    return list(_measures(likelihood_of(gaussian() if family == "GLM" else family)))
