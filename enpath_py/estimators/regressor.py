"""`GlmnetRegressor`."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import RegressorMixin

from .._support.types import Floats
from ..r.stream import SampleKind
from ._base import GlmnetEstimator, tag_targets


class GlmnetRegressor(RegressorMixin, GlmnetEstimator):  # type: ignore[misc]
    """Lasso or elastic-net regression, with the penalty chosen as `cv_glmnet` chooses it.

    Parameters
    ----------
    penalty : {"lambda.1se", "lambda.min"} or float
        The largest penalty within one standard error of the best, or the best. A number is
        glmnet's lambda, and is fitted without cross-validation.
    alpha : float
        As in glmnet, the mix from 0 (ridge) to 1 (lasso). scikit-learn calls it `l1_ratio`.
    family : str or family object
        Any but those for classes or survival. "gaussian" with several columns in y is "mgaussian".
    cv : int, splitter, iterable of (train, test) or array_like
        A number of random folds, any splits, or a fold label for each row.
    type_measure : str
        As for `cv_glmnet`.
    lambdas : array_like, optional
        `glmnet`'s `lambda_`. With a fixed `penalty`, those above it are the path that leads there.
    fit_intercept : bool
        `glmnet`'s `intercept`.
    nlambda, lambda_min_ratio, standardize, penalty_factor, lower_limits, upper_limits, exclude
        As for `glmnet`.
    relax, gamma
        As for `cv_glmnet`. With a fixed `penalty`, `gamma` is one number.
    thresh, maxit, control, reference, n_jobs
        As for `glmnet`.
    random_state : int, RandomState or None
        For random folds. An int gives those of R after `set.seed(random_state)`.
    sample_kind : {"Rejection", "Rounding"}
        "Rounding" gives the folds of R before 3.6. The sampler of `ep.r` has no effect.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,), or (n_targets, n_features) for several responses
    intercept_ : float, or ndarray of shape (n_targets,)
    lambda_, gamma_ : float
        The penalty in use, and the blend, which is 1 unless `relax`.
    glmnet_fit_ : GlmnetFit
        The whole path.
    cv_fit_ : CvFit or None
        The cross-validation, unless `penalty` was a number.
    n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> import numpy as np
    >>> x = np.random.RandomState(0).normal(size=(100, 5))
    >>> model = GlmnetRegressor(random_state=1).fit(x[:, :4], 3 * x[:, 0] + x[:, 4])
    >>> np.flatnonzero(model.coef_)
    array([0])
    """

    def __init__(
        self,
        penalty: str | float = "lambda.1se",
        *,
        alpha: float = 1.0,
        family: Any = "gaussian",
        cv: Any = 10,
        type_measure: str = "default",
        nlambda: int = 100,
        lambda_min_ratio: float | None = None,
        lambdas: Any = None,
        standardize: bool = True,
        fit_intercept: bool = True,
        penalty_factor: Any = None,
        lower_limits: Any = None,
        upper_limits: Any = None,
        exclude: Any = None,
        relax: bool = False,
        gamma: Any = (0, 0.25, 0.5, 0.75, 1),
        thresh: float | None = None,
        maxit: int | None = None,
        control: Mapping[str, Any] | None = None,
        reference: str | None = None,
        random_state: Any = None,
        sample_kind: SampleKind = "Rejection",
        n_jobs: int | None = None,
    ) -> None:
        self._keep(locals())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tag_targets(tags, self.family)
        return tags

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> "GlmnetRegressor":
        """Fit the path and choose the penalty. Rows with equal `groups` share a fold."""
        self._fit_regression(X, y, sample_weight, groups, self.family)
        return self

    def predict(self, X: Any) -> Floats:
        """The fitted mean, on the scale of y. It is flat if there is one response."""
        mean = self._mean(self._link(X))
        return mean[:, 0] if mean.shape[1] == 1 else mean
