"""`GlmnetClassifier`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import log_expit, log_softmax
from sklearn.base import ClassifierMixin

from .._support.types import Floats
from ..r.stream import SampleKind
from ._base import GlmnetEstimator


class GlmnetClassifier(ClassifierMixin, GlmnetEstimator):  # type: ignore[misc]
    """Penalised logistic regression: "binomial" for two classes, and "multinomial" for more.

    It has the parameters and attributes of `GlmnetRegressor`, but for `family`, and these.

    Parameters
    ----------
    type_multinomial : {"ungrouped", "grouped"}
        Whether a variable enters for all the classes at once.
    class_weight : dict or "balanced", optional
        Multiplies `sample_weight`. "balanced" gives every class the same total weight.

    Attributes
    ----------
    classes_ : ndarray
        Sorted, as in scikit-learn.
    coef_ : ndarray of shape (n_classes, n_features)
        With two classes it has one row, which is for the second.
    intercept_ : ndarray of shape (n_classes,) or (1,)

    Examples
    --------
    >>> import numpy as np
    >>> x = np.random.RandomState(0).normal(size=(100, 3))
    >>> y = np.where(2 * x[:, 0] + x[:, 2] > 0, "yes", "no")
    >>> GlmnetClassifier(random_state=1).fit(x[:, :2], y).predict([[2, 0], [-2, 0]]).tolist()
    ['yes', 'no']
    """

    def __init__(
        self,
        penalty: str | float = "lambda.1se",
        *,
        alpha: float = 1.0,
        type_multinomial: str = "ungrouped",
        class_weight: Any = None,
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

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> "GlmnetClassifier":
        """Fit the path and choose the penalty. Rows with equal `groups` share a fold."""
        self._fit_classes(X, y, sample_weight, groups)
        return self

    def decision_function(self, X: Any) -> Floats:
        """The linear predictor: a column for each class, or flat for the second of two."""
        link = self._link(X)
        return link[:, 0] if link.shape[1] == 1 else link

    def predict(self, X: Any) -> Any:
        """The most probable class."""
        link = self.decision_function(X)
        return self.classes_[(link > 0).astype(np.intp) if link.ndim == 1 else link.argmax(axis=1)]

    def predict_proba(self, X: Any) -> Floats:
        """Rows by classes, in the order of `classes_`."""
        return self._mean(_for_each_class(self._link(X)))

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`, which stays finite where that underflows."""
        link = _for_each_class(self._link(X))
        return log_expit(link) if link.shape[1] == 2 else log_softmax(link, axis=1)


def _for_each_class(link: Floats) -> Floats:
    return np.hstack([-link, link]) if link.shape[1] == 1 else link
