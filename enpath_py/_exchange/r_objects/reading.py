"""Our results, from R's fitted objects."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._core.path import Models, Path
from ..._fitting.arguments import in_scope, reject_unknown
from ..._fitting.cv.scoring import choose
from ..._fitting.likelihoods.glm import is_binomial
from ..._fitting.origin import Origin
from ..._fitting.relax import Refits
from ..._support.types import Ints
from ...cv_fit import CvCurve, CvFit, RelaxedCv
from ...fit import GlmnetFit, parts_of
from ...r.frames.spelling import as_character
from .. import restore
from .beta import betas, entries, row_names
from .calls import read_call
from .families import read_family
from .tree import Node


def is_fit(item: Node) -> bool:
    return item.kind == "list" and not {"glmnet", "cv.glmnet"}.isdisjoint(item.classes)


def read_result(item: Node, stated: Mapping[str, Any], where: str) -> GlmnetFit | CvFit:
    """`stated` are arguments of the fit that the user supplies."""
    reject_unknown(stated, "reading an R fit")
    try:
        is_cv = "cv.glmnet" in item.classes
        fitted = item["glmnet.fit"] if is_cv else item
        fit = _fit(fitted, stated)
        return _cv(item, fit) if is_cv else fit
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        given = f" with the given {', '.join(stated)}" if stated else ""
        raise ValueError(f"{where} cannot be read as a glmnet fit{given}: {error}") from error


def _path(fit: Node, matrices: list[Any], columns: Ints) -> Path:
    coefficients = np.zeros((len(matrices), len(fit["lambda"].value), len(columns)))
    for channel, matrix in zip(coefficients, matrices, strict=True):
        if matrix.shape[1] != len(channel):
            raise ValueError("its beta does not have a column for each lambda")
        channel[matrix.col, np.searchsorted(columns, matrix.row)] = matrix.data
    shape, a0 = coefficients.shape[:2], fit["a0"].value
    intercepts = np.zeros(shape) if "coxnet" in fit.classes else np.reshape(a0, shape, order="F")
    df = fit["df"].value
    if fit["df"].kind == "other":  # where no class has a variable, R stores its function df
        df = coefficients.any(axis=0).sum(axis=1)
    return Path(
        fit["lambda"].value,
        Models(columns, intercepts, coefficients),
        fit["dev.ratio"].value,
        df,
        *(fit[name].scalar() for name in ("nulldev", "npasses", "jerr")),
    )


def _fit(fit: Node, stated: Mapping[str, Any]) -> GlmnetFit:
    parts = [fit, fit["relaxed"]] if "relaxed" in fit.classes else [fit]
    matrices = [
        [entries(beta, len(part["lambda"].value)) for beta in betas(part)] for part in parts
    ]
    [width] = {matrix.shape[0] for each in matrices for matrix in each}
    # Up to 4.1-2, bigGlm counts a column that it added and then took out.
    if restore.whole_numbers(fit["dim"].value, "dim", (2,))[0] not in (width, width + 1):
        raise ValueError("its beta does not have a row for each column of x")
    columns = np.unique(np.concatenate([matrix.row for each in matrices for matrix in each]))
    path, *relaxed = (_path(*pair, columns) for pair in zip(parts, matrices, strict=True))
    refits = None
    if relaxed:
        refits = Refits(relaxed[0], np.flatnonzero(np.isin(path.lambda_, relaxed[0].lambda_)))
    return restore.restored_fit(_origin(fit, width, stated), path, refits)


def _origin(fit: Node, width: int, stated: Mapping[str, Any]) -> Origin:
    arguments, lost = read_call(fit, fit["lambda"].value, width)
    arguments["relax"] = "relaxed" in fit.classes
    if fit["grouped"].scalar():
        arguments["type_multinomial"] = "grouped"
    arguments |= {name: value for name, value in stated.items() if name not in in_scope("rows")}
    if len(fit["lambda"].value) == 1:  # R cannot tell one number from a list of one
        arguments["lambda_"] = fit["lambda"].scalar()
    arguments["family"] = family = read_family(fit, stated.get("family"))
    lost = [name for name in lost if name not in stated]
    lost += [name for name in ("weights", "strata") if stated.get(name) is not None]
    lost += ["offset"] if fit["offset"].scalar() else []
    given_again = in_scope("rows", "columns")
    names = row_names(betas(fit)[0])
    return restore.restored_origin(
        arguments,
        tuple(name for name in lost if name not in given_again),
        tuple(name for name in given_again if name in lost),
        (fit["nobs"].scalar(), width),
        tuple(names) or None,
        _labels(fit, family),
    )


def _labels(fit: Node, family: Any) -> np.ndarray[Any, Any] | None:
    if not (is_binomial(family) or family in ("multinomial", "mgaussian")):
        return None
    count = 2 if is_binomial(family) else len(betas(fit))
    names = fit["classnames"].tolist() or fit["beta"].names
    if family == "mgaussian":
        unique = len(set(names)) == count
        return np.array(names if unique else [f"y{k}" for k in range(1, count + 1)])
    return as_before_text([*map(str, names)]) if len(set(names)) == count else np.arange(count)


def as_before_text(names: list[str]) -> np.ndarray[Any, Any]:
    """R keeps classes as text. Numbers and logicals get their type back, so they compare with y."""
    if set(names) == {"FALSE", "TRUE"}:
        return np.array(names) == "TRUE"
    try:
        values = np.array(names, dtype=float)
    except ValueError:
        return np.array(names)
    spellings = [(f"{value:.15g}", as_character(value)) for value in values]
    as_r_spells = all(name in pair for name, pair in zip(names, spellings, strict=True))
    if not as_r_spells or not (np.abs(values) < 1e15).all():
        return np.array(names)
    return values if (values % 1).any() else values.astype(np.int64)


def _place(curve_lambda: Any, chosen: Node) -> int:
    return int(np.flatnonzero(curve_lambda == chosen.scalar())[0])


def _curve(item: Node, *chosen: int) -> CvCurve:
    parts = (item[name].value for name in ("lambda", "cvm", "cvsd", "nzero"))
    return restore.restored_curve(*parts, *chosen)


def _by_gamma(items: Node, gammas: list[float]) -> dict[float, Node]:
    """R names these "g:0.25" and so on, to 15 digits."""
    exact = {float(as_character(gamma)): gamma for gamma in gammas}
    named = {float(name.removeprefix("g:")): item for name, item in items.items()}
    return {exact.get(gamma, gamma): item for gamma, item in named.items()}


def _relaxed_cv(item: Node, larger_is_better: bool) -> RelaxedCv:
    gammas = [float(gamma) for gamma in item["gamma"].tolist()]
    lists = _by_gamma(item["statlist"], gammas)
    curves = {}
    for gamma in gammas:
        each = lists[gamma]
        curves[gamma] = _curve(
            each, *choose(each["cvm"].value, each["cvsd"].value, larger_is_better)
        )
    best, simplest = float(item["gamma.min"].scalar()), float(item["gamma.1se"].scalar())
    indices = (
        _place(curves[best].lambda_, item["lambda.min"]),
        _place(curves[simplest].lambda_, item["lambda.1se"]),
    )
    return restore.restored_relaxed_cv(curves, (best, simplest), indices)


def _cv(item: Node, fit: GlmnetFit) -> CvFit:
    [measure] = item["name"].names
    larger_is_better = parts_of(fit).origin.likelihood.measures()[measure].larger_is_better
    chosen = (_place(item["lambda"].value, item[name]) for name in ("lambda.min", "lambda.1se"))
    result = CvFit(
        **vars(_curve(item, *chosen)),
        glmnet_fit=fit,
        type_measure=measure,
        name=item["name"].scalar(),
        foldid=item["foldid"].array(),
        fit_preval=item["fit.preval"].array(),
    )
    if "cv.relaxed" in item.classes:
        result.relaxed = _relaxed_cv(item["relaxed"], larger_is_better)
        held_out = _by_gamma(item["fit.preval"], list(result.relaxed.statlist))
        result.fit_preval = {gamma: each.array() for gamma, each in held_out.items()} or None
    return result
