"""The fixed cases: each model with each set of options. R's answers to them are recorded."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np
from numpy.random import RandomState

from . import data
from .case import Case

# The kind of response, and the arguments that choose the solver.
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "gaussian": ("gaussian", {"family": "gaussian"}),
    "naive": ("gaussian", {"family": "gaussian", "type_gaussian": "naive"}),
    "binomial": ("binomial", {"family": "binomial"}),
    "poisson": ("poisson", {"family": "poisson"}),
    "multinomial": ("multinomial", {"family": "multinomial"}),
    "grouped": ("multinomial", {"family": "multinomial", "type_multinomial": "grouped"}),
    "mgaussian": ("mgaussian", {"family": "mgaussian"}),
    "cox": ("cox", {"family": "cox", "reference": "5.0"}),
    "probit": ("binomial", {"family": data.OBJECTS["probit"][0]}),
}
# These get only the first few sets of options.
_VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "binomial-counts": ("binomial-counts", {"family": "binomial"}),
    "modified-newton": ("binomial", {"family": "binomial", "type_logistic": "modified.Newton"}),
    "multinomial-counts": ("multinomial-counts", {"family": "multinomial"}),
    "scaled-responses": ("mgaussian", {"family": "mgaussian", "standardize_response": True}),
    "efron": ("cox", {"family": "cox", "reference": "5.0", "cox_ties": "efron"}),
    "intervals": ("cox-intervals", {"family": "cox", "reference": "5.0"}),
    "strata": ("cox", {"family": "cox", "reference": "5.0", "strata": True}),
    **{f"glm-{name}": (kind, {"family": family}) for name, (family, kind) in data.OBJECTS.items()},
}
del _VARIANTS["glm-probit"]

# `n`, `p` and `density` shape x, and `folds` asks for cross-validation. True draws a row argument.
_OPTIONS: dict[str, dict[str, Any]] = {
    "plain": {},
    "sparse": {"density": 0.4, "alpha": 0.5, "weights": True, "offset": True},
    "cv": {"folds": 4},
    "defaults": {"nlambda": 100, "p": 4},
    "ridge": {"alpha": 0},
    "weighted": {"alpha": 0.3, "weights": True, "offset": True},
    "raw": {"standardize": False, "intercept": False},
    "factors": {"penalty_factor": np.array([0, 2, 1, np.inf, 0.5, 1]), "exclude": [2]},
    "limits": {"lower_limits": -0.1, "upper_limits": np.array([0.1, 0.2, np.inf] * 2)},
    "exact": {"lambda_": [0.01, 0.2, 0.05, 0.5], "exact": True, "weights": True, "thresh": 1e-10},
    "dfmax": {"dfmax": 2, "lambda_min_ratio": 0.05, "control": {"mnlam": 3}},
    "pmax": {"pmax": 4, "lambda_min_ratio": 0.01},
    "maxit": {"maxit": 40, "nlambda": 40, "lambda_min_ratio": 0.3},
    "wide": {"n": 40, "p": 60, "alpha": 0.7, "lambda_min_ratio": 0.1},
    "relax": {"relax": True, "lambda_min_ratio": 0.02},
    "cv-sparse": {"folds": 3, "density": 0.5, "weights": True, "offset": True, "nlambda": 6},
    "cv-rows": {"folds": 3, "grouped": False, "alignment": "fraction", "weights": True},
    "cv-keep": {"folds": 3, "keep": True, "offset": True, "lambda_": [0.1, 0.02]},
    "cv-screened": {"folds": 3, "exclude": data.drop_weakest},
    "cv-relax": {"folds": 3, "relax": True, "gamma": [0, 0.5, 1], "nlambda": 6},
}
# Large enough for BLAS, for threads within a fit, and for the bounds that skip gradients.
LARGE: dict[str, dict[str, Any]] = {
    "large-tall": {"n": 20_000, "p": 24, "nlambda": 6, "lambda_min_ratio": 0.01},
    "large-wide": {"n": 150, "p": 3000, "nlambda": 6, "lambda_min_ratio": 0.3},
    "large-sparse": {"n": 6000, "p": 600, "density": 0.05, "nlambda": 5, "lambda_min_ratio": 0.2},
    "large-cv": {"n": 2500, "p": 90, "folds": 3, "nlambda": 5, "lambda_min_ratio": 0.05},
}


def build(name: str, kind: str, options: dict[str, Any]) -> Case:
    random, arguments = RandomState(crc32(name.encode())), {"nlambda": 10, **options}
    n, p, exact = arguments.pop("n", 90), arguments.pop("p", 6), arguments.pop("exact", False)
    x = data.design(random, n, p, 0.3, arguments.pop("density", 1))
    y = data.response(random, kind, x)
    drawn = {
        "weights": random.randint(1, 9, n) / 4,
        "offset": data.offset(random, arguments["family"], n),
        "strata": random.randint(3, size=n),
    }
    arguments |= {key: value for key, value in drawn.items() if key in arguments}
    if folds := arguments.pop("folds", 0):
        arguments["foldid"] = random.permutation(n) % folds + 1
    if kind.startswith("cox"):
        arguments.pop("intercept", None)
    return Case(x, y, arguments, exact)


def _rows() -> Iterator[tuple[str, str, dict[str, Any]]]:
    for model, (kind, solver) in (MODELS | _VARIANTS).items():
        sets = _OPTIONS | LARGE if model in MODELS else dict(list(_OPTIONS.items())[:3])
        if model not in ("naive", "grouped") and not model.startswith("glm-"):
            family = solver["family"] if isinstance(solver["family"], str) else "object"
            for measure in data.MEASURES[family][1:]:
                sets[f"cv-{measure}"] = {"folds": 3, "type_measure": measure, "weights": True}
        for label, options in sets.items():
            yield f"{model}/{label}", kind, solver | options


TABLE: dict[str, Callable[[], Case]] = {row[0]: partial(build, *row) for row in _rows()}
