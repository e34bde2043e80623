"""`GlmnetSelector`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pandas.api.types import infer_dtype
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags
from sklearn.utils.validation import check_is_fitted

from .._fitting.likelihoods import BUILT_IN
from .._inputs.arrays import as_pandas, is_pandas
from .._support import scalars
from .._support.types import Bools
from ..r.stream import SampleKind
from ._base import GlmnetEstimator, tag_targets


class GlmnetSelector(SelectorMixin, GlmnetEstimator):  # type: ignore[misc]
    """Keeps the variables that glmnet selects: those with any coefficient that is not 0.

    It has the parameters and attributes of `GlmnetRegressor` and `GlmnetClassifier`, and these.

    Parameters
    ----------
    family : str or family object
        Any of `glmnet`'s. "auto" takes text, booleans and categoricals for classes, a structured
        array for survival times, and one column of numbers for "gaussian", as R does. So classes
        that are coded as numbers need "binomial" or "multinomial".
    cox_ties : {"breslow", "efron"}
        As for `glmnet`.

    Examples
    --------
    >>> import numpy as np
    >>> x = np.random.RandomState(0).normal(size=(100, 5))
    >>> y = 3 * x[:, 0] - x[:, 2] + x[:, 4]
    >>> GlmnetSelector(random_state=1).fit(x[:, :4], y).get_feature_names_out().tolist()
    ['x0', 'x2']
    """

    def __init__(
        self,
        penalty: str | float = "lambda.1se",
        *,
        alpha: float = 1.0,
        family: Any = "auto",
        type_multinomial: str = "ungrouped",
        class_weight: Any = None,
        cox_ties: str = "breslow",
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
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        likelihood = BUILT_IN.get(self.family) if isinstance(self.family, str) else None
        if likelihood is not None and likelihood.task == "classes":
            tags.classifier_tags = ClassifierTags(multi_class=likelihood.has_channels)
        return tags

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, strata: Any = None
    ) -> "GlmnetSelector":
        """Fit the path and choose the penalty. Rows with equal `groups` share a fold.

        For a Cox model, `y` and `strata` are as for `glmnet`.
        """
        self._forget()
        family, task = _family_and_task(self.family, y)
        if strata is not None and task != "survival":
            raise ValueError("strata is only for family='cox'")
        if self.class_weight is not None and task != "classes":
            raise ValueError("class_weight needs classes: pass family='binomial' or 'multinomial'")
        if task == "classes":
            self._fit_classes(X, y, sample_weight, groups, family)
        elif task == "survival":
            x = self._read(X)
            given = {"weights": self._weights(sample_weight, x), "strata": as_pandas(strata)}
            self.coef_ = self._fit(x, as_pandas(y), groups, None, family=family, **given)[1][0]
        else:
            self._fit_regression(X, y, sample_weight, groups, family)
        return self

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.asarray(np.atleast_2d(self.coef_).any(axis=0))


def _family_and_task(family: Any, y: Any) -> tuple[Any, str]:
    """The family is None for classes whose number will decide it."""
    if not isinstance(family, str):
        return family, "regression"
    family = scalars.choice(family, "family", ("auto", *BUILT_IN))
    if family != "auto":
        return family, BUILT_IN[family].task
    y = as_pandas(y)
    values = np.asarray(y)
    if values.dtype.names:
        return "cox", "survival"
    if values.shape[1:] > (1,):
        raise ValueError(
            "y has several columns: pass family='cox' if they are times and a status, or "
            "family='mgaussian' if they are responses"
        )
    column = y.iloc[:, 0] if is_pandas(y, "DataFrame") else y
    is_factor = getattr(getattr(column, "dtype", None), "name", "") == "category"
    if is_factor or infer_dtype(values.ravel()) in ("string", "boolean"):
        return None, "classes"
    return "gaussian", "regression"
