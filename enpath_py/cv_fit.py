"""The result of cross-validation."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from ._fitting.cv.scoring import choose
from ._support import scalars, tables
from ._support.read_only import ReadOnlyArrays
from ._support.types import Floats, Ints
from .fit import Coefficients, GlmnetFit, Prediction, RefitKeywords, RowPrediction, parts_of

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

RULES = ("min", "1se")


class PredictKeywords(RefitKeywords, total=False):
    exact: bool
    newoffset: Any
    n_jobs: int | None


@dataclass(eq=False, repr=False)
class CvCurve(ReadOnlyArrays):
    """The cross-validated measure along a path.

    Attributes
    ----------
    lambda_, cvm, cvsd, nzero : ndarray
        For each point: the penalty, the mean measure, its standard error, and the number of
        variables in the fit to all the rows.
    index_min, index_1se : int
        The positions, from 0, of `lambda_min` and `lambda_1se`.
    """

    lambda_: Floats
    cvm: Floats
    cvsd: Floats
    nzero: Ints
    index_min: int
    index_1se: int

    @property
    def cvup(self) -> Floats:
        """`cvm + cvsd`."""
        return self.cvm + self.cvsd

    @property
    def cvlo(self) -> Floats:
        """`cvm - cvsd`."""
        return self.cvm - self.cvsd

    @property
    def lambda_min(self) -> float:
        """The largest penalty with the best `cvm`."""
        return float(self.lambda_[self.index_min])

    @property
    def lambda_1se(self) -> float:
        """The largest penalty whose `cvm` is within one standard error of the best."""
        return float(self.lambda_[self.index_1se])

    def to_frame(self) -> "pd.DataFrame":
        """The curve, with a row for each penalty."""
        import pandas as pd

        fields = ("cvm", "cvsd", "cvup", "cvlo", "nzero")
        return pd.DataFrame(
            {"lambda": self.lambda_, **{name: getattr(self, name) for name in fields}}
        )

    def _repr_html_(self) -> str:
        return tables.html_table(self.to_frame(), "CvCurve")


@dataclass(eq=False)
class RelaxedCv:
    """Cross-validation over both the penalty and gamma.

    Attributes
    ----------
    statlist : dict
        A `CvCurve` for each gamma.
    gamma_min, gamma_1se : float
        With `lambda_min` and `lambda_1se`, the two choices over all the pairs.
    index_min, index_1se : int
        Their positions, from 0, within the curves of those gammas.
    """

    statlist: dict[float, CvCurve]
    gamma_min: float
    gamma_1se: float
    index_min: int
    index_1se: int

    @classmethod
    def of(cls, curves: dict[float, CvCurve], larger_is_better: bool) -> "RelaxedCv":
        gamma = np.repeat(list(curves), [len(curve.cvm) for curve in curves.values()])
        index = np.concatenate([np.arange(len(curve.cvm)) for curve in curves.values()])
        lambda_, cvm, cvsd = (
            np.concatenate([getattr(curve, name) for curve in curves.values()])
            for name in ("lambda_", "cvm", "cvsd")
        )
        order = np.lexsort((-gamma, -lambda_))
        chosen = order[list(choose(cvm[order], cvsd[order], larger_is_better))]
        return cls(curves, *gamma[chosen].tolist(), *index[chosen].tolist())

    @property
    def gamma(self) -> Floats:
        """The values of gamma that were tried."""
        return np.array(list(self.statlist))

    @property
    def lambda_min(self) -> float:
        """The penalty of the best pair."""
        return float(self.statlist[self.gamma_min].lambda_[self.index_min])

    @property
    def lambda_1se(self) -> float:
        """The largest penalty of a pair within one standard error of the best."""
        return float(self.statlist[self.gamma_1se].lambda_[self.index_1se])

    @property
    def nzero_min(self) -> int:
        """The number of variables at `lambda_min`."""
        return int(self.statlist[self.gamma_min].nzero[self.index_min])

    @property
    def nzero_1se(self) -> int:
        """The number of variables at `lambda_1se`."""
        return int(self.statlist[self.gamma_1se].nzero[self.index_1se])

    def _repr_html_(self) -> str:
        import pandas as pd

        choices = {
            field: {rule: getattr(self, f"{field}_{rule}") for rule in ("min", "1se")}
            for field in ("gamma", "lambda", "nzero")
        }
        return tables.html_table(pd.DataFrame(choices), "RelaxedCv")


@dataclass(eq=False, repr=False)
class CvFit(CvCurve):
    """A cross-validated path, as `cv_glmnet` returns it. It has all that a `CvCurve` has, and:

    Attributes
    ----------
    glmnet_fit : GlmnetFit
        The path on all the rows.
    type_measure, name : str
        The measure that was used, and R's label for it.
    foldid : ndarray
        Each row's fold.
    fit_preval : ndarray or None
        With `keep=True`, each row's linear predictor from the fit that left it out, shaped as
        `predict` shapes it. For a relaxed fit, a dict of those by gamma.
    relaxed : RelaxedCv or None
        With `relax=True`. The other fields are then those of gamma = 1.
    """

    glmnet_fit: GlmnetFit
    type_measure: str
    name: str
    foldid: Any
    fit_preval: Any = None
    relaxed: RelaxedCv | None = None

    def coef(
        self, s: Any = "lambda.1se", *, gamma: Any = None, **options: "Unpack[PredictKeywords]"
    ) -> Coefficients:
        """`GlmnetFit.coef` at "lambda.1se", "lambda.min" or given penalties."""
        result: Any = self.predict(s=s, type="coefficients", gamma=gamma, **options)
        return result

    @overload
    def predict(
        self,
        newx: Any,
        s: Any = "lambda.1se",
        type: RowPrediction = "link",
        *,
        gamma: float | str | None = None,
        **options: "Unpack[PredictKeywords]",
    ) -> np.ndarray[Any, Any]: ...

    @overload
    def predict(
        self,
        newx: Any = None,
        s: Any = "lambda.1se",
        type: str = "link",
        *,
        gamma: Any = None,
        **options: "Unpack[PredictKeywords]",
    ) -> Prediction: ...

    def predict(
        self,
        newx: Any = None,
        s: Any = "lambda.1se",
        type: str = "link",
        *,
        gamma: Any = None,
        **options: "Unpack[PredictKeywords]",
    ) -> Prediction:
        """`GlmnetFit.predict` at "lambda.1se", "lambda.min" or given penalties.

        For a relaxed fit, `gamma` is a number, "gamma.min" or "gamma.1se". By default it is the
        one chosen along with `s`, or "gamma.1se" when `s` is a number.
        """
        rule = read_rule(s if isinstance(s, str) else "lambda.1se")
        s = Choice.of(self, rule).lambda_ if isinstance(s, str) else s
        if isinstance(gamma, str) and self.relaxed is not None:
            rule, gamma = read_rule(gamma, "gamma", "gamma"), None
        gamma = Choice.of(self, rule).gamma if gamma is None else gamma
        return self.glmnet_fit.predict(newx, s, type, gamma=gamma, **options)

    def audit(self, x: Any, y: Any, **options: Any) -> "pd.DataFrame":
        """How far each point of the path is from the optimum. See `enpath_py.audit`."""
        from ._tools.auditing import audit

        return audit(self, x, y, **options)

    def survfit(self, x: Any, y: Any, **options: Any) -> Any:
        """Survival curves from a Cox fit. See `enpath_py.survfit`."""
        from ._tools.survival import survfit

        return survfit(self, x, y, **options)

    def plot(self, **options: Any) -> Any:
        """The curve with its error bars. See `enpath_py.plots.plot_cv`."""
        from .plots import plot_cv

        return plot_cv(self, **options)

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write a file that `enpath_py.load` reads."""
        from ._exchange.saving import save

        save(self, path)

    def _repr_html_(self) -> str:
        import pandas as pd

        return tables.html_table(pd.DataFrame(self._table(), ["min", "1se"]), self.name)

    def _table(self) -> dict[str, list[Any]]:
        """The two choices: min, then 1se."""
        rows = []
        for curve, at, gamma in (Choice.of(self, rule) for rule in RULES):
            row: dict[str, Any] = {}
            if self.relaxed is not None:
                row = {"Gamma": gamma, "Index ": list(self.relaxed.statlist).index(gamma) + 1}
            row |= {"Lambda": curve.lambda_[at], "Index": at + 1, "Measure": curve.cvm[at]}
            rows.append(row | {"SE": curve.cvsd[at], "Nonzero": curve.nzero[at]})
        return {heading: [row[heading] for row in rows] for heading in rows[0]}

    def __str__(self) -> str:
        columns = {name: tables.column(cells, 4) for name, cells in self._table().items()}
        return f"Measure: {self.name}\n\n{tables.text_table(['min', '1se'], columns)}"

    def __repr__(self) -> str:
        return f"CvFit: {parts_of(self.glmnet_fit).origin.likelihood.title}\n\n{self}"


def read_rule(value: Any, name: str = "s", of: str = "lambda") -> str:
    """One of `RULES`, from "lambda.min" or "lambda.1se" in any spelling."""
    return scalars.choice(value, name, [f"{of}.{rule}" for rule in RULES]).partition(".")[2]


class Choice(NamedTuple):
    """The point that a rule chooses: over every gamma, if the fit is relaxed."""

    curve: CvCurve
    at: int
    gamma: float

    @classmethod
    def of(cls, cv: CvCurve, rule: str) -> "Choice":
        relaxed = cv.relaxed if isinstance(cv, CvFit) else None
        at = getattr(relaxed or cv, f"index_{rule}")
        if relaxed is None:
            return cls(cv, at, 1.0)
        gamma = getattr(relaxed, f"gamma_{rule}")
        return cls(relaxed.statlist[gamma], at, gamma)

    @property
    def lambda_(self) -> float:
        return float(self.curve.lambda_[self.at])
