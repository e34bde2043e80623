"""The two choices of a cross-validation, whether or not it is relaxed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ...cv_fit import CvCurve, CvFit

if TYPE_CHECKING:
    import pandas as pd


class Choice(NamedTuple):
    curve: CvCurve
    at: int
    gamma: float

    @classmethod
    def of(cls, cv: CvFit, rule: str) -> "Choice":
        """`rule` is "min" or "1se"."""
        at = getattr(cv.relaxed or cv, f"index_{rule}")
        if cv.relaxed is None:
            return cls(cv, at, 1.0)
        gamma = getattr(cv.relaxed, f"gamma_{rule}")
        return cls(cv.relaxed.statlist[gamma], at, gamma)


def choice_table(fits: Sequence[CvFit], index: "pd.Index[Any]") -> "pd.DataFrame":
    """A row for each fit."""
    import pandas as pd

    columns = {}
    for rule in ("min", "1se"):
        choices = [Choice.of(cv, rule) for cv in fits]
        if fits[0].relaxed is not None:
            columns[f"gamma_{rule}"] = [choice.gamma for choice in choices]
        for field in ("lambda_", "cvm", "cvsd", "nzero"):
            values = [getattr(curve, field)[at] for curve, at, _ in choices]
            columns[f"{field.rstrip('_')}_{rule}"] = values
    return pd.DataFrame(columns, index)
