"""`enpath`: a small, strict front on the same solver."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._fitting.arguments import MOST_LAMBDAS, read_arguments
from .._fitting.cv.folds import Folds, given_folds
from .._fitting.cv.run import Plan
from .._fitting.problem import Problem
from .._inputs.arrays import penalties
from .._inputs.matrix import read_training_matrix
from .._inputs.rows import Rows
from .._support import scalars, tables
from .._support.keywords import with_hints
from .._support.read_only import ReadOnlyArrays
from .._support.types import Floats
from ..fit import parts_of
from .cross_validation import cross_validate
from .paths import fit_glmnet


@dataclass(frozen=True, eq=False)
class EnpathResult(ReadOnlyArrays):
    """What `enpath` returns.

    Attributes
    ----------
    lambda_, a0 : ndarray
        The penalties and the intercepts.
    beta : ndarray
        Dense, variables by penalties.
    cvm, cvsd : ndarray or None
        The cross-validated mean squared error or binomial deviance, and its standard error.
    lmin, l1se : float or None
        The best penalty, and the largest within one standard error of it.
    """

    lambda_: Floats
    a0: Floats
    beta: Floats
    cvm: Floats | None = None
    cvsd: Floats | None = None
    lmin: float | None = None
    l1se: float | None = None

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write a file that `enpath_py.load` reads."""
        from .._exchange.saving import save

        save(self, path)

    def _repr_html_(self) -> str:
        import pandas as pd

        table = {"lambda": self.lambda_, "a0": self.a0, "df": np.count_nonzero(self.beta, axis=0)}
        title = "EnpathResult"
        if self.cvm is not None:
            table |= {"cvm": self.cvm, "cvsd": self.cvsd}
            title += f": lmin {self.lmin:.4g}, l1se {self.l1se:.4g}"
        return tables.html_table(pd.DataFrame(table), title)


@with_hints()
def enpath(
    x: Any,
    y: Any,
    fam: str = "gaussian",
    alpha: float = 1,
    lambda_: Any = None,
    nlam: int = 100,
    lmr: float | None = None,
    fold: Any = None,
    tol: float = 1e-7,
    maxit: int = 100_000,
) -> EnpathResult:
    """Fit an elastic-net path, and cross-validate it if given folds.

    The numbers are those of `glmnet` and `cv_glmnet`, but nothing is sorted, recoded or drawn.

    Parameters
    ----------
    x : array_like
        Rows by columns; one column is allowed. A constant column keeps a zero coefficient.
    y : array_like
        Numbers, or for "binomial" only 0 and 1.
    fam : {"gaussian", "binomial"}
    alpha : float
        From 0 (ridge) to 1 (lasso).
    lambda_ : array_like, optional
        Penalties, non-negative and decreasing.
    nlam : int
        The most points on an automatic path.
    lmr : float, optional
        The last penalty over the first, strictly between 0 and 1. The default is 1e-4 with more
        rows than columns, and otherwise 0.01.
    fold : array_like, optional
        Each row's fold: whole numbers 1 to K, each used, with K at least 2.
    tol : float
        glmnet's `thresh`.
    maxit : int
        The most passes over the variables, along the whole path.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.r.set_seed(1)
    >>> x = ep.r.rnorm(1000).reshape(5, 200).T
    >>> y = x[:, 0] - 0.5 * x[:, 1] + ep.r.rnorm(200)
    >>> fit = ep.enpath(x, y, nlam=20, fold=[1, 2, 3, 4, 5] * 40)
    >>> round(fit.lmin, 8)
    0.04707722
    >>> fit.beta[:, fit.lambda_ == fit.lmin].ravel().round(7).tolist()
    [0.8700394, -0.4704137, 0.0, 0.0, -0.0208658]
    """
    if not isinstance(fam, str) or fam not in ("gaussian", "binomial"):
        raise ValueError(f"fam must be 'gaussian' or 'binomial', not {fam!r}")
    matrix = read_training_matrix(x)
    row_count, width = matrix.shape
    rows = Rows(row_count, matrix.index)
    y = rows.vector(y, "y")
    if fam == "binomial" and (other := (y != 0) & (y != 1)).any():
        raise ValueError(
            f"a binomial y must be 0 or 1, but is {y[other][0]:g} at row {other.argmax()}"
        )
    if lambda_ is not None and (np.diff(penalties(lambda_, "lambda_", MOST_LAMBDAS)) >= 0).any():
        raise ValueError("lambda_ must be decreasing")
    if lmr is None:
        lmr = 1e-4 if row_count > width else 0.01
    arguments: dict[str, Any] = {
        "family": fam,
        "alpha": alpha,
        "lambda_": lambda_,
        "nlambda": scalars.count(nlam, "nlam", 1, MOST_LAMBDAS),
        "lambda_min_ratio": scalars.number(lmr, "lmr", 0, 1, strict=True),
        "thresh": scalars.number(tol, "tol", strict=True),
        "maxit": scalars.count(maxit, "maxit"),
    }
    given = read_arguments(arguments)
    choices: tuple[Any, ...] = ()
    if fold is None:
        fit = fit_glmnet(matrix, y, given)
    else:
        folds = _numbered_folds(fold, rows)
        plan = Plan("mse" if fam == "gaussian" else "deviance", row_count < 3 * len(folds.rows))
        cv = cross_validate(Problem.read(matrix, y, given), folds, plan)
        fit, choices = cv.glmnet_fit, (cv.cvm, cv.cvsd, cv.lambda_min, cv.lambda_1se)
    return EnpathResult(
        fit.lambda_, fit.a0, parts_of(fit).path.models.over_all(width)[0].T, *choices
    )


def _numbered_folds(fold: Any, rows: Rows) -> Folds:
    folds = given_folds(rows.vector(fold, "fold"), rows, "fold", least=2)
    if folds.labels != list(range(1, len(folds.labels) + 1)):
        found = ", ".join(f"{label:g}" for label in folds.labels[:12])
        raise ValueError(f"fold must hold the whole numbers 1 to K, each used, but holds {found}")
    return folds._replace(labels=[int(label) for label in folds.labels])
