"""What `train` returns."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.design import linear_predictors
from .._core.path import Models
from .._fitting.likelihoods.base import Likelihood
from .._inputs.matrix import Matrix
from .._support import scalars, tables
from .._support.read_only import ReadOnlyArrays
from .._support.threads import Work
from .._support.types import Floats, Ints
from ..fit import GlmnetFit, parts_of
from .predictors import Predictors, read_na_action
from .preprocess import PreProcess
from .resamples import Resample

if TYPE_CHECKING:
    import pandas as pd

Table = dict[Any, np.ndarray[Any, Any]]


def class_chances(likelihood: Likelihood, link: Floats) -> Floats:
    """Rows by classes by models, with two classes too."""
    means = likelihood.mean(link)
    return means if means.shape[1] > 1 else np.concatenate([1 - means, means], axis=1)


def link_at(models: Models, x: Matrix, work: Work) -> Floats:
    """For one model. As in R, a missing value matters only where a coefficient is not 0."""
    if x.is_sparse or not (missing := np.isnan(x.values)).any():
        return linear_predictors(x, models, work)
    link = linear_predictors(Matrix(np.where(missing, 0, x.values)), models, work)
    used = models.columns[models.coefficients.any(axis=(0, 1))]
    link[missing[:, used].any(axis=1)] = np.nan
    return link


@dataclass(frozen=True, eq=False, repr=False)
class Train(ReadOnlyArrays):
    """A tuned model, as `train` returns it.

    Attributes
    ----------
    glmnet_fit : GlmnetFit
        R's ``finalModel``: the path on all the rows, at the best alpha. Its columns are those
        left by the formula and by `pre_process`, on the scale that they give.
    metric : str
        The column of `results` that chose the model.
    maximize : bool
        Whether its largest value is the best.
    resampling : str
        In caret's words, such as "Cross-Validated (10 fold)".
    """

    glmnet_fit: GlmnetFit
    metric: str
    maximize: bool
    resampling: str
    _alpha: float
    _lambda: float
    _classifies: bool
    _predictors: Predictors
    _data_shape: tuple[int, int]  # rows given, and predictors before the formula expands them
    _selection: str
    _resamples: list[Resample]
    _results: Table
    _resample: Table | None
    _pred: Table | None
    _fitted: Floats | None  # the link of the training rows, by channel

    @property
    def results(self) -> "pd.DataFrame":
        """A row for each candidate: `alpha`, `lambda`, each metric's mean, and then each SD."""
        return _frame(self._results)

    @property
    def best_tune(self) -> "pd.Series[float]":
        """The chosen `alpha` and `lambda`."""
        import pandas as pd

        return pd.Series([self._alpha, self._lambda], ["alpha", "lambda"])

    @property
    def resample(self) -> "pd.DataFrame | None":
        """The scores of each resample. None for "LOOCV" and "none", as in R."""
        return None if self._resample is None else _frame(self._resample)

    @property
    def pred(self) -> "pd.DataFrame | None":
        """With `save_predictions` or "LOOCV", the held-out predictions. `rowIndex` is from 0."""
        return None if self._pred is None else _frame(self._pred)

    @property
    def index(self) -> dict[str, Ints]:
        """The positions of the rows that each resample fitted, which `train_control` takes."""
        return {each.name: each.rows(self.glmnet_fit.nobs) for each in self._resamples}

    @property
    def levels(self) -> list[Any] | None:
        """The classes, or None for a numeric outcome."""
        return self.glmnet_fit.classnames if self._classifies else None

    @property
    def pre_process(self) -> PreProcess | None:
        """The columns that were `kept`, and the `mean`, `std` and `median` of each."""
        return self._predictors.pre_process

    def coef(self) -> Any:
        """The coefficients at the chosen lambda, on the scale of the preprocessed columns.

        This is R's ``coef(m$finalModel, m$bestTune$lambda)``: a Series, or with more than two
        classes a dict of them.
        """
        return self.glmnet_fit.coef(self._lambda)

    def predict(self, newdata: Any = None, type: str = "raw", *, na_action: str = "na.omit") -> Any:
        """Predictions at the chosen alpha and lambda.

        Parameters
        ----------
        newdata : DataFrame, array_like or sparse matrix, optional
            Raw rows, like those given to `train`. Columns are matched by name. By default, the
            training rows.
        type : {"raw", "prob"}
            Numbers or classes; or the probability of each class.
        na_action : {"na.omit", "na.pass", "na.fail"}
            For a formula. As in R, incomplete rows are dropped by default, even if the model
            imputes. A row that is kept and not imputed gets NaN, or None for a class.

        Returns
        -------
        Series, ndarray or DataFrame
            "raw" gives a Series with the index of a pandas `newdata`, and otherwise an array.
            "prob" gives a DataFrame with a column for each class.
        """
        import pandas as pd

        wants_chances = scalars.choice(type, "type", ("raw", "prob")) == "prob"
        if wants_chances and not self._classifies:
            raise ValueError("type='prob' needs classes, but the outcome was numeric")
        link, index = self._link(newdata, read_na_action(na_action))
        origin = parts_of(self.glmnet_fit).origin
        likelihood, labels = origin.likelihood, origin.labels
        if wants_chances:
            return pd.DataFrame(class_chances(likelihood, link)[:, :, 0], index, self.levels)
        if not self._classifies:
            values = np.array(likelihood.mean(link)[:, 0, 0])
        else:
            assert labels is not None
            values = labels[likelihood.classify(link)[:, 0]]
            if (unknown := np.isnan(link[:, 0, 0])).any():
                values = np.where(unknown, np.array(None), values)
        return values if index is None else pd.Series(values, index)

    def _link(self, newdata: Any, na_action: str) -> tuple[Floats, Any]:
        if newdata is None:
            if self._fitted is None:
                raise ValueError("newdata is missing: pass the rows to predict for")
            return self._fitted[:, :, None], None
        x = self._predictors.read(newdata, na_action)
        if x.shape[1] != self.glmnet_fit.dim[0]:  # the core trusts the width
            raise ValueError("the model is damaged: its preprocessing does not suit its fit")
        with Work() as work:
            return link_at(self._models(), x, work), x.index

    def _models(self) -> Models:
        return parts_of(self.glmnet_fit).models(np.array([self._lambda]))

    def var_imp(self, scale: bool = True) -> "pd.DataFrame":
        """R's ``varImp(m)$importance``: the absolute coefficients, from 0 to 100 if `scale`.

        The column is "Overall", or with more than two classes there is one for each.
        """
        import pandas as pd

        fit = self.glmnet_fit
        sizes = np.abs(self._models().over_all(fit.dim[0])[:, 0].T)
        if scalars.flag(scale, "scale"):
            sizes -= sizes.min()
            with np.errstate(invalid="ignore"):
                sizes = sizes / sizes.max() * 100
        index = pd.Index(fit.feature_names, tupleize_cols=False)
        return pd.DataFrame(sizes, index, ["Overall"] if sizes.shape[1] == 1 else self.levels)

    def plot(self, **options: Any) -> Any:
        """The metric over the grid. See `enpath_py.plots.plot_train`."""
        from ..plots import plot_train

        return plot_train(self, **options)

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write a file that `enpath_py.load` reads."""
        from .._exchange.saving import save

        save(self, path)

    def _repr_html_(self) -> str:
        title = f"Train: alpha = {self._alpha:.7g}, lambda = {self._lambda:.7g}, by {self.metric}"
        return tables.html_table(self.results, title)

    def __repr__(self) -> str:
        from .printing import describe

        return describe(self)


def _frame(table: Table) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(table, copy=True)
