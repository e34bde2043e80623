"""The saved fields of survival curves. docs/saving.md promises these names."""

import numpy as np

from ..._tools.survival import SurvivalCurves
from ..restore import numbers, whole_numbers
from . import labels
from .paths import Record, fields

_BY_TIME = ("time", "n_risk", "n_event", "n_censor")


def write_curves(curves: SurvivalCurves) -> Record:
    saved = fields(curves, (*_BY_TIME, "cumhaz", "strata", "lambda_"))
    return {**saved, "labels": labels.write_names(curves.labels)}


def read_curves(saved: Record) -> SurvivalCurves:
    count, names = len(saved["time"]), list(labels.read_names(saved["labels"]) or ())
    strata, cumhaz = saved["strata"], saved["cumhaz"]
    if strata is not None:
        strata = whole_numbers(strata, "strata", (len(names),))
        if strata.sum() != count or (strata < 0).any():
            raise ValueError("strata does not fit the times")
    is_flat = strata is not None or (np.ndim(cumhaz) == 1 and len(names) == 1)
    return SurvivalCurves(
        **{name: numbers(saved[name], name, (count,)) for name in _BY_TIME},
        cumhaz=numbers(cumhaz, "cumhaz", (count,) if is_flat else (count, len(names))),
        strata=strata,
        labels=names,
        lambda_=float(numbers(saved["lambda_"], "lambda_", ())),
    )


def write_curve_list(curves: list[SurvivalCurves]) -> Record:
    return {"curves": [write_curves(each) for each in curves]}


def read_curve_list(saved: Record) -> list[SurvivalCurves]:
    return [read_curves(each) for each in saved["curves"]]
