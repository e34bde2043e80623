"""Penalties on glmnet's gaussian scale, and on the textbook one."""

import math
from typing import Any, NamedTuple

import numpy as np

from .._fitting.likelihoods.gaussian import Gaussian
from .._inputs.arrays import penalties
from .._inputs.rows import Rows
from .._support import scalars


class GlmnetPenalty(NamedTuple):
    """Arguments for `glmnet`."""

    lambda_: Any
    alpha: float


class TextbookPenalty(NamedTuple):
    """Arguments for `ElasticNet` or `elastic_net_regression`."""

    penalty: Any
    l1_ratio: float


def to_glmnet_scale(
    penalty: Any, l1_ratio: float, y: Any, *, weights: Any = None, intercept: bool = True
) -> GlmnetPenalty:
    """The `lambda_` and `alpha` at which `glmnet(standardize=False)` has the same optimum.

    Gaussian glmnet divides its ridge term by the standard deviation of y, so both numbers change
    unless the penalty is a pure lasso.

    Parameters
    ----------
    penalty : float or array_like
        `ElasticNet`'s `penalty`, which is `alpha` in `elastic_net_regression` and scikit-learn.
    l1_ratio : float
        From 0 (ridge) to 1 (lasso).
    y : array_like
        The response, less any offset.
    weights, intercept
        As for `glmnet`.

    Examples
    --------
    >>> to_glmnet_scale(0.5, 0.5, y=[-3, 3])
    GlmnetPenalty(lambda_=1.0, alpha=0.25)
    """
    share = scalars.number(l1_ratio, "l1_ratio", 0, 1)
    return GlmnetPenalty(*_stretch_ridge(penalty, "penalty", share, _spread(y, weights, intercept)))


def from_glmnet_scale(
    lambda_: Any, alpha: float, y: Any, *, weights: Any = None, intercept: bool = True
) -> TextbookPenalty:
    """The `penalty` and `l1_ratio` with the optimum of `glmnet(standardize=False)`.

    The inverse of `to_glmnet_scale`, which describes the arguments.

    Examples
    --------
    >>> from_glmnet_scale(1.0, 0.5, y=[-4, 4])
    TextbookPenalty(penalty=0.625, l1_ratio=0.8)
    """
    share, spread = scalars.number(alpha, "alpha", 0, 1), _spread(y, weights, intercept)
    return TextbookPenalty(*_stretch_ridge(lambda_, "lambda_", share, 1 / spread))


def _stretch_ridge(penalty: Any, name: str, share: float, multiple: float) -> tuple[Any, float]:
    total = share + (1 - share) * multiple
    stretched = penalties(penalty, name) * total
    return stretched if np.ndim(penalty) else float(stretched[0]), share / total


def _spread(y: Any, weights: Any, intercept: bool) -> float:
    if not np.ndim(y) or not len(y):
        raise ValueError(f"y must be the response, with a value for each row, not {y!r:.60}")
    rows = Rows(len(y), owner="y")
    values = Gaussian().read(rows.vector(y, "y"), None, None, rows).y[0]
    weights = rows.weights(weights)
    if scalars.flag(intercept, "intercept"):
        values = values - values[0 if weights is None else weights.argmax()]
        values -= np.average(values, weights=weights)
    spread = math.sqrt(np.average(values**2, weights=weights))
    if spread == 0:
        raise ValueError("y is constant, so glmnet's scale is not defined for it")
    return spread
