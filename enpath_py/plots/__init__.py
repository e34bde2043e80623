"""R's glmnet plots, on matplotlib Axes. They need the "plot" extra."""

from .cv import plot_cv
from .paths import plot_path
from .roc import plot_roc
from .survival import plot_survival

__all__ = ["plot_cv", "plot_path", "plot_roc", "plot_survival"]
