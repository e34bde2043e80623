"""How far models are from meeting the KKT conditions of glmnet's criterion.

Everything is recomputed from the data in NumPy. Nothing here calls the core.
"""

from typing import Any

import numpy as np

from .._core.path import Models
from .._fitting.likelihoods.base import Training
from .._fitting.problem import Problem
from .._support.types import Floats

_BLOCK_ENTRIES = 2_000_000
_AT_LIMIT = 1 - 1e-12


class Conditions:
    """The criterion in its working units: standardised columns, and weights that sum to 1."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        x, response, options = problem.x.values, problem.response, problem.options
        likelihood = problem.likelihood
        training = Training(problem.x, None, options.excluded)
        self._weights = training.weights(response)
        self._weights /= self._weights.sum()
        self._has_intercept = options.intercept and likelihood.has_intercept
        self._is_glm = not isinstance(likelihood.family, str)
        self._is_grouped = not likelihood.selects_by_channel

        self._means, spreads = _column_moments(x, self._weights)
        excluded = np.zeros(x.shape[1], bool) if options.excluded is None else options.excluded
        self._eligible = (spreads > 0) & ~excluded
        self._scales = np.where(options.standardize & (spreads > 0), spreads, 1)
        factor = 1.0 if options.penalty_factor is None else options.penalty_factor
        self._factor = np.where(~self._eligible if self._is_glm else excluded, 1, factor)
        self._factor /= self._factor.mean()

        units = likelihood.penalty_units(response, options, self._weights)
        self._y_units, self._ridge_unit = units.y[:, None, None], units.ridge

    def working(self, coefficients: Floats, columns: Any = slice(None)) -> Floats:
        """Coefficients of those columns, in the units in which they are penalised."""
        return coefficients * self._scales[columns] / self._y_units

    def violations(self, models: Models, lambda_: Floats) -> Floats:
        """For each model, the largest part of a gradient that the penalty leaves unbalanced."""
        x = self._problem.x.values
        used = x if len(models.columns) == x.shape[1] else x[:, models.columns]
        size = max(1, _BLOCK_ENTRIES // (max(x.shape) * len(models.intercepts)))
        result = np.empty(len(lambda_))
        for first in range(0, len(lambda_), size):
            points = np.arange(first, min(first + size, len(lambda_)))
            result[points] = self._violations(models.take(points), used, lambda_[points, None])
        return result

    def _violations(self, models: Models, used: Any, lambda_: Floats) -> Floats:
        x, options = self._problem.x.values, self._problem.options
        channels, points = models.intercepts.shape
        link = used @ models.coefficients.reshape(channels * points, -1).T
        score = self._score(link.reshape(-1, channels, points) + models.intercepts)
        gradient = (score.reshape(-1, channels * points).T @ x).reshape(channels, points, -1)
        total = score.sum(axis=0)[:, :, None] * self._has_intercept
        gradient = (gradient - total * self._means) / self._scales / self._y_units

        beta = models.over_all(x.shape[1])
        working, penalty = self.working(beta), lambda_ * self._factor
        lasso, sizes = penalty * options.alpha, self._size(working)
        pull = gradient - penalty * (1 - options.alpha) / self._ridge_unit * working
        pull -= lasso * working / np.where(sizes > 0, sizes, 1)
        if options.lower is not None and options.upper is not None:
            pull[(pull < 0) & (beta <= options.lower * _AT_LIMIT)] = 0
            pull[(pull > 0) & (beta >= options.upper * _AT_LIMIT)] = 0
        excess = (self._size(pull) - lasso * (sizes == 0)) * (self._eligible | (sizes > 0))
        return np.maximum(excess.max(axis=(0, 2)), np.abs(total / self._y_units).max(axis=(0, 2)))

    def _size(self, values: Floats) -> Floats:
        """Of each coefficient, or of each group of them that is penalised as one."""
        sizes = np.abs(values)
        return np.hypot.reduce(sizes, axis=0, keepdims=True) if self._is_grouped else sizes

    def _score(self, link: Floats) -> Floats:
        """Minus the derivative of the loss by the link: rows by channels by models."""
        response, likelihood = self._problem.response, self._problem.likelihood
        if response.offset is not None:
            link += response.offset.T[:, :, None]
        with np.errstate(all="ignore"):
            score = likelihood.score(response, self._weights, link)
        score[self._weights == 0] = 0
        return score


def _column_moments(x: Any, weights: Floats) -> tuple[Floats, Floats]:
    """Means and standard deviations. The latter is exactly 0 for a constant column."""
    rows, width = np.flatnonzero(weights), x.shape[1]
    if isinstance(x, np.ndarray):
        blocks = np.array_split(rows, 1 + x.size // _BLOCK_ENTRIES)
        first = x[rows[0]]
        means = first + sum(weights[block] @ (x[block] - first) for block in blocks)
        return means, np.sqrt(sum(weights[block] @ (x[block] - means) ** 2 for block in blocks))
    x = x[rows]
    counts, share = np.diff(x.indptr), weights[rows][x.indices]
    column = np.repeat(np.arange(width), counts)
    of_zeros = np.maximum(1 - np.bincount(column, share, width), 0) * (counts < len(rows))
    first = x[[0]].toarray()[0]
    means = first - of_zeros * first + np.bincount(column, share * (x.data - first[column]), width)
    squares = np.bincount(column, share * (x.data - means[column]) ** 2, width)
    return means, np.sqrt(squares + of_zeros * means**2)
