"""`cv_alpha`."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._api.cross_validation import cross_validate_alphas, read_folds, split_arguments
from ..._api.watching import watched
from ..._fitting.arguments import CvKeywords
from ..._inputs.arrays import penalties
from ..._support import tables
from ..._support.read_only import ReadOnlyArrays
from ..._support.types import Floats
from ...cv_fit import Choice, CvFit
from ...fit import parts_of
from ._choices import choice_table

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

MOST_ALPHAS = 10_000


@dataclass(eq=False, repr=False)
class AlphaCv(ReadOnlyArrays):
    """One cross-validation for each alpha, on the same folds, as `cv_alpha` returns them.

    Attributes
    ----------
    alphas : ndarray
    fits : list of CvFit
        In the order of `alphas`. `result[alpha]` looks one up.
    """

    alphas: Floats
    fits: list[CvFit]

    def __getitem__(self, alpha: float) -> CvFit:
        distance = np.abs(self.alphas - alpha)
        if not distance.min() < 1e-12:  # so that 0.3 finds the 0.30000000000000004 of a linspace
            raise KeyError(alpha)
        return self.fits[int(distance.argmin())]

    __iter__ = None  # or Python would iterate by trying the alphas 0, 1, ...

    @property
    def best_alpha(self) -> float:
        """The alpha with the best measure at its `lambda_min`; the first, if several tie."""
        choices = [Choice.of(cv, "min") for cv in self.fits]
        cvm = np.array([curve.cvm[at] for curve, at, _ in choices])
        first = self.fits[0]
        measure = parts_of(first.glmnet_fit).origin.likelihood.measures()[first.type_measure]
        return float(self.alphas[cvm.argmax() if measure.larger_is_better else cvm.argmin()])

    @property
    def best(self) -> CvFit:
        """The cross-validation at `best_alpha`."""
        return self[self.best_alpha]

    @property
    def foldid(self) -> Any:
        """Each row's fold."""
        return self.fits[0].foldid

    def coef(self, s: Any = "lambda.1se", **options: Any) -> Any:
        """`CvFit.coef` at `best_alpha`."""
        return self.best.coef(s, **options)

    def predict(
        self, newx: Any = None, s: Any = "lambda.1se", type: str = "link", **options: Any
    ) -> Any:
        """`CvFit.predict` at `best_alpha`."""
        return self.best.predict(newx, s, type, **options)

    def to_frame(self) -> "pd.DataFrame":
        """For each alpha: the penalty, measure, standard error and model size at both choices."""
        import pandas as pd

        return choice_table(self.fits, pd.Index(self.alphas, name="alpha"))

    def plot(self, **options: Any) -> Any:
        """A curve for each alpha. See `enpath_py.plots.plot_alpha_cv`."""
        from ...plots import plot_alpha_cv

        return plot_alpha_cv(self, **options)

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write a file that `enpath_py.load` reads."""
        from ..._exchange.saving import save

        save(self, path)

    def _title(self) -> str:
        return f"{self.fits[0].name}, best at alpha = {self.best_alpha:g}"

    def _repr_html_(self) -> str:
        return tables.html_table(self.to_frame(), self._title())

    def __str__(self) -> str:
        table = self.to_frame().reset_index().to_string(index=False, float_format="{:.4g}".format)
        return f"{self._title()}\n\n{table}"

    def __repr__(self) -> str:
        return f"AlphaCv: {parts_of(self.fits[0].glmnet_fit).origin.likelihood.title}\n\n{self}"


@watched
def cv_alpha(
    x: Any,
    y: Any,
    family: Any = "gaussian",
    *,
    alphas: Any = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1),
    executor: Any = None,
    **arguments: "Unpack[CvKeywords]",
) -> AlphaCv:
    """Cross-validate each of several values of alpha on the same folds.

    Parameters
    ----------
    x, y, family, **arguments
        As for `cv_glmnet`, but for `alpha`. The folds are drawn once, as it would draw them.
    alphas : array_like
        From 0 (ridge) to 1 (lasso). There can be up to 10,000.
    executor : Dask Client or concurrent.futures.Executor, optional
        Runs the folds, with the same results.

    Returns
    -------
    AlphaCv

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.r.set_seed(1)
    >>> x = ep.r.rnorm(2000).reshape(20, 100).T
    >>> y = 2 * x[:, 0] + ep.r.rnorm(100)
    >>> search = ep.cv_alpha(x, y, alphas=[0, 0.5, 1])
    >>> search.best_alpha
    1.0
    >>> search.predict(x[:3], s="lambda.min").shape
    (3,)
    """
    if "alpha" in arguments:
        raise TypeError("cv_alpha tries each of its alphas=, so it takes no alpha")
    given, own = split_arguments(
        {**arguments, "family": family, "executor": executor}, "cv_alpha", "alphas"
    )
    values = _read_alphas(alphas)
    problem, folds, plan = read_folds(x, y, given, own)
    fits = cross_validate_alphas(problem, values.tolist(), folds, plan, executor)
    return AlphaCv(values, fits)


def _read_alphas(alphas: Any) -> Floats:
    values = penalties(alphas, "alphas").copy()
    if values.max() > 1:
        raise ValueError(f"alphas must be between 0 and 1, not {values.max():g}")
    if len(values) > MOST_ALPHAS:
        raise ValueError(f"alphas may hold at most {MOST_ALPHAS:,} values, not {len(values):,}")
    distinct, times = np.unique(values, return_counts=True)
    if times.max() > 1:
        raise ValueError(f"alphas has {distinct[times.argmax()]:g} more than once")
    return values
