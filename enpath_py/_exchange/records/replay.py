"""Making a recorded call here, and judging the result."""

import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ..._api.watching import watching
from ..._fitting.arguments import in_scope
from ..._inputs.matrix import read_matrix
from ...families.absent import AbsentFamily
from ...r.stream import shared_stream
from ..parity.fields import Fields, fields_of, mismatches, unshuffled
from ..parity.reasons import Evidence
from ..parity.report import Comparison, compare_results
from ..parity.spread import unexcused
from .calls import FUNCTIONS, RecordedCall, Result
from .slips.stream import is_ours

_SHUFFLES = 20
_NUDGE = 1e-13
_COLUMNS = ["function", "verdict", "reason", "difference", "reference", "seconds", "r_seconds"]
UNSTABLE = (
    "Rounding decides these digits: ours move too when the rows are shuffled, or the last digits "
    "of lambda change. The usual causes are collinear columns, and a given lambda that is exactly "
    "where a variable enters."
)


@contextmanager
def apart(state: Any = None) -> Iterator[list[warnings.WarningMessage]]:
    """Fits within it draw from `state`, and neither the user's stream nor a follower sees them."""
    stream = shared_stream()
    before = dict(vars(stream))
    stream.set_seed(0)  # a new generator, so that the user's is not moved
    try:
        if is_ours(state):
            stream.set_state(state)
        with watching(None), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield caught
    finally:
        vars(stream).update(before)


def fit_again(call: RecordedCall, **changes: Any) -> tuple[Result, list[str]]:
    """Our result for R's inputs, and our warnings."""
    arguments = {**call.arguments, "reference": call.reference}
    if call.folds is not None and not call.is_drawn_from_state:
        arguments["foldid"] = call.folds
    with apart(call.state) as caught:
        result = FUNCTIONS[call.function](**(arguments | changes))
    return result, [str(each.message) for each in caught]


def judged(call: RecordedCall, result: Result, warned: Sequence[str] = ()) -> Comparison:
    """Against R's result. Without R, our own spread over shuffled rows stands in for R's."""
    assert call.result is not None
    arguments = {**call.arguments, "reference": call.reference}
    x, y, theirs = read_matrix(arguments["x"]).values, arguments["y"], _numbers_of(call.result)
    report = compare_results(
        result,
        call.result,
        arguments,
        x,
        y,
        theirs=theirs,
        warned=call.warnings,
        we_warned=warned,
        refit=lambda **changes: fit_again(call, **changes)[0],
    )
    found = {name: each for name, each in report.differences.items() if not each.agrees}
    if not found or report.reasons:
        return report
    with_sides_swapped = Evidence(theirs, _numbers_of(result), found, arguments, x, y)
    beyond = unexcused(with_sides_swapped, found, _shuffled(call))
    return report if beyond else replace(report, verdict="unstable")


def is_unstable(call: RecordedCall, result: Result) -> bool:
    """Whether `result`, our own for R's inputs, moves at all when the rows are shuffled."""
    arguments, ours = {**call.arguments, "reference": call.reference}, _numbers_of(result)
    x, y = read_matrix(arguments["x"]).values, arguments["y"]
    for again in islice(_shuffled(call), 4):
        found = mismatches(again, ours, x)
        if found and not unexcused(Evidence(again, ours, found, arguments, x, y), found, [again]):
            return True
    return False


def unexplained(report: Comparison) -> list[str]:
    """The fields that differ for no listed reason."""
    differing = (name for name, each in report.differences.items() if not each.agrees)
    return [name for name in differing if name not in report.reasons]


def _numbers_of(result: Result) -> Fields:
    """A port may spell the classes in its own way."""
    return {name: field for name, field in fields_of(result).items() if name != "classes"}


def agree(result: Result, other: Result, x: Any) -> bool:
    return not mismatches(_numbers_of(result), _numbers_of(other), x)


def _shuffled(call: RecordedCall) -> Iterator[Fields]:
    over_rows: Mapping[str, Any] = {**call.arguments, "foldid": call.folds}
    for seed in range(_SHUFFLES):
        order = np.random.default_rng(seed).permutation(call.arguments["x"].shape[0])
        changes = {
            name: value.iloc[order] if isinstance(value, pd.DataFrame) else value[order]
            for name in ("x", "y", "foldid", *in_scope("rows"))
            if (value := over_rows.get(name)) is not None
        }
        if (lambda_ := call.arguments.get("lambda_")) is not None:
            # An earlier fit's first lambda is a tie, which shuffling does not always break.
            changes["lambda_"] = lambda_ * (1 + (-1) ** seed * _NUDGE)
        yield unshuffled(fields_of(fit_again(call, **changes)[0]), order)


def reason_of(report: Comparison) -> str:
    if report.verdict != "different":
        return UNSTABLE if report.verdict == "unstable" else ""
    reasons = list(dict.fromkeys(report.reasons.values()))
    if fields := unexplained(report):
        reasons.append(f"No listed difference accounts for {', '.join(fields)}.")
    return " ".join(reasons)


def _row(call: RecordedCall) -> tuple[str, str, float, float]:
    """The verdict, its reason, the largest difference, and our time."""
    if call.has_stopped:
        return "skipped", f"R stopped: {call.error}", np.nan, np.nan
    if isinstance(family := call.arguments.get("family"), AbsentFamily):
        return "different", f"We lack {family.name}, and a record holds no code.", np.nan, np.nan
    start = time.perf_counter()
    try:
        result, warned = fit_again(call)
    except (ValueError, TypeError) as refusal:
        return "different", f"We refuse what R fitted: {refusal}", np.nan, np.nan
    seconds = time.perf_counter() - start
    if call.result is None:
        return "different", str(call.error), np.nan, seconds
    report = judged(call, result, warned)
    reason = reason_of(report)
    if not report and call.version != call.reference:
        reason += f" We do not know glmnet {call.version}."
    largest = max(each.relative for each in report.differences.values())
    return report.verdict, reason, largest, seconds


def replay(calls: Sequence[RecordedCall]) -> pd.DataFrame:
    rows = []
    for call in calls:
        *judgement, seconds = _row(call)
        rows.append((call.function, *judgement, call.reference, seconds, call.seconds, call.text))
    return pd.DataFrame(rows, [call.position for call in calls], [*_COLUMNS, "call"])
