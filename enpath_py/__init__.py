"""R's glmnet for Python: the same digits, several times faster, and no need for R."""

from . import r as r
from ._warnings import ConvergenceWarning as ConvergenceWarning
from .cross_validation import cv_glmnet as cv_glmnet
from .cv_fit import CvFit as CvFit
from .dummies import make_x as make_x
from .dummies import na_replace as na_replace
from .fit import GlmnetFit as GlmnetFit
from .paths import glmnet as glmnet
from .paths import relax_glmnet as relax_glmnet
from .strict import EnpathResult as EnpathResult
from .strict import enpath as enpath

_LATER = {
    "ElasticNet": "elastic_net",
    "elastic_net_regression": "fista",
    "lasso_regression": "fista",
    "ridge_regression": "fista",
    "RegressionResult": "fista",
    "to_glmnet_scale": "scales",
    "from_glmnet_scale": "scales",
    "audit": "auditing",
    "survfit": "survival",
    "c_index": "survival",
    "coxnet_deviance": "survival",
    "coxgrad": "survival",
    "assess_glmnet": "assessment",
    "confusion_glmnet": "assessment",
    "roc_glmnet": "assessment",
    "glmnet_measures": "assessment",
    "big_glm": "unpenalised",
    "compare": "bridge.comparison",
    "to_r": "bridge.fits",
    "from_r": "bridge.fits",
    "read_rds": "rds",
    "save": "saving",
    "load": "saving",
    "repeat_cv": "replication",
    "cv_alpha": "replication",
}


def __getattr__(name: str) -> object:
    import importlib

    if name in ("estimators", "families", "plots"):
        return importlib.import_module(f".{name}", __name__)
    if name not in _LATER:
        raise AttributeError(name)
    return getattr(importlib.import_module(f".{_LATER[name]}", __name__), name)
