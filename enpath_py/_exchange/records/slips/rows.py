"""Whether a port's x has R's rows, in R's order."""

from typing import Literal

import numpy as np

from ...._support.types import Floats, Ints
from . import Slip, counted, some
from .matching import (
    Pairs,
    Table,
    are_equal,
    pair_by_names,
    pair_by_values,
    paired,
    row_labels,
    row_orders,
    unequal_entries,
)
from .values import decides, repeats

_SPLIT = (
    "If they come from a split, draw it as R does: ep.r.sample counts from 1, so subtract 1, and "
    "R's x[-train, ] is x[ep.r.rest(train, len(x))]."
)
_SPLIT_BY_Y = (
    " A split by y has another size if y is a number on one side and a factor on the other."
)


# What y says of the rows. It can have a slip of its own, so it only settles doubtful cases.
Witness = Literal["in line", "reordered", "other", "silent"]


def witness(theirs: Floats, ours: Floats) -> Witness:
    """From one column of y on each side."""
    if len(theirs) != len(ours) or not (np.ptp(theirs) and np.ptp(ours)):
        return "silent"
    if are_equal(theirs, ours):
        return "in line" if is_irregular(theirs) else "silent"
    is_recoded = repeats(theirs) and (decides(theirs, ours) or decides(ours, theirs))
    is_monotone = np.array_equal(theirs.argsort(kind="stable"), ours.argsort(kind="stable"))
    if is_recoded or is_monotone or abs(np.corrcoef(theirs, ours)[0, 1]) > 0.99:
        return "silent"
    return "reordered" if are_equal(np.sort(theirs), np.sort(ours)) else "other"


def row_slip(theirs: Table, ours: Table, y: Witness, incomplete: int) -> Slip | None:
    """`incomplete` of our rows hold a NaN."""
    if theirs.height != ours.height:
        return _other_rows(theirs, ours, incomplete)
    pairs = _varying(theirs, pair_by_values(theirs, ours))
    if len(pairs) == min(theirs.varies.sum(), ours.varies.sum()):
        return None
    guessed = _guessed_pairs(theirs, ours)
    if slip := _off_by_one(theirs, ours, guessed, y):
        return slip
    for order in row_orders(theirs, ours, guessed):
        in_order = ours.reordered(order)
        after = _varying(theirs, pair_by_values(theirs, in_order))
        # Sorting brings into line any column of few values, if they happen to be as frequent.
        is_rich = any(not repeats(theirs.column(at)) for at in list(after)[:20])
        if len(after) > len(pairs) and (is_rich or _are_most(theirs, ours, after)):
            is_whole = len(after) == theirs.varies.sum()
            if is_whole or not _has_stray_rows(theirs, in_order, guessed):
                return _other_order(order)
    if y in ("reordered", "other"):
        # A lagged column equals another one on shifted rows, so it must be in its own place.
        in_place = [two for two in pairs.items() if guessed.get(two[0], two[1]) == two[1]]
        is_in_line = any(_is_decisive(theirs, ours, *two) for two in in_place[:20])
    else:
        is_in_line = (
            _shows_rows(theirs, ours, pairs)
            or _are_related(theirs, ours, guessed)
            or (y == "in line" and bool(pairs or not guessed))
        )
    is_in_line = is_in_line and not _has_stray_rows(theirs, ours, guessed)
    return None if is_in_line else _other_rows(theirs, ours, incomplete)


def _varying(theirs: Table, pairs: Pairs) -> Pairs:
    return {at: ours for at, ours in pairs.items() if theirs.varies[at]}


def _guessed_pairs(theirs: Table, ours: Table) -> Pairs:
    """For when the values cannot pair the columns: by name, or else by position."""
    pairs = pair_by_names(theirs, ours)
    if 2 * len(pairs) < theirs.width == ours.width:
        pairs = {at: at for at in range(ours.width)}
    return _varying(theirs, pairs)


def _are_most(theirs: Table, ours: Table, pairs: Pairs) -> bool:
    return bool(2 * len(pairs) > min(theirs.varies.sum(), ours.varies.sum()))


def _shows_rows(theirs: Table, ours: Table, pairs: Pairs) -> bool:
    """Whether these equal columns are too many, or too irregular, to be equal by chance."""
    columns = (theirs.column(at) for at in list(pairs)[:20])
    return _are_most(theirs, ours, pairs) or any(map(is_irregular, columns))


def _is_decisive(theirs: Table, ours: Table, there: int, here: int) -> bool:
    """Whether a column is the same on both sides, and tells most rows from their neighbours."""
    column = theirs.column(there)
    is_varied = bool(np.count_nonzero(np.diff(column)) > 0.9 * len(column))
    return is_varied and is_irregular(column) and are_equal(column, ours.column(here))


