"""The saved fields of fits on the textbook scale. docs/saving.md promises these names."""

from typing import Any

import numpy as np

from ..._textbook.elastic_net import ElasticNet, Fitted
from ..._textbook.fista import RegressionResult
from ..restore import numbers, whole_numbers
from . import labels
from .paths import Record, fields

_SETTINGS = ("penalty", "l1_ratio", "tolerance", "max_iterations", "intercept")
_NUMBERS = ("intercept", "penalty", "l1_ratio", "duality_gap", "duality_gap_tolerance", "objective")


def write_elastic_net(model: ElasticNet) -> Record:
    model._settings()  # they may have been changed, and bad ones would not load
    fitted = model._fitted
    return {
        "settings": fields(model, _SETTINGS),
        "fit": fitted
        and {
            **fields(fitted, ("coef", "iterations", *_NUMBERS)),
            "feature_names": labels.write_names(fitted.names),
        },
    }


def read_elastic_net(saved: Record) -> ElasticNet:
    model, fit = ElasticNet(**{name: saved["settings"][name] for name in _SETTINGS}), saved["fit"]
    if fit is not None:
        names = labels.read_names(fit["feature_names"])
        model._fitted = Fitted(
            coef=numbers(fit["coef"], "coef", (None if names is None else len(names),)),
            names=names,
            iterations=int(whole_numbers(fit["iterations"], "iterations", ())),
            **{name: float(numbers(fit[name], name, ())) for name in _NUMBERS},
        )
    return model


def write_regression(result: RegressionResult) -> Record:
    return fields(result, ("coef", "intercept"))


def read_regression(saved: Record) -> RegressionResult:
    coef = saved["coef"]
    if coef.dtype.kind != "f" or coef.ndim not in (1, 2):
        raise ValueError("coef is not a vector or a table of numbers")
    intercept: Any = numbers(saved["intercept"], "intercept", coef.shape[1:])
    return RegressionResult(coef, np.asarray(intercept, coef.dtype)[()])
