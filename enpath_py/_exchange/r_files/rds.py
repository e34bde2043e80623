"""Models that R saved, read without R."""

import os
from typing import TYPE_CHECKING, Any

from ..r_objects.choosing import models_in, open_model
from ..r_objects.families import family_name
from ..r_objects.models import wrapped_fit
from ..r_objects.search import Place
from .files import read_file

if TYPE_CHECKING:
    import pandas as pd

_KINDS = ("train", "workflow", "model_fit", "cv.relaxed", "cv.glmnet", "relaxed", "glmnet")


def read_rds(path: "str | os.PathLike[str]", name: str | None = None, **arguments: Any) -> Any:
    """Open a glmnet model that R saved, alone or within any other object. R is not needed.

    Parameters
    ----------
    path : str or path-like
        A file from R's `saveRDS` or `save`.
    name : str, optional
        Which model, as R would reach it: ``"fit"``, ``"models$lasso"`` or ``"[[2]]"``. `list_rds`
        shows the names. It can be left out when the file holds one.
    **arguments
        Arguments of `glmnet` whose values R did not keep. R records `alpha = 0.5`, but of
        `alpha = a` only the letter. Only `exact=True`, `audit` and other refits need them, and
        those say which are missing.

    Returns
    -------
    GlmnetFit, CvFit, or a wrapped model
        A model from caret, parsnip or workflows has `predict(frame)`, `coef()` and `glmnet_fit`.
        Classes that R spells as numbers or logicals ("0", "TRUE") are numbers or booleans again.
    """
    return open_model(read_file(path), name, arguments, str(path))


def list_rds(path: "str | os.PathLike[str]") -> "pd.DataFrame":
    """The glmnet models in a file from R's `saveRDS` or `save`, at any depth.

    Returns
    -------
    DataFrame
        A row for each model: its `name` for `read_rds` ("" if it is the file's whole object), its
        R class as `kind`, its `family`, and the `rows` and `columns` of the x that was fitted.
    """
    import pandas as pd

    rows = [_row(place) for place in models_in(read_file(path))]
    return pd.DataFrame(rows, columns=["name", "kind", "family", "rows", "columns"])


def _row(place: Place) -> tuple[Any, ...]:
    fit = wrapped_fit(place.item)
    fit = fit["glmnet.fit"] if "cv.glmnet" in fit.classes else fit
    beta = fit["beta"].value[0] if fit["beta"].items() else fit["beta"]
    [width, *_] = beta.attribute("Dim").tolist() or fit["dim"].tolist() or [None]
    kind = next(kind for kind in _KINDS if kind in place.item.classes)
    return place.name, kind, family_name(fit), fit["nobs"].scalar(), width
