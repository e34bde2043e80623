"""What is timed: the cases of each suite, and the data that each hands to a contender."""

import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .calls import CALLS
from .exchange import Arrays
from .genotypes import Genotypes
from .held_out import HELD_OUT_TABLES
from .tables import TABLES, Table
from .workloads import WORKLOADS, Workload, build

FOLDS = 10
Source = Workload | Table | Genotypes


class Draw(NamedTuple):
    """Which instance of the problems. Of a real table, only the folds change."""

    seed: int = 0
    scale: float = 1.0
    jitter: float = 0.0

    def build(self, workload: Source) -> tuple[Any, np.ndarray, dict[str, Any]]:
        if not isinstance(workload, Workload):
            return workload.build()
        rng = np.random.default_rng([self.seed, zlib.crc32(repr(workload).encode())])
        scales = self.scale * (1 + self.jitter * rng.uniform(-1, 1, 2))
        return build(workload.scaled(*scales), self.seed)


class Case(NamedTuple):
    workload: Source
    task: str = "path"  # a key of the task tables in contenders/ours.py and contenders/glmnet.R
    arguments: Mapping[str, Any] = {}  # for the fit, in Python's spelling
    options: Mapping[str, Any] = {}  # for the task itself
    data: str = "plain"  # or weights, offset, ties, float32, DataFrame, column-major

    def inputs(self, draw: Draw) -> tuple[dict[str, Any], Arrays]:
        """The job's description and its arrays. Those but x and y are arguments of the fit."""
        x, y, arguments = draw.build(self.workload)
        rng, n = np.random.default_rng([draw.seed, 1]), len(y)
        arrays = {"x": x, "y": y}
        if self.task in ("cv", "enpath_cv", "cv_alpha"):
            arrays["foldid"] = rng.permutation(n) % FOLDS + 1
        if self.data == "weights":
            arrays["weights"] = rng.uniform(0.5, 2, n)
        elif self.data == "offset":
            arrays["offset"] = rng.normal(0, 0.3, n)
        elif self.data == "ties":
            y[:, 0] = np.ceil(y[:, 0] * 20)
        elif self.data == "float32":
            arrays["x"] = x.astype(np.float32)
        if self.workload.family == "cox":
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


class Suite(NamedTuple):
    kind: str  # "path", "cv" or "other"
    title: str
    cases: Mapping[str, Case]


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

_VARIANTS = {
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
}
_CALLS = {
    "import": Case(WORKLOADS["gauss-small"], "import"),
    **{
        name: Case(
            call.workload, "call", options={"name": name, "r": call.r, "checked": call.checked}
        )
        for name, call in CALLS.items()
    },
    "enpath-gauss": Case(_GAUSS, "enpath"),
    "enpath-binom": Case(_BINOM, "enpath"),
    "enpath-gauss-folds": Case(_GAUSS, "enpath_cv"),
    "enpath-binom-folds": Case(_BINOM, "enpath_cv"),
    **{f"relax-{name}": Case(w, "relax", {"relax": True}) for name, w in _REFITTED.items()},
    **{f"relax-cv-{name}": Case(w, "cv", {"relax": True}) for name, w in _REFITTED.items()},
    "family-probit": Case(_REFITTED["binom"], arguments=_PROBIT),
    "family-probit-cv": Case(_REFITTED["binom"], "cv", _PROBIT),
    "family-log-gamma": Case(Workload("Gamma", 1_000, 40, 0.5), arguments=_LOG_GAMMA),
}
_SEARCH = {
    f"{task}-{name}": Case(workload, task, options=options)
    for task, options in _SEARCHES.items()
    for name, workload in _REFITTED.items()
}


def _fits(prefix: str, title: str, problems: Mapping[str, Source]) -> dict[str, Suite]:
    return {
        prefix + task: Suite(
            task, title, {name: Case(each, task) for name, each in problems.items()}
        )
        for task in ("path", "cv")
    }


SUITES = {
    **_fits("", "workloads", WORKLOADS),
    **_fits("real-", "real tables", TABLES),
    **_fits("held-out-", "real tables not tuned on", HELD_OUT_TABLES),
    "search": Suite("other", "`repeat_cv` and `cv_alpha`, against R's loop", _SEARCH),
    "calls": Suite("other", "The other public calls", _CALLS),
    "shapes": Suite("other", "Other shapes, inputs and measures", _VARIANTS),
}
OFFICIAL = ["path", "cv", "real-path", "real-cv", "search"]
HELD_OUT = ["held-out-path", "held-out-cv"]
