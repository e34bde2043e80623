"""The same call here and in R, side by side."""

import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import tee
from typing import Any, NamedTuple

import numpy as np

from ..._api.fronts import cv_glmnet, glmnet
from ..._fitting.versions import LATEST, release_name
from ..._inputs.arrays import refuse_dask
from ..._support import scalars
from ..._support.warnings import warn
from ...cv_fit import CvFit
from ...fit import GlmnetFit
from ...r.stream import shared_stream
from ..parity.fields import Fields, mismatches, r_fields, unshuffled
from ..parity.reasons import why_r_refuses
from ..parity.report import Comparison, compare_results
from ..records.against import compare_against
from .arguments import RCall, RError
from .data import plain_matrix
from .session import glmnet_version
from .values import call, from_r_value

_MOST_SHUFFLES = 100
_SHUFFLES_TO_MOVE = 10  # if R has not moved by then, it is taken to agree with itself


class _Ours(NamedTuple):
    fit: GlmnetFit | CvFit
    arguments: dict[str, Any]
    seconds: float
    warned: list[warnings.WarningMessage]


def compare(
    x: Any, y: Any, cv: bool = False, *, against: Any = None, **arguments: Any
) -> Comparison:
    """Run the same call here and in R's glmnet, and report how far apart the results are.

    This needs R, glmnet and rpy2. If the results differ for no listed reason, R is run again on
    shuffled rows, 10 to 100 times, to see how far it differs from itself.

    Parameters
    ----------
    x, y, **arguments
        As for `glmnet`. `reference` defaults to the release of glmnet that R has, and the report
        then also says whether the same call without it differs.
    cv : bool
        Compare `cv_glmnet`, which takes its own arguments too. R is given `seed`, or our folds.
    against : GlmnetFit or CvFit, optional
        R's result, as from `read_rds`. It is compared in place of a live R, which is not needed.

    Returns
    -------
    Comparison

    Raises
    ------
    ImportError
        If R, glmnet or rpy2 is missing. The message says how to get them.
    RuntimeError
        If R refuses the call.

    Examples
    --------
    >>> import enpath_py as ep
    >>> x = [[1, 1, 2], [3, 4, 2], [6, 5, 2], [5, 5, 3]]
    >>> ep.compare(x, [1, 0, 0, 1], alpha=0.5).verdict  # doctest: +SKIP
    'same'
    """
    cv = scalars.flag(cv, "cv")
    refuse_dask(x, "x")
    if against is not None:
        return compare_against(x, y, cv, against, arguments)
    version, start = glmnet_version(), shared_stream().get_state()
    release, notes = _release(version)
    run = partial(_run, x, y, cv, start)
    runs = [run(arguments)]
    for each in runs[0].warned:
        warn(str(each.message), each.category)
    if arguments.get("reference") is None:
        runs.append(run(arguments | {"reference": release}))
    end = shared_stream().get_state()

    fit, matrix = runs[-1].fit, plain_matrix(x).values
    r_draws_folds = arguments.get("seed") is not None and not callable(arguments.get("exclude"))
    folds = {"foldid": fit.foldid} if isinstance(fit, CvFit) and not r_draws_folds else {}
    r_call = RCall.of(x, y, cv, **arguments | folds)
    try:
        result = r_call.run()
    except RError as error:
        raise RError(" ".join([f"{error}.", *why_r_refuses(str(error))])) from None
    theirs = r_fields(from_r_value(result.value))
    r_version = f"glmnet {version} in R {call('function() format(getRversion())')[0]}"

    def report(ours: _Ours, shuffled: Iterator[Fields]) -> Comparison:
        found = compare_results(
            *(ours.fit, result.value, ours.arguments, matrix, y),
            theirs=theirs,
            warned=result.warnings,
            we_warned=[str(each.message) for each in ours.warned],
            shuffled=shuffled,
            refit=lambda **changes: run(ours.arguments | changes).fit,
        )
        times: dict[str, Any] = {"seconds": ours.seconds, "r_seconds": result.seconds}
        return replace(found, r_version=r_version, notes=(*notes, *found.notes), **times)

    *default, chosen = map(report, runs, tee(_shuffled(r_call, theirs, matrix), len(runs)))
    shared_stream().set_state(end)
    if not default:
        return chosen
    return replace(chosen, default=_blaming_the_release(default[0], chosen))


def _blaming_the_release(default: Comparison, chosen: Comparison) -> Comparison:
    """An older R differs from the default in the fields that its reference puts right."""
    if chosen.reference == LATEST.name or default.verdict != "different":
        return default
    reason = f"The default follows glmnet {LATEST.name}, and {chosen.reference} had other rules."
    differing = (name for name, each in default.differences.items() if not each.agrees)
    mended = (name for name in differing if chosen.differences[name].agrees)
    return replace(default, reasons=dict.fromkeys(mended, reason) | default.reasons)


def _release(version: str) -> tuple[str | None, list[str]]:
    try:
        return release_name(version), []
    except ValueError:
        return LATEST.name, [f"We do not know glmnet {version}, so {LATEST.name} stands for it."]


def _run(x: Any, y: Any, cv: bool, start: Any, arguments: dict[str, Any]) -> _Ours:
    """Every run starts from the same place in the stream, and so draws the same folds."""
    shared_stream().set_state(start)
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        began = time.perf_counter()
        fit = cv_glmnet(x, y, **arguments) if cv else glmnet(x, y, **arguments)
    return _Ours(fit, arguments, time.perf_counter() - began, warned)


def _shuffled(r_call: RCall, theirs: Fields, x: Any) -> Iterator[Fields]:
    has_moved = False
    for seed in range(_MOST_SHUFFLES):
        if seed == _SHUFFLES_TO_MOVE and not has_moved:
            return
        order = np.random.default_rng(seed).permutation(x.shape[0])
        try:
            value = r_call.reordered(order).run().value
        except RError:
            continue
        again = unshuffled(r_fields(from_r_value(value)), order)
        has_moved = has_moved or bool(mismatches(again, theirs, x))
        yield again
