"""One case, here and in a live R."""

import warnings
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from cases import Case
from observations import mismatches, observe, observe_r
from optimality import Objective

import enpath_py as ep
from enpath_py._exchange.bridge.arguments import RCall, RError
from enpath_py._exchange.bridge.comparison import (
    fails_at_first_lambda,
    has_empty_refit,
    scores_a_short_path,
)
from enpath_py._exchange.bridge.fields import TOLERANCE, Difference, Fields, r_fields, unshuffled

OUTCOMES = ("matched", "excused", "deliberate", "both refuse", "R fails", "failed")
_MOST_SHUFFLES = 500  # duplicate columns can move R in under 1% of orders
_SPREADS = 10  # an excused result may be this many times as far from R as R is from itself
_REFITTED = ("relaxed", "unpenalised", "blended", "printed", "cv_")
_SCORED = ("cv", "lambda_", "fit_preval", "relaxed cv", "relaxed lambda_", "relaxed gamma", "nzero")


class Outcome(NamedTuple):
    name: str  # one of OUTCOMES
    kind: str = ""
    detail: str = ""


def judge(case: Case) -> Outcome:
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            r_call = RCall.of(case.x, case.y, case.cv, **case.arguments)
        except ValueError as error:
            return Outcome("both refuse", "bad data", str(error))
        return _judge(case, r_call)


def _judge(case: Case, r_call: RCall) -> Outcome:
    try:
        ours, refusal = observe(case, case.fit()), ""
    except ValueError as error:
        ours, refusal = {}, str(error)
    try:
        result = r_call.run()
        theirs = r_fields(result.value) if refusal else observe_r(case, r_call, result.value)
    except RError as error:
        return Outcome("both refuse" if refusal else "R fails", str(error).split(": ")[-1][:50])
    if refusal:
        if fails_at_first_lambda(result.warnings) or _is_nan(theirs):
            return Outcome("deliberate", "an error, for R's empty model or NaN")
        return Outcome("failed", "only we refuse", refusal)

    found = mismatches(case, ours, theirs)
    if not found:
        return Outcome("matched")
    if _ends_on_rounding(ours, theirs, found):
        return Outcome("deliberate", "R ends a stalled path on a rounding error")
    if _differs_only_by_overflow(case, ours, theirs):
        return Outcome("deliberate", "R's probabilities overflow")
    reasons = _deliberate(case, theirs, result.warnings, set(found))
    theirs = {name: field for name, field in theirs.items() if name not in reasons}
    if not (found := {name: each for name, each in found.items() if name not in reasons}):
        return Outcome("deliberate", next(iter(reasons.values())))
    detail = ", ".join(f"{name} {each.relative:.0e}" for name, each in found.items())
    lacking = _unexcused(case, r_call, ours, theirs, set(found))
    return Outcome("failed" if lacking else "excused", _kind(found), f"{detail}; {lacking}")


def _is_nan(theirs: Fields) -> bool:
    return not np.isfinite(theirs["lambda"]).all() or np.isnan(theirs["dev_ratio"]).all()


def _kind(names: Collection[str]) -> str:
    if all(name.startswith(_SCORED) for name in names):
        return "cross-validation"
    if "points" in names or "npasses" in names:
        return "path length or passes"
    return "exact=True" if "exact" in names and "beta" not in names else "digits"


def _ends_on_rounding(ours: Fields, theirs: Fields, found: dict[str, Difference]) -> bool:
    """Whether R's path is ours, cut short at a point that gains nothing."""
    points, last_gain = theirs["points"], np.diff(theirs["dev_ratio"][0, -2:])
    if not 1 < points < ours["points"] or abs(last_gain[0]) >= 1e-14:
        return False
    along_path = ("lambda", "a0", "beta", "dev_ratio")
    return all(found[name].first_point == points for name in along_path if name in found)


def _deliberate(case: Case, theirs: Fields, warned: list[str], found: set[str]) -> dict[str, str]:
    """The mismatched fields that docs/differences.md accounts for, each with the reason."""
    reasons = {}
    scored = [name for name in found if name.startswith(_SCORED)]
    if _has_weighted_fold_without_pairs(case):
        reasons |= dict.fromkeys(scored, "R's C on a fold with no pairs is a rounding error")
    if scores_a_short_path(theirs, case.arguments, warned):
        reasons |= dict.fromkeys(scored, "R cross-validates with a first lambda of 1e36")
    if has_empty_refit(case.arguments, warned):
        refitted = (name for name in found if name.startswith(_REFITTED))
        reasons |= dict.fromkeys(refitted, "the last iterate, for R's empty model as a refit")
    if found == {"exact"}:
        result = case.fit()
        (result.glmnet_fit if case.cv else result).lambda_[0] = theirs["lambda"][0, 0]
        if not mismatches(case, observe(case, result), theirs):
            reasons["exact"] = "exact=True matches from R's rounding of lambda max"
    return reasons


def _differs_only_by_overflow(case: Case, ours: Fields, theirs: Fields) -> bool:
    """Whether all matches, but for R's NaN probabilities at links too large for exp."""
    if case.family != "multinomial" or "response" not in theirs:
        return False
    overflowed = np.isnan(theirs["response"]) & (theirs["link"] > np.log(np.finfo(float).max))
    mended = {**theirs, "response": np.where(overflowed, ours["response"], theirs["response"])}
    return not mismatches(case, ours, mended)


def _has_weighted_fold_without_pairs(case: Case) -> bool:
    get = case.arguments.get
    if get("type_measure") != "C" or get("weights") is None:
        return False
    folds = (get("foldid") == label for label in np.unique(get("foldid")))
    return any(np.isnan(ep.c_index(np.zeros(rows.sum()), case.y[rows])) for rows in folds)


def _unexcused(case: Case, r_call: RCall, ours: Fields, theirs: Fields, found: set[str]) -> str:
    """Empty, if shuffling the rows moves R in a field that we differ in, and about as far."""
    objective = Objective(case)
    gaps = _gaps(objective, ours, theirs)
    spread, moved = np.zeros(len(gaps)), set()
    for seed in range(_MOST_SHUFFLES):
        order = np.random.RandomState(seed).permutation(case.x.shape[0])
        shuffled = r_call.reordered(order)
        try:
            again = unshuffled(observe_r(case, shuffled, shuffled.run().value), order)
        except RError:
            continue
        moved |= mismatches(case, again, theirs).keys()
        spread = np.fmax(spread, _gaps(objective, again, theirs))
        if moved & found and (gaps <= np.maximum(_SPREADS * spread, TOLERANCE)).all():
            return ""
    if not moved & found:
        return "R agrees with itself"
    return f"objective, fitted values and cvm are off by {gaps}, but R's own only by {spread}"


def _gaps(objective: Objective, fields: Fields, theirs: Fields) -> np.ndarray:
    """In the objective, the fitted values and cvm, as far as both paths go."""
    points = range(int(theirs["points"] < 3), min(fields["points"], theirs["points"]))
    pairs = [
        [np.array([measure(each, point) for point in points]) for each in (fields, theirs)]
        for measure in (objective.value, objective.fitted)
    ]
    if "cvm" in theirs:
        shared = min(fields["cvm"].size, theirs["cvm"].size)
        pairs.append([each["cvm"][:, :shared] for each in (fields, theirs)])
    return np.array([abs(a - b).max() / abs(b).max() if b.any() else 0 for a, b in pairs])
