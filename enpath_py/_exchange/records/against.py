"""A call of ours against a fit that R saved, which is all that there is of R's call."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from ..._api.fronts import cv_glmnet, glmnet
from ..._fitting.arguments import GLMNET, in_scope, reject_unknown
from ..._fitting.versions import RELEASES, release_name
from ..._inputs.matrix import read_matrix
from ...cv_fit import CvFit
from ...fit import GlmnetFit, parts_of
from ...r.stream import SampleKind, Stream, stream_for
from ..parity.report import Comparison, compare_results
from ..restore import known_and_lost
from .calls import Result
from .replay import agree, apart
from .slips import counted, some
from .slips.matching import plain_name
from .slips.settings import is_same, partition
from .slips.stream import sampler_of

_SAMPLERS: tuple[SampleKind, ...] = ("Rejection", "Rounding")
_NEAR = 1e-6  # releases differ by less in the null deviance and lambda max, where they share a rule


def _path_of(result: Result) -> GlmnetFit:
    return result.glmnet_fit if isinstance(result, CvFit) else result


class _Trials:
    """The user's call, made again with another reference, sampler or argument."""

    def __init__(self, x: Any, y: Any, against: Result, arguments: Mapping[str, Any]) -> None:
        self.x, self.y, self.against = x, y, against
        self.arguments = {k: v for k, v in arguments.items() if k not in ("seed", "sample_kind")}
        self.state = stream_for(arguments.get("seed"), arguments.get("sample_kind")).get_state()
        self.sampler = sampler_of(self.state)
        self.draws = isinstance(against, CvFit) and arguments.get("foldid") is None
        self.values = read_matrix(x).values
        self.has_shape = self.values.shape == parts_of(_path_of(against)).origin.shape

    def compared(self, sampler: str | None = None, **changes: Any) -> Comparison:
        arguments, state = self.arguments | changes, self.state.copy()
        state[0] = Stream(0, _SAMPLERS[(sampler or self.sampler) == "Rounding"]).get_state()[0]
        function: Any = cv_glmnet if isinstance(self.against, CvFit) else glmnet
        start = time.perf_counter()
        with apart(state) as caught:
            result = function(self.x, self.y, **arguments)
        seconds, warned = time.perf_counter() - start, [str(each.message) for each in caught]
        x = self.values if self.has_shape else None
        report = compare_results(result, self.against, arguments, x, self.y, we_warned=warned)
        return replace(report, seconds=seconds, r_version="glmnet, in the saved fit")

    def gives_path(self, **changes: Any) -> bool:
        arguments = {k: v for k, v in (self.arguments | changes).items() if k in GLMNET}
        try:
            with apart():
                return agree(
                    glmnet(self.x, self.y, **arguments), _path_of(self.against), self.values
                )
        except ValueError:  # that release lacks something that the call has
            return False

    def reproductions(self) -> Iterator[tuple[list[str], str, Comparison]]:
        """The releases and sampler of each trial that gives the saved fit. The newest is first."""
        for releases in _alike_releases() if self.has_shape else ():
            if not self.gives_path(reference=releases[-1]):
                continue
            for sampler in _SAMPLERS if self.draws else (self.sampler,):
                try:
                    report = self.compared(sampler, reference=releases[-1])
                except ValueError:
                    continue
                if report:
                    yield releases, sampler, report


def _alike_releases() -> list[list[str]]:
    """Runs of releases that follow the same rules, newest first."""
    runs = groupby(RELEASES, lambda name: replace(RELEASES[name], name=None, lacks=frozenset()))
    return [list(names) for _, names in runs][::-1]


def _spans(releases: set[str]) -> str:
    runs = (list(names) for is_in, names in groupby(RELEASES, releases.__contains__) if is_in)
    return ", ".join(" to ".join(dict.fromkeys([run[0], run[-1]])) for run in runs)


def compare_against(
    x: Any, y: Any, cv: bool, against: Any, arguments: Mapping[str, Any]
) -> Comparison:
    """`compare(against=)`. A reference or a sampler that the user did not name is searched for."""
    if not isinstance(against, (GlmnetFit, CvFit)):
        raise TypeError(f"against must be a fit, as read_rds gives it, not {against!r:.60}")
    if cv and not isinstance(against, CvFit):
        raise ValueError("against is a path and not a cross-validation, so leave out cv=True")
    reject_unknown(arguments, "compare", "cv", "against", cv=cv)
    trials = _Trials(x, y, against if cv else _path_of(against), arguments)
    given, found = trials.compared(), list(trials.reproductions())
    notes = [] if cv or not isinstance(against, CvFit) else ["Only its path was compared."]
    for sampler in dict.fromkeys(sampler for _, sampler, _ in found):
        spans = _spans({name for names, its, _ in found if its == sampler for name in names})
        how = f", with sample_kind={sampler!r}" if trials.draws else ""
        notes.append(f"The saved fit is reproduced by glmnet {spans}{how}.")
    if not (given or found):
        tried = "No release reproduces the saved fit" + ", with either sampler" * trials.draws
        notes.append(f"{tried}. {_first_difference(trials, given.fit)}")
    named = arguments.get("reference") and release_name(arguments["reference"])
    for names, sampler, report in () if given else found:
        if (not named or named in names) and arguments.get("sample_kind") in (None, sampler):
            if named:
                return replace(report, reference=named, notes=tuple(notes))
            return replace(report, default=given, notes=tuple(notes))
    return replace(given, notes=tuple(notes))


