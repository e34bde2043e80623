"""A fitted parsnip model or workflow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...._inputs.arrays import as_pandas
from ...._support import scalars
from ...._support.types import Floats
from ....fit import GlmnetFit, parts_of
from ....r.frames.values import require_frame
from .columns import ColumnType, Stage, numbers, read_columns, require


@dataclass(frozen=True)
class Preprocessing:
    """`obstacle` says why the stages cannot be followed here, if they cannot."""

    types: Mapping[str, ColumnType]
    stages: Sequence[Stage] = ()
    obstacle: str | None = None


class TidyFit:
    """A parsnip fit or a tidymodels workflow with the glmnet engine, as `read_rds` returns it.

    Attributes
    ----------
    glmnet_fit : GlmnetFit
        The whole path. Its columns are those that the preprocessing makes.
    penalty : float or None
        The model's lambda.
    classes : list or None
        The levels of the outcome, for classification.
    """

    def __init__(
        self,
        glmnet_fit: GlmnetFit,
        penalty: float | None,
        classes: list[Any] | None,
        preprocessing: Preprocessing,
    ) -> None:
        self.glmnet_fit, self.penalty, self.classes = glmnet_fit, penalty, classes
        self._preprocessing = preprocessing

    def coef(self, penalty: float | None = None) -> Any:
        """The coefficients of the preprocessed columns, at the model's penalty or another.

        Returns
        -------
        Series, or for a multinomial model a dict of them by class
        """
        if penalty is None and self.penalty is None:
            raise ValueError("the model has no single penalty, so pass penalty=")
        given = self.penalty if penalty is None else penalty
        return self.glmnet_fit.coef(scalars.number(given, "penalty", 0, np.inf))

    def transform(self, new_data: Any) -> pd.DataFrame:
        """The columns that `glmnet_fit` takes, made from a raw frame."""
        preprocessing = self._preprocessing
        if preprocessing.obstacle is not None:
            raise ValueError(
                f"this model cannot predict here: {preprocessing.obstacle}. "
                "Its glmnet_fit predicts from columns that you have preprocessed yourself"
            )
        frame = require_frame("new_data", as_pandas(new_data))
        columns = read_columns(frame, preprocessing.types)
        for stage in preprocessing.stages:
            stage(columns)
        names = self.glmnet_fit.feature_names
        require(columns, names, "the preprocessing of new_data did not give the fit's columns")
        values = np.array([numbers(name, columns[name]) for name in names])
        return pd.DataFrame(values.T, frame.index, names, copy=False)

    def predict(self, new_data: Any, type: str | None = None, penalty: float | None = None) -> Any:
        """Predictions from a raw frame, as R's `predict` gives them.

        Parameters
        ----------
        new_data : DataFrame
            Columns are found by name. A row that lacks a value on which its prediction depends
            gives NaN, or None as its class.
        type : {"numeric", "class", "prob", "raw"}, optional
            By default "numeric" for regression and "class" for classification. "raw" is the
            linear predictor.
        penalty : float, optional
            In place of the model's own.

        Returns
        -------
        Series, or DataFrame
            With the index of `new_data`. "prob" has a column for each class.
        """
        kinds = ("numeric", "raw") if self.classes is None else ("class", "prob", "raw")
        kind = scalars.choice(kinds[0] if type is None else type, "type", kinds)
        x, coefficients = self.transform(new_data), self.coef(penalty)
        labels = list(coefficients) if isinstance(coefficients, dict) else None
        each = coefficients.values() if labels else [coefficients]
        link = np.column_stack([_link(x.to_numpy(), column.to_numpy()) for column in each])
        if kind != "raw":
            with np.errstate(invalid="ignore", over="ignore"):
                link = parts_of(self.glmnet_fit).origin.likelihood.mean(link[:, :, None])[:, :, 0]
        if kind in ("numeric", "raw"):
            return pd.DataFrame(link, x.index, labels) if labels else pd.Series(link[:, 0], x.index)
        chances = link if labels else np.column_stack([1 - link, link])
        if kind == "prob":
            return pd.DataFrame(chances, x.index, self.classes)
        chosen = chances.argmax(axis=1) if labels else (link[:, 0] >= 0.5).astype(int)
        classes, missing = np.array(self.classes)[chosen], np.isnan(chances).any(axis=1)
        if missing.any():
            return pd.Series(np.where(missing, np.array(None), classes), x.index, dtype=object)
        return pd.Series(classes, x.index)

    def __repr__(self) -> str:
        fit = self.glmnet_fit
        return f"TidyFit: {fit.family}, {fit.dim[0]} columns, penalty {self.penalty}"


def _link(x: Floats, coefficients: Floats) -> Floats:
    """As in R, a missing value does no harm in a column whose coefficient is 0."""
    used = np.flatnonzero(coefficients[1:])
    with np.errstate(invalid="ignore"):
        return coefficients[0] + x[:, used] @ coefficients[1:][used]
