"""`GlmnetClassifier`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_expit, log_softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from .._inputs.rows import Rows
from .._support.types import Floats, Ints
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
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self._keep(locals())

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> "GlmnetClassifier":
        """Fit the path and choose the penalty. Rows with equal `groups` share a fold."""
        x, labels, weights = self._read(X, y, sample_weight)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        order = _fitting_order(self.classes_, y)
        places = np.argsort(order)
        factor = pd.Categorical.from_codes(places[codes], pd.Index(self.classes_[order].tolist()))
        family = "multinomial" if len(order) > 2 else "binomial"
        weights = self._with_class_weights(weights, labels, codes)
        intercepts, coefficients = self._fit(
            x, factor, groups, codes, family=family, weights=weights
        )
        rows = places if family == "multinomial" else [0]
        self.intercept_, self.coef_ = intercepts[rows], coefficients[rows]
        return self

    def _with_class_weights(self, weights: Floats | None, labels: Any, codes: Ints) -> Any:
        if self.class_weight is None:
            return weights
        by_class = compute_class_weight(self.class_weight, classes=self.classes_, y=labels)
        if weights is not None and self.class_weight == "balanced":
            totals = np.bincount(codes, weights)
            by_class = totals.mean() / np.where(totals > 0, totals, 1)
        combined = by_class[codes] * (1 if weights is None else weights)
        return Rows(len(codes)).weights(combined, "class_weight")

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


def _fitting_order(classes: Any, y: Any) -> Ints:
    """A multinomial fit cycles over the classes, so R's digits need R's order of them."""
    if len(classes) <= 2:
        return np.arange(len(classes))
    place = {label: at for at, label in enumerate(classes.tolist())}
    is_factor = getattr(getattr(y, "dtype", None), "name", "") == "category"
    column = y if is_factor else classes
    levels = Rows(len(column)).labels(column, "y")[1].tolist()
    return np.array([place[level] for level in levels if level in place])
