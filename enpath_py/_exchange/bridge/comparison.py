"""The same call here and in R, side by side."""

import html
import re
import time
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..._api.fronts import cv_glmnet, glmnet
from ..._fitting.arguments import read_arguments
from ..._fitting.likelihoods import read_family
from ..._inputs.arrays import refuse_dask
from ..._inputs.matrix import read_matrix
from ..._support import scalars, tables
from ..._version import __version__
from ...cv_fit import CvFit
from ...fit import GlmnetFit
from .arguments import RCall, RError
from .fields import TOLERANCE, Difference, Fields, differences, our_fields, r_fields, unshuffled
from .session import glmnet_version
from .values import call

_SHUFFLES = 5
_CUT_AT_SECOND_OR_THIRD = re.compile(r"error code -([123]000)?[23]\)")
_VERDICTS = {
    "same": f"Same as R: every field is within {TOLERANCE:g} of its largest entry.",
    "unstable": "Not the same as R, but R differs from itself when the rows are shuffled, so "
    "rounding decides these digits. Exactly collinear columns are the usual cause.",
    "different": "Different from R.",
}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. It is true if the results are the same.

    Attributes
    ----------
    verdict : {"same", "unstable", "different"}
        "unstable" means that the results differ, and so do R's own when the rows are shuffled.
    differences : dict
        For each field, its largest difference: `absolute`, `relative` to the field's largest
        entry, and the `first_point` (from 0) at which it differs, if it does.
    fit, r_fit
        Our result, and R's as an rpy2 object.
    version, r_version : str
    seconds, r_seconds : float
        The time of each fit, without that of handing the data over.
    notes : tuple of str
        R's warnings, and the known faults of R that were allowed for.
    """

    verdict: Literal["same", "unstable", "different"]
    differences: dict[str, Difference]
    fit: GlmnetFit | CvFit
    r_fit: Any
    version: str
    r_version: str
    seconds: float
    r_seconds: float
    notes: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.verdict == "same"

    @property
    def first_point(self) -> int | None:
        """The first point of the path, from 0, at which any field differs."""
        points = (each.first_point for each in self.differences.values())
        return min((point for point in points if point is not None), default=None)

    @property
    def first_lambda(self) -> float | None:
        """The penalty at `first_point`, or our last one if R's path goes on from there."""
        point, lambda_ = self.first_point, self.fit.lambda_
        return None if point is None else float(lambda_[min(point, len(lambda_) - 1)])

    def to_frame(self) -> pd.DataFrame:
        """`differences`, with a row for each field."""
        frame = pd.DataFrame(list(self.differences.values()), list(self.differences))
        agrees = [each.agrees for each in self.differences.values()]
        return frame.astype({"first_point": "Int64"}).assign(agrees=agrees)

    def _summary(self) -> list[str]:
        lines = [_VERDICTS[self.verdict]]
        if self.first_point is not None:
            lines.append(
                f"They part at lambda number {self.first_point + 1}, {self.first_lambda:g}."
            )
        lines.append(f"{self.version}: {self.seconds:.3g} s")
        return [*lines, f"{self.r_version}: {self.r_seconds:.3g} s", *self.notes]

    def _cells(self) -> dict[str, list[str]]:
        found = self.differences.values()
        return {
            "Difference": [f"{each.absolute:.2g}" for each in found],
            "Relative": [f"{each.relative:.2g}" for each in found],
            "Agrees": ["yes" if each.agrees else "no" for each in found],
            "From number": ["" if d.first_point is None else str(d.first_point + 1) for d in found],
        }

    def __repr__(self) -> str:
        table = tables.text_table(list(self.differences), self._cells())
        return "\n".join([*self._summary(), "", table])

    def _repr_html_(self) -> str:
        verdict, *rest = map(html.escape, self._summary())
        table = pd.DataFrame(self._cells(), list(self.differences)).to_html()
        return f"<p><b>{verdict}</b><br>{'<br>'.join(rest)}</p>{table}"