def _off_by_one(theirs: Table, ours: Table, pairs: Pairs, y: Witness) -> Slip | None:
    if len(pairs) < 2:
        return None
    there, here = paired(theirs, ours, pairs)
    for way, first, second in (("later", there, here), ("earlier", here, there)):
        is_rotated = are_equal(first[:1], second[-1:]) and y != "other"  # only another order
        if are_equal(first[1:], second[:-1]) and not is_rotated:
            return Slip(
                "rows",
                f"Your {ours.height:,} rows start and end one row {way} than R's.",
                "Positions count from 0 here, so R's x[a:b, ] is x[a - 1 : b].",
            )
    return None


def is_irregular(values: Floats) -> bool:
    """Unlike a sorted column or a trend, which other rows could share."""
    steps = np.diff(values)
    return bool(min((steps > 0).sum(), (steps < 0).sum()) >= min(8, len(values) // 4))


def _has_stray_rows(theirs: Table, ours: Table, pairs: Pairs) -> bool:
    """Whether some rows are R's, and the others are as unlike R's as any two rows are."""
    if len(pairs) < 2:
        return False
    there, here = paired(theirs, ours, pairs)
    unequal = unequal_entries(there, here)
    strays = np.unique(unequal.indices)
    if not 0 < len(strays) < theirs.height or np.count_nonzero(np.diff(unequal.indptr)) < 2:
        return False
    # Another row of R's, set against each stray, shows how many entries differ by chance.
    others = (
        strays + np.random.default_rng(0).integers(1, theirs.height, len(strays))
    ) % theirs.height
    by_chance = unequal_entries(there[strays], there[others]).nnz
    gap, usual_gap = (
        (abs(there[strays] - each) @ (1 / theirs.scale[list(pairs)])).sum()
        for each in (here[strays], there[others])
    )
    return bool(unequal.nnz >= max(0.7 * by_chance, len(strays) + 1) and gap > 0.1 * usual_gap)


def _are_related(theirs: Table, ours: Table, pairs: Pairs) -> bool:
    """Whether most columns follow R's row by row, as logs or rounded values would."""
    if not pairs:
        return False
    there, here = paired(theirs, ours, pairs)
    their_labels, our_labels = row_labels(there, here)
    moved = np.isin(our_labels, their_labels) & (our_labels != their_labels)
    if moved.mean() > 0.5:  # a series that trends is also like itself one step later
        return False
    left, right = list(pairs), list(pairs.values())
    products = np.ravel(there.multiply(here).sum(axis=0)) / theirs.height
    covariance = products - theirs.mean[left] * ours.mean[right]
    correlation = covariance / theirs.scale[left] / ours.scale[right]
    return bool(np.median(np.abs(correlation)) > np.clip(3 / np.sqrt(theirs.height), 0.5, 0.9))


def _other_order(order: Ints) -> Slip:
    first = int(np.argmax(order != np.arange(len(order))))
    return Slip(
        "row order",
        f"Your x has the same {len(order):,} rows as R's, in another order: R's row {first} "
        f"(from 0) is your row {order[first]}. The order decides the folds.",
        "A mask sorts them, so index with the sample itself, as in x.iloc[train]. Otherwise look "
        "for a sort, a merge or a groupby that only one side makes, or makes differently.",
    )


def _other_rows(theirs: Table, ours: Table, incomplete: int) -> Slip:
    surplus = ours.height - theirs.height
    finding = f"Your x has {ours.height:,} rows, and R's has {theirs.height:,}."
    if not surplus:
        finding = f"Your x has {ours.height:,} rows as R's does, but not the same ones."
    if pairs := _guessed_pairs(theirs, ours):
        there, here = row_labels(*paired(theirs, ours, pairs))
        extra, lacking = (np.flatnonzero(~np.isin(*two)) for two in ((here, there), (there, here)))
        if len(extra) < ours.height:
            if len(extra):
                finding += f" R lacks {len(extra):,} of yours (from 0: {some(extra)})."
            if len(lacking):
                finding += f" You lack {len(lacking):,} of R's (from 0: {some(lacking)})."
    if incomplete and surplus > 0:
        return Slip(
            "rows",
            f"{finding} Yours include {counted(incomplete, 'row')} with a missing value.",
            "R's na.omit and model.matrix drop such rows. Use dropna() on the same columns.",
        )
    is_near = 0 < abs(surplus) <= 5 and theirs.height >= 50
    filters = "Check each filter, and on which columns missing values are dropped. " * bool(surplus)
    return Slip("rows", finding, filters + _SPLIT + _SPLIT_BY_Y * is_near)
