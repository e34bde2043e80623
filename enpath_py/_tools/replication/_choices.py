"""The two choices of several cross-validations, side by side."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...cv_fit import RULES, Choice, CvFit

if TYPE_CHECKING:
    import pandas as pd


def choice_table(fits: Sequence[CvFit], index: "pd.Index[Any]") -> "pd.DataFrame":
    """A row for each fit."""
    import pandas as pd

    columns = {}
    for rule in RULES:
        choices = [Choice.of(cv, rule) for cv in fits]
        if fits[0].relaxed is not None:
            columns[f"gamma_{rule}"] = [choice.gamma for choice in choices]
        for field in ("lambda_", "cvm", "cvsd", "nzero"):
            values = [getattr(curve, field)[at] for curve, at, _ in choices]
            columns[f"{field.rstrip('_')}_{rule}"] = values
    return pd.DataFrame(columns, index)
