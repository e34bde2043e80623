"""What each release of glmnet did, as data. No other module compares versions.

docs/versions.md says what each rule changes, and which of the boundaries were checked.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

# What a release can lack, in the words of the error.
RELAXED_FITS = "relaxed fits"
BIG_GLM = "bigGlm"
FAMILY_OBJECTS = "family objects"
REWEIGHTING_CONTROL = "the controls epsnr and mxitnr"
EXCLUDE_FUNCTION = "exclude as a function"
INFINITE_PENALTY_FACTOR = "an infinite penalty_factor"
FRACTION_ALIGNMENT = "alignment='fraction'"
CONCORDANCE = "type_measure='C'"
SPARSE_COX = "Cox models on sparse x"
STRATA = "strata"
START_STOP = "(start, stop] data"
EFRON_TIES = "cox_ties='efron'"


@dataclass(frozen=True)
class Version:
    """The defaults are glmnet 5.0's."""

    name: str | None = None  # None without a reference
    lacks: frozenset[str] = frozenset()
    # The families whose solver has constants in single precision, such as in its lambda sequence.
    single_precision: frozenset[str] = frozenset()
    # Without an intercept, a gaussian y is still scaled by its spread about the mean.
    centres_gaussian_scale: bool = False
    null_deviance_ignores_offset: bool = False  # for the gaussian families
    counts_excluded_factors: bool = False  # as given, and not as 1, when they are rescaled
    accepts_rises: bool = False  # of a family object's objective, without halving the step
    # It tests maxit only after a pass that did not converge, and so can keep one more point.
    tests_maxit_late: bool = False
    reweighting_tests_maxit_late: bool = False  # in the loop of family objects, and of 4.1's Cox
    # A few of its solvers have other digits on sparse x than on dense, and we refuse those fits.
    sparse_solvers_differ: bool = False
    # Its grouped multinomial starts from the square roots of the sizes of the null gradients.
    roots_null_gradients: bool = False
    family_object_control: Mapping[str, float] = field(default_factory=dict, hash=False)
    # How a family object fits its unpenalised sparse columns before the path: as it does dense
    # ones, or by descent to this `thresh` (None for that of the path).
    starts_sparse_as_dense: bool = False
    sparse_start_thresh: float | None = None

    cuts_cv_curve: bool = False  # where the shortest of the folds' paths ends
    breaks_auc_ties_at_random: bool = False
    counts_group_intercept: bool = True  # in nzero, for grouped multinomial and mgaussian
    keeps_links: bool = True  # as fit_preval, for every family and with the offset

    sorts_cox_rows: bool = False  # the solver of risk sets by position, on centred columns
    nudges_censored_times: bool = True  # to after the events that they tie with
    cox_cv_deviance: Literal["unsaturated", "by_events", "by_rows"] = "by_rows"
    adds_concordance_weights: bool = False  # and ignores a censored row that ties with an event
    # A row that starts after the last event gets the score of one that was always at risk.
    scores_latecomers: bool = False

    @property
    def keeps_faults(self) -> bool:
        """A reference means that release's numbers, where the default puts them right."""
        return self.name is not None

    def require(self, feature: str) -> None:
        if feature in self.lacks:
            first = next(name for name, each in RELEASES.items() if feature not in each.lacks)
            raise ValueError(
                f"glmnet {self.name} did not have {feature}; "
                f"pass reference={first!r} or a later one, or leave reference out"
            )


