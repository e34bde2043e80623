"""The elastic net at one penalty, accepted only on a duality gap recomputed from the data."""

import copy
import os
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._core.design import linear_predictors
from .._core.path import Models
from .._fitting.likelihoods.gaussian import Gaussian
from .._inputs.matrix import Matrix, read_new_matrix, read_training_matrix
from .._inputs.rows import Rows
from .._support import scalars
from .._support.executors import map_on
from .._support.read_only import ReadOnlyArrays
from .._support.threads import Work
from .._support.types import Floats
from .rounds import Settings, solve

_MOST_COPIED_ENTRIES = 1_000_000
_MOST_DRAWS = 1_000_000
_THREADED_FROM_ENTRIES = 30_000  # a smaller fit is mostly Python, which threads cannot share


@dataclass(frozen=True)
class Fitted(ReadOnlyArrays):
    """All that `predict` and `summary` need. It holds none of the rows."""

    coef: Floats
    intercept: float
    names: tuple[Any, ...] | None
    penalty: float
    l1_ratio: float
    duality_gap: float
    duality_gap_tolerance: float
    iterations: int
    objective: float


class _Sample(NamedTuple):
    """What `bootstrap` resamples."""

    x: Matrix
    y: Floats
    settings: Settings
    borrowed_pull: Floats | None  # shows whether an x too large to copy has changed since the fit


