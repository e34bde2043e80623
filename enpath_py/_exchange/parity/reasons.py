"""Which of the differences in the manual's list lies behind a mismatch."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..._fitting.arguments import CONTROL
from ..._tools.survival import c_index
from .fields import Difference, Fields, difference

SCORED = ("cv", "lambda_", "fit_preval", "relaxed cv", "relaxed lambda_", "relaxed gamma")
_CUT_AT_SECOND_OR_THIRD = re.compile(r"error code -([123]000)?[23]\)")
_BIG = 1e30  # R's stand-in for infinity is 9.9e35, times the scale of y
LARGEST_LINK = np.log(np.finfo(float).max)
# What R's error says, for the calls that only R refuses.
_REFUSALS = {
    "2 or more columns": "R needs two columns of x. We fit one.",
    "cannot correct step size": "R stops when an unpenalised column meets its limit, or no step "
    "keeps the means valid. We fit on.",
    "no valid set of coefficients": "R's starting glm failed. We start from the null model.",
}


@dataclass(frozen=True)
class Evidence:
    ours: Fields
    theirs: Fields
    found: Mapping[str, Difference]  # the mismatches
    arguments: Mapping[str, Any]  # of our call, with the family in its usual spelling
    x: Any = None  # an array or a sparse matrix
    y: Any = None
    warned: Sequence[str] = ()  # R's warnings
    we_warned: Sequence[str] = ()
    refit: Callable[..., Any] | None = None  # our call again, with some arguments changed

    @property
    def family(self) -> str:
        family = self.arguments.get("family", "gaussian")
        return family if isinstance(family, str) else "object"

    @property
    def is_default(self) -> bool:
        return self.arguments.get("reference") is None

    def starting(self, *prefixes: str) -> list[str]:
        return [name for name in self.found if name.startswith(prefixes)]

    def all_if(self, condition: Any) -> Iterable[str]:
        return self.found if condition else ()

    def scored_if(self, condition: Any) -> Iterable[str]:
        return self.starting(*SCORED) if condition else ()

    def r_said(self, *phrases: str) -> bool:
        return any(phrase in text for text in self.warned for phrase in phrases)


class Reason(NamedTuple):
    text: str
    covers: Callable[[Evidence], Iterable[str]]


REASONS: dict[str, Reason] = {}


def _reason(text: str) -> Callable[[Callable[[Evidence], Iterable[str]]], Reason]:
    def register(covers: Callable[[Evidence], Iterable[str]]) -> Reason:
        return REASONS.setdefault(covers.__name__, Reason(text, covers))

    return register


def explain(evidence: Evidence, reasons: Iterable[Reason] | None = None) -> dict[str, str]:
    """For each mismatched field that a listed difference accounts for, the first that does."""
    explained: dict[str, str] = {}
    for reason in REASONS.values() if reasons is None else reasons:
        for name in reason.covers(evidence):
            explained.setdefault(name, reason.text)
    return {name: explained[name] for name in evidence.found if name in explained}


def why_r_refuses(error: str) -> list[str]:
    return [reason for phrase, reason in _REFUSALS.items() if phrase in error]


@_reason("On a path of one or two points R reports about 1e36 as the first lambda, and scores it.")
def first_lambda(e: Evidence) -> Iterable[str]:
    if not e.is_default or e.arguments.get("lambda_") is not None or e.family == "object":
        return ()
    if e.theirs["points"] < 3:
        later = difference(e.ours["lambda"][:, -1:], e.theirs["lambda"][:, -1:])
        return e.starting("lambda", *SCORED) if e.theirs["points"] == 1 or later.agrees else ()
    return e.scored_if(any(map(_CUT_AT_SECOND_OR_THIRD.search, e.warned)))  # in a fold


@_reason("R's held-out probabilities are NaN where a link is over 709, so it scores fewer folds.")
def overflow(e: Evidence) -> Iterable[str]:
    if e.family != "multinomial" or not e.is_default or not e.scored_if(True):
        return ()
    if e.refit is None:
        is_cut = e.theirs["cvm"].shape[1] < e.ours["cvm"].shape[1]
        return e.scored_if(is_cut or any("R would choose" in text for text in e.we_warned))
    kept = e.refit(keep=True).fit_preval
    by_gamma = kept.values() if isinstance(kept, dict) else [kept]
    return e.scored_if(any(links.max() > LARGEST_LINK for links in by_gamma))


@_reason("R's nulldev assumes an intercept for mgaussian.")
def centred_nulldev(e: Evidence) -> Iterable[str]:
    lacks_intercept = e.family == "mgaussian" and not e.arguments.get("intercept", True)
    return ["nulldev"] if lacks_intercept and e.is_default else ()


@_reason("R ends a stalled path where rounding makes the gain negative. We run to its end.")
def stalled_path(e: Evidence) -> Iterable[str]:
    points, ratios = e.theirs["points"], e.theirs["dev_ratio"][0]
    if not 1 < points < e.ours["points"] or abs(ratios[-1] - ratios[-2]) >= 1e-14:
        return ()
    if any(e.found[name].first_point != points for name in ("lambda", "beta", "dev_ratio")):
        return ()
    past_the_end = [name for name, each in e.found.items() if each.first_point == points]
    return [*past_the_end, "points", "npasses", *e.starting("lambda_", "relaxed lambda_")]


@_reason("A relaxed refit did not converge. We keep its last iterate, and R the empty model.")
def empty_refit(e: Evidence) -> Iterable[str]:
    is_relaxed = e.arguments.get("relax") and e.family != "cox"
    return e.starting("relaxed") if is_relaxed and fails_at_first_lambda(e.warned) else ()


def fails_at_first_lambda(warned: Sequence[str]) -> bool:
    return any("for 1th lambda" in text or "empty model" in text for text in warned)


@_reason("Both give up on a multinomial point that cycles at a limit, a few passes apart.")
def cycle_at_a_limit(e: Evidence) -> Iterable[str]:
    """R's running sum over the classes loses all its digits there, and then no pass converges."""
    get, passes = e.arguments.get, e.theirs.get("npasses", 0)
    maxit = get("maxit") or (get("control") or {}).get("maxit") or CONTROL["maxit"].default
    if e.family != "multinomial" or list(e.found) != ["npasses"] or passes != maxit + 1:
        return ()
    has_limit = any(get(name) is not None for name in ("lower_limits", "upper_limits"))
    is_unpenalised = (np.asarray(get("penalty_factor")) == 0).any()
    return e.all_if(has_limit and is_unpenalised and 0 < e.ours["npasses"] - passes < 10)


