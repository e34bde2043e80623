"""The verdict on one of our results beside R's, and its report."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ..._support import tables
from ..._version import __version__
from ...cv_fit import CvFit
from ...fit import GlmnetFit
from .fields import TOLERANCE, Difference, Fields, differences, fields_of
from .reasons import Evidence, explain
from .spread import unexcused

Verdict = Literal["same", "unstable", "different"]
_VERDICTS = {
    "same": f"Same as R{{}}: every field is within {TOLERANCE:g} of its largest entry.",
    "unstable": "Not the same as R{}, but R differs from itself as much when the rows are "
    "shuffled, so rounding decides these digits.",
    "different": "Different from R{}.",
}
_DEVIANCES = {"nulldev", "dev_ratio", "relaxed dev_ratio"}
_LARGE_COUNTS = (
    "With large counts, the Poisson deviance is a small difference of large sums, and loses "
    "digits. The coefficients are not affected."
)
_WITHOUT = {
    "same": "is the same as R",
    "unstable": "differs from R, within R's own spread",
    "different": "differs from R",
}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. It is true if the results are the same.

    Attributes
    ----------
    verdict : {"same", "unstable", "different"}
        "unstable" means that each field that differs does so by no more than R's own answers do
        when the rows are shuffled.
    differences : dict
        For each field, its largest difference: `absolute`, `relative` to the field's largest
        entry, and the `first_point` (from 0) at which it differs, if it does.
    reasons : dict
        For each field that differs, the listed difference from R that accounts for it, if any.
    fit, r_fit
        Our result, and R's: an rpy2 object, or the fit that was given as `against`.
    reference : str or None
        The release of glmnet whose digits `fit` has.
    default : Comparison or None
        If `compare` chose the reference, the same call without one, against the same R result.
    version, r_version : str
    seconds, r_seconds : float or None
        The time of each fit, without that of handing the data over.
    notes : tuple of str
        R's warnings, and other remarks.
    """

    verdict: Verdict
    differences: dict[str, Difference]
    reasons: dict[str, str]
    fit: GlmnetFit | CvFit
    r_fit: Any
    reference: str | None = None
    default: "Comparison | None" = None
    version: str = f"enpath_py {__version__}"
    r_version: str = "glmnet"
    seconds: float | None = None
    r_seconds: float | None = None
    notes: tuple[str, ...] = ()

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

    def _headline(self) -> str:
        whose = "" if self.reference is None else f" with reference={self.reference!r}"
        line = _VERDICTS[self.verdict].format(whose)
        if self.default is None:
            return line
        return f"{line} The same call without reference {_WITHOUT[self.default.verdict]}."

    def _explanation(self) -> list[str]:
        lines = list(dict.fromkeys(self.reasons.values()))
        if self.first_point is None:
            return lines
        return [
            f"They part at lambda number {self.first_point + 1}, {self.first_lambda:g}.",
            *lines,
        ]

    def _summary(self) -> list[str]:
        lines = [self._headline(), *self._explanation()]
        if self.default is not None and not self.default:
            names = [name for name, each in self.default.differences.items() if not each.agrees]
            without = f"Without reference it differs in {', '.join(names)}."
            lines.append(" ".join([without, *self.default._explanation()]))
        for side, seconds in ((self.version, self.seconds), (self.r_version, self.r_seconds)):
            lines.append(side if seconds is None else f"{side}: {seconds:.3g} s")
        return [*lines, *self.notes]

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


def compare_results(
    fit: GlmnetFit | CvFit,
    r_fit: Any,
    arguments: Mapping[str, Any],
    x: Any = None,
    y: Any = None,
    *,
    theirs: Fields | None = None,
    warned: Sequence[str] = (),
    we_warned: Sequence[str] = (),
    shuffled: Iterable[Fields] | None = None,
    refit: Callable[..., Any] | None = None,
) -> Comparison:
    """Our `fit`, made with `arguments`, against R's. Add the rest with `dataclasses.replace`.

    `r_fit` is R's result read as one of ours, or any object if `theirs` holds its fields. `x` is
    an array or a sparse matrix. `warned` and `we_warned` are each side's warnings. `shuffled`
    yields R's fields for other orders of the rows; without any, no verdict is "unstable".
    `refit` makes our call again with changed arguments, which pins some reasons down.
    """
    ours, theirs = fields_of(fit), fields_of(r_fit) if theirs is None else theirs
    every = differences(ours, theirs, x)
    found = {name: each for name, each in every.items() if not each.agrees}
    arguments = {**arguments, "family": (fit.glmnet_fit if isinstance(fit, CvFit) else fit).family}
    if isinstance(fit, CvFit):
        arguments |= {"foldid": fit.foldid, "type_measure": fit.type_measure}
    evidence = Evidence(ours, theirs, found, arguments, x, y, warned, we_warned, refit)
    reasons = explain(evidence)
    verdict: Verdict = "different" if found else "same"
    may_be_rounding = found and not reasons and shuffled is not None
    if may_be_rounding and not unexcused(evidence, found, shuffled or ()):
        verdict = "unstable"
    notes = tuple(f"R warned: {text}" for text in warned if "deprecated" not in text)
    if verdict == "unstable" and evidence.family == "poisson" and found.keys() <= _DEVIANCES:
        notes = (_LARGE_COUNTS, *notes)
    return Comparison(verdict, every, reasons, fit, r_fit, arguments.get("reference"), notes=notes)
