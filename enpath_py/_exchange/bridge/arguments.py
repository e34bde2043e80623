"""Our calls of `glmnet` and `cv_glmnet`, made in R."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._fitting.arguments import GLMNET, read_arguments
from ..._fitting.cv.folds import Folds, given_folds
from ..._fitting.likelihoods.cox import times_of
from ..._fitting.problem import Problem
from ..._fitting.relax import read_gamma
from ..._inputs.columns import by_column
from ..._inputs.rows import Rows
from ..._support import scalars
from ..._support.types import Ints
from .session import glmnet_version, r_function
from .values import call, from_r_value

_AS_GIVEN = (
    *("alpha", "nlambda", "lambda_min_ratio", "standardize", "intercept", "type_gaussian"),
    *("type_logistic", "type_multinomial", "standardize_response", "relax"),
)
# We take these in more spellings than R does.
_CHOICES = {
    "type_gaussian": ("covariance", "naive"),
    "type_logistic": ("Newton", "modified.Newton"),
    "type_multinomial": ("ungrouped", "grouped"),
    "cox_ties": ("breslow", "efron"),
    "type_measure": ("default", "mse", "deviance", "class", "auc", "mae", "C"),
    "alignment": ("lambda", "fraction"),
}
_CV_AS_GIVEN = ("type_measure", "alignment", "grouped", "keep")
_CV_ONLY = (*_CV_AS_GIVEN, "foldid", "gamma", "nfolds", "seed", "parallel")
_DIRECT_CONTROL = ("thresh", "maxit", "dfmax", "pmax")

# glmnet.control is global, and even `control=` can leak into it, so it is put back afterwards.
_RUN = """function(name, arguments, control) {
    before <- glmnet::glmnet.control()
    on.exit(do.call(glmnet::glmnet.control, before))
    do.call(glmnet::glmnet.control, control)
    warnings <- character()
    keep <- function(w) {
        warnings <<- c(warnings, conditionMessage(w))
        invokeRestart("muffleWarning")
    }
    start <- Sys.time()
    value <- tryCatch(withCallingHandlers(do.call(name, arguments), warning = keep),
                      error = conditionMessage)
    list(value, as.numeric(Sys.time() - start, units = "secs"), unique(warnings))
}"""
_TAKE_ROWS = "function(v, rows) if (is.null(dim(v))) v[rows] else v[rows, , drop = FALSE]"
# R hands an exclude function the training rows, whose names show which fold is missing.
_LOOK_UP_EXCLUSIONS = """function(sets, foldid) function(x, ...) {
    missing <- setdiff(seq_along(foldid), as.integer(rownames(x)))
    sets[[if (length(missing)) 1 + foldid[missing[1]] else 1]]
}"""


class RError(RuntimeError):
    """R's glmnet refused a call."""


class RResult(NamedTuple):
    value: Any  # the R object
    seconds: float
    warnings: list[str]


@dataclass(frozen=True)
class RCall:
    """A call in R's terms: its names, positions from 1, and folds numbered from 1."""

    function: str
    over_rows: dict[str, Any]  # x, y, weights, offset and foldid
    options: dict[str, Any]
    control: dict[str, Any]  # for glmnet 4, which has no argument of that name

    @classmethod
    def of(cls, x: Any, y: Any, cv: bool = False, **arguments: Any) -> "RCall":
        """From our arguments. With `cv` and no `foldid`, R draws the folds from its own stream."""
        for name, choices in _CHOICES.items():
            if arguments.get(name) is not None:
                arguments[name] = scalars.choice(arguments[name], name, choices)
        own = {name: arguments.pop(name) for name in _CV_ONLY if cv and name in arguments}
        problem = Problem.read(x, y, read_arguments(arguments))
        over_rows, options = _row_arguments(problem), _options(problem)
        folds = None
        if own.get("foldid") is not None:
            folds = given_folds(own["foldid"], Rows(problem.x.shape[0], problem.x.index))
            over_rows["foldid"] = np.empty(problem.x.shape[0], dtype=int)
            for number, rows in enumerate(folds.rows, 1):
                over_rows["foldid"][rows] = number
        options |= {_r_name(name): own[name] for name in (*_CV_AS_GIVEN, "nfolds") if name in own}
        if "gamma" in own:
            options["gamma"] = np.unique(read_gamma(own["gamma"]))
        if problem.options.exclude_function is not None:
            if cv and folds is None:
                raise ValueError("R can only follow an exclude function on folds given as foldid")
            numbers = np.arange(1, problem.x.shape[0] + 1)
            over_rows["x"] = call("`rownames<-`", over_rows["x"], numbers)
            options["exclude"] = _exclusions(problem, folds, over_rows.get("foldid", numbers))
        control = _control(problem)
        options |= {name: control.pop(name) for name in _DIRECT_CONTROL if name in control}
        if control and not glmnet_version().startswith("4."):
            options["control"], control = control, {}
        return cls("cv.glmnet" if cv else "glmnet", over_rows, options, control)

    def reordered(self, order: Ints) -> "RCall":
        """The same problem, with its rows in another order."""
        taken = {name: call(_TAKE_ROWS, value, order + 1) for name, value in self.over_rows.items()}
        return replace(self, over_rows=taken)

    def run(self) -> RResult:
        arguments = {**self.over_rows, **self.options}
        value, seconds, warnings = call(_RUN, self.function, arguments, self.control)
        if call("is.character", value)[0]:
            raise RError(f"R's {self.function} stopped: {value[0]}")
        return RResult(value, seconds[0], from_r_value(warnings).tolist())


