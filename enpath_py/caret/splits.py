"""caret's `createDataPartition` and `createFolds`."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from .._inputs.collation import sort_text
from .._support import scalars
from .._support.types import Floats, Ints
from ..r.quantiles import bins, quantile
from ..r.stream import Stream, shared_stream
from .outcome import Outcome


def create_data_partition(
    y: Any, times: int = 1, p: float = 0.5, *, groups: int | None = None
) -> Any:
    """Draw training rows within strata of `y`, as caret's ``createDataPartition`` does.

    Parameters
    ----------
    y : array_like
        Text, booleans and categories are split class by class, and numbers by quantile. As in R,
        a 0/1 outcome is a number unless it is made a category.
    times : int
        How many partitions to draw.
    p : float
        The share of each stratum to take, rounded up.
    groups : int, optional
        For numbers: how many quantiles bound the strata. By default 5, which gives quartiles.

    Returns
    -------
    ndarray
        Increasing positions from 0; `ep.r.rest` gives the others. With `times` above 1, a list
        of such arrays.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.r.set_seed(1)
    >>> ep.caret.create_data_partition(list("aaaabbbb"), p=0.5)
    array([0, 2, 4, 5])
    """
    if isinstance(times, float) and 0 < times < 1:
        raise ValueError(f"the second argument is times, as in caret; pass p={times}")
    times, p = scalars.count(times, "times"), scalars.number(p, "p", 0, 1)
    breaks = None if groups is None else max(2, scalars.count(groups, "groups"))
    drawn = partitions(Outcome.read(y), times, p, shared_stream(), breaks)
    return drawn[0] if times == 1 else drawn


def create_folds(y: Any, k: int = 10) -> Ints:
    """Assign rows to folds within strata of `y`, as caret's ``createFolds`` does.

    Parameters
    ----------
    y : array_like
        As for `create_data_partition`.
    k : int
        The number of folds. If it is not below the number of rows, each row is a fold.

    Returns
    -------
    ndarray
        Each row's fold, from 1 to `k`, as R gives with ``list=FALSE``. It suits `foldid`.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.r.set_seed(1)
    >>> ep.caret.create_folds(list("aaabbb"), k=3)
    array([1, 2, 3, 1, 2, 3])
    """
    return fold_labels(Outcome.read(y), scalars.count(k, "k"), 1, shared_stream())[0]


def partitions(
    y: Outcome, times: int, p: float, stream: Stream, breaks: int | None = None
) -> list[Ints]:
    count = len(y.values)
    if count < 2:
        raise ValueError("y needs at least 2 values")
    if y.levels is None:
        strata = rows_by_code(_bins(y.values, breaks or min(5, count))[0])
    elif np.bincount(y.values, minlength=len(y.levels)).all():
        strata = rows_by_code(y.values)
    else:  # in dropping an empty level, caret forgets the order of the others
        strata = _rows_by_name(y.values, y.levels.tolist())

    def draw(rows: Ints) -> Ints:
        return rows if len(rows) == 1 else stream.sample(rows, math.ceil(len(rows) * p))

    return [np.sort(np.concatenate([draw(rows) for rows in strata])) for _ in range(times)]


def fold_labels(y: Outcome, k: int, times: int, stream: Stream) -> list[Ints]:
    count = len(y.values)
    if k >= count:
        return [np.arange(1, count + 1) for _ in range(times)]
    if y.levels is None:
        codes, breaks = _bins(y.values, min(5, max(2, count // k)))
        strata = _rows_by_name(codes, _bin_names(breaks))
    else:
        strata = _rows_by_name(y.values, y.levels.tolist())
    return [_deal(strata, k, count, stream) for _ in range(times)]


def _deal(strata: list[Ints], k: int, count: int, stream: Stream) -> Ints:
    labels = np.empty(count, dtype=np.int64)
    for rows in strata:
        rounds, left = divmod(len(rows), k)
        dealt = np.r_[np.tile(np.arange(1, k + 1), rounds), stream.sample(k, left)]
        labels[rows] = stream.sample(dealt) if rounds else dealt
    return labels


def _rows_by_name(codes: Ints, labels: list[Any]) -> list[Ints]:
    """In the order of the labels as text, so that "(17,21.2]" comes before "[5,17]"."""
    names = [*map(str, labels)]
    rank = {name: at for at, name in enumerate(sort_text(names))}
    return rows_by_code(np.array([rank[name] for name in names])[codes])


def rows_by_code(codes: Ints) -> list[Ints]:
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def _bins(values: Floats, break_count: int) -> tuple[Ints, Floats]:
    """R's `cut` at the distinct quantiles: closed on the right, and the first on both sides."""
    breaks = np.unique(quantile(values, np.linspace(0, 1, break_count)))
    breaks = breaks if len(breaks) > 1 else np.array([-np.inf, np.inf])
    return bins(values, breaks).astype(np.intp), breaks


def _bin_names(breaks: Floats) -> list[str]:
    for digits in range(3, 13):
        ends = [f"{end + 0.0:.{digits}g}" for end in breaks]
        if len(set(ends)) == len(ends):
            return [f"{'(' if at else '['}{a},{b}]" for at, (a, b) in enumerate(pairwise(ends))]
    return [f"Range_{at}" for at in range(1, len(breaks))]
