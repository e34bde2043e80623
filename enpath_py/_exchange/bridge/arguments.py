"""Our calls of `glmnet` and `cv_glmnet`, described for any release of R's glmnet.

A description is plain data, so it serves the embedded R and a separate Rscript alike.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..._fitting.arguments import CONTROL, TABLE, in_scope, reject_unknown
from ..._fitting.likelihoods import BUILT_IN
from ..._fitting.relax import read_gamma
from ..._inputs.matrix import Matrix
from ..._support import scalars
from ..._support.types import Ints
from ...r.stream import shared_stream
from . import data
from .values import call, from_r_value

# It must work in R 3.3. glmnet.control is global, and even `control=` can leak into it, so it is
# put back afterwards. So is R's stream, if the call has a seed.
RUN = """function(call) {
    build <- function(described) {
        if (!is.list(described)) return(described)
        maker <- eval(parse(text = described[["function"]]))
        do.call(maker, lapply(described$arguments, build))
    }
    before <- glmnet::glmnet.control()
    on.exit(do.call(glmnet::glmnet.control, before))
    has <- function(name) name %in% names(formals(glmnet::glmnet))
    seed <- function() {
        if (is.null(call$seed)) return()
        if (getRversion() < "3.6") return(set.seed(call$seed))
        suppressWarnings(set.seed(call$seed, sample.kind = call$sample_kind))
    }
    if (!is.null(call$seed)) {
        if (!exists(".Random.seed")) runif(1)
        state <- .Random.seed
        on.exit(assign(".Random.seed", state, globalenv()), add = TRUE)
    }
    warned <- character()
    keep <- function(w) {
        warned <<- c(warned, conditionMessage(w))
        invokeRestart("muffleWarning")
    }
    fit <- function() {
        rows <- lapply(call$over_rows, build)
        options <- lapply(call$options, build)
        if (!has("cox.ties")) {
            if (identical(options$cox.ties, "efron")) stop("this release has only Breslow's ties")
            options$cox.ties <- NULL
        }
        if (!has("control")) do.call(glmnet::glmnet.control, call$control)
        else if (length(call$control)) options$control <- call$control
        seed()
        if (!is.null(call$order)) {
            if (call$name == "cv.glmnet" && is.null(rows$foldid))
                rows$foldid <- sample(rep(seq(c(options$nfolds, 10)[1]), length = nrow(rows$x)))
            take <- function(v, at) if (is.null(dim(v))) v[at] else v[at, , drop = FALSE]
            rows <- lapply(rows, take, call$order)
        }
        start <- Sys.time()
        value <- do.call(call$name, c(rows, options))
        seconds <- as.numeric(Sys.time() - start, units = "secs")
        list(value = value, seconds = seconds, arguments = c(rows, options),
             next_draw = if (!is.null(call$seed)) runif(1))
    }
    result <- tryCatch(withCallingHandlers(fit(), warning = keep),
                       error = function(e) list(error = conditionMessage(e)))
    c(result, list(warned = unique(warned)))
}"""
_AS_GIVEN = ("sequence", "model", "relaxation", "limit", "folds", "scoring")
_MOST_INTEGER = 2**31 - 1


class RError(RuntimeError):
    """R's glmnet refused a call."""


class RResult(NamedTuple):
    value: Any  # the R object
    seconds: float
    warnings: list[str]
    arguments: dict[str, Any]  # as R objects


