"""Cases for one release of glmnet."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp

from enpath_py._fitting import versions

from . import data
from .case import Case
from .mixes import Dice
from .table import build

_COX, _SMALL = {"family": "cox"}, {"n": 60, "p": 4, "nlambda": 7}
_SPARSE_AND_FREE = {"density": 0.5, "penalty_factor": np.array([0, 1, 1, 2])}
_GROUPED_RIDGE = {"type_multinomial": "grouped", "alpha": 0, "lambda_min_ratio": 0.01}
# Each rule that sets releases apart shows in one of these. The kind of response comes first.
_TELLING: dict[str, tuple[str, dict[str, Any]]] = {
    "gaussian-cv": ("gaussian", {"family": "gaussian", "nfolds": 5, "nlambda": 40}),
    "no-intercept": ("gaussian", {"family": "gaussian", "intercept": False, "alpha": 0.5}),
    "offset": ("gaussian", {"family": "gaussian", "offset": True, "folds": 3, "keep": True}),
    "excluded": (
        "gaussian",
        {"family": "gaussian", "penalty_factor": [3, 1, 1, 2], "exclude": [0]},
    ),
    "relax": ("gaussian", {"family": "gaussian", "relax": True, "nfolds": 3, "gamma": [0, 1]}),
    "fraction": ("poisson", {"family": "poisson", "folds": 3, "alignment": "fraction"}),
    "poisson": ("poisson", {"family": "poisson", "density": 0.5, "weights": True}),
    "exact": ("binomial", {"family": "binomial", "lambda_": [0.1, 0.01], "exact": True}),
    "auc": ("binomial", {"family": "binomial", "nfolds": 3, "type_measure": "auc", "keep": True}),
    "multinomial": ("multinomial", {"family": "multinomial", "intercept": False, "folds": 3}),
    "mgaussian": ("mgaussian", {"family": "mgaussian", "offset": True, "folds": 3}),
    "probit": ("binomial", {"family": data.OBJECTS["probit"][0]}),
    "sparse-start": ("binomial", {"family": data.OBJECTS["probit"][0], **_SPARSE_AND_FREE}),
    "grouped-ridge": ("multinomial", {"family": "multinomial", **_GROUPED_RIDGE}),
    "cox-cv": ("cox", _COX | {"nfolds": 3, "weights": True}),
    "cox-C": ("cox", _COX | {"folds": 3, "type_measure": "C", "weights": True}),
    "cox-sparse": ("cox", _COX | {"density": 0.5}),
    "cox-strata": ("cox", _COX | {"strata": True}),
    "cox-intervals": ("cox-intervals", _COX),
}


def release_table(release: str) -> dict[str, Callable[[], Case]]:
    """A release must refuse those that use what it lacked, and so must we."""
    return {name: partial(_telling, release, name) for name in _TELLING}


def _telling(release: str, name: str) -> Case:
    kind, options = _TELLING[name]
    case = build(name, kind, _SMALL | options | {"reference": release})
    return replace(case, sample_kind="Rounding")  # the one sampler that every R has


def as_of(case: Case, release: str, sample_kind: str, seed: int) -> Case:
    """`case` with that reference. R draws most folds, and what the release lacked mostly goes."""
    dice, get = Dice([seed, 1]), case.arguments.get
    case = replace(case.changed(reference=release), seed=seed, sample_kind=sample_kind)
    if case.cv and not callable(get("exclude")) and dice.chance(0.7):
        case = case.changed(foldid=None, nfolds=int(get("foldid").max()))
    if get("alignment") == "lambda":
        case = case.changed(alignment=None)
    if dice.chance(0.05):
        return case
    for feature in sorted(versions.RELEASES[release].lacks):
        case = _without(case, feature)
    return case


def _without(case: Case, feature: str) -> Case:
    get, is_cox = case.arguments.get, case.family == "cox"
    match feature:
        case versions.RELAXED_FITS:
            return case.changed(relax=None)
        case versions.FRACTION_ALIGNMENT:
            return case.changed(alignment=None)
        case versions.STRATA:
            return case.changed(strata=None)
        case versions.EFRON_TIES:
            return case.changed(cox_ties=None)
        case versions.CONCORDANCE if get("type_measure") == "C":
            return case.changed(type_measure=None)
        case versions.EXCLUDE_FUNCTION if callable(get("exclude")):
            return case.changed(exclude=None)
        case versions.INFINITE_PENALTY_FACTOR if np.isinf(get("penalty_factor", 0)).any():
            return case.changed(penalty_factor=None)
        case versions.SPARSE_COX if is_cox and sp.issparse(case.x):
            return replace(case, x=case.x.toarray())
        case versions.START_STOP if is_cox:
            return replace(case, y=case.y[:, -2:])
        case versions.FAMILY_OBJECTS if case.family == "object":
            return case.changed(
                family="binomial" if "binomial" in get("family").family else "gaussian"
            )
    return case
