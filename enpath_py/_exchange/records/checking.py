"""One fit of a port against one recorded call: its inputs before it runs, and then its result."""

import warnings
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..._fitting.arguments import in_scope, read_arguments
from ..._fitting.problem import Problem
from ..._inputs.arrays import is_dask
from ..._inputs.matrix import Matrix, read_matrix
from ..._support.types import Ints
from ..._support.warnings import warn
from ...cv_fit import CvFit
from ...fit import GlmnetFit
from ...r.stream import stream_for
from .calls import RecordedCall, Result
from .replay import UNSTABLE, agree, fit_again, is_unstable, judged, reason_of, unexplained
from .slips import Slip
from .slips.design import design_slip
from .slips.response import response_slip, witness_of
from .slips.settings import DEFINING, differing, partition, setting_slip, settings_of
from .slips.stream import is_ours, sampler_cure, stream_slip

# Inputs that are equal only within the tolerance can move a result by this much.
RESULT_TOLERANCE = 1e-6


class Inputs:
    """What one side gave a fit: x, y and keywords by our names."""

    def __init__(self, arguments: Mapping[str, Any], names: tuple[Any, ...] | None = None) -> None:
        self.arguments = {
            name: value.compute() if is_dask(value) else value for name, value in arguments.items()
        }
        if isinstance(fit := self.arguments.pop("fit", None), GlmnetFit):
            # The fit brings its other arguments, which were checked when it was made.
            own = ("x", "y", "maxp", "path", *in_scope("rows"))
            self.arguments = {name: self.arguments[name] for name in own if name in self.arguments}
            self.arguments["family"] = fit.family
        x = self.arguments["x"]
        self.x: Matrix = x if isinstance(x, Matrix) else read_matrix(x)
        self.x.names = self.x.names or names

    @cached_property
    def problem(self) -> Problem:
        """Without a reference, whose own defaults would look like slips in other arguments."""
        given = read_arguments(self.arguments | {"reference": None})
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the fit itself gives them
            return Problem.read(self.x, self.arguments["y"], given)

    @cached_property
    def settings(self) -> dict[str, Any]:
        return settings_of(self.problem, self.arguments)


def _y_as_r_reads_it(theirs: Inputs, ours: Inputs) -> Problem | None:
    """With R's family and nothing else, so that a slip in another argument does not hide it."""
    try:
        bare = {"x": ours.x, "y": ours.arguments["y"], "family": theirs.problem.given["family"]}
        return Inputs(bare).problem
    except (ValueError, TypeError):
        return None