@_reason("Every probability reaches 0 or 1, after which R runs into maxit. We fit every lambda.")
def saturated(e: Evidence) -> Iterable[str]:
    is_cut = e.theirs["points"] < e.ours["points"] and e.theirs["dev_ratio"][0, -1] > 0.999
    has_classes = e.family in ("binomial", "multinomial")
    return e.all_if(is_cut and has_classes and e.arguments.get("lambda_") is not None)


@_reason("R clips a coefficient at about 1e36, which stands for its infinite limits.")
def clipped(e: Evidence) -> Iterable[str]:
    return e.all_if(abs(e.ours["beta"]).max() > _BIG)


@_reason("R's cvsd overflows or vanishes at this scale of y, which moves lambda.1se.")
def scale_of_cvsd(e: Evidence) -> Iterable[str]:
    is_extreme = "cvm" in e.ours and not 1e-150 < np.abs(e.ours["cvm"]).max() < 1e150
    return e.scored_if(is_extreme)


@_reason("R loses digits on a sparse column that is constant, or whose mean dwarfs its spread.")
def sparse_mean(e: Evidence) -> Iterable[str]:
    if e.x is None or isinstance(e.x, np.ndarray):
        return ()
    mean, square = (np.ravel(each.mean(axis=0)) for each in (e.x, e.x.power(2)))
    return e.all_if((square - mean**2 < 1e-4 * mean**2).any())


@_reason("R fits with the first column of a binomial offset, and predicts with the second.")
def two_offsets(e: Evidence) -> Iterable[str]:
    shape = np.shape(e.arguments.get("offset", ()))
    return e.scored_if(e.family == "binomial" and shape[1:] == (2,))


@_reason("R takes the columns of an offset by position. We match them to the classes by name.")
def named_offset(e: Evidence) -> Iterable[str]:
    given = [str(name) for name in getattr(e.arguments.get("offset"), "columns", ())]
    classes = e.ours.get("classes", "").split("\n")
    return e.all_if(given != classes and sorted(given) == sorted(classes))


@_reason("R's locale puts the classes in another order. A Categorical y fixes their order.")
def class_order(e: Evidence) -> Iterable[str]:
    if "classes" not in e.found:
        return ()
    ours, theirs = (sorted(each["classes"].split("\n")) for each in (e.ours, e.theirs))
    return e.all_if(ours == theirs)


@_reason("With a family object R drops a column whose variance is below 2e-15. We use it.")
def tiny_column(e: Evidence) -> Iterable[str]:
    if e.family != "object" or not isinstance(e.x, np.ndarray):
        return ()
    return e.all_if(((e.x.var(axis=0) < 2.3e-15) & (np.ptp(e.x, axis=0) > 0)).any())


@_reason("R's starting glm failed or ran off. We start again from the null model.")
def starting_glm(e: Evidence) -> Iterable[str]:
    return e.all_if(e.family == "object" and "nulldev" in e.found and e.r_said("glm.fit"))


@_reason("No step keeps the means valid, so we end the path. R goes on with impossible means.")
def invalid_means(e: Evidence) -> Iterable[str]:
    return e.all_if(e.family == "object" and any("means" in text for text in e.we_warned))


@_reason("With weights, R's C on a fold with no comparable pair is a ratio of rounding errors.")
def fold_without_pairs(e: Evidence) -> Iterable[str]:
    get = e.arguments.get
    if get("type_measure") != "C" or any(v is None for v in (get("weights"), get("foldid"), e.y)):
        return ()
    foldid = np.asarray(get("foldid"))
    folds = (np.flatnonzero(foldid == label) for label in set(foldid.tolist()))
    y = e.y.iloc if hasattr(e.y, "iloc") else np.asarray(e.y)
    return e.scored_if(any(np.isnan(c_index(np.zeros(len(rows)), y[rows])) for rows in folds))


@_reason("Our Cox default is 5.0's solver on centred columns, without its cap on risks.")
def cox_default(e: Evidence) -> Iterable[str]:
    return e.all_if(e.family == "cox" and e.is_default)
