"""One case, here and in a live R."""

import warnings
from typing import NamedTuple

import numpy as np
from cases import Case
from observations import mismatches, observe, observe_r
from optimality import Objective

from enpath_py.bridge.arguments import RCall, RError
from enpath_py.bridge.comparison import scores_a_short_path
from enpath_py.bridge.fields import TOLERANCE, Fields, r_fields

OUTCOMES = ("matched", "excused", "deliberate", "both refuse", "R fails", "failed")
_MOST_SHUFFLES = 60
_SPREADS = 10  # an excused result may be this many times as far from R as R is from itself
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
    except RError as error:
        return Outcome("both refuse" if refusal else "R fails", str(error).split(": ", 1)[1][:50])
    if refusal:
        empty = any("empty model" in text for text in result.warnings)
        if empty or not np.isfinite(r_fields(result.value)["lambda"]).all():
            return Outcome("deliberate", "an error, for R's empty model or NaN lambda")
        return Outcome("failed", "only we refuse", refusal)

    try:
        theirs = observe_r(case, r_call, result.value)
    except RError as error:
        return Outcome("R fails", "in a query", str(error))
    found = mismatches(case, ours, theirs)
    if not found:
        return Outcome("matched")
    only_scores = all(name.startswith(_SCORED) for name in found)
    if only_scores and scores_a_short_path(theirs, case.arguments, result.warnings):
        return Outcome("deliberate", "R cross-validates with a first lambda of 1e36")
    detail = ", ".join(f"{name} {each.relative:.0e}" for name, each in found.items())
    kind = "cross-validation" if only_scores else next(iter(found))
    lacking = _unexcused(case, r_call, ours, theirs, set(found))
    return Outcome("failed" if lacking else "excused", kind, f"{detail}; {lacking}")


def _unexcused(case: Case, r_call: RCall, ours: Fields, theirs: Fields, found: set[str]) -> str:
    """Empty, if shuffling the rows moves R in a field that we differ in, and about as far."""
    objective = Objective(case)
    gaps = _gaps(objective, ours, theirs)
    spread, moved = np.zeros(len(gaps)), set()
    for seed in range(_MOST_SHUFFLES):
        shuffled = r_call.shuffled(seed)
        try:
            again = observe_r(case, shuffled, shuffled.run().value)
        except RError:
            continue
        again.pop("fit_preval", None)  # its rows have moved
        moved |= mismatches(case, again, theirs).keys()
        spread = np.maximum(spread, _gaps(objective, again, theirs))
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
