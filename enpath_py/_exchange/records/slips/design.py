"""The first thing that is wrong with a port's x."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from ...._inputs.matrix import Matrix
from . import Slip, counted
from .columns import column_slip
from .matching import Table, are_equal
from .rows import Witness, row_slip

_GAP = -np.pi  # stands for a missing value


def design_slip(theirs: Matrix, ours: Matrix, y: Witness = "silent") -> Slip | None:
    if are_equal(theirs.values, ours.values):
        return None
    if not (theirs.is_sparse or ours.is_sparse) and np.isnan(theirs.values).any():
        # caret's train takes missing values, to impute them.
        left, right = (
            replace(each, stored=np.nan_to_num(each.values, nan=_GAP)) for each in (theirs, ours)
        )
        return design_slip(left, right, y)
    if 0 in ours.shape:
        return Slip(
            "columns" if ours.shape[0] else "rows",
            f"Your x is empty, with shape {ours.shape}. R's has shape {theirs.shape}.",
            "Check each filter and selection.",
        )
    there, here = Table(theirs.values, theirs.names), Table(ours.values, ours.names)
    entries = sp.coo_array(ours.values)
    missing = ~np.isfinite(entries.data)
    incomplete = len(np.unique(entries.row[missing]))
    if incomplete and theirs.shape == ours.shape:
        row, column = entries.row[missing][0], entries.col[missing][0]
        return Slip(
            "values",
            f"Your x has a missing or infinite value in {counted(incomplete, 'row')}, as in row "
            f"{row} (from 0) of column {here.name(column)}, where R has "
            f"{there.column(column)[row]:.12g}.",
            "Fill them as the script does. ep.na_replace and ep.make_x do it as glmnet's do.",
        )
    return row_slip(there, here, y, incomplete) or column_slip(there, here)
