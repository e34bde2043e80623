"""What `caret.train` returns, from one of caret's own train objects."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._support import scalars
from ...caret import Train
from ...caret.model import Table
from ...caret.predictors import Predictors
from ...caret.preprocess import PreProcess
from ...caret.printing import resampling_name
from ...caret.resamples import Resample
from ...fit import GlmnetFit
from ...r.formula.encoding import Encoding
from ..restore import whole_numbers
from .reading import read_result
from .terms import stored_terms
from .tree import NULL, Node

_LEARNT = {"center": "mean", "scale": "std", "medianImpute": "median"}


def read_train(item: Node, stated: Mapping[str, Any], where: str) -> Train:
    """`stated` are arguments of the final fit that the user supplies."""
    fit = read_result(item["finalModel"], stated, where)
    try:
        if not isinstance(fit, GlmnetFit):
            raise ValueError("its finalModel is not a glmnet path")
        return _train(item, fit)
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise ValueError(f"{where} cannot be read as a caret model: {error}") from error


def _train(item: Node, fit: GlmnetFit) -> Train:
    control, chosen = item["control"], _table(item["bestTune"], fit) or {}
    predictors = _predictors(item, fit)
    resamples = [
        Resample(name, whole_numbers(fitted.value, "index") - 1, None)
        for name, fitted in control["index"].items()
    ]
    rows = len(item["trainingData"][".outcome"].tolist()) or fit.nobs
    method = str(control["method"].scalar())
    number, repeats, p = (control[name].scalar() for name in ("number", "repeats", "p"))
    return Train(
        fit,
        str(item["metric"].scalar()),
        bool(item["maximize"].scalar()),
        resampling_name(method, len(resamples), number, repeats, p),
        scalars.number(chosen["alpha"].item(), "alpha", 0, 1),
        scalars.number(chosen["lambda"].item(), "lambda"),
        item["modelType"].scalar() == "Classification",
        predictors,
        (rows, len(item["ptype"].names) or predictors.width),
        control["selectionFunction"].scalar() or "custom",
        [] if method == "none" else resamples,
        _table(item["results"], fit) or {"alpha": np.empty(0), "lambda": np.empty(0)},
        _table(item["resample"], fit),
        _table(item["pred"], fit),
        None,
    )


def _table(frame: Node, fit: GlmnetFit) -> Table | None:
    """Classes, as values and as the names of columns, get the type that the fit gives them."""
    classes = fit.classnames or []
    spelt = dict(zip(frame["obs"].attribute("levels").tolist(), classes, strict=False))
    table: Table = {}
    for name, column in frame.items():
        values = column.value
        if "factor" in column.classes:
            values = np.array([spelt.get(text, text) for text in column.texts()], dtype=object)
        elif name == "rowIndex":
            values = values.astype(np.int64) - 1
        table[spelt.get(name, name.lstrip("."))] = np.array(values)
    return table or None


def _predictors(item: Node, fit: GlmnetFit) -> Predictors:
    """Whatever R would do to new rows is either done here too, or named as an obstacle."""
    fitted = item["finalModel"]["xNames"].tolist() or fit.feature_names
    try:
        _require_plain(item)
        encoding = None
        if item["terms"] is not NULL:
            encoding = Encoding.stored(
                **stored_terms(item["terms"], item["xlevels"], item["contrasts"])
            )
            names = [name for name in encoding.names if name != "(Intercept)"]
            if names != item["coefnames"].tolist():
                raise ValueError("its formula does not give the columns that it gave in R")
        else:
            names = _raw_names(item, fitted)
        learnt = _pre_process(item["preProcess"], names)
        if (list(learnt.names(tuple(names)) or ()) if learnt else names) != fitted:
            raise ValueError("its final model has other columns than its data")
    except ValueError as error:
        return Predictors(None, len(fitted), obstacle=str(error))
    return Predictors(tuple(names), len(names), encoding, learnt)


def _require_plain(item: Node) -> None:
    if item["recipe"] is not NULL or "train.recipe" in item.classes:
        raise ValueError("it was trained with a recipe")
    if (method := item["method"].scalar()) != "glmnet":
        raise ValueError(f"its method is {method!r}")
    bounds = item["control"]["predictionBounds"].value
    if bounds is not None and (bounds.any() if bounds.dtype == bool else np.isfinite(bounds).any()):
        raise ValueError("it was trained with predictionBounds")


def _raw_names(item: Node, fitted: list[str]) -> list[str]:
    """Of the columns of x. If R kept no list of them, the model takes only those it fitted."""
    if dimnames := item["ptype"].attribute("dimnames").value:
        return dimnames[1].tolist()
    columns = item["ptype"].items() or item["trainingData"].items()
    columns = [(name, each) for name, each in columns if name not in (".outcome", ".weights")]
    for name, column in columns:
        if "factor" in column.classes or column.kind != "vector" or column.value.dtype == object:
            raise ValueError(f"it was trained without a formula on {name!r}, which is not numeric")
    return [name for name, _ in columns] or fitted


def _pre_process(item: Node, names: list[str]) -> PreProcess | None:
    if item is NULL:
        return None
    if item["method"].kind != "list":
        raise ValueError("its preProcess is from a version of caret that is too old")
    steps = {step: each.tolist() for step, each in item["method"].items() if each.tolist()}
    removed = set(steps.pop("remove", ()))
    if others := [step for step in steps if step not in (*_LEARNT, "ignore")]:
        raise ValueError(f"its preProcess uses {', '.join(others)}")
    if len(set(names)) < len(names):
        raise ValueError("the names of its columns repeat")
    kept = [name for name in names if name not in removed]
    learnt = []
    for (step, field), idle in zip(_LEARNT.items(), (0, 1, np.nan), strict=True):
        found = dict(zip(item[field].names, item[field].tolist(), strict=True))
        if not found.keys() >= (applies := set(steps.get(step, ()))):
            raise ValueError(f"its preProcess lacks values for {step}")
        values = [found[name] if name in applies else idle for name in kept]
        learnt.append(np.array(values, dtype=float) if applies else None)
    shown = tuple(step for step in steps if step in _LEARNT)
    return PreProcess(shown, np.array([name not in removed for name in names]), *learnt)
