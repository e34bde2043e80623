"""Linear predictors, from a fit or as given, side by side with the true response."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..._fitting.arguments import read_arguments
from ..._fitting.likelihoods import read_family
from ..._fitting.likelihoods.base import Likelihood, Response
from ..._inputs.arrays import as_pandas, pandas_index, refuse_dask, require_finite, to_floats
from ..._inputs.rows import Rows, column_labels
from ..._support.types import Floats
from ...cv_fit import CvFit
from ...fit import GlmnetFit, parts_of
from .truth import read_truth


class Predictions(NamedTuple):
    likelihood: Likelihood
    link: Floats  # rows by channels by models, with any offset
    truth: Response
    single: bool  # results drop the axis of the models


class Given(NamedTuple):
    """The arguments that all the assessments share."""

    fit: Any
    newx: Any
    newy: Any
    family: Any
    options: Mapping[str, Any]  # for `predict`
    weights: Any = None
    strata: Any = None


def summarise(given: Given, summary: Callable[[Predictions], Any], bare_family: str) -> Any:
    """The summary, or a dict of them where the predictions are a dict by gamma."""
    if given.newy is None:
        raise ValueError("newy is missing: pass the true responses, as newy=")
    fit = given.fit.glmnet_fit if isinstance(given.fit, CvFit) else given.fit
    if isinstance(fit, GlmnetFit):
        origin = parts_of(fit).origin
        likelihood, labels = origin.likelihood, origin.labels
        if given.family is not None and likelihood_of(given.family).family != fit.family:
            raise ValueError(f"family is {given.family!r}, but the fit is {fit.family!r}; omit it")
        if "type" in given.options:
            raise TypeError("type cannot be chosen: assessment always starts from the link")
        refuse_dask(given.newx, "newx")
        links = given.fit.predict(given.newx, **given.options)
    else:
        if given.newx is not None or given.options:
            unused = next(iter(given.options), "newx")
            raise TypeError(f"{unused} is only for a fit, but link values were given")
        likelihood = likelihood_of(bare_family if given.family is None else given.family)
        links, labels = fit, None

    def of_one(link: Any) -> Any:
        return summary(_pair(given, likelihood, labels, link))

    if isinstance(links, Mapping):
        return {gamma: of_one(link) for gamma, link in links.items()}
    return of_one(links)


def likelihood_of(family: Any) -> Likelihood:
    return read_family(read_arguments({"family": family}))


def _pair(given: Given, likelihood: Likelihood, labels: Any, values: Any) -> Predictions:
    link = to_floats(as_pandas(values), "the link values")
    flat = 1 + likelihood.has_channels
    if link.ndim not in (flat, flat + 1) or link.size == 0:
        axes = "rows by classes or responses" if likelihood.has_channels else "rows"
        raise ValueError(
            f"link values for family {likelihood.family!r} must be {axes}, with or without a last "
            f"axis for the models, not shape {link.shape}; check family="
        )
    require_finite(link.reshape(len(link), -1), "the link values")
    source, name = (values, "the link") if given.newx is None else (given.newx, "newx")
    index = pandas_index(source) if np.ndim(source) == 2 or given.newx is None else None
    rows = Rows(len(link), index, name, labels)
    truth = read_truth(likelihood, given.newy, rows.weights(given.weights), rows)
    if given.strata is not None:
        truth = likelihood.stratified(truth, given.strata, rows)
    if likelihood.has_channels:
        if len(truth.y) != link.shape[1]:
            raise ValueError(
                f"newy has {len(truth.y)} classes or responses, but the predictions have "
                f"{link.shape[1]}; if a class is absent, pass a Categorical that lists them all"
            )
        if column_labels(values) is not None:
            link = Rows(len(link), channels=truth.labels).table(values, "the link")
    link = link.reshape(len(link), link.shape[1] if likelihood.has_channels else 1, -1)
    single = link.shape[2] == 1 and np.ndim(given.options.get("s", 0)) == 0
    return Predictions(likelihood, link, truth, single)
