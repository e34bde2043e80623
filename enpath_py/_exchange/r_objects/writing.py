"""R's fitted objects, from our results."""

from typing import Any

import numpy as np

from ..._fitting.likelihoods.glm import Glm
from ...cv_fit import CvCurve, CvFit, RelaxedCv
from ...fit import GlmnetFit, parts_of
from ...r.frames.spelling import as_character
from .calls import VALUES, write_call
from .families import family_call
from .tree import Node, call_node, node


def write_result(result: GlmnetFit | CvFit) -> Node:
    return _cv(result) if isinstance(result, CvFit) else _fit(result)


def _text(labels: list[Any]) -> list[str]:
    return [as_character(label) for label in labels]


def _classes(labels: list[Any]) -> list[str]:
    """R's users hold whole numbers as doubles, so the class 100000 is "1e+05" there."""
    exact = (type(label) is int and abs(label) < 10**15 for label in labels)
    return _text([float(label) if yes else label for label, yes in zip(labels, exact, strict=True)])


def _steps(count: int) -> list[str]:
    return [f"s{step}" for step in range(count)]


def _sparse(matrix: Any, dimnames: Node) -> Node:
    slots = {"i": matrix.indices, "p": matrix.indptr, "x": matrix.data, "Dim": list(matrix.shape)}
    attributes = {**slots, "Dimnames": dimnames, "class": "dgCMatrix"}
    return Node("other", None, {name: node(value) for name, value in attributes.items()})


def _coefficients(fit: GlmnetFit) -> dict[str, Any]:
    steps = _steps(len(fit.lambda_))
    dimnames = node((_text(fit.feature_names), steps))
    if not isinstance(fit.beta, dict):
        return {"a0": node(fit.a0, {"names": steps}), "beta": _sparse(fit.beta, dimnames)}
    labels = _classes(list(fit.beta))
    by_label = {"dimnames": (labels, steps)}
    matrices = tuple(_sparse(matrix, dimnames) for matrix in fit.beta.values())
    return {
        "a0": node(fit.a0, by_label),
        "beta": node(matrices, {"names": labels}),
        "dfmat": node(fit.dfmat, by_label),
    }


def _fit(fit: GlmnetFit) -> Node:
    origin = parts_of(fit).origin
    likelihood, family = origin.likelihood, origin.likelihood.r_family
    items = _coefficients(fit) | {
        "df": fit.df,
        "dim": list(fit.dim),
        "lambda": fit.lambda_,
        "dev.ratio": fit.dev_ratio,
        "nulldev": fit.nulldev,
        "npasses": fit.npasses,
        "jerr": fit.jerr,
        "offset": fit.offset,
    }
    if likelihood.has_classes:
        items["classnames"] = _classes(fit.classnames or [])
    if likelihood.has_classes and likelihood.has_channels:
        items["grouped"] = not likelihood.selects_by_channel
    if not isinstance(family, str):
        family = family_call(family)
        items["family"] = Node("evaluated", family)
    arguments, values = write_call(origin, family)
    classes = [likelihood.r_class or Glm.r_class, "glmnet"]
    relaxed = {}
    if fit.relaxed is not None:
        arguments["relax"], relaxed["relaxed"] = True, _fit(fit.relaxed)
        classes.insert(0, "relaxed")
    items |= {"call": call_node("glmnet", arguments), "nobs": fit.nobs, **relaxed}
    return node(items, {"class": classes, VALUES: values or None})


def _curve(curve: CvCurve) -> dict[str, Any]:
    items = {name: getattr(curve, name) for name in ("cvm", "cvsd", "cvup", "cvlo")}
    nzero = node(curve.nzero, {"names": _steps(len(curve.nzero))})
    return {"lambda": curve.lambda_, **items, "nzero": nzero}


def _index(**columns: list[int]) -> Node:
    positions = np.array(list(columns.values())).T + 1
    return node(positions, {"dimnames": (["min", "1se"], list(columns))})


def _gamma_name(gamma: float) -> str:
    return f"g:{as_character(float(gamma))}"


def _relaxed_cv(relaxed: RelaxedCv) -> dict[str, Any]:
    names = [f"{what}_{rule}" for what in ("lambda", "gamma", "nzero") for rule in ("min", "1se")]
    gammas = list(relaxed.statlist)
    return {
        "statlist": {_gamma_name(key): _curve(each) for key, each in relaxed.statlist.items()},
        "gamma": relaxed.gamma,
        **{name.replace("_", "."): getattr(relaxed, name) for name in names},
        "index": _index(
            Lambda=[relaxed.index_min, relaxed.index_1se],
            Gamma=[gammas.index(relaxed.gamma_min), gammas.index(relaxed.gamma_1se)],
        ),
    }


def _held_out(link: Any, fit: GlmnetFit) -> Any:
    if isinstance(link, dict):
        return {_gamma_name(gamma): _held_out(each, fit) for gamma, each in link.items()}
    labels = _classes(fit.classnames or [])
    dimnames = (None, *([labels] if link.ndim == 3 else []), _steps(link.shape[-1]))
    classes = {"classnames": labels} if fit.family in ("binomial", "multinomial") else {}
    return node(link, {"dimnames": dimnames, **classes})


def _cv(cv: CvFit) -> Node:
    fit = _fit(cv.glmnet_fit)
    arguments = {**dict(fit["call"].items()[1:]), "type.measure": cv.type_measure}
    items = _curve(cv) | {
        "call": call_node("cv.glmnet", arguments),
        "name": node(cv.name, {"names": cv.type_measure}),
        "glmnet.fit": fit,
    }
    if cv.fit_preval is not None:
        items["fit.preval"] = _held_out(cv.fit_preval, cv.glmnet_fit)
    if cv.foldid is not None:
        items["foldid"] = cv.foldid
    items |= {
        "lambda.min": cv.lambda_min,
        "lambda.1se": cv.lambda_1se,
        "index": _index(Lambda=[cv.index_min, cv.index_1se]),
    }
    if cv.relaxed is None:
        return node(items, {"class": "cv.glmnet"})
    items["relaxed"] = _relaxed_cv(cv.relaxed)
    return node(items, {"class": ["cv.relaxed", "cv.glmnet"]})