def run_in_r(x: Any, y: Any, cv: bool = False, **arguments: Any) -> Any:
    """R's `glmnet` or `cv.glmnet` object, for the arguments that ours would take."""
    return RCall.of(x, y, cv, **arguments).run().value


def _r_name(name: str) -> str:
    return name.replace("_", ".")


def _row_arguments(problem: Problem) -> dict[str, Any]:
    rows, offset = Rows(problem.x.shape[0]), problem.response.offset
    arguments = {"x": problem.x.values, "y": _response(problem)}
    if problem.x.names is not None:
        names = [str(name) for name in problem.x.names]
        arguments["x"] = call("`colnames<-`", arguments["x"], names)
    if problem.given["weights"] is not None:
        arguments["weights"] = rows.weights(problem.given["weights"])
    if offset is not None:
        arguments["offset"] = offset.T if problem.likelihood.has_channels else offset[0]
    return arguments


def _response(problem: Problem) -> Any:
    y, labels, rows = problem.given_y, problem.response.labels, Rows(problem.x.shape[0])
    if problem.likelihood.name == "cox":
        times = times_of(problem.response)
        columns = (part for part in (times.start, times.stop, times.status) if part is not None)
        survival = call("function(...) survival::Surv(...)", *columns)
        if times.stratum is None:
            return survival
        return call("glmnet::stratifySurv", survival, times.stratum + 1)
    is_table = np.ndim(y) == 2 and np.shape(y)[1] > 1
    if labels is None or problem.likelihood.name == "glm":
        return rows.table(y, "y") if is_table else problem.response.y[0]
    names = [str(label) for label in labels.tolist()]
    if is_table or problem.likelihood.name == "mgaussian":
        return call("`colnames<-`", rows.table(y, "y"), names)
    return pd.Categorical.from_codes(rows.labels(y, "y")[0], pd.Index(names))


def _family(family: Any) -> Any:
    if isinstance(family, str):
        return family
    if not hasattr(family, "r_call"):
        raise TypeError(f"R has no counterpart of your own family, {family!r}")
    function, arguments = family.r_call()
    if not isinstance(link := arguments.pop("link"), str):
        link = call(link.function, **link.arguments)
    # R's families inspect how the link was written, so it must arrive in a variable.
    maker = "function(maker, link, ...) maker(link = link, ...)"
    return call(maker, r_function(function), link, **arguments)


def _options(problem: Problem) -> dict[str, Any]:
    given: Any = problem.given
    read = problem.options
    options = {"family": _family(problem.likelihood.family)}
    options |= {
        _r_name(name): given[name] for name in _AS_GIVEN if given[name] != GLMNET[name].default
    }
    if given["relax"]:
        options |= {
            name: given[name] for name in ("maxp", "path") if given[name] != GLMNET[name].default
        }
    if read.lambda_ is not None:
        options["lambda"] = read.lambda_
    if given["penalty_factor"] is not None:
        factor = by_column(given["penalty_factor"], problem.x, "penalty_factor", 1.0)
        options["penalty.factor"] = factor
    if read.lower is not None:
        options |= {"lower.limits": read.lower, "upper.limits": read.upper}
    if read.excluded is not None and read.excluded.any():
        options["exclude"] = np.flatnonzero(read.excluded) + 1
    if problem.likelihood.name == "cox":
        if not glmnet_version().startswith("4."):
            options["cox.ties"] = given["cox_ties"]
        elif given["cox_ties"] != "breslow":
            raise RError(f"glmnet {glmnet_version()} has only Breslow's rule for ties")
    return options


def _control(problem: Problem) -> dict[str, Any]:
    """The settings that the caller chose."""
    given: Any = problem.given
    chosen = {*(given["control"] or ()), *(n for n in _DIRECT_CONTROL if given[n] is not None)}
    control = {name: value for name, value in problem.options.control.items() if name in chosen}
    # R holds these in 32 bits and doubles dfmax, and any larger value means the same.
    most = {"maxit": 2**31 - 1, "dfmax": problem.x.shape[1] + 1, "pmax": problem.x.shape[1]}
    return {name: min(value, most.get(name, value)) for name, value in control.items()}


def _exclusions(problem: Problem, folds: Folds | None, foldid: Ints) -> Any:
    """An R function that gives, for each set of training rows, what the Python function gave."""
    sets = {}
    for number, left_out in enumerate([None, *(folds.rows if folds else ())]):
        excluded = problem.with_exclusions(left_out).options.excluded
        assert excluded is not None
        sets[str(number)] = np.flatnonzero(excluded) + 1 if excluded.any() else None
    return call(_LOOK_UP_EXCLUSIONS, sets, foldid)
