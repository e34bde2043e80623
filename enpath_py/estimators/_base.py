"""What the estimators share."""

import numbers
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._fitting.arguments import Arguments, read_arguments, read_fold_arguments
from .._fitting.cv.run import Plan
from .._fitting.likelihoods import BUILT_IN
from .._fitting.problem import Problem
from .._fitting.relax import read_gamma
from .._inputs.arrays import is_sparse, penalties
from .._inputs.matrix import Matrix
from .._inputs.narrow import ELEMENTS
from .._inputs.rows import Rows
from .._support import scalars
from .._support.types import Floats, Ints
from ..cv_fit import Choice, CvFit, read_rule
from ..fit import parts_of
from ._classes import fitting_order, with_class_weights
from ._fitting import fit_splits, fit_whole, named_matrix
from ._splits import Splits, own_stream, read_splits

_AS_X = {"accept_sparse": ("csc", "csr"), "dtype": [*ELEMENTS, bool]}


def _takes_several_responses(family: Any) -> bool:
    if not (isinstance(family, str) and family in BUILT_IN):
        return False
    likelihood = BUILT_IN[family]
    return family == "gaussian" or (likelihood.task == "regression" and likelihood.has_channels)


def tag_targets(tags: Any, family: Any) -> None:
    tags.target_tags.multi_output = _takes_several_responses(family)
    tags.target_tags.positive_only = isinstance(family, str) and family == "poisson"


class GlmnetEstimator(BaseEstimator):  # type: ignore[misc]
    """A parameter that shares its name with an argument of `glmnet` is passed on as it is."""

    def _keep(self, parameters: dict[str, Any]) -> None:
        self.__dict__.update((name, value) for name, value in parameters.items() if name != "self")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def _fit_regression(self, x: Any, y: Any, sample_weight: Any, groups: Any, family: Any) -> None:
        self._forget()
        if is_sparse(y):
            raise TypeError("y must be dense; pass y.toarray()")
        if isinstance(family, str):
            names = [name for name, each in BUILT_IN.items() if each.task == "regression"]
            family = scalars.choice(family, "family", names)
        x, y = self._read(x, y, y_numeric=True, multi_output=_takes_several_responses(family))
        weights = self._weights(sample_weight, x)
        several = np.shape(y)[1:] > (1,)
        family = "mgaussian" if several and family == "gaussian" else family
        intercepts, coefficients = self._fit(x, y, groups, None, family=family, weights=weights)
        self.intercept_: Any = intercepts if several else float(intercepts[0])
        self.coef_ = coefficients if several else coefficients[0]

    def _fit_classes(
        self, x: Any, y: Any, sample_weight: Any, groups: Any, family: str | None = None
    ) -> None:
        self._forget()
        x, labels = self._read(x, y)
        weights = self._weights(sample_weight, x)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        self.classes_ = classes
        family = family or ("multinomial" if len(classes) > 2 else "binomial")
        has_channels = BUILT_IN[family].has_channels
        order = fitting_order(classes, y) if has_channels else np.arange(len(classes))
        places = np.argsort(order)
        factor = pd.Categorical.from_codes(places[codes], pd.Index(classes[order].tolist()))
        weights = with_class_weights(weights, self.class_weight, classes, codes)
        intercepts, coefficients = self._fit(
            x, factor, groups, codes, family=family, weights=weights
        )
        rows = places if has_channels else [0]
        self.intercept_, self.coef_ = intercepts[rows], coefficients[rows]

    def _forget(self) -> None:
        """A fit that fails must not leave the last one in use."""
        for name in ("coef_", "intercept_", "classes_"):
            self.__dict__.pop(name, None)

    def _read(self, *data: Any, **options: Any) -> Any:
        return validate_data(self, *data, ensure_min_samples=2, **_AS_X, **options)

    @staticmethod
    def _weights(sample_weight: Any, x: Any) -> Floats | None:
        rows = Rows(x.shape[0], owner="X")
        if isinstance(sample_weight, numbers.Real):
            sample_weight = np.full(rows.count, sample_weight)
        if sample_weight is None:
            return None
        weights = rows.vector(sample_weight, "sample_weight")
        if not weights.any():
            raise ValueError("every sample_weight is zero; at least one must be positive")
        return rows.weights(weights, "sample_weight")

    def _fit(
        self, x: Any, y: Any, groups: Any, classes: Ints | None, **arguments: Any
    ) -> tuple[Floats, Floats]:
        """Returns the intercepts and coefficients, with a row for each class or response."""
        lambdas = None if self.lambdas is None else penalties(self.lambdas, "lambdas")
        intercept = scalars.flag(self.fit_intercept, "fit_intercept")
        renamed = {"intercept": intercept, "lambda_": lambdas, "progress": False}
        given = read_arguments(self.get_params(deep=False) | renamed | arguments)
        matrix = named_matrix(x, getattr(self, "feature_names_in_", None))
        self.cv_fit_: CvFit | None = None
        if isinstance(self.penalty, str):
            rule = read_rule(self.penalty, "penalty")
            problem = Problem.read(matrix, y, given)
            open_stream = partial(own_stream, self.random_state, self.sample_kind)
            splits = read_splits(self.cv, x, np.asarray(y), groups, classes, open_stream)
            if splits.folds.stream is None and problem.likelihood.version.breaks_auc_ties_at_random:
                splits = splits._replace(folds=splits.folds._replace(stream=open_stream()))
            self._cross_validate(problem, splits, rule)
        else:
            self._fit_at_penalty(matrix, y, given)
        models = parts_of(self.glmnet_fit_).models(np.array([self.lambda_]), self.gamma_)
        return models.intercepts[:, 0], models.over_all(x.shape[1])[:, 0]

    def _cross_validate(self, problem: Problem, splits: Splits, rule: str) -> None:
        own = read_fold_arguments({"type_measure": self.type_measure, "gamma": self.gamma})
        cv = self.cv_fit_ = fit_splits(problem, splits, Plan.read(problem, splits.folds, own))
        self.glmnet_fit_, choice = cv.glmnet_fit, Choice.of(cv, rule)
        self.lambda_: float = choice.lambda_
        self.gamma_: float = choice.gamma

    def _fit_at_penalty(self, matrix: Matrix, y: Any, given: Arguments) -> None:
        self.lambda_ = scalars.number(self.penalty, "penalty")
        gammas = read_gamma(self.gamma) if scalars.flag(self.relax, "relax") else np.ones(1)
        if len(gammas) != 1:
            raise ValueError("with a fixed penalty and relax=True, gamma must be one number")
        self.gamma_ = float(gammas[0])
        lambdas = given["lambda_"]
        lead_in = [] if lambdas is None else lambdas[lambdas > self.lambda_].tolist()
        fit = fit_whole(Problem.read(matrix, y, given | {"lambda_": [*lead_in, self.lambda_]}))
        if len(fit.lambda_) <= len(lead_in):
            raise ValueError(f"the path ended at {fit.lambda_[-1]:g}, before it reached penalty")
        self.glmnet_fit_ = fit

    def _link(self, x: Any) -> Floats:
        """Rows by classes or responses."""
        check_is_fitted(self)
        x = validate_data(self, x, reset=False, **_AS_X)
        return x @ np.atleast_2d(self.coef_).T + self.intercept_

    def _mean(self, link: Floats) -> Floats:
        return parts_of(self.glmnet_fit_).origin.likelihood.mean(link[:, :, None])[:, :, 0]
