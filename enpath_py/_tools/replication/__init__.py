"""Cross-validation over many seeds, or many values of alpha."""

from .alphas import AlphaCv, cv_alpha
from .seeds import RepeatedCv, repeat_cv

__all__ = ["AlphaCv", "RepeatedCv", "cv_alpha", "repeat_cv"]
