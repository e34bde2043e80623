"""The groups within which rsample draws: its ``make_strata``."""

import numpy as np
from numpy.typing import NDArray

from ..._inputs.collation import sort_levels
from ..._support.warnings import warn
from ..quantiles import bins, quantile
from ..stream import Stream
from .values import Floats, Value, as_text

_MOST_VALUES_AS_LEVELS = 5
_FEWEST_ROWS_IN_A_BIN = 20


def make_strata(value: Value, breaks: int, pool: float, stream: Stream) -> NDArray[np.intp]:
    """A group for each row. Rows that are missing, or of a rare level, join one at random."""
    few = len(np.unique(value.data[~value.missing()])) <= _MOST_VALUES_AS_LEVELS
    codes, groups = _levels(value, pool) if few or value.is_labelled else _bins(value.data, breaks)
    if len(groups) == 0:
        warn("strata has too few rows in each group, so the rows are not stratified, as in R")
        return np.zeros(len(codes), dtype=np.intp)
    homeless = ~np.isin(codes, groups)
    codes[homeless] = stream.sample(groups, int(homeless.sum()), replace=True)
    return codes.astype(np.intp)


def _levels(value: Value, pool: float) -> tuple[Floats, NDArray[np.intp]]:
    text = as_text(value)  # numbers and a factor's levels are sorted as text too
    cure = "rename the labels 'a', 'b' and so on, in R's order"
    codes = text.with_levels(sort_levels("strata", text.used_labels(), cure)).data
    shares = np.bincount(codes[~np.isnan(codes)].astype(np.intp)) / len(codes)
    return codes, np.flatnonzero(shares >= pool)


def _bins(x: Floats, breaks: int) -> tuple[Floats, NDArray[np.intp]]:
    count = min(breaks, len(x) // _FEWEST_ROWS_IN_A_BIN)
    if count < 2:
        return x, np.arange(0)
    edges = np.unique(quantile(x, np.arange(count + 1) / count))
    return bins(x, edges), np.arange(len(edges) - 1)
