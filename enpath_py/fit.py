"""A fitted path."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ._core.design import linear_predictors
from ._core.interpolation import interpolate
from ._core.path import Models, Path
from ._fitting.likelihoods.base import Likelihood
from ._fitting.problem import ROW_ARGUMENTS, Problem
from ._fitting.relax import Refits, blend, read_gamma
from ._inputs.arrays import penalties
from ._inputs.columns import default_names
from ._inputs.matrix import read_new_matrix
from ._inputs.rows import Rows, one_row
from ._support import scalars, tables
from ._support.threads import Work
from ._support.types import Floats, Ints
from ._support.warnings import ConvergenceWarning, warn

if TYPE_CHECKING:
    import pandas as pd

_PREDICTIONS = ("link", "response", "class", "coefficients", "nonzero")


@dataclass(slots=True)
class Origin:
    """What a fit remembers of the call that made it. It holds none of the rows."""

    likelihood: Likelihood
    arguments: Mapping[str, Any]  # every keyword of `glmnet`, but for those over rows
    row_arguments: tuple[str, ...]  # those that were given
    shape: tuple[int, int]
    names: tuple[Any, ...] | None
    labels: np.ndarray[Any, Any] | None

    @classmethod
    def of(cls, problem: Problem) -> "Origin":
        options, arguments = problem.options, dict(problem.given)
        given = tuple(name for name in ROW_ARGUMENTS if arguments.pop(name) is not None)
        # Our own copies, by position, in place of objects that the caller may change.
        arguments.update(
            lambda_=options.lambda_,
            penalty_factor=options.penalty_factor,
            lower_limits=options.lower,
            upper_limits=options.upper,
            exclude=options.excluded,
            control=options.control,
        )
        x = problem.x
        return cls(problem.likelihood, arguments, given, x.shape, x.names, problem.response.labels)


class GlmnetFit:
    """A regularisation path, as `glmnet` returns it.

    Attributes
    ----------
    lambda_, df, dev_ratio : ndarray
        For each point: the penalty, the number of variables in the model, and the share of the
        null deviance explained.
    nulldev : float
        The null deviance.
    npasses : int
        Passes over the variables, along the whole path.
    jerr : int
        0, or R's code for why the path was cut short.
    """

    def __init__(self, origin: Origin, path: Path, refits: Refits | None = None) -> None:
        self._origin = origin
        self._path = path
        self._refits = refits
        self.lambda_: Floats = path.lambda_
        self.df: Ints = path.df
        self.dev_ratio: Floats = path.dev_ratio
        self.nulldev: float = path.nulldev
        self.npasses: int = path.npasses
        self.jerr: int = path.jerr

    @property
    def family(self) -> Any:
        """The name of the family, or the family object."""
        return self._origin.likelihood.family

    @property
    def nobs(self) -> int:
        """The number of rows of x."""
        return self._origin.shape[0]

    @property
    def dim(self) -> tuple[int, int]:
        """The shape of `beta`."""
        return self._origin.shape[1], len(self.lambda_)

    @property
    def offset(self) -> bool:
        """Whether the fit had an offset, so that predictions need one."""
        return "offset" in self._origin.row_arguments

    @property
    def classnames(self) -> list[Any] | None:
        """The classes, or the responses of an mgaussian fit, in the order of the results."""
        return None if self._origin.labels is None else self._origin.labels.tolist()

    @cached_property
    def feature_names(self) -> list[Any]:
        """The column names of x, or R's V1, V2, ... if it had none."""
        return list(self._origin.names or default_names(self._origin.shape[1]))

    @property
    def a0(self) -> Any:
        """The intercept at each point, with a row for each class or response. None for Cox."""
        likelihood, intercepts = self._origin.likelihood, self._path.models.intercepts
        if not likelihood.has_intercept:
            return None
        return intercepts if likelihood.has_channels else intercepts[0]

    @cached_property
    def beta(self) -> Any:
        """A SciPy CSC array, variables by points; a dict of them by class or response."""
        import scipy.sparse as sp

        models, matrices = self._path.models, []
        for coefficients in models.coefficients:
            nonzero = coefficients != 0
            starts = np.zeros(len(nonzero) + 1, dtype=np.int64)
            nonzero.sum(axis=1).cumsum(out=starts[1:])
            index_type: Any = np.int32 if starts[-1] < 2**31 else np.int64
            rows = np.empty(nonzero.shape, index_type)
            rows[:] = models.columns
            parts = coefficients[nonzero], rows[nonzero], starts.astype(index_type)
            matrices.append(sp.csc_array(parts, shape=self.dim))
        return self._by_channel(matrices)

    @property
    def dfmat(self) -> Ints:
        """The number of non-zero coefficients, classes or responses by points."""
        return np.count_nonzero(self._path.models.coefficients, axis=2)

    @cached_property
    def relaxed(self) -> "GlmnetFit | None":
        """With `relax=True`, the unpenalised refits as a path of their own."""
        return None if self._refits is None else GlmnetFit(self._origin, self._refits.path)

    def deviance(self) -> Floats:
        """The deviance at each point."""
        return (1 - self.dev_ratio) * self.nulldev

    def coef(self, s: Any = None, *, exact: bool = False, gamma: Any = 1, **data: Any) -> Any:
        """The coefficients, with "(Intercept)" first.

        Parameters
        ----------
        s : float or array_like, optional
            Penalties; by default those of the path. Others are interpolated linearly, and clipped
            to the path's range, as R does.
        exact : bool
            Refit at `s` instead. Pass `x=` and `y=` again, and `weights=`, `offset=` and `strata=`
            if the fit had them.
        gamma : float or array_like
            For a relaxed fit: 1 is the penalised fit, and 0 the unpenalised refit.

        Returns
        -------
        Series, DataFrame or dict
            A Series for one `s`, or a DataFrame with a column for each. With several classes or
            responses, a dict of those by label; with several `gamma`, a dict by gamma.
        """
        return self.predict(s=s, type="coefficients", exact=exact, gamma=gamma, **data)

    def predict(
        self,
        newx: Any = None,
        s: Any = None,
        type: str = "link",
        *,
        exact: bool = False,
        newoffset: Any = None,
        gamma: Any = 1,
        n_jobs: int | None = None,
        **data: Any,
    ) -> Any:
        """Predictions for new rows.

        Parameters
        ----------
        newx : array_like, DataFrame or sparse matrix
            Rows to predict for, or one flat row. DataFrame columns are matched by name.
        s, exact, gamma
            As for `coef`.
        type : {"link", "response", "class", "coefficients", "nonzero"}
            The linear predictor, the mean, the class label, `coef`'s result, or the positions
            (from 0) of the variables in the model. The last two need no `newx`.
        newoffset : array_like
            Required if the fit had an offset.
        n_jobs : int, optional
            Threads.

        Returns
        -------
        ndarray
            Rows by penalties, or rows by classes (or responses) by penalties. One `s`, given as a
            number, drops the last axis.
        """
        kind = scalars.choice(type, "type", _PREDICTIONS)
        if np.ndim(gamma):
            same = {"exact": exact, "newoffset": newoffset, "n_jobs": n_jobs, **data}
            values = read_gamma(gamma).tolist()
            return {each: self.predict(newx, s, kind, gamma=each, **same) for each in values}
        if isinstance(s, str):
            raise ValueError(f"s={s!r} is for a cv_glmnet result; a path takes numbers")
        one = s is not None and np.ndim(s) == 0
        at = self.lambda_ if s is None else penalties(s, "s")
        models = self._models(None if s is None else at, scalars.flag(exact, "exact"), gamma, data)
        if kind == "coefficients":
            return self._coefficient_tables(models, at, one)
        if kind == "nonzero":
            return self._nonzero(models, one)
        link = self._link(newx, models, newoffset, n_jobs)
        likelihood = self._origin.likelihood
        if kind == "class":
            classes = likelihood.classify(link)
            assert self._origin.labels is not None
            result = self._origin.labels[classes]
        else:
            result = likelihood.mean(link) if kind == "response" else link
            result = result if likelihood.has_channels else result[:, 0]
        return result[..., 0] if one else result

    def _models(self, s: Floats | None, exact: bool, gamma: Any, data: dict[str, Any]) -> Models:
        path, share = self._path, scalars.number(gamma, "gamma", 0, 1)
        if data:
            scalars.reject_unknown(data, _EXACT_ARGUMENTS, "predict")
        if share < 1 and self._refits is None:
            raise ValueError("gamma needs a relaxed fit; pass relax=True when fitting")
        if s is None:
            return blend(path, self._refits, share)
        if exact and self._refits is None and not np.isin(s, self.lambda_).all():
            problem = self._problem("exact=True", **data, lambda_=np.union1d(s, self.lambda_))
            with Work() as work:
                path = problem.fit(problem.open_design(work), work)
            warn_of(path)
        return interpolate(path.lambda_, blend(path, self._refits, share), s)

    def _problem(self, purpose: str, x: Any = None, y: Any = None, **changes: Any) -> Problem:
        """The problem that this was fitted to, given its rows again."""
        origin = self._origin
        given = {**origin.arguments, **dict.fromkeys(ROW_ARGUMENTS), **changes, "x": x, "y": y}
        missing = [name for name in ("x", "y", *origin.row_arguments) if given[name] is None]
        if missing:
            wanted = ", ".join(f"{name}=" for name in missing)
            if not set(missing) <= {"x", "y", *ROW_ARGUMENTS}:  # options that R did not keep
                purpose += " (whose options can also be stated in read_rds or from_r)"
            raise ValueError(f"{purpose} needs the data that was fitted: pass {wanted} again")
        matrix = read_new_matrix(given.pop("x"), origin.names, origin.shape[1], "x")
        if matrix.shape != origin.shape:
            raise ValueError(f"x has {matrix.shape[0]} rows, but the fit had {origin.shape[0]}")
        matrix.names = origin.names
        return Problem.read(matrix, given.pop("y"), given).with_exclusions(None)

    def _link(self, newx: Any, models: Models, newoffset: Any, n_jobs: int | None) -> Floats:
        origin = self._origin
        if newx is None:
            raise ValueError("newx is missing: pass the rows to predict for")
        if self.offset != (newoffset is not None):
            raise ValueError(
                "the fit had an offset, so newoffset is required"
                if self.offset
                else "newoffset was given, but the fit had no offset"
            )
        x = read_new_matrix(newx, origin.names, origin.shape[1])
        if self.offset and x.shape[0] == 1 and np.ndim(newoffset) < 2:
            newoffset = one_row(newoffset)
        rows = Rows(x.shape[0], x.index, "newx", origin.labels)
        offset = origin.likelihood.read_offset(newoffset, len(models.intercepts), rows, "newoffset")
        with Work(n_jobs) as work:
            link = linear_predictors(x, models, work)
        if offset is not None:
            link += offset.T[:, :, None]
        return link

    def _by_channel(self, values: list[Any]) -> Any:
        if not self._origin.likelihood.has_channels:
            return values[0]
        return dict(zip(self.classnames or (), values, strict=True))

    @cached_property
    def _coefficient_index(self) -> "pd.Index[Any]":
        import pandas as pd

        first = ["(Intercept)"] if self._origin.likelihood.has_intercept else []
        return pd.Index([*first, *self.feature_names], tupleize_cols=False)

    def _coefficient_tables(self, models: Models, s: Floats, one: bool) -> Any:
        import pandas as pd

        index = self._coefficient_index
        tables: list[Any] = []
        first = len(index) - self._origin.shape[1]
        for intercepts, coefficients in zip(models.intercepts, models.coefficients, strict=True):
            values = np.zeros((len(index), len(s)))  # by rows, so that few pages are touched
            values[:first] = intercepts
            values[first + models.columns] = coefficients.T
            if one:
                tables.append(pd.Series(values[:, 0], index.view(), copy=False))
            else:
                columns = pd.Index(s.copy(), name="lambda")
                tables.append(pd.DataFrame(values, index.view(), columns, copy=False))
        return self._by_channel(tables)

    def _nonzero(self, models: Models, one: bool) -> Any:
        nonzero, apart = models.coefficients != 0, self._origin.likelihood.selects_by_channel
        lists = [
            [models.columns[point] for point in channel]
            for channel in (nonzero if apart else [nonzero.any(axis=0)])
        ]
        chosen = [points[0] if one else points for points in lists]
        return self._by_channel(chosen) if apart else chosen[0]

    def _table(self) -> dict[str, Any]:
        table = {"Df": self.df, "%Dev": 100 * self.dev_ratio}
        if self._refits is not None:
            table["%Dev R"] = np.full(len(self.df), np.nan)
            table["%Dev R"][self._refits.points] = 100 * self._refits.path.dev_ratio
        return {**table, "Lambda": self.lambda_}

    def to_frame(self) -> "pd.DataFrame":
        """The printed table, unrounded: `Df`, `%Dev` and `Lambda` for each point."""
        import pandas as pd

        return pd.DataFrame(self._table())

    def audit(self, x: Any, y: Any, **options: Any) -> "pd.DataFrame":
        """How far each point is from the optimum. See `enpath_py.audit`."""
        from ._tools.auditing import audit

        return audit(self, x, y, **options)

    def survfit(self, x: Any, y: Any, **options: Any) -> Any:
        """Survival curves from a Cox fit. See `enpath_py.survfit`."""
        from ._tools.survival import survfit

        return survfit(self, x, y, **options)

    def plot(self, xvar: str = "lambda", **options: Any) -> Any:
        """The coefficient paths. See `enpath_py.plots.plot_path`."""
        from .plots import plot_path

        return plot_path(self, xvar, **options)

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write a file that `enpath_py.load` reads."""
        from ._exchange.saving import save

        save(self, path)

    def _repr_html_(self) -> str:
        return tables.html_table(self.to_frame(), repr(self).partition("\n")[0])

    def __str__(self) -> str:
        columns = {}
        for heading, values in self._table().items():
            is_lambda = heading == "Lambda"
            shown = tables.significant(values, 4) if is_lambda else tables.rounded(values, 2)
            columns[heading] = tables.column(shown, 5)
        return tables.text_table([str(row + 1) for row in range(len(self.df))], columns)

    def __repr__(self) -> str:
        rows, width = self._origin.shape
        return f"GlmnetFit: {self.family}, {rows} rows by {width} columns\n\n{self}"


_EXACT_ARGUMENTS = (
    *("x", "y", *ROW_ARGUMENTS, "penalty_factor", "lower_limits", "upper_limits", "exclude"),
    *("newx", "s", "type", "exact", "newoffset", "gamma", "n_jobs"),  # for suggestions
)


def warn_of(path: Path, prefix: str = "") -> None:
    for note in path.notes:
        warn(prefix + note, ConvergenceWarning)
