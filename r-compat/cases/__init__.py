"""The problems on which we are compared with R: a fixed table, and seeded random mixes."""

from .case import Case
from .mixes import mix
from .table import TABLE

__all__ = ["TABLE", "Case", "mix"]
