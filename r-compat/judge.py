"""One case, here and in a live R."""

import warnings
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from cases import Case
from observations import Observed, observe, observe_r, seeded, stacked
from rscript import Rscript, glmnet_in_r

from enpath_py._exchange.bridge.arguments import RError
from enpath_py._exchange.parity import reasons
from enpath_py._exchange.parity.fields import Fields, difference, mismatches, unshuffled
from enpath_py._exchange.parity.spread import unexcused

OUTCOMES = ("matched", "excused", "listed", "both refuse", "only R fails", "failed")
MOST_SHUFFLES = 500  # duplicate columns can move R in under 1% of orders
# `compare` also names likely causes. The judge accepts only those that the evidence pins down.
_PUT_RIGHT = (reasons.first_lambda, reasons.overflow, reasons.centred_nulldev)
_ACCEPTED = (
    *_PUT_RIGHT,
    *(reasons.stalled_path, reasons.empty_refit),
    *(reasons.fold_without_pairs, reasons.cycle_at_a_limit),
)
# A query may differ for the reason that one of the fields behind it does.
_BEHIND = {
    "beyond": ("points",),
    "exact": ("points",),
    "printed": ("points", "relaxed dev_ratio"),
    "unpenalised": ("relaxed beta",),
    "blended": ("relaxed beta",),
    "nzero": ("cvm",),
    "cv_coef": ("lambda_min", "relaxed cvm", "relaxed beta"),
    "cv_link": ("lambda_1se", "relaxed cvm", "relaxed beta"),
    "cv_printed": ("cvm", "relaxed cvm"),
}


class Outcome(NamedTuple):
    name: str  # one of OUTCOMES
    kind: str = ""
    detail: str = ""


def judge(case: Case, r: Rscript | None = None, shuffles: int = MOST_SHUFFLES) -> Outcome:
    r = r or glmnet_in_r()
    try:
        theirs = observe_r(r, case)
    except RError as error:
        theirs, complaint = None, str(error).split("\n")[0][:60]
    try:
        ours = observe(case, theirs and theirs.fields.get("s"))
    except ValueError as error:
        if theirs is None:
            return Outcome("both refuse", complaint, str(error))
        if reasons.fails_at_first_lambda(theirs.warned) or _is_nan(theirs.fields):
            return Outcome("listed", "We raise an error where R gives the empty model or NaN.")
        if "we cannot give glmnet" in str(error):
            return Outcome("listed", "We refuse a fit whose old digits we cannot give.")
        return Outcome("failed", "only we refuse", str(error))
    if theirs is None:
        return Outcome("only R fails", complaint)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return _weigh(case, r, shuffles, ours, theirs)


def _weigh(case: Case, r: Rscript, shuffles: int, ours: Observed, theirs: Observed) -> Outcome:
    found = mismatches(ours.fields, theirs.fields, case.x)
    if not found:
        return Outcome("matched")
    evidence = reasons.Evidence(
        *(ours.fields, theirs.fields, found, case.arguments, case.x, case.y),
        *(theirs.warned, ours.warned, partial(_refit, case)),
    )
    if evidence.is_default and reasons.explain(evidence, _PUT_RIGHT):
        # A reference must give R's fault, which shows that nothing else hides behind the reason.
        outcome = judge(case.changed(reference=r.version), r, shuffles)
        if outcome.name == "failed":
            return outcome._replace(kind=f"with reference, {outcome.kind}")
    listed = _listed(case, evidence)
    left = [name for name in found if name not in listed]
    if left and reasons.sparse_mean.covers(evidence) and _matches_dense(case, r, evidence):
        return Outcome("listed", "R loses digits on a sparse column. We match its dense result.")
    if not left:
        return Outcome("listed", next(iter(listed.values())))
    wrong = unexcused(evidence, left, _shuffled(case, r, shuffles, theirs.fields.get("s")))
    detail = ", ".join(f"{name} {found[name].relative:.0e}" for name in wrong or left)
    return Outcome("failed" if wrong else "excused", _kind(wrong or left), detail)


def _refit(case: Case, **changes: Any) -> Any:
    with seeded(case):
        return case.fit(**changes)


def _is_nan(theirs: Fields) -> bool:
    return not np.isfinite(theirs["lambda"]).all() or np.isnan(theirs["dev_ratio"]).all()


def _kind(names: Collection[str]) -> str:
    if all(name.startswith((*reasons.SCORED, "nzero")) for name in names):
        return "Cross-validation only"
    if "points" in names or "npasses" in names:
        return "Path length or passes"
    return "`exact=True` only" if list(names) == ["exact"] else "Digits of the path or its answers"


def _listed(case: Case, evidence: reasons.Evidence) -> dict[str, str]:
    """The mismatched fields that docs/differences.md accounts for, each with the reason."""
    listed = reasons.explain(evidence, _ACCEPTED)
    for query in _BEHIND.keys() & evidence.found:
        if behind := [name for name in _BEHIND[query] if name in listed]:
            listed.setdefault(query, listed[behind[0]])
    if "response" in evidence.found and _only_overflows(evidence.ours, evidence.theirs):
        listed["response"] = "R's probabilities are NaN where a link is over 709."
    if set(evidence.found) == {"exact"} and _matches_from_r_lambdas(case, evidence.theirs):
        listed["exact"] = "`exact=True` matches once it starts from R's rounding of lambda max."
    return listed


def _only_overflows(ours: Fields, theirs: Fields) -> bool:
    overflowed = np.isnan(theirs["response"]) & (theirs["link"] > reasons.LARGEST_LINK)
    mended = np.where(overflowed, ours["response"], theirs["response"])
    return overflowed.any() and difference(ours["response"], mended).agrees


def _matches_dense(case: Case, r: Rscript, evidence: reasons.Evidence) -> bool:
    dense = observe_r(r, replace(case, x=case.x.toarray()), evidence.theirs.get("s"))
    return not mismatches(evidence.ours, dense.fields, case.x)


def _matches_from_r_lambdas(case: Case, theirs: Fields) -> bool:
    s, path = theirs["s"].ravel()[1:], case.without_folds()
    refit = _refit(path, lambda_=np.union1d(s, theirs["lambda"]))
    return difference(stacked(refit.coef(s)).reshape(-1, 1), theirs["exact"]).agrees


def _shuffled(case: Case, r: Rscript, count: int, s: np.ndarray | None) -> Iterator[Fields]:
    for seed in range(count):
        order = np.random.RandomState(seed).permutation(case.x.shape[0])
        try:
            yield unshuffled(observe_r(r, case, s, order).fields, order)
        except RError:
            continue
