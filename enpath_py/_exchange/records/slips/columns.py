"""Whether a port's x has R's columns, in R's order. The rows are known to be R's."""

import numpy as np

from ...._support.types import Floats
from . import Slip, counted, some
from .matching import Pairs, Table, pair_by_names, pair_by_values, paired, unequal_entries
from .values import decides, describe, repeats

_MOST_EXAMINED = 50  # columns of each side that are searched for a factor's other coding
_MODEL_MATRIX = (
    "ep.r.model_matrix gives the columns of R's model.matrix, and ep.r.data_matrix those of "
    "data.matrix."
)


def column_slip(theirs: Table, ours: Table) -> Slip:
    """The two are known to differ."""
    pairs = pair_by_names(theirs, ours, pair_by_values(theirs, ours))
    taken = set(pairs.values())
    lacking = [at for at in range(theirs.width) if at not in pairs]
    extra = [at for at in range(ours.width) if at not in taken]
    if len(lacking) != len(extra) or not all(
        _could_be(theirs, ours, *two) for two in zip(lacking, extra, strict=True)
    ):
        return _other_columns(theirs, ours, lacking, extra)
    pairs = dict(sorted((pairs | dict(zip(lacking, extra, strict=True))).items()))
    if moved := [at for at in pairs if pairs[at] != at]:
        return _other_order(theirs, pairs, moved)
    return _other_values(theirs, ours, pairs)


def _is_dummy(column: Floats) -> bool:
    return bool(((column == 0) | (column == 1)).all() and np.ptp(column))


def _could_be(theirs: Table, ours: Table, there: int, here: int) -> bool:
    """Whether two columns that nothing else pairs are one variable, with other values."""
    a, b = theirs.column(there), ours.column(here)
    if not (theirs.varies[there] and ours.varies[here]):
        return False
    if np.corrcoef(a, b)[0, 1] > 0.9 or (decides(a, b) and decides(b, a) and repeats(a)):
        return True
    is_named = theirs.names is not None and ours.names is not None
    return not is_named and there == here and not (_is_dummy(a) or _is_dummy(b))


def _coded(table: Table, own: list[int], other: Table, others: list[int]) -> tuple[str, int] | None:
    """A column of integer codes, and how many dummies stand for it on the other side."""
    dummies = [each for at in others[:_MOST_EXAMINED] if _is_dummy(each := other.column(at))]
    for at in own[:_MOST_EXAMINED]:
        codes = table.column(at)
        is_codes = not (codes % 1).any() and repeats(codes) and not _is_dummy(codes)
        if is_codes and (count := sum(decides(codes, dummy) for dummy in dummies)):
            return table.name(at) if table.names else f"column {at}", count
    return None


def _other_columns(theirs: Table, ours: Table, lacking: list[int], extra: list[int]) -> Slip:
    parts = [f"Your x has {counted(ours.width, 'column')}, and R's has {theirs.width:,}."]
    for who, table, own in (("R has", theirs, lacking), ("you have", ours, extra)):
        if own:
            which = "" if table.names else f"column{'s' * (len(own) > 1)} (from 0) "
            parts.append(f"Only {who} {which}{some(map(table.name, own))}.")
    finding, cure = _explanation(theirs, ours, lacking, extra)
    return Slip("columns", " ".join([*parts, finding]).strip(), cure)


def _explanation(
    theirs: Table, ours: Table, lacking: list[int], extra: list[int]
) -> tuple[str, str]:
    if found := _coded(theirs, lacking, ours, extra):
        dummies = "1 dummy" if found[1] == 1 else f"{found[1]} dummies"
        return (
            f"R has the integer codes of {found[0]} where you have {dummies}.",
            "R's data.matrix makes such codes. Use ep.r.data_matrix(frame).",
        )
    if found := _coded(ours, extra, theirs, lacking):
        dummies = "1 dummy" if found[1] == 1 else f"{found[1]} dummies"
        return (
            f"R has {dummies} where you have the numbers of {found[0]}.",
            "It is a factor in R. Make it a Categorical, and use ep.r.model_matrix.",
        )
    if not theirs.varies[lacking].all():
        return (
            "R's include a constant, such as the intercept of model.matrix.",
            "Keep it, as the script does: it counts in the penalty factors and in positions.",
        )
    if not ours.varies[extra].all():
        return (
            "Yours include a constant, such as the intercept of model_matrix.",
            "Drop it, as R's [, -1] does, with .iloc[:, 1:].",
        )
    unpaired = [(theirs, at) for at in lacking] + [(ours, at) for at in extra]
    if all(_is_dummy(table.column(at)) for table, at in unpaired[:_MOST_EXAMINED]):
        return (
            "They are dummies.",
            "If they code a factor, leave out the level that R does: model.matrix drops the first "
            "in R's order, which a Categorical can set, and makeX drops none. " + _MODEL_MATRIX,
        )
    return "", f"Select the variables that the script does. {_MODEL_MATRIX}"


def _other_order(theirs: Table, pairs: Pairs, moved: list[int]) -> Slip:
    first, order = moved[0], list(pairs.values())
    name = f", {theirs.name(first)}," if theirs.names else ""
    line = f", as x.iloc[:, {order}] does" if len(order) <= 20 else ""
    return Slip(
        "column order",
        f"Your x has R's {theirs.width:,} columns in another order: R's column {first} (from 0)"
        f"{name} is your column {pairs[first]}. The order changes the later digits.",
        f"Put them in R's order{line}. model.matrix keeps a factor's dummies in its place, while "
        "pd.get_dummies and recipes put them last.",
    )


def _other_values(theirs: Table, ours: Table, pairs: Pairs) -> Slip:
    unequal = unequal_entries(*paired(theirs, ours, pairs))
    first, *rest = np.flatnonzero(np.diff(unequal.indptr)).tolist()
    table = ours if theirs.names is None else theirs
    finding, cure = describe(theirs.column(first), ours.column(first))
    subject = f"Your column {table.name(first)}" + ("" if table.names else " (from 0)")
    more = f" Other columns that differ: {some(map(table.name, rest))}." if rest else ""
    return Slip("values", f"{subject} {finding}.{more}", cure)
