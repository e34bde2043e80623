"""A fitted path."""

import os
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

import numpy as np

from ._core.design import linear_predictors
from ._core.path import Models, Path
from ._fitting.arguments import DataKeywords
from ._fitting.origin import Origin, Parts
from ._fitting.relax import Refits, read_gamma
from ._inputs.arrays import is_dask, penalties
from ._inputs.matrix import default_names, read_new_matrix
from ._inputs.rows import Rows, one_row
from ._support import keywords, scalars, tables
from ._support.read_only import read_only
from ._support.threads import Work
from ._support.types import Floats, Ints
from ._support.warnings import ConvergenceWarning, warn

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csc_array
    from typing_extensions import Unpack

Coefficients: TypeAlias = "pd.Series[float] | pd.DataFrame | dict[Any, Coefficients]"
Prediction: TypeAlias = "np.ndarray[Any, Any] | list[Ints] | Coefficients | dict[Any, Prediction]"
RowPrediction: TypeAlias = Literal["link", "response", "class"]

_PREDICTIONS = ("link", "response", "class", "coefficients", "nonzero")


class RefitKeywords(DataKeywords, total=False):
    """The data that `exact=True` needs again."""

    x: Any
    y: Any


_R_PREDICT = (
    ("newx", "s", "type", "exact", "newoffset"),
    ("gamma", *RefitKeywords.__annotations__),
)
_PREDICT_ARGUMENTS = (*_R_PREDICT[0], *_R_PREDICT[1], "n_jobs")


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
        path.lock()
        if refits is not None:
            refits.path.lock()
        self._origin, self._path, self._refits = origin, path, refits
        self.lambda_: Floats = path.lambda_
        self.df: Ints = path.df
        self.dev_ratio: Floats = path.dev_ratio
        self.nulldev: float = path.nulldev
        self.npasses: int = path.npasses
        self.jerr: int = path.jerr

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(parts_of(self))

    @property
    def family(self) -> Any:
        """The name of the family, or the family object."""
        return self._origin.likelihood.family

    @property
    def nobs(self) -> int:
        """The number of rows of x."""
        return self._origin.shape[0]

    @property
    def rounds(self) -> int | None:
        """The rounds over Dask data, for all the folds together. None if it made no rounds."""
        return self._path.rounds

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

    @property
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

    @property
    def beta(self) -> "csc_array | dict[Any, csc_array]":
        """A SciPy CSC array, variables by points; a dict of them by class or response."""
        import scipy.sparse as sp

        return self._by_channel([sp.csc_array(each, shape=self.dim) for each in self._compressed])

    @cached_property
    def _compressed(self) -> list[tuple[Any, ...]]:
        models, matrices = self._path.models, []
        for coefficients in models.coefficients:
            nonzero = coefficients != 0
            starts = np.zeros(len(nonzero) + 1, dtype=np.int64)
            nonzero.sum(axis=1).cumsum(out=starts[1:])
            index_type: Any = np.int32 if starts[-1] < 2**31 else np.int64
            rows = np.empty(nonzero.shape, index_type)
            rows[:] = models.columns
            parts = coefficients[nonzero], rows[nonzero], starts.astype(index_type)
            matrices.append(tuple(map(read_only, parts)))
        return matrices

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

    def coef(
        self, s: Any = None, *, exact: bool = False, gamma: Any = 1, **data: "Unpack[RefitKeywords]"
    ) -> Coefficients:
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
            A Series for one number as `s`, or as the fit's `lambda_`; otherwise a DataFrame with a
            column for each penalty. With several classes or responses, a dict of those by label;
            with several `gamma`, a dict by gamma.
        """
        return self._predict(None, s, "coefficients", exact, None, gamma, None, data)

    @overload
    def predict(
        self,
        newx: Any,
        s: Any = None,
        type: RowPrediction = "link",
        *,
        exact: bool = False,
        newoffset: Any = None,
        gamma: float = 1,
        n_jobs: int | None = None,
        **data: "Unpack[RefitKeywords]",
    ) -> np.ndarray[Any, Any]: ...

    @overload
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
        **data: "Unpack[RefitKeywords]",
    ) -> Prediction: ...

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
        **data: "Unpack[RefitKeywords]",
    ) -> Prediction:
        """Predictions for new rows.

        Parameters
        ----------
        newx : array_like, DataFrame or sparse matrix
            Rows to predict for, or one flat row. DataFrame columns are matched by name. Dask data
            gives a lazy result.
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
            Rows by penalties, or rows by classes (or responses) by penalties. One number as `s`,
            or as the fit's `lambda_`, drops the last axis.
        """
        kind = scalars.choice(type, "type", _PREDICTIONS)
        return self._predict(newx, s, kind, exact, newoffset, gamma, n_jobs, data)

    def _predict(
        self,
        newx: Any,
        s: Any,
        kind: str,
        exact: Any,
        newoffset: Any,
        gamma: Any,
        n_jobs: Any,
        data: RefitKeywords,
    ) -> Any:
        if data:
            keywords.reject_unknown(data, _PREDICT_ARGUMENTS, "predict", _R_PREDICT)
        if np.ndim(gamma):
            return {
                each: self._predict(newx, s, kind, exact, newoffset, each, n_jobs, data)
                for each in read_gamma(gamma).tolist()
            }
        if isinstance(s, str):
            raise ValueError(f"s={s!r} is for a cv_glmnet result; a path takes numbers")
        one = self._origin.has_one_penalty if s is None else np.ndim(s) == 0
        at = self.lambda_ if s is None else penalties(s, "s")
        parts = self._refitted(at, data) if scalars.flag(exact, "exact") else parts_of(self)
        models = parts.models(None if s is None else at, gamma)
        if kind == "coefficients":
            return self._coefficient_tables(models, at, one)
        if kind == "nonzero":
            return self._nonzero(models, one)
        if is_dask(newx):
            from ._fitting.dask.predicting import predict_lazily

            self._require_offset(newoffset)
            of_block = partial(self._for_rows, models, kind, one, 1)
            labels = self.classnames if one and kind != "class" else None
            return predict_lazily(of_block, newx, newoffset, len(models.intercepts), labels)
        return self._for_rows(models, kind, one, n_jobs, newx, newoffset)

    def _for_rows(
        self, models: Models, kind: str, one: bool, n_jobs: Any, newx: Any, newoffset: Any
    ) -> Any:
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

    def _refitted(self, s: Floats, data: RefitKeywords) -> Parts:
        if self._refits is not None or np.isin(s, self.lambda_).all():
            return parts_of(self)
        problem = self._origin.problem("exact=True", **data, lambda_=np.union1d(s, self.lambda_))
        with Work() as work:
            path = problem.fit(problem.open_design(work), work)
        warn_of(path)
        return Parts(self._origin, path)

    def _require_offset(self, newoffset: Any) -> None:
        if self.offset != (newoffset is not None):
            raise ValueError(
                "the fit had an offset, so newoffset is required"
                if self.offset
                else "newoffset was given, but the fit had no offset"
            )

    def _link(self, newx: Any, models: Models, newoffset: Any, n_jobs: int | None) -> Floats:
        origin = self._origin
        if newx is None:
            raise ValueError("newx is missing: pass the rows to predict for")
        self._require_offset(newoffset)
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
        return pd.Index(_made_unique([*first, *self.feature_names]), tupleize_cols=False)

    def _coefficient_tables(self, models: Models, s: Floats, one: bool) -> Any:
        import pandas as pd

        index = self._coefficient_index
        frames: list[Any] = []
        first = len(index) - self._origin.shape[1]
        for intercepts, coefficients in zip(models.intercepts, models.coefficients, strict=True):
            values = np.zeros((len(index), len(s)))  # by rows, so that few pages are touched
            values[:first] = intercepts
            values[first + models.columns] = coefficients.T
            if one:
                frames.append(pd.Series(values[:, 0], index.view(), copy=False))
            else:
                columns = pd.Index(s.copy(), name="lambda")
                frames.append(pd.DataFrame(values, index.view(), columns, copy=False))
        return self._by_channel(frames)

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
        return (
            f"GlmnetFit: {self._origin.likelihood.title}, {rows} rows by {width} columns\n\n{self}"
        )


def parts_of(fit: GlmnetFit) -> Parts:
    """The one way for a tool to look inside a fit."""
    return Parts(fit._origin, fit._path, fit._refits)


def _made_unique(labels: list[Any]) -> list[Any]:
    """As R's `make.unique`: a label that repeats, as a kept "(Intercept)" does, gets .1, .2, ..."""
    taken = set(labels)
    if len(taken) == len(labels):
        return labels
    repeats: dict[Any, int] = {}
    for at, label in enumerate(labels):
        if label in repeats:
            while labels[at] in taken:
                repeats[label] += 1
                labels[at] = f"{label}.{repeats[label]}"
            taken.add(labels[at])
        repeats.setdefault(label, 0)
    return labels


def warn_of(path: Path, prefix: str = "") -> None:
    for note in path.notes:
        warn(prefix + note, ConvergenceWarning)
