"""R's glmnet for Python: the same digits, several times faster, and no need for R."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import caret, families, plots, r
from ._api.fronts import cv_glmnet, glmnet
from ._api.paths import relax_glmnet
from ._api.strict import EnpathResult, enpath
from ._api.unpenalised import big_glm
from ._support.warnings import ConvergenceWarning
from ._textbook.elastic_net import ElasticNet
from ._textbook.fista import (
    RegressionResult,
    elastic_net_regression,
    lasso_regression,
    ridge_regression,
)
from ._textbook.scales import from_glmnet_scale, to_glmnet_scale
from ._tools.auditing import audit
from ._tools.dummies import make_x, na_replace
from ._tools.replication import AlphaCv, RepeatedCv, cv_alpha, repeat_cv
from ._tools.survival import SurvivalCurves, c_index, coxgrad, coxnet_deviance, survfit
from ._version import __version__ as __version__
from .cv_fit import CvFit
from .fit import GlmnetFit

# These import pandas or scikit-learn, which takes longer than all the rest.
if TYPE_CHECKING:
    from . import estimators as estimators
    from ._exchange.bridge.comparison import compare
    from ._exchange.bridge.fits import from_r, to_r
    from ._exchange.parity.report import Comparison
    from ._exchange.r_files.rds import list_rds, read_rds
    from ._exchange.records.calls import RecordedCall
    from ._exchange.records.following import PortError
    from ._exchange.records.reading import read_record
    from ._exchange.records.record import Record
    from ._exchange.records.running import record
    from ._exchange.saving import load, save
    from ._tools.assessment import assess_glmnet, confusion_glmnet, glmnet_measures, roc_glmnet
else:
    _ON_FIRST_USE = {
        name: module
        for module, names in {
            "._exchange.bridge.comparison": "compare",
            "._exchange.bridge.fits": "from_r to_r",
            "._exchange.parity.report": "Comparison",
            "._exchange.r_files.rds": "list_rds read_rds",
            "._exchange.records.calls": "RecordedCall",
            "._exchange.records.following": "PortError",
            "._exchange.records.reading": "read_record",
            "._exchange.records.record": "Record",
            "._exchange.records.running": "record",
            "._exchange.saving": "load save",
            "._tools.assessment": "assess_glmnet confusion_glmnet glmnet_measures roc_glmnet",
        }.items()
        for name in names.split()
    }

    def __getattr__(name: str) -> object:
        if name == "estimators":
            return import_module(".estimators", __name__)
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_ON_FIRST_USE[name], __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "estimators"]


__all__ = [
    "AlphaCv",
    "Comparison",
    "ConvergenceWarning",
    "CvFit",
    "ElasticNet",
    "EnpathResult",
    "GlmnetFit",
    "PortError",
    "Record",
    "RecordedCall",
    "RegressionResult",
    "RepeatedCv",
    "SurvivalCurves",
    "assess_glmnet",
    "audit",
    "big_glm",
    "c_index",
    "caret",
    "compare",
    "confusion_glmnet",
    "coxgrad",
    "coxnet_deviance",
    "cv_alpha",
    "cv_glmnet",
    "elastic_net_regression",
    "enpath",
    "families",
    "from_glmnet_scale",
    "from_r",
    "glmnet",
    "glmnet_measures",
    "lasso_regression",
    "list_rds",
    "load",
    "make_x",
    "na_replace",
    "plots",
    "r",
    "read_rds",
    "read_record",
    "record",
    "relax_glmnet",
    "repeat_cv",
    "ridge_regression",
    "roc_glmnet",
    "save",
    "survfit",
    "to_glmnet_scale",
    "to_r",
]