class ElasticNet:
    """The elastic net on the textbook scale, with an audited result.

    Minimises ``|r|²/(2n) + penalty * (l1_ratio * |β|₁ + (1 - l1_ratio) * |β|²/2)``, where r is
    the residual. No column is standardised, and y is not rescaled.

    Parameters
    ----------
    penalty : float
        At least 0. This is scikit-learn's `alpha`; `from_glmnet_scale` converts glmnet's lambda.
    l1_ratio : float
        From 0 (ridge) to 1 (lasso).
    tolerance : float
        A fit is accepted only if its duality gap is at most `tolerance` times the sum of squares
        of the centred y.
    max_iterations : int
        The most sweeps of coordinate descent.
    intercept : {"joint", "outcome_mean"}
        "joint" optimises the intercept with the coefficients. "outcome_mean" centres only y, and
        takes its mean as the intercept. That variant is for replicating published work: it
        distorts the slopes of columns whose mean is not 0.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(4)
    >>> x = rng.normal(size=(180, 8))
    >>> y = 0.4 + x[:, :3] @ [1, -0.8, 0.5] + rng.normal(scale=0.5, size=180)
    >>> model = ElasticNet(penalty=0.05, l1_ratio=0.7).fit(x, y)
    >>> model.summary()["coef"][:3].round(3)
    array([ 0.914, -0.809,  0.459])
    >>> model.bootstrap(20, seed=1).shape
    (20, 9)
    """

    _fitted: Fitted | None = None
    _sample: _Sample | None = None

    def __init__(
        self,
        penalty: float = 1.0,
        l1_ratio: float = 0.5,
        tolerance: float = 1e-4,
        max_iterations: int = 1000,
        *,
        intercept: str = "joint",
    ) -> None:
        self.penalty = penalty
        self.l1_ratio = l1_ratio
        self.tolerance = tolerance
        self.max_iterations = max_iterations
        self.intercept = intercept
        self._settings()

    def _settings(self) -> Settings:
        return Settings(
            scalars.number(self.penalty, "penalty"),
            scalars.number(self.l1_ratio, "l1_ratio", 0, 1),
            scalars.number(self.tolerance, "tolerance", strict=True),
            scalars.count(self.max_iterations, "max_iterations"),
            scalars.choice(self.intercept, "intercept", ("joint", "outcome_mean")),
        )

    def fit(self, x: Any, y: Any, *, n_jobs: int | None = None) -> "ElasticNet":
        """Fit to `x` (an array, DataFrame or sparse matrix) and `y`, and return this model.

        Raises
        ------
        ValueError
            If the duality gap is still open after `max_iterations`. After any error the model is
            unfitted, even if an earlier fit had succeeded.
        """
        self._fitted = self._sample = None
        settings = self._settings()
        matrix = read_training_matrix(x)
        rows = Rows(matrix.shape[0], matrix.index)
        outcome = Gaussian().read(rows.vector(y, "y"), None, None, rows).y[0].copy()
        with Work(n_jobs) as work:
            coef, certificate, sweeps = solve(matrix, outcome, None, settings, work)
        if matrix.values.size <= _MOST_COPIED_ENTRIES:
            self._sample = _Sample(Matrix(copy.deepcopy(matrix.values)), outcome, settings, None)
        else:
            self._sample = _Sample(replace(matrix, index=None), outcome, settings, certificate.pull)
        self._fitted = Fitted(
            coef,
            certificate.intercept,
            matrix.names,
            settings.penalty,
            settings.l1_ratio,
            certificate.gap,
            certificate.allowed_gap,
            sweeps,
            certificate.objective,
        )
        return self

    def _require_fit(self) -> Fitted:
        if self._fitted is None:
            raise ValueError("this ElasticNet is not fitted: call fit(x, y) first")
        return self._fitted

    def predict(self, x: Any, *, n_jobs: int | None = None) -> Floats:
        """The fitted value for each row of `x`. DataFrame columns are matched by name."""
        fitted = self._require_fit()
        matrix = read_new_matrix(x, fitted.names, len(fitted.coef), "x")
        used = np.flatnonzero(fitted.coef)
        model = Models(used, np.array([[fitted.intercept]]), fitted.coef[None, None, used])
        with Work(n_jobs) as work:
            return linear_predictors(matrix, model, work)[:, 0, 0]

    def summary(self) -> dict[str, Any]:
        """The estimates and their audit. A penalised fit has no valid standard errors."""
        fitted = self._require_fit()
        return {
            "intercept": fitted.intercept,
            "coef": fitted.coef.copy(),
            "penalty": fitted.penalty,
            "l1_ratio": fitted.l1_ratio,
            "duality_gap": fitted.duality_gap,
            "duality_gap_tolerance": fitted.duality_gap_tolerance,
            "converged": True,
            "iterations": fitted.iterations,
            "termination_reason": "duality gap within tolerance",
            "objective": fitted.objective,
            "inference_available": False,
            "intercept_se": None,
            "coef_se": None,
        }

    def bootstrap(
        self,
        n_bootstrap: int,
        seed: Any = None,
        *,
        n_jobs: int | None = None,
        progress: bool | None = None,
        executor: Any = None,
    ) -> Floats:
        """Fit and audit again on resampled (x, y) pairs, at the same penalty.

        The draws show how stable the estimates are. They are not confidence intervals: they are
        shrunk as the fit is, and ignore how the penalty was chosen.

        Parameters
        ----------
        n_bootstrap : int
            The number of resamples.
        seed : int or numpy.random.Generator, optional
            The same seed gives the same draws, whatever runs them.
        n_jobs : int, optional
            Threads.
        progress : bool, optional
            Show a bar. By default, only on long work in a terminal or notebook.
        executor : Dask client or concurrent.futures.Executor, optional
            Runs the resamples in place of local threads. The data goes to each worker once.

        Returns
        -------
        ndarray
            A row for each resample: the intercept, then the coefficients.

        Raises
        ------
        ValueError
            For the first resample that fails its audit.
        """
        sample = self._unchanged_sample()
        count = scalars.count(n_bootstrap, "n_bootstrap", 1, _MOST_DRAWS)
        try:
            seeds = np.random.default_rng(seed).integers(2**63, size=count).tolist()
        except (TypeError, ValueError) as error:
            message = f"seed must be a whole number of at least 0, or a Generator, not {seed!r:.60}"
            raise type(error)(message) from error
        with Work(n_jobs, progress) as work:
            work.progress.expect(count, "fit")
            small = sample.x.values.size < _THREADED_FROM_ENTRIES
            draws = map_on(executor, _replicate, sample, [*enumerate(seeds)], work, small=small)
        return np.array(draws)

    def _unchanged_sample(self) -> _Sample:
        fitted, sample = self._require_fit(), self._sample
        if sample is None:
            raise ValueError("a saved ElasticNet holds no rows to resample: call fit(x, y) again")
        if (then := sample.borrowed_pull) is not None:
            now = sample.settings.criterion(sample.x, sample.y).certify(fitted.coef).pull
            if not np.abs(now - then).max() <= 1e-9 * np.abs(then).max():
                raise ValueError("x has been changed since the fit: call fit(x, y) again")
        return sample

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write a file that `enpath_py.load` reads. It holds none of the rows."""
        from .._exchange.saving import save

        save(self, path)

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={getattr(self, name)!r}" for name in Settings._fields)
        return f"ElasticNet({arguments})"


def _replicate(sample: _Sample, numbered_seed: tuple[int, int], work: Work) -> Floats:
    number, seed = numbered_seed
    n = len(sample.y)
    counts = np.bincount(np.random.default_rng(seed).integers(n, size=n), minlength=n)
    try:
        solution = solve(sample.x, sample.y, counts.astype(np.float64), sample.settings, work)
    except ValueError as error:
        raise ValueError(f"bootstrap replicate {number} failed: {error}") from error
    return np.append(solution.certificate.intercept, solution.coef)
