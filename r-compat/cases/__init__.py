"""The problems on which we are compared with R: fixed tables, and seeded random mixes."""

from .case import Case
from .eras import as_of, release_table
from .mixes import large_mix, mix
from .real import real_mix
from .table import TABLE

SOURCES = {"simulated": mix, "real": real_mix, "large": large_mix}

__all__ = ["SOURCES", "TABLE", "Case", "as_of", "mix", "release_table"]
