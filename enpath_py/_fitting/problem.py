"""Checked data and options, from which any number of paths are fitted."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from .._core.design import Design
from .._core.fit import CoreProblem, fit_path
from .._core.path import Path
from .._inputs.arrays import as_pandas
from .._inputs.matrix import Matrix, read_training_matrix
from .._inputs.rows import Rows
from .._support.threads import Work
from .._support.types import Ints
from .arguments import Arguments
from .likelihoods import read_family
from .likelihoods.base import Likelihood, Response, Training
from .options import Options, call_exclude, read_options, with_excluded

_LEAST_THREADED_SECONDS = 2.5e-4


@dataclass(slots=True)
class Problem:
    is_spread: ClassVar[bool] = False  # over Dask's workers
    x: Matrix
    likelihood: Likelihood
    response: Response
    options: Options
    given: Arguments
    given_y: Any
    path_seconds: float | None = field(default=None, kw_only=True)  # of one on all the rows

    @classmethod
    def read(cls, x: Any, y: Any, given: Arguments) -> "Problem":
        likelihood = read_family(given)
        matrix = read_training_matrix(x)
        options = read_options(given, matrix)
        rows = Rows(matrix.shape[0], matrix.index)
        response = likelihood.read(y, rows.weights(given["weights"]), given["offset"], rows)
        if given["strata"] is not None:
            response = likelihood.stratified(response, given["strata"], rows)
        return cls(matrix, likelihood.for_data(matrix, response), response, options, given, y)

    @property
    def is_small(self) -> bool:
        """Whether a path takes about as long as the Python around it, so threads would not pay."""
        if self.path_seconds is not None:
            return self.path_seconds < _LEAST_THREADED_SECONDS
        entries = self.x.size * len(self.response.y)
        return bool(entries < (30_000 if self.likelihood.is_least_squares else 2_000))

    @property
    def data_shape(self) -> tuple[int, int]:
        """Of the user's x, which this problem's rows may only stand for."""
        return self.x.shape

    def for_the_data(self, path: Path) -> Path:
        """A path on this problem's rows, as the path on the user's."""
        return path

    def open_design(self, work: Work) -> Design:
        return Design.open(
            self.x,
            work,
            weights=self.response.weights,
            standardize=self.options.standardize,
            **self.likelihood.design_options(self.response, self.options),
        )

    def fit(self, design: Design, work: Work, **overrides: Any) -> Path:
        """The path on the design's rows. `overrides` replace settings of the core."""
        options, likelihood = self.options, self.likelihood
        excluded, factor = options.excluded, options.penalty_factor
        assert options.exclude_function is None
        if factor is not None and not (factor.any() or (excluded is not None and excluded.any())):
            raise ValueError("every penalty_factor is 0 or less; at least one must be positive")
        training = Training(self.x, design.left_out, excluded)
        problem = likelihood.core_problem(self.response, options, training)
        problem.intercept = options.intercept and likelihood.has_intercept
        problem.penalty_factor, problem.excluded = factor, excluded
        problem.lower, problem.upper = options.lower, options.upper
        settings = self._settings(design.row_count)
        if problem.custom is not None:
            settings["tests_maxit_late"] = likelihood.version.reweighting_tests_maxit_late
        path = self.solve(design, problem, settings | overrides, work)
        if path.unsolved_first is not None and likelihood.version.keeps_faults:
            path = replace(path, lambda_=path.lambda_in_r, unsolved_first=None)
        return likelihood.finish(path, self.response, options, training)

    def solve(
        self, design: Design, problem: CoreProblem, settings: dict[str, Any], work: Work
    ) -> Path:
        return fit_path(design, problem, settings, work)

    def _settings(self, row_count: int) -> dict[str, Any]:
        options, likelihood = self.options, self.likelihood
        settings = options.control.copy()
        fdev = settings.pop("fdev")
        # A coefficient held at 0 can stall the path for a while, so R then lets it run on.
        if options.lower is not None and not (options.lower.all() and np.all(options.upper)):
            fdev = 0
        ratio = options.lambda_min_ratio
        if ratio is None:
            ratio = 0.01 if row_count < self.x.shape[1] else 1e-4
        settings["alpha"] = options.alpha
        settings["nlambda"] = options.nlambda
        settings["lambda"] = options.lambda_
        settings["lambda_step"] = likelihood.lambda_step(ratio, options)
        settings["tests_maxit_late"] = likelihood.version.tests_maxit_late
        settings["accepts_rises"] = likelihood.version.accepts_rises
        settings["counts_excluded_factors"] = likelihood.version.counts_excluded_factors
        settings["gain_rule"] = likelihood.gain_rule
        settings["min_gain"] = fdev * likelihood.gain_multiple
        likelihood.adjust_settings(settings, options)
        return settings

    def with_exclusions(self, left_out: Ints | None) -> "Problem":
        """The problem to fit: an `exclude` function is asked afresh for each set of rows."""
        function = self.options.exclude_function
        if function is None:
            return self
        rows = np.arange(self.x.shape[0])
        if left_out is not None:
            rows = np.delete(rows, left_out)
        # Indexing copies, so the function cannot change the caller's arrays.
        x, y = self.x.values[rows], as_pandas(self.given_y)
        if self.x.names is not None and not self.x.is_sparse:
            import pandas as pd

            index = None if self.x.index is None else self.x.index[rows]
            x = pd.DataFrame(x, index, list(self.x.names), copy=False)
        y = y.iloc[rows] if hasattr(y, "iloc") else np.asarray(y)[rows]
        weights = self.given["weights"]
        weights = (
            np.ones(len(rows)) if weights is None else np.asarray(weights, float).ravel()[rows]
        )
        excluded = with_excluded(
            self.options.excluded, call_exclude(function, x, y, weights), self.x
        )
        return replace(
            self, options=replace(self.options, excluded=excluded, exclude_function=None)
        )
