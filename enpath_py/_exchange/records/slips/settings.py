"""Whether a port's other arguments are R's, in their effect and whatever their spelling."""

import difflib
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from ...._fitting.arguments import CONTROL, TABLE, in_scope, read_fold_arguments
from ...._fitting.problem import Problem
from ...._inputs.rows import Rows
from ...._support import keywords
from ..code import literal
from . import Slip, some
from .matching import are_equal
from .values import describe

# Looser than for data, since lambda and penalty factors often come from an earlier fit.
TOLERANCE = 1e-8
# These define the model. The rest matter to some families or data only, and so are a slip only if
# the result differs.
DEFINING = (
    *in_scope("family", "rows", "columns", "sequence"),
    *("alpha", "standardize", "intercept", "relax", "thresh", "nfolds", "type_measure"),
)


def settings_of(problem: Problem, given: Mapping[str, Any]) -> dict[str, Any]:
    """Each argument that can change a result, in one spelling and with its default filled in."""
    options, response, (height, width) = problem.options, problem.response, problem.x.shape
    own: dict[str, Any] = dict(read_fold_arguments(given))
    every: dict[str, Any] = {**problem.given, **own}
    compared = in_scope("model", "relaxation", "scoring")
    settings = {name: every[name] for name in compared if name not in ("reference", "keep")}
    factor = np.ones(width) if options.penalty_factor is None else options.penalty_factor
    measures = problem.likelihood.measures()
    strata = every["strata"]
    settings |= {
        "family": problem.likelihood.family,
        "weights": np.ones(height) if response.weights is None else response.weights,
        "offset": None if response.offset is None else response.offset.T,
        "strata": None if strata is None else partition(strata, height),
        "exclude": "a function"
        if options.exclude_function is not None
        else np.flatnonzero([] if options.excluded is None else options.excluded),
        "penalty_factor": factor * width / (factor.sum() or 1),  # as glmnet rescales them
        "lower_limits": np.full(width, -np.inf) if options.lower is None else options.lower,
        "upper_limits": np.full(width, np.inf) if options.upper is None else options.upper,
        "lambda_": options.lambda_,
        "type_gaussian": "covariance" if options.covariance else "naive",
        "type_measure": own["type_measure"]
        if own["type_measure"] in measures
        else next(iter(measures)),
        "gamma": np.unique(own["gamma"]),
    }
    if options.lambda_ is None:
        usual = 0.01 if height < width else 1e-4
        settings |= {
            "nlambda": options.nlambda,
            "lambda_min_ratio": options.lambda_min_ratio or usual,
        }
    if own["foldid"] is None:
        settings["nfolds"] = own["nfolds"]
    return settings | options.control


def partition(labels: Any, count: int) -> Any:
    """The same for any labels that group the rows alike: the first row of each row's group."""
    codes = Rows(count).labels(labels, "labels")[0]
    _, first, place = np.unique(codes, return_index=True, return_inverse=True)
    return first[place]


def is_same(name: str, theirs: Any, ours: Any) -> bool:
    if not all(isinstance(each, (np.ndarray, int, float)) for each in (theirs, ours)):
        return type(theirs) is type(ours) and bool(theirs == ours)
    if np.shape(theirs) != np.shape(ours):
        return False
    if name in ("weights", "offset"):
        return are_equal(theirs, ours)
    return bool(np.allclose(ours, theirs, TOLERANCE, 0))


def differing(theirs: Mapping[str, Any], ours: Mapping[str, Any]) -> list[str]:
    names = dict.fromkeys(name for name in (*TABLE, *CONTROL) if name in theirs and name in ours)
    return [name for name in names if not is_same(name, theirs[name], ours[name])]


def _shown(value: Any) -> str:
    if isinstance(value, np.ndarray) and literal(value) is None:
        return f"[{some((f'{each:.6g}' for each in value.ravel()[:4]), 4)}, ...]"
    return literal(value) or repr(value)


def setting_slip(
    name: str,
    theirs: Any,
    ours: Any,
    r_arguments: Mapping[str, Any],
    ignored: Collection[str],
    call: str,
) -> Slip:
    """`r_arguments` are those that R was given, and `ignored` the names that it did not know."""
    spellings = {keywords.dotted(each).lower(): each for each in ignored}
    meant = difflib.get_close_matches(keywords.dotted(name), spellings, n=1, cutoff=0.6)
    is_control = name in CONTROL and name not in TABLE
    given = r_arguments.get(name, (r_arguments.get("control") or {}).get(name))
    if given is None:
        finding = f"You set {name} to {_shown(ours)}, and R left it at its default."
        if meant:
            finding = (
                f"R ignored `{spellings[meant[0]]:.40}`, which is no argument of its glmnet, and "
                f"left {name} at its default. You set it to {_shown(ours)}."
            )
        return Slip("arguments", finding, f"Leave {name} out to get R's numbers.")
    value = literal(given) or f"{call}.arguments[{name!r}]"
    cure = f"Pass control={{{name!r}: {value}}}." if is_control else f"Pass {name}={value}."
    if name == "exclude" and not callable(given):
        cure += " Positions count from 0 here, and from 1 in R."
    if is_control:
        cure += " A setting of glmnet.control holds for every later call in R."
    return Slip("arguments", _difference(name, theirs, ours), cure)


def _difference(name: str, theirs: Any, ours: Any) -> str:
    arrays = isinstance(theirs, np.ndarray) and isinstance(ours, np.ndarray)
    if name == "strata" and arrays:
        return "Your strata group the rows in another way than R's."
    if arrays and name != "exclude" and theirs.size != ours.size:
        return f"R's {name} has {theirs.size:,} values, and yours has {ours.size:,}."
    if arrays and name in ("weights", "offset") and np.ptp(ours):
        return f"Your {name} argument {describe(theirs.ravel(), ours.ravel())[0]}."
    if arrays and name != "exclude" and theirs.size > 1:
        at = int(np.argmin(np.isclose(ours, theirs, TOLERANCE, 0)))
        order = " in decreasing order" * (name == "lambda_")
        order += ", once rescaled as glmnet does" * (name == "penalty_factor")
        return (
            f"Your {name} has {ours.flat[at]:.12g} where R's has {theirs.flat[at]:.12g}, at "
            f"position {at} (from 0{order})."
        )
    return f"R has {name}={_shown(theirs)}, and you have {_shown(ours)}."