@dataclass(frozen=True)
class RCall:
    """A call in R's terms: its names, positions from 1, and folds numbered from 1."""

    name: str
    over_rows: dict[str, Any]  # x, y, weights, offset and foldid
    options: dict[str, Any]
    control: dict[str, Any]
    seed: int | None = None  # without one, R draws from its stream as it stands
    sample_kind: str | None = None
    order: Ints | None = None  # of the rows, from 1

    @classmethod
    def of(cls, x: Any, y: Any, cv: bool = False, **arguments: Any) -> "RCall":
        """From our arguments. With `cv` and no `foldid`, R draws the folds."""
        reject_unknown(arguments, "compare", "seed", "sample_kind", cv=cv)
        given = {name: value for name, value in arguments.items() if value is not None}
        matrix, family = data.plain_matrix(x), _family(given.get("family", "gaussian"))
        rows = {"x": data.design(matrix), "y": data.response(y, family, given.get("strata"))}
        rows |= {name: data.numbers(given[name]) for name in ("weights", "offset") if name in given}
        if "foldid" in given:
            rows["foldid"] = data.fold_numbers(given.pop("foldid"))
        options = _options(given, matrix)
        options["family"] = family if isinstance(family, str) else data.family_object(family)
        if family == "cox":
            options.setdefault("cox.ties", "breslow")
        if callable(exclude := given.get("exclude")):
            if cv and "foldid" not in rows:
                raise ValueError("R can only follow an exclude function on folds given as foldid")
            count = matrix.shape[0]
            rows["x"] = data.made("`rownames<-`", x=rows["x"], value=np.arange(count) + 1)
            folds = rows.get("foldid", np.zeros(count, int))
            options["exclude"] = data.exclusions(exclude, matrix, y, rows.get("weights"), folds)
        elif (excluded := data.positions(exclude, matrix)) is not None:
            options["exclude"] = excluded
        chosen = given.get("control", {})
        control = {name: chosen[name] for name in CONTROL if chosen.get(name) is not None}
        options = {
            name: control.pop(name) for name in in_scope("limit") if name in control
        } | options
        # R holds these in 32 bits and doubles dfmax, and any larger value means the same.
        most = {"maxit": _MOST_INTEGER, "dfmax": matrix.shape[1] + 1, "pmax": matrix.shape[1]}
        options |= {name: min(options[name], most[name]) for name in most if name in options}
        sample_kind = given.get("sample_kind", shared_stream().sample_kind)
        name = "cv.glmnet" if cv else "glmnet"
        return cls(name, rows, options, control, given.get("seed"), sample_kind)

    def reordered(self, order: Ints) -> "RCall":
        """The same problem on the same folds, with its rows in another order."""
        return replace(self, order=order + 1)

    def run(self) -> RResult:
        """In the embedded R."""
        result = call(RUN, vars(self))
        parts = _by_name(result)
        if "error" in parts:
            raise RError(f"R's {self.name} stopped: {parts['error'][0]}")
        warned = from_r_value(parts["warned"]).tolist()
        return RResult(parts["value"], parts["seconds"][0], warned, _by_name(parts["arguments"]))


def run_in_r(x: Any, y: Any, cv: bool = False, **arguments: Any) -> Any:
    """R's `glmnet` or `cv.glmnet` object, for the arguments that ours would take."""
    return RCall.of(x, y, cv, **arguments).run().value


def _by_name(items: Any) -> dict[str, Any]:
    return dict(zip(items.do_slot("names"), items, strict=True))


def _family(family: Any) -> Any:
    if isinstance(family, str):
        return scalars.choice(family, "family", BUILT_IN)
    return family() if callable(family) else family


def _options(given: Mapping[str, Any], x: Matrix) -> dict[str, Any]:
    options = {}
    for name, value in given.items():
        default, scope, check, r_name = TABLE[name]
        if r_name is None or name == "exclude":
            continue
        if scope == "columns":
            options[r_name] = data.by_column(value, x, name, 1.0 if default is None else default)
        elif name == "gamma":
            options[r_name] = np.unique(read_gamma(value))
        elif scope in _AS_GIVEN and isinstance(value, str):
            options[r_name] = check(value, name) if check else value  # in R's one spelling
        elif scope in _AS_GIVEN and not (scope == "relaxation" and not given.get("relax")):
            options[r_name] = data.numbers(value) if np.ndim(value) else np.asarray(value).item()
    return options
