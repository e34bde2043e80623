"""R's glmnet plots, on matplotlib Axes. They need the "plot" extra."""

from .caret import plot_train
from .cv import plot_cv
from .paths import plot_path
from .replication import plot_alpha_cv, plot_repeated_cv
from .roc import plot_roc
from .survival import plot_survival

__all__ = [
    "plot_alpha_cv",
    "plot_cv",
    "plot_path",
    "plot_repeated_cv",
    "plot_roc",
    "plot_survival",
    "plot_train",
]
