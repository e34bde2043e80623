"""The elastic net, lasso and ridge on the textbook scale, in NumPy, for one target or many."""

import os
from typing import Any, NamedTuple

import numpy as np

from .._inputs.arrays import NotNumericError, as_pandas, is_pandas
from .._inputs.matrix import Matrix, read_matrix
from .._inputs.rows import Rows
from .._support import scalars
from .._support.read_only import read_only
from .._support.tables import html_table
from .._support.types import Floats
from .._support.warnings import ConvergenceWarning, warn
from .acceleration import many_targets, one_target
from .gradient_steps import GradientStep, GramStep, ResidualStep
from .moments import Moments, measure
from .ridge import solve_ridge
from .spectrum import eigenvalue_bound

_MOST_DENSIFIED_ENTRIES = 100_000_000
_LEAST_SCALE = 1e-150  # a smaller column cannot be squared, and counts as constant


class _Estimates(NamedTuple):
    coef: Any
    intercept: Any


class RegressionResult(_Estimates):
    """Predict with ``X @ coef + intercept``. The arrays are read-only.

    Attributes
    ----------
    coef : ndarray
        (p,) for a flat Y, and otherwise (p, targets).
    intercept : float or ndarray
        One number for a flat Y, and otherwise (targets,).
    """

    __slots__ = ()

    def __new__(cls, coef: Any, intercept: Any) -> "RegressionResult":
        return super().__new__(cls, read_only(coef), read_only(intercept))

    def _repr_html_(self) -> str:
        import pandas as pd

        values = np.concatenate([[self.intercept], self.coef])
        table = pd.DataFrame(values, ["(Intercept)", *range(len(self.coef))])
        return html_table(table.add_prefix("target "), "RegressionResult")

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write a file that `enpath_py.load` reads."""
        from .._exchange.saving import save

        save(self, path)


def elastic_net_regression(
    X: Any,
    Y: Any,
    alpha: float = 1.0,
    l1_ratio: float = 0.5,
    *,
    fit_intercept: bool = True,
    max_iter: int = 10_000,
    tol: float | None = None,
) -> RegressionResult:
    """Fit the elastic net by FISTA with adaptive restart.

    For each target, minimises ``|r|²/(2n) + alpha * (l1_ratio * |β|₁ + (1 - l1_ratio) * |β|²/2)``,
    where r is the residual. No column is standardised, and Y is not rescaled. Each column has its
    own step length, so their units do not slow the method.

    Parameters
    ----------
    X : array_like or DataFrame
        Rows by columns, without physical units. A sparse matrix is made dense, up to 10⁸ entries.
    Y : array_like
        (n,) or (n, targets). Each target is its own problem.
    alpha : float
        The penalty, at least 0. It is not glmnet's `alpha`.
    l1_ratio : float
        From 0 (ridge) to 1 (lasso).
    fit_intercept : bool
        Whether X and Y are centred to give an unpenalised intercept.
    max_iter : int
        The most proximal steps.
    tol : float, optional
        With W the proximal step from the extrapolated point Z, and g = Lip * (Z - W), a target is
        done once ``max|g| <= tol * max|X'y| / n``, and the same holds with each column's entries
        divided by its scale. The default is 1e-8, or 1e-7 for float32. With 0 every iteration
        runs, unless one lands on an exact minimiser. Otherwise a problem with no lasso term is
        solved as by `ridge_regression`.

    Returns
    -------
    RegressionResult
        In float32 if X and Y both are.

    Warns
    -----
    ConvergenceWarning
        If the iterations run out, unless `tol` is 0.

    Examples
    --------
    >>> coef, intercept = elastic_net_regression([[0], [1], [2], [3]], [1, 3, 5, 7], alpha=0.5)
    >>> coef.round(6), round(float(intercept), 6)
    (array([1.5]), 1.75)
    """
    alpha, l1_ratio = scalars.number(alpha, "alpha"), scalars.number(l1_ratio, "l1_ratio", 0, 1)
    try:
        max_iter = scalars.count(max_iter, "max_iter")
        tol = None if tol is None else scalars.number(tol, "tol")
    except TypeError as error:
        raise NotNumericError(*error.args) from None
    data = _Data.read(X, Y, fit_intercept)
    if tol is None:
        tol = 1e-7 if data.dtype is np.float32 else 1e-8
    lasso, ridge = alpha * l1_ratio, alpha * (1 - l1_ratio)
    if lasso == 0 and tol > 0:  # steps of unequal length would miss the solution of least norm
        return data.result(solve_ridge(data.x, data.moments, ridge))
    coef, unfinished = _descend(data.moments, lasso, ridge, tol, max_iter)
    if unfinished and tol > 0:
        which = "" if data.is_flat else f" for {unfinished} of {len(coef)} targets"
        warn(
            f"FISTA did not converge in max_iter={max_iter} iterations{which}; raise max_iter, "
            "tol or alpha, or drop columns of X that nearly repeat others",
            ConvergenceWarning,
        )
    return data.result(coef)


def lasso_regression(
    X: Any,
    Y: Any,
    alpha: float = 1.0,
    *,
    fit_intercept: bool = True,
    max_iter: int = 10_000,
    tol: float | None = None,
) -> RegressionResult:
    """`elastic_net_regression` with ``l1_ratio=1``.

    Examples
    --------
    >>> lasso_regression([[0], [1], [2], [3]], [1, 3, 5, 7], alpha=0.5).coef.round(6)
    array([1.6])
    """
    return elastic_net_regression(
        X, Y, alpha, 1.0, fit_intercept=fit_intercept, max_iter=max_iter, tol=tol
    )


def ridge_regression(
    X: Any, Y: Any, alpha: float = 1.0, *, fit_intercept: bool = True
) -> RegressionResult:
    """`elastic_net_regression` with ``l1_ratio=0``, in closed form.

    Minimises ``|r|²/(2n) + alpha * |β|²/2``, so scikit-learn's `Ridge` needs n times this `alpha`.
    With ``alpha=0`` it gives the least-squares solution of least norm.

    Examples
    --------
    >>> ridge_regression([[0], [1], [2], [3]], [1, 3, 5, 7], alpha=1.25).coef.round(6)
    array([1.])
    """
    alpha = scalars.number(alpha, "alpha")
    data = _Data.read(X, Y, fit_intercept)
    return data.result(solve_ridge(data.x, data.moments, alpha))


def _descend(
    moments: Moments, lasso: float, ridge: float, tol: float, max_iter: int
) -> tuple[Floats, int]:
    """The coefficients, targets by columns, and how many targets did not converge.

    It overwrites `moments.held`.
    """
    n, pulls = moments.rows, np.abs(moments.products) / moments.rows
    largest = pulls.max(axis=1, keepdims=True)
    if largest.max() <= lasso:
        return np.zeros(pulls.shape), 0
    scales = np.sqrt(moments.squares / n)
    scales[scales < _LEAST_SCALE] = scales.max()
    held = moments.held
    held /= scales if moments.is_wide else scales * scales[:, None]
    curvature = eigenvalue_bound(held @ held.T if moments.is_wide else held) / n
    # The iterates are the coefficients times `units`, the root of each column's Lipschitz constant.
    lipschitz = curvature * scales**2 + ridge
    units = np.sqrt(lipschitz)
    shrink, decay, threshold = scales / units, 1 - ridge / lipschitz, lasso / units
    largest_scaled = (pulls / scales).max(axis=1, keepdims=True)
    limits = np.minimum(largest, largest_scaled * scales) * (tol / units)
    chosen = 0 if len(pulls) == 1 else slice(None)
    step: GradientStep
    if moments.is_wide:
        held *= shrink
        step = ResidualStep(held, moments.y[chosen], 1 / n, decay, threshold)
    else:
        held *= shrink * shrink[:, None]
        step = GramStep(held, moments.products[chosen] / units, 1 / n, decay)
    iterate = one_target if len(pulls) == 1 else many_targets
    coef, unfinished = iterate(step, threshold, limits[chosen], max_iter)
    return np.atleast_2d(coef / units), unfinished


class _Data(NamedTuple):
    x: Floats
    moments: Moments
    is_flat: bool
    dtype: Any  # of the result

    @classmethod
    def read(cls, x: Any, y: Any, fit_intercept: bool) -> "_Data":
        centre = scalars.flag(fit_intercept, "fit_intercept")
        is_single = _is_float32(x)
        matrix = read_matrix(x, "X")
        n, p = matrix.shape
        targets = Rows(n, matrix.index, "X").table(y, "Y")
        if not (p and targets.size):
            raise ValueError(f"X and Y must not be empty, but have shapes {n, p} and {np.shape(y)}")
        if matrix.is_sparse:
            if n * p > _MOST_DENSIFIED_ENTRIES:
                raise ValueError(
                    f"a sparse X is made dense here, up to {_MOST_DENSIFIED_ENTRIES:,} entries, "
                    f"but it has {n * p:,}; ElasticNet keeps it sparse"
                )
            matrix = Matrix(matrix.values.toarray(), matrix.names, matrix.index)
        dtype = np.float32 if is_single and _is_float32(y) else np.float64
        return cls(matrix.floats, measure(matrix, targets, centre), np.ndim(y) == 1, dtype)

    def result(self, coef: Floats) -> RegressionResult:
        intercept = (self.moments.y_mean - coef @ self.moments.x_mean).astype(self.dtype)
        coef = np.ascontiguousarray(coef[0] if self.is_flat else coef.T, self.dtype)
        return RegressionResult(coef, intercept[0] if self.is_flat else intercept)


def _is_float32(value: Any) -> bool:
    if type(value) is np.ndarray:
        return value.dtype.char == "f"
    value = as_pandas(value)
    kinds = value.dtypes if is_pandas(value, "DataFrame") else [getattr(value, "dtype", None)]
    return all(getattr(getattr(kind, "numpy_dtype", kind), "char", "") == "f" for kind in kinds)
