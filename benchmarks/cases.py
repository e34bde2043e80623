"""What is timed: the cases of each suite, and the data that each hands to a contender."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .exchange import Arrays
from .workloads import WORKLOADS, Workload, build

FOLDS = 10


class Case(NamedTuple):
    workload: Workload
    task: str = "path"  # a key of the task tables in contenders/ours.py and contenders/glmnet.R
    arguments: Mapping[str, Any] = {}  # for the fit, in Python's spelling
    options: Mapping[str, Any] = {}  # for the task itself
    data: str = "plain"  # or weights, offset, ties, float32, DataFrame, column-major

    def inputs(self, scale: float, seed: int) -> tuple[dict[str, Any], Arrays]:
        """The job's description and its arrays. Those but x and y are arguments of the fit."""
        workload = self.workload.scaled(scale)
        x, y, arguments = build(workload, seed)
        rng = np.random.default_rng([seed, 1])
        arrays = {"x": x, "y": y}
        if self.task in ("cv", "enpath_cv", "cv_alpha"):
            arrays["foldid"] = rng.permutation(workload.n) % FOLDS + 1
        if self.data == "weights":
            arrays["weights"] = rng.uniform(0.5, 2, workload.n)
        elif self.data == "offset":
            arrays["offset"] = rng.normal(0, 0.3, workload.n)
        elif self.data == "ties":
            y[:, 0] = np.ceil(y[:, 0] * 20)
        elif self.data == "float32":
            arrays["x"] = x.astype(np.float32)
        if workload.family == "cox":
            arguments["cox_ties"] = "breslow"
        if self.task == "cv_alpha":
            del arguments["alpha"]
        job = {
            "task": self.task,
            "arguments": {**arguments, **self.arguments},
            "options": dict(self.options),
            "data": self.data,
        }
        return job, arrays


_GAUSS = Workload("gaussian", 10_000, 200, 0.5)
_BINOM = Workload("binomial", 5_000, 100, 0.5)
_GAUSS_WIDE = Workload("gaussian", 100, 5_000, 0.5)
_BINOM_WIDE = Workload("binomial", 100, 5_000, 0.5)
_POISSON = Workload("poisson", 5_000, 100, 0.5)
_SHAPES = {"gauss": _GAUSS, "binom": _BINOM, "gauss-wide": _GAUSS_WIDE, "binom-wide": _BINOM_WIDE}
_REFITTED = {
    "gauss": Workload("gaussian", 2_000, 100, 0.5),
    "binom": Workload("binomial", 1_000, 40, 0.5),
}
_MEASURES = {
    "gaussian": ("mse", "deviance", "mae"),
    "binomial": ("deviance", "class", "auc", "mse", "mae"),
    "poisson": ("deviance", "mse", "mae"),
    "multinomial": ("deviance", "class", "mse", "mae"),
    "mgaussian": ("mse", "deviance", "mae"),
    "cox": ("deviance", "C"),
}
_SEARCHES: dict[str, dict[str, Any]] = {
    "repeat_cv": {"seeds": list(range(1, 11))},
    "cv_alpha": {"alphas": [0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0]},
}
_PROBIT = {"family": {"name": "binomial", "link": "probit"}}
_LOG_GAMMA = {"family": {"name": "Gamma", "link": "log"}}

_WIDE = {
    "import": Case(WORKLOADS["gauss-small"], "import"),
    "enpath-gauss": Case(_GAUSS, "enpath"),
    "enpath-binom": Case(_BINOM, "enpath"),
    "enpath-gauss-folds": Case(_GAUSS, "enpath_cv"),
    "enpath-binom-folds": Case(_BINOM, "enpath_cv"),
    "coef-one-s": Case(_GAUSS, "coef", options={"s": 0.02}),
    "coef-path": Case(_GAUSS, "coef"),
    "coef-path-wide": Case(_GAUSS_WIDE, "coef"),
    "predict-one-row": Case(_GAUSS, "predict_row", options={"s": 0.02}),
    "predict-one-row-wide": Case(_GAUSS_WIDE, "predict_row", options={"s": 0.02}),
    "predict-rows": Case(_GAUSS, "predict", options={"s": 0.02}),
    "predict-rows-path": Case(_GAUSS, "predict"),
    "predict-rows-response": Case(_BINOM, "predict", options={"type": "response"}),
    **{
        f"cv-{family}-{measure}": Case(
            Workload(family, 1_000, 40, 0.5), "cv", {"type_measure": measure}
        )
        for family, measures in _MEASURES.items()
        for measure in measures
    },
    **{
        f"{data}-{name}": Case(workload, data=data)
        for data in ("weights", "offset", "DataFrame", "float32", "column-major")
        for name, workload in _SHAPES.items()
    },
    "offset-poisson": Case(_POISSON, data="offset"),
    "weights-cv": Case(_GAUSS, "cv", data="weights"),
    "offset-cv": Case(_BINOM, "cv", data="offset"),
    **{f"relax-{name}": Case(w, "relax", {"relax": True}) for name, w in _REFITTED.items()},
    "family-probit": Case(_REFITTED["binom"], arguments=_PROBIT),
    "family-log-gamma": Case(Workload("Gamma", 1_000, 40, 0.5), arguments=_LOG_GAMMA),
    **{f"thresh-{name}": Case(w, arguments={"thresh": 1e-13}) for name, w in _SHAPES.items()},
    "odd-gauss": Case(Workload("gaussian", 4_999, 503, 0.5)),
    "odd-binom": Case(Workload("binomial", 3_001, 127, 0.5)),
    "odd-gauss-wide": Case(Workload("gaussian", 67, 9_973, 0.5)),
    "odd-tiny": Case(Workload("gaussian", 31, 7, 0.3)),
    **{f"correlated-{name}": Case(w._replace(rho=0.95)) for name, w in _SHAPES.items()},
    **{f"rows-x10-{name}": Case(w._replace(n=10 * w.n)) for name, w in _SHAPES.items()},
    "columns-x10-gauss": Case(_GAUSS._replace(p=10 * _GAUSS.p)),
    "columns-x10-binom": Case(_BINOM._replace(p=10 * _BINOM.p)),
    "columns-x10-gauss-wide": Case(_GAUSS_WIDE._replace(p=10 * _GAUSS_WIDE.p)),
    "columns-x10-binom-wide": Case(_BINOM_WIDE._replace(p=10 * _BINOM_WIDE.p)),
    "cox-efron": Case(WORKLOADS["cox"], arguments={"cox_ties": "efron"}, data="ties"),
    "multinomial-grouped": Case(
        Workload("multinomial", 2_000, 100, 0.5), arguments={"type_multinomial": "grouped"}
    ),
    "sparse-tall-gauss": Case(Workload("gaussian", 100_000, 400, density=0.02)),
    "sparse-tall-binom": Case(Workload("binomial", 50_000, 400, density=0.02)),
    **{
        f"{task}-{name}": Case(workload, task, options=options)
        for task, options in _SEARCHES.items()
        for name, workload in _REFITTED.items()
    },
}

SUITES = {
    "path": {name: Case(workload) for name, workload in WORKLOADS.items()},
    "cv": {name: Case(workload, "cv") for name, workload in WORKLOADS.items()},
    "wide": _WIDE,
}