def compare(x: Any, y: Any, cv: bool = False, **arguments: Any) -> Comparison:
    """Run the same call here and in R's glmnet, and report how far apart the results are.

    This needs R, glmnet and rpy2. If the results differ, R is run again on shuffled rows, up to
    five times, to see whether it agrees with itself.

    Parameters
    ----------
    x, y, **arguments
        As for `glmnet`. For Cox, `reference` defaults to the version of glmnet that R has.
    cv : bool
        Compare `cv_glmnet`, which takes its own arguments too. R is given our folds.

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
    cv, version = scalars.flag(cv, "cv"), glmnet_version()
    refuse_dask(x, "x")
    arguments["family"] = read_family(read_arguments(arguments)).family  # in its usual spelling
    if arguments["family"] == "cox" and arguments.get("reference") is None:
        arguments["reference"] = "4.1" if version.startswith("4.") else "5.0"
    start = time.perf_counter()
    fit = cv_glmnet(x, y, **arguments) if cv else glmnet(x, y, **arguments)
    seconds = time.perf_counter() - start
    if isinstance(fit, CvFit):
        arguments["foldid"] = fit.foldid
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the fit has already given any about the data
        r_call = RCall.of(x, y, cv, **arguments)
    result = r_call.run()

    matrix, ours, theirs = read_matrix(x).values, our_fields(fit), r_fields(result.value)
    corrected, notes = without_known_faults(theirs, ours, arguments)
    found = differences(ours, corrected, matrix)
    same = all(each.agrees for each in found.values())
    if not same and scores_a_short_path(theirs, arguments, result.warnings):
        notes.append("A path has under 3 points, so R scored it with a first lambda of about 1e36.")
    if not same and has_empty_refit(arguments, result.warnings):
        notes.append("A relaxed refit did not converge. We keep its last iterate; R does not.")
    return Comparison(
        "same" if same else "unstable" if _r_is_unstable(r_call, theirs, matrix) else "different",
        found,
        fit,
        result.value,
        f"enpath_py {__version__}",
        f"glmnet {version} in R {call('function() format(getRversion())')[0]}",
        seconds,
        result.seconds,
        (*notes, *(f"R warned: {text}" for text in result.warnings if "deprecated" not in text)),
    )


def without_known_faults(
    theirs: Fields, ours: Fields, arguments: Mapping[str, Any]
) -> tuple[Fields, list[str]]:
    """R's fields, with ours in place of those that R is known to misreport, and a note on each."""
    fields, notes = dict(theirs), []
    if _starts_at_big(arguments) and theirs["points"] < 3:
        fields["lambda"] = np.c_[ours["lambda"][:, :1], theirs["lambda"][:, 1:]]
        notes.append("R reports about 1e36 as the first of so few lambdas; that is not compared.")
    if arguments.get("family") == "mgaussian" and not arguments.get("intercept", True):
        fields["nulldev"] = ours["nulldev"]
        notes.append("R's nulldev assumes an intercept for mgaussian; that is not compared.")
    return fields, notes


def scores_a_short_path(theirs: Fields, arguments: Mapping[str, Any], warned: list[str]) -> bool:
    """Whether R's cross-validation rests on a first lambda of 1e36, in the full fit or a fold."""
    is_short = theirs["points"] < 3 or any(map(_CUT_AT_SECOND_OR_THIRD.search, warned))
    return "cvm" in theirs and _starts_at_big(arguments) and is_short


def has_empty_refit(arguments: Mapping[str, Any], warned: list[str]) -> bool:
    is_relaxed = bool(arguments.get("relax")) and arguments.get("family") != "cox"
    return is_relaxed and fails_at_first_lambda(warned)


def fails_at_first_lambda(warned: list[str]) -> bool:
    return any("for 1th lambda" in text or "empty model" in text for text in warned)


def _starts_at_big(arguments: Mapping[str, Any]) -> bool:
    return arguments.get("lambda_") is None and isinstance(arguments.get("family", ""), str)


def _r_is_unstable(r_call: RCall, theirs: Fields, x: Any) -> bool:
    """Whether R's result changes, beyond the tolerance, with the order of the rows."""
    for seed in range(_SHUFFLES):
        order = np.random.default_rng(seed).permutation(x.shape[0])
        try:
            again = unshuffled(r_fields(r_call.reordered(order).run().value), order)
        except RError:
            return True
        if not all(each.agrees for each in differences(again, theirs, x).values()):
            return True
    return False