def _first_difference(trials: _Trials, result: Result) -> str:
    theirs, ours = _path_of(trials.against), _path_of(result)
    return (
        _shape_difference(theirs, ours)
        or _stated_difference(theirs, ours)
        or _data_difference(trials, theirs, ours)
        or _scoring_difference(trials, result)
    )


def _shape_difference(theirs: GlmnetFit, ours: GlmnetFit) -> str | None:
    if theirs.nobs != ours.nobs:
        return f"The rows differ first: R fitted {theirs.nobs:,}, and you have {ours.nobs:,}."
    there, here = (
        {plain_name(name): name for name in parts_of(fit).origin.names or ()}
        for fit in (theirs, ours)
    )
    comparable = bool(there.keys() & here.keys())
    only = "".join(
        f" Only {who} {some(repr(own[key]) for key in own if key not in other)}."
        for who, own, other in (("R has", there, here), ("you have", here, there))
        if comparable and own.keys() - other.keys()
    )
    if theirs.dim[0] != ours.dim[0]:
        counts = f"R has {counted(theirs.dim[0], 'column')}, and you have {ours.dim[0]:,}"
        return f"The columns differ first: {counts}.{only}"
    if only:
        return f"The names of the columns differ first.{only}"
    if comparable and list(there) != list(here):
        return f"The column order differs first. R's is {some(map(repr, there.values()), 20)}."
    return None


def _stated_difference(theirs: GlmnetFit, ours: GlmnetFit) -> str | None:
    """Among the arguments whose values R kept."""
    if theirs.family != ours.family:
        return f"The family differs first: R has {theirs.family!r}, and you have {ours.family!r}."
    origin, own = parts_of(theirs).origin, parts_of(ours).origin
    known, lost = known_and_lost(origin)
    has_own = known["lambda_"] is not None
    if "lambda_" not in lost and has_own != (own.arguments["lambda_"] is not None):
        whose = "R's fit" if has_own else "your call"
        return f"An argument differs first: only {whose} has its own lambda_."
    for name in (*in_scope("model"), "relax", *(() if has_own else in_scope("sequence"))):
        there, here = known[name], own.arguments[name]
        if (
            name not in ("reference", *lost)
            and there is not None
            and not is_same(name, there, here)
        ):
            return f"An argument differs first: R has {name}={there!r}, and you have {here!r}."
    for name in in_scope("rows"):
        if (name in origin.row_arguments) != (name in own.row_arguments):
            whose = "R's fit" if name in origin.row_arguments else "your call"
            return f"An argument differs first: only {whose} has {name}."
    return None


def _data_difference(trials: _Trials, theirs: GlmnetFit, ours: GlmnetFit) -> str | None:
    if any(trials.gives_path(reference=names[-1]) for names in _alike_releases()):
        return None
    if not np.isclose(ours.nulldev, theirs.nulldev, _NEAR, 0):
        return (
            f"The null deviance differs first: R has {theirs.nulldev:.8g}, and you have "
            f"{ours.nulldev:.8g}. It does not depend on x, so check y, the weights, the offset, "
            "and which rows you took."
        )
    there, here = ([str(label) for label in fit.classnames or ()] for fit in (theirs, ours))
    if there != here and sorted(there) == sorted(here):
        return f"The order of the classes differs first. R's is {theirs.classnames}."
    ratio = ours.lambda_[0] / theirs.lambda_[0] if theirs.lambda_[0] else 1.0
    given = parts_of(ours).origin.arguments
    if abs(ratio - 1) > _NEAR:
        alpha = round(min(1.0, float(max(given["alpha"], 1e-3) * ratio)), 6)
        guesses = {
            "alpha": 0.0 if alpha <= 1e-3 else alpha,
            "standardize": not given["standardize"],
        }
        cures = [f"{k}={v!r}" for k, v in guesses.items() if trials.gives_path(**{k: v})]
        cure = f"{cures[0]} gives R's path" if cures else "Check x, and any penalty factors"
        return (
            f"The null deviance is R's, and lambda max differs first: R has "
            f"{theirs.lambda_[0]:.8g}, and you have {ours.lambda_[0]:.8g}. {cure}."
        )
    return (
        "The rows, the null deviance and the first lambda are R's, and the path differs later. "
        "Check the values and order of the columns, and the arguments. A record would say which."
    )


def _scoring_difference(trials: _Trials, ours: Result) -> str:
    theirs = trials.against
    if not (isinstance(theirs, CvFit) and isinstance(ours, CvFit)):
        return "The path is R's under another reference."
    if theirs.type_measure != ours.type_measure:
        return f"The path is R's, and the measure differs first: R's is {theirs.type_measure!r}."
    if theirs.foldid is not None:
        found = (partition(each.foldid, len(theirs.foldid)) for each in (theirs, ours))
        if np.array_equal(*found):
            return "The path and the folds are R's. Check grouped, alignment and gamma."
        return "The path is R's, and the folds differ first. R kept its own, as against.foldid."
    return (
        "The path is R's, so the data is too, and the folds differ first. Check nfolds, the seed, "
        "what R drew before the call, and the order of the rows. A record would say which."
    )
