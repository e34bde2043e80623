"""What the regressor and the classifier share."""

import numbers
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from .._fitting.arguments import Arguments, read_arguments, read_fold_arguments
from .._fitting.cv.run import Plan
from .._fitting.problem import Problem
from .._fitting.relax import read_gamma
from .._inputs.arrays import penalties
from .._inputs.matrix import Matrix
from .._inputs.rows import Rows
from .._support import scalars
from .._support.types import Floats, Ints
from ..cv_fit import Choice, CvFit, read_rule
from ..fit import parts_of
from ._fitting import fit_splits, fit_whole, named_matrix
from ._splits import Splits, read_splits

_AS_X = {"accept_sparse": ("csc", "csr"), "dtype": np.float64}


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

    def _read(self, x: Any, y: Any, sample_weight: Any, **options: Any) -> tuple[Any, Any, Any]:
        self.__dict__.pop("coef_", None)  # a fit that fails must not leave the last one in use
        x, y = validate_data(self, x, y, ensure_min_samples=2, **_AS_X, **options)
        if isinstance(sample_weight, numbers.Real):
            sample_weight = np.full(len(y), sample_weight)
        if sample_weight is None:
            return x, y, None
        rows = Rows(len(y), owner="X")
        weights = rows.vector(sample_weight, "sample_weight")
        if not weights.any():
            raise ValueError("every sample_weight is zero; at least one must be positive")
        return x, y, rows.weights(weights, "sample_weight")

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
            splits = read_splits(self.cv, x, np.asarray(y), groups, classes, self.random_state)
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
