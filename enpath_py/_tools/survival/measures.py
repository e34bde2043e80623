"""Concordance, the partial-likelihood deviance and its gradient."""

from typing import Any

import numpy as np

from ..._core.design import linear_predictors
from ..._core.path import Models
from ..._core.survival import cox_deviance, cox_terms
from ..._fitting.likelihoods.cox import TIES, true_risk_sets
from ..._fitting.likelihoods.cox_response import read_times, with_strata
from ..._fitting.likelihoods.cox_times import Times
from ..._inputs.arrays import as_pandas, is_pandas
from ..._inputs.matrix import read_new_matrix
from ..._inputs.rows import Rows
from ..._support import scalars
from ..._support.threads import Work
from ..._support.types import Floats


def c_index(pred: Any, y: Any, weights: Any = None) -> Any:
    """Harrell's concordance, as R's `Cindex` gives it.

    This is the share of comparable pairs in which the row that fails first has the higher score.
    Equal scores count a half.

    Parameters
    ----------
    pred : array_like
        Risk scores: one a row, or a column for each model.
    y : array_like
        Columns (time, status) or (start, stop, status).
    weights : array_like, optional
        A pair has the product of its rows' weights.

    Returns
    -------
    float or ndarray
        A value for each column of a two-dimensional `pred`. It is NaN if no pair is comparable.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.c_index([3.0, 1.0, 2.0], [[5, 1], [8, 1], [9, 0]])
    0.6666666666666666
    """
    rows, times, weights = _read(y, weights, None)
    values = times.concordance(rows.table(pred, "pred"), weights)
    return values if np.ndim(pred) == 2 else float(values[0])


def coxnet_deviance(
    pred: Any = None,
    y: Any = None,
    x: Any = None,
    offset: Any = None,
    weights: Any = None,
    std_weights: bool = True,
    beta: Any = None,
    cox_ties: str = "breslow",
    *,
    strata: Any = None,
) -> Any:
    """The total deviance of the Cox partial likelihood, as R's `coxnet.deviance` gives it.

    Parameters
    ----------
    pred : array_like, optional
        Linear predictors: one a row, or a column for each model. By default they are `x @ beta`,
        or 0 without those.
    y : array_like
        Columns (time, status) or (start, stop, status).
    x, beta : array_like, optional
        In place of `pred`. A `beta` from `fit.coef` is matched to a DataFrame's columns by name.
    offset, weights, strata : array_like, optional
        As for `glmnet`.
    std_weights : bool
        Whether the weights are rescaled to mean 1.
    cox_ties : {"breslow", "efron"}

    Returns
    -------
    float or ndarray
        A value for each column of a two-dimensional `pred` or `beta`.

    Examples
    --------
    >>> import enpath_py as ep
    >>> round(ep.coxnet_deviance(y=[[5, 1], [8, 1], [9, 0]]), 6)  # 2 log(3 * 2)
    3.583519
    """
    ties = scalars.choice(cox_ties, "cox_ties", TIES)
    rows, times, weights = _read(y, weights, strata)
    if pred is not None:
        link = rows.table(pred, "pred")
    elif x is None and beta is None:
        link = np.zeros((rows.count, 1))
    else:
        link = _product(x, beta, rows)
    if offset is not None:
        link = link + rows.vector(offset, "offset")[:, None]
    if scalars.flag(std_weights, "std_weights"):
        weights = weights / weights.mean()
    values = cox_deviance(true_risk_sets(times, ties), times.status, weights, link)[0]
    return values if np.ndim(beta if pred is None else pred) == 2 else float(values[0])


def coxgrad(
    eta: Any,
    y: Any,
    w: Any = None,
    std_weights: bool = True,
    diag_hessian: bool = False,
    cox_ties: str = "breslow",
    *,
    strata: Any = None,
) -> Any:
    """The gradient of the log partial likelihood in `eta`, as R's `coxgrad` gives it.

    Parameters
    ----------
    eta : array_like
        The linear predictor of each row.
    y : array_like
        Columns (time, status) or (start, stop, status).
    w, strata : array_like, optional
        Weights and strata, as for `glmnet`.
    std_weights : bool
        Whether the weights are rescaled to sum to 1.
    diag_hessian : bool
        Also return the diagonal of the Hessian of the deviance, as glmnet 5.0 does. With Efron
        ties it is an approximation.
    cox_ties : {"breslow", "efron"}

    Returns
    -------
    ndarray or tuple
        The gradient, or `(gradient, diagonal)`.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.coxgrad([0, 0], [[5, 1], [8, 0]]).tolist()
    [0.25, -0.25]
    """
    ties = scalars.choice(cox_ties, "cox_ties", TIES)
    rows, times, weights = _read(y, w, strata, "w")
    if scalars.flag(std_weights, "std_weights"):
        weights = weights / weights.sum()
    link = rows.vector(eta, "eta")
    terms = cox_terms(true_risk_sets(times, ties), times.status, weights, link)
    both = scalars.flag(diag_hessian, "diag_hessian")
    return (terms.score, 2 * terms.weight) if both else terms.score


def _read(y: Any, weights: Any, strata: Any, name: str = "weights") -> tuple[Rows, Times, Floats]:
    if np.ndim(y) == 0 or len(y) == 0:
        raise ValueError("y is missing: pass columns (time, status) or (start, stop, status)")
    rows = Rows(len(y), owner="y")
    times = read_times(y, rows)
    if strata is not None:
        times = with_strata(times, strata, rows)[0]
    checked = rows.weights(weights, name)
    return rows, times, np.ones(rows.count) if checked is None else checked


def _product(x: Any, beta: Any, rows: Rows) -> Floats:
    if x is None or beta is None:
        raise ValueError("x and beta must be given together")
    if np.ndim(beta) == 0:
        raise ValueError("beta must have an entry for each column of x, not be a single value")
    coefficients = Rows(np.shape(beta)[0]).table(beta, "beta")
    labelled = is_pandas(beta, "Series") or is_pandas(beta, "DataFrame")
    by_name = labelled and not is_pandas(beta.index, "RangeIndex")
    names = tuple(beta.index) if by_name and is_pandas(as_pandas(x), "DataFrame") else None
    matrix = read_new_matrix(x, names, len(coefficients), "x")
    rows.check(x, matrix.shape, "x")
    used = np.flatnonzero(coefficients.any(axis=1))
    models = Models(used, np.zeros((1, coefficients.shape[1])), coefficients[used].T[None])
    with Work() as work:
        return linear_predictors(matrix, models, work)[:, 0]