class Check:
    def __init__(self, call: RecordedCall, theirs: Inputs, ours: Inputs) -> None:
        self.call, self.theirs, self.ours = call, theirs, ours
        seed, sampler = (ours.arguments.get(name) for name in ("seed", "sample_kind"))
        self.state: Ints = stream_for(seed, sampler).get_state()

    def input_slip(self) -> Slip | None:
        theirs, ours = self.theirs, self.ours
        try:
            there = theirs.problem
        except (ValueError, TypeError):  # we refuse R's inputs, and will refuse a faithful port's
            return design_slip(theirs.x, ours.x)
        here = _y_as_r_reads_it(theirs, ours)
        y = "silent" if here is None else witness_of(there.response, here.response)
        if slip := design_slip(theirs.x, ours.x, y):
            cure = sampler_cure(self.call.state, self.state) if is_ours(self.call.state) else None
            if slip.cause == "rows" and cure:
                return slip._replace(cure=f"{slip.cure} R also used the other sampler. {cure}")
            return slip
        if here is not None:
            has_classes = there.likelihood.has_classes
            if slip := response_slip(there.response, here.response, has_classes):
                return slip
        family = ours.arguments.get("family", "gaussian")
        if here is not None and not isinstance(there.given["family"], type(family)):
            return self._setting_slip("family", there.likelihood.family, family)
        if isinstance(family, str) and not str(there.likelihood.family).startswith(family.lower()):
            return self._setting_slip("family", there.likelihood.family, family)
        return self.setting_slip(defining=True)

    def setting_slip(self, defining: bool) -> Slip | None:
        theirs, ours = self.theirs.settings, self.ours.settings
        for name in differing(theirs, ours):
            if (name in DEFINING) == defining and name not in self.call.unused:
                return self._setting_slip(name, theirs[name], ours[name])
        return None

    def _setting_slip(self, name: str, theirs: Any, ours: Any) -> Slip:
        call = self.call
        return setting_slip(name, theirs, ours, self.theirs.arguments, call.ignored, call.name)

    def result_slip(self, result: Result) -> Slip | None:
        call = self.call
        if isinstance(result, CvFit) and call.folds is not None:
            found = (partition(each, len(call.folds)) for each in (call.folds, result.foldid))
            if not np.array_equal(*found):
                return self._fold_slip()
        if call.result is None or agree(result, call.result, self.theirs.x.values):
            return None
        try:
            own, warned = fit_again(call)
        except (ValueError, TypeError) as refusal:
            finding = "Your x is R's, but the result is not. We cannot make R's own call to see why"
            return Slip("result", f"{finding}: {refusal}.", "Check y and the arguments by eye.")
        return (
            self.setting_slip(defining=False)
            or self._reference_or_stream_slip(result, own)
            or self._unexplained(result, own, warned)
        )

    def _fold_slip(self) -> Slip:
        call, given = self.call, self.ours.arguments
        recorded = f"foldid={call.name}.folds"
        if "foldid" in call.arguments:
            did = "drew its own" if given.get("foldid") is None else "groups the rows otherwise"
            return Slip(
                "arguments",
                f"R was given a foldid, and your call {did}.",
                f"Build it as the script does, from the same draws, or pass {recorded}.",
            )
        if given.get("foldid") is not None:
            return Slip(
                "arguments",
                "R drew its own folds, and your foldid groups the rows otherwise.",
                "Leave foldid out." if call.is_drawn_from_state else f"Pass {recorded}.",
            )
        return self.stream_slip(call.state, f"Pass R's own folds, as {recorded}.")

    def stream_slip(self, state: Ints | None, otherwise: str, name: str = "") -> Slip:
        slip = stream_slip(state, self.state, name or self.call.name, otherwise)
        if self.ours.arguments.get("seed") is None or slip.cure == otherwise:
            return slip
        return slip._replace(cure=f"{slip.cure} Then leave out seed=, which starts its own stream.")

    def _reference_or_stream_slip(self, result: Result, own: Result) -> Slip | None:
        """Which of these two accounts for the difference from `own`, our fit of R's inputs."""
        call, x = self.call, self.theirs.x.values
        if agree(result, own, x):
            return None
        reference = self.ours.arguments.get("reference")
        with_theirs = own if reference == call.reference else self._with(reference)
        if with_theirs is None or not agree(with_theirs, own, x):
            used = "no reference" if reference is None else f"reference={reference!r}"
            return Slip(
                "reference",
                f"R used glmnet {call.version}, and you gave {used}, which gives other numbers.",
                f"Pass reference={call.reference!r}.",
            )
        is_elsewhere = call.state is None or not np.array_equal(call.state, self.state)
        if call.folds is not None and is_elsewhere:
            reseeded, _ = fit_again(call, foldid=call.folds, seed=0)
            if not agree(reseeded, fit_again(call, foldid=call.folds, seed=1)[0], x):
                otherwise = "This release broke ties in the AUC at random, so cvm cannot match."
                return self.stream_slip(call.state, otherwise)
        return None

    def _with(self, reference: Any) -> Result | None:
        try:
            return fit_again(self.call, reference=reference)[0]
        except ValueError:
            return None

    def _unexplained(self, result: Result, own: Result, warned: list[str]) -> Slip | None:
        call = self.call
        report = judged(call, result, warned)
        largest = max(each.relative for each in report.differences.values())
        if largest <= RESULT_TOLERANCE:
            return None
        if not agree(result, own, self.theirs.x.values):
            if self.theirs.x.is_sparse != self.ours.x.is_sparse:
                form = "scipy.sparse.csc_array(x)" if self.theirs.x.is_sparse else "x.toarray()"
                return Slip(
                    "result",
                    f"R's x is {_storage(self.theirs.x)} and yours is {_storage(self.ours.x)}. "
                    f"glmnet iterates otherwise on each, and the results are {largest:.1g} apart.",
                    f"Pass {form}.",
                )
            if callable(call.arguments.get("exclude")) and report.verdict != "unstable":
                return Slip(
                    "arguments",
                    "Your exclude function leaves out other columns than R's did.",
                    "Check its rule. Positions count from 0 here, and from 1 in R.",
                )
        if not (fields := unexplained(report)) or is_unstable(call, own):
            reason = UNSTABLE if fields else reason_of(report)
            warn(f"{call.name} has R's inputs, but not its digits. {reason}")
            return None
        finding = (
            f"The inputs are R's within the tolerance, but the results differ in "
            f"{', '.join(fields)}, by up to {largest:.2g} of the largest entry."
        )
        if judged(call, own, warned):
            cure = f"With R's exact inputs they agree, so take x and y from {call.name}.arguments."
        else:
            cure = "They differ with R's exact inputs too, so the port is not at fault. Report it."
        return Slip("result", finding, cure)


def _storage(x: Matrix) -> str:
    return "sparse" if sp.issparse(x.values) else "dense"
