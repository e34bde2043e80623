"""How one column of numbers differs from R's."""

import numpy as np

from ...._support.types import Floats
from .matching import TOLERANCE, are_equal

_SAME_STEPS = "Take the same steps as the script, in the same order."


def repeats(column: Floats) -> bool:
    """Whether there are so few distinct values that they could be a factor's."""
    return 2 * len(np.unique(column)) <= len(column)


def decides(codes: Floats, column: Floats) -> bool:
    """Whether rows with the same code have the same value."""
    _, first, place = np.unique(codes, return_index=True, return_inverse=True)
    return bool((column == column[first][place]).all())


def describe(theirs: Floats, ours: Floats) -> tuple[str, str]:
    """The end of a sentence about ours, and a cure."""
    for explain in (_rounded, _recoded, _rescaled, _transformed, _reordered):
        with np.errstate(all="ignore"):
            if found := explain(theirs, ours):
                return found
    unequal = ~(np.abs(theirs - ours) <= TOLERANCE * np.abs(theirs).max())
    first, count = int(unequal.argmax()), int(unequal.sum())
    finding = (
        f"differs from R's in {count:,} of {len(ours):,} rows, first in row {first} (from 0): "
        f"{ours[first]:.12g} for R's {theirs[first]:.12g}"
    )
    if count > 1 and np.ptp(theirs[unequal]) == 0 and np.ptp(ours[unequal]) == 0:
        return finding, "Each side has one value in all those rows. Fill missing values as R does."
    return finding, _SAME_STEPS


def _rounded(theirs: Floats, ours: Floats) -> tuple[str, str] | None:
    if np.array_equal(ours.astype(np.float32), ours) and np.allclose(ours, theirs, 2e-7, 0):
        return "is R's rounded to single precision", "Keep the data as float64 throughout."
    if np.ptp(ours) == 0 or np.ptp(theirs) == 0:
        return None
    for places in range(9):
        if are_equal(theirs.round(places), ours):
            return f"is R's rounded to {places} decimal places", "Use the unrounded values."
        if are_equal(theirs, ours.round(places)):
            return f"has more digits than R's {places} decimal places", f"Use .round({places})."
    return None


def _recoded(theirs: Floats, ours: Floats) -> tuple[str, str] | None:
    is_codes = not ((theirs % 1).any() or (ours % 1).any()) and repeats(theirs)
    if not (is_codes and decides(theirs, ours) and decides(ours, theirs)):
        return None
    if ours.min() == 0 and np.array_equal(theirs, ours + 1):
        return "is R's minus 1", "R's factor codes count from 1, as ep.r.data_matrix's do."
    levels, our_levels = np.unique(theirs), np.unique(ours)
    if np.array_equal(our_levels, 1 + np.arange(len(levels))) and levels[-1] > len(levels):
        if not np.ptp(np.diff(levels, prepend=0)) or levels[0] < 1:  # only other units
            return None
        return (
            f"has codes up to {len(levels)}, and R's up to {levels[-1]:.0f}",
            "R's factor has levels that these rows lack, such as those of dropped rows, or the "
            "empty text. Make it a Categorical with R's levels before you drop rows.",
        )
    if not np.array_equal(levels, our_levels):
        return None
    return (
        "codes the levels in another order than R's",
        "Give the factor R's levels, with pd.Categorical(values, categories=[...]). R sorts text "
        "by its locale, where Python puts capitals first.",
    )


def _is_standard(column: Floats, ddof: int) -> bool:
    return bool(abs(column.mean()) < 1e-8 and abs(column.std(ddof=ddof) - 1) < 1e-8)


def _rescaled(theirs: Floats, ours: Floats) -> tuple[str, str] | None:
    if np.ptp(theirs) == 0 or np.ptp(ours) == 0:
        return None
    centred = theirs - theirs.mean()
    slope = centred @ (ours - ours.mean()) / (centred @ centred)
    shift = ours.mean() - slope * theirs.mean()
    if not are_equal(ours, slope * theirs + shift):
        return None
    factor = f"times {slope:.6g}" if abs(slope) >= 1 else f"divided by {1 / slope:.6g}"
    moved = f"{'plus' if shift > 0 else 'minus'} {abs(shift):.6g}"
    if are_equal(ours, slope * theirs):
        finding = f"is R's {factor}"
    else:
        finding = f"is R's {moved}" if abs(slope - 1) < TOLERANCE else f"is R's {factor}, {moved}"
    if abs(abs(slope) - 1) < TOLERANCE and slope < 0:
        return finding, "It runs the other way. Check its sign, or which level is coded 1."
    if _is_standard(theirs, 1) and _is_standard(ours, 0):
        return finding, "R's scale divides by n - 1, and yours by n. Use ep.r.scale."
    if _is_standard(theirs, 1):
        return finding, "R's is standardised on these rows. Use ep.r.scale."
    if _is_standard(ours, 0) or _is_standard(ours, 1):
        return finding, "Yours is standardised on these rows, and R's is not. Scale as it does."
    return finding, "Use R's units. If the script scales, check on which rows: all, or the split's."


def _transformed(theirs: Floats, ours: Floats) -> tuple[str, str] | None:
    for name in ("log", "log1p", "log2", "log10", "sqrt"):
        function = getattr(np, name)
        if are_equal(theirs, function(ours)):
            return f"lacks the {name} that R's has", f"Apply np.{name} to it."
        if are_equal(ours, function(theirs)):
            return f"is the {name} of R's", "Leave it as it is, as the script does."
    return None


def _reordered(theirs: Floats, ours: Floats) -> tuple[str, str] | None:
    if not are_equal(np.sort(theirs), np.sort(ours)):
        return None
    return (
        "has R's values in another order",
        "Take it with the same positions as the rest of the row. If it is drawn at random, draw "
        "it at the same point of the stream.",
    )
