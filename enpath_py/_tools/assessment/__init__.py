"""How well a fit, or its predictions, do on rows whose response is known."""

from .classification import confusion_glmnet, roc_glmnet
from .measures import assess_glmnet, glmnet_measures
from .tables import Assessment, ConfusionTable

__all__ = [
    "Assessment",
    "ConfusionTable",
    "assess_glmnet",
    "confusion_glmnet",
    "glmnet_measures",
    "roc_glmnet",
]
