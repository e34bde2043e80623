"""R's ``quantile``, to the last bit, which decides the bin of a value that lies on an edge."""

import numpy as np

from .._support.types import Floats


def quantile(x: Floats, probabilities: Floats) -> Floats:
    """Hyndman and Fan's (1996) type 7, R's default. Missing values are skipped."""
    ordered = np.sort(x[~np.isnan(x)])
    places = 1 + (len(ordered) - 1) * probabilities
    below = ordered[np.floor(places).astype(np.intp) - 1]
    above = ordered[np.ceil(places).astype(np.intp) - 1]
    share = places % 1
    with np.errstate(invalid="ignore"):
        return np.where(below == above, below, (1 - share) * below + share * above)


def bins(x: Floats, edges: Floats) -> Floats:
    """R's ``cut(include.lowest = TRUE)`` for edges that span `x`, from 0. NaN stays NaN."""
    return np.where(np.isnan(x), np.nan, np.searchsorted(edges[1:], x))