_NOT_GAUSSIAN = frozenset({"binomial", "poisson", "multinomial", "mgaussian", "cox"})
# Every release, with what it changed. "adds" are the features that it was the first to have.
_HISTORY: dict[str, dict[str, Any]] = {
    "2.0-5": {
        "centres_gaussian_scale": True,
        "null_deviance_ignores_offset": True,
        "counts_excluded_factors": True,
        "tests_maxit_late": True,
        "reweighting_tests_maxit_late": True,
        "sparse_solvers_differ": True,
        "roots_null_gradients": True,
        "cuts_cv_curve": True,
        "breaks_auc_ties_at_random": True,
        "counts_group_intercept": False,
        "keeps_links": False,
        "sorts_cox_rows": True,
        "nudges_censored_times": False,
        "cox_cv_deviance": "unsaturated",
        "adds_concordance_weights": True,
        "scores_latecomers": True,
    },
    "2.0-6": {
        "null_deviance_ignores_offset": False,
        "counts_excluded_factors": False,
        "adds": {INFINITE_PENALTY_FACTOR},
    },
    **{f"2.0-{patch}": {} for patch in range(7, 15)},
    "2.0-15": {"single_precision": _NOT_GAUSSIAN | {"gaussian"}},
    "2.0-16": {},
    "2.0-17": {},
    "2.0-18": {"cuts_cv_curve": False, "adds": {FRACTION_ALIGNMENT}},
    "2.0-19": {"nudges_censored_times": True},
    "2.0-20": {"cox_cv_deviance": "by_events"},
    "3.0": {
        "counts_group_intercept": True,
        "keeps_links": True,
        "adds": {RELAXED_FITS, BIG_GLM, CONCORDANCE},
    },
    "3.0-1": {},
    "3.0-2": {},
    "3.0-3": {"centres_gaussian_scale": False},
    "4.0": {
        "family_object_control": {"thresh": 1e-10, "epsnr": 1e-8},
        "starts_sparse_as_dense": True,
        "accepts_rises": True,
        "adds": {FAMILY_OBJECTS, REWEIGHTING_CONTROL},
    },
    "4.0-1": {},
    "4.0-2": {"breaks_auc_ties_at_random": False, "adds_concordance_weights": False},
    "4.1": {
        "family_object_control": {},
        "starts_sparse_as_dense": False,
        "accepts_rises": False,
        "sparse_start_thresh": 1e-10,
        "adds": {SPARSE_COX, STRATA, START_STOP},
    },
    "4.1-1": {},
    "4.1-2": {"tests_maxit_late": False, "adds": {EXCLUDE_FUNCTION}},
    "4.1-3": {"single_precision": _NOT_GAUSSIAN},
    "4.1-4": {
        "reweighting_tests_maxit_late": False,
        "sparse_solvers_differ": False,
        "roots_null_gradients": False,
        "single_precision": frozenset({"cox"}),
    },
    **{f"4.1-{patch}": {} for patch in range(5, 8)},
    "4.1-8": {"scores_latecomers": False},
    "4.1-9": {"cox_cv_deviance": "by_rows"},
    "4.1-10": {},
    "5.0": {
        "sparse_start_thresh": None,
        "single_precision": frozenset(),
        "sorts_cox_rows": False,
        "adds": {EFRON_TIES},
    },
}


def _releases() -> dict[str, Version]:
    features = (feature for changes in _HISTORY.values() for feature in changes.get("adds", ()))
    version, releases = Version(lacks=frozenset(features)), {}
    for name, changes in _HISTORY.items():
        rules = {rule: value for rule, value in changes.items() if rule != "adds"}
        lacks = version.lacks.difference(changes.get("adds", ()))
        version = releases[name] = replace(version, name=name, lacks=lacks, **rules)
    return releases


RELEASES = _releases()  # oldest first
LATEST = [*RELEASES.values()][-1]
DEFAULT = replace(LATEST, name=None)


def release_name(value: Any, name: str = "reference") -> str:
    """As CRAN spells it, from "4.1-8", "4.1.8" or the "4.1_8" of conda."""
    found = re.fullmatch(r"(\d+\.\d+)(?:[-._](\d+))?", str(value).strip())
    if found is not None:
        series, patch = found.groups("0")
        if (spelt := series if patch == "0" else f"{series}-{patch}") in RELEASES:
            return spelt
    last = {release.partition("-")[0]: release for release in RELEASES}
    first = {release.partition("-")[0]: release for release in reversed(RELEASES)}
    spans = (" to ".join(dict.fromkeys([first[series], last[series]])) for series in last)
    raise ValueError(
        f"{name} must be a release of glmnet that we know ({', '.join(spans)}), not {value!r:.40}"
    )


def version_of(reference: str | None) -> Version:
    """`reference` has been checked."""
    return DEFAULT if reference is None else RELEASES[reference]
