"""Training rows, test rows and folds, as R, caTools and rsample choose them."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._inputs.arrays import as_pandas, refuse_dask
from .._support import scalars
from ._arguments import numbers, require_all
from .stream import Stream, shared_stream

Positions = NDArray[np.intp]

_SLACK = 2**-23  # R's 1:n allows this much, so that 330 * 0.7 counts as 231


def rest(positions: ArrayLike, n: int) -> Positions:
    """The positions that are not among those given, in order: R's ``x[-train, ]``.

    Parameters
    ----------
    positions : array_like of int
        Counted from 0. They may repeat.
    n : int
        The number of rows.

    Examples
    --------
    >>> rest([3, 0], 5)
    array([1, 2, 4])
    """
    left = np.ones(scalars.count(n, "n", 0), dtype=bool)
    if np.asarray(positions).dtype == bool:
        raise TypeError("positions is a mask: the other rows are ~mask")
    taken = numbers("positions", positions).ravel()
    valid = (taken == np.floor(taken)) & (taken >= 0) & (taken < n)
    rule = f"be whole numbers from 0 to {n - 1} (R's values count from 1, so subtract 1)"
    require_all("positions", taken, valid, rule)
    left[taken.astype(np.intp)] = False
    return np.flatnonzero(left)


def sample_split(
    y: ArrayLike, split_ratio: float = 2 / 3, *, stream: Stream | None = None
) -> NDArray[np.bool_]:
    """Choose the same share of each class for training, as caTools' ``sample.split`` does.

    Parameters
    ----------
    y : array_like
        Labels. If more than half are distinct, they are ignored. Otherwise a row whose label is
        missing is never chosen.
    split_ratio : float
        The share of the rows or, from 1 up, their number.
    stream : Stream, optional
        By default, the shared one.

    Returns
    -------
    ndarray of bool
        True for the training rows.

    Examples
    --------
    >>> sample_split(list("aabb"), 0.5, stream=Stream(1))
    array([ True, False,  True, False])
    """
    stream = stream or shared_stream()
    codes = _classes(y)
    rows = len(codes)
    ratio = scalars.number(split_ratio, "split_ratio")
    if not 0 < ratio < rows:
        raise ValueError(
            f"split_ratio must be a share, or a number of rows below {rows}, not {split_ratio}"
        )
    share = ratio if ratio < 1 else ratio / rows
    distinct = len(np.unique(codes))
    stratified = 1 < distinct <= rows / 2
    chosen = np.zeros(rows, dtype=bool)
    for group in _members(codes) if stratified else [np.arange(rows)]:
        order = np.argsort(stream.runif(len(group)), kind="stable")
        size = round(len(group) * share) if stratified else math.floor(rows * share + _SLACK)
        chosen[group[order[: max(size, 1)]]] = True
    if ratio >= 1:
        excess = chosen.sum() - ratio
        candidates = np.flatnonzero(chosen == (excess > 0))
        chosen[stream.sample(candidates, abs(excess))] = excess < 0
    return chosen


def initial_split(
    data: Any,
    prop: float = 3 / 4,
    strata: Any = None,
    breaks: int = 4,
    pool: float = 0.1,
    *,
    stream: Stream | None = None,
) -> tuple[Positions, Positions]:
    """Split rows into training and test, as rsample's ``initial_split`` does.

    Parameters
    ----------
    data : DataFrame or array_like
    prop : float
        The share of the rows for training.
    strata : str or array_like, optional
        A column's name, or a value for each row. Each of its groups is split on its own.
    breaks : int
        The number of quantile bins for numeric `strata` with more than five distinct values.
    pool : float
        The rows of a level with less than this share join the other levels at random.
    stream : Stream, optional
        By default, the shared one.

    Returns
    -------
    train, test : ndarray
        Positions, in the order of R's ``training()`` and ``testing()``.

    Examples
    --------
    >>> initial_split({"x": range(5)}, 0.6, stream=Stream(1))
    (array([0, 3, 2]), array([1, 4]))
    """
    stream = stream or shared_stream()
    prop = scalars.number(prop, "prop", 0, 1, strict=True)
    rows = _Rows(data, strata, breaks, pool)
    drawn = [stream.sample(group, math.floor(len(group) * prop)) for group in rows.groups(stream)]
    train = np.concatenate(drawn if strata is None else [np.sort(each) for each in drawn])
    if len(train) == 0:
        raise ValueError(f"prop={prop} leaves none of the {rows.count} rows for training")
    return train, rest(train, rows.count)


def vfold_cv(
    data: Any,
    v: int = 10,
    repeats: int = 1,
    strata: Any = None,
    breaks: int = 4,
    pool: float = 0.1,
    *,
    stream: Stream | None = None,
) -> NDArray[np.int64]:
    """Give each row a fold, as rsample's ``vfold_cv`` does.

    Parameters
    ----------
    data : DataFrame or array_like
    v : int
        The number of folds.
    repeats : int
        How many times to divide the rows.
    strata, breaks, pool, stream
        As for `initial_split`.

    Returns
    -------
    ndarray
        Labels from 1 to `v`, for use as `foldid`. With several repeats, a row of them for each.

    Examples
    --------
    >>> vfold_cv({"x": range(5)}, 2, stream=Stream(1))
    array([1, 2, 1, 1, 2])
    """
    stream = stream or shared_stream()
    rows = _Rows(data, strata, breaks, pool)
    v = scalars.count(v, "v", 2)
    if v > rows.count:
        raise ValueError(f"v is {v}, but data has only {rows.count} rows")
    folds = np.empty((scalars.count(repeats, "repeats"), rows.count), dtype=np.int64)
    for labels in folds:
        for group in rows.groups(stream):
            labels[group] = stream.sample(np.arange(len(group)) % v + 1)
        if labels.max() == 1:
            raise ValueError("every group of strata has one row, which gives only one fold")
    return folds[0] if len(folds) == 1 else folds


class _Rows:
    """The rows of a table, and what rsample stratifies them by."""

    def __init__(self, data: Any, strata: Any, breaks: int, pool: float) -> None:
        from .frames.values import as_series, read_column, require_frame

        refuse_dask(data, "data")
        if isinstance(data, dict) or isinstance(strata, str):
            data = require_frame("data", data)
        shape = data.shape if hasattr(data, "shape") else np.shape(data)
        if not shape or shape[0] == 0:
            raise ValueError("data must be a table or an array with at least one row")
        self.count: int = shape[0]
        if isinstance(strata, str):
            if strata not in data.columns:
                raise ValueError(f"strata is {strata!r}, but data has no such column")
            strata = data[strata]
        self._strata = None if strata is None else read_column(as_series("strata", strata))
        if self._strata is not None and len(self._strata.data) != self.count:
            raise ValueError(
                f"strata has {len(self._strata.data)} values, but data has {self.count} rows"
            )
        self._breaks = scalars.count(breaks, "breaks")
        self._pool = scalars.number(pool, "pool", 0, 1)

    def groups(self, stream: Stream) -> list[Positions]:
        from .frames.strata import make_strata

        if self._strata is None:
            return [np.arange(self.count)]
        return _members(make_strata(self._strata, self._breaks, self._pool, stream))


def _classes(y: Any) -> Positions:
    """Codes in order of appearance, and -1 for a missing label."""
    import pandas as pd

    from .frames.values import as_series, read_column

    y = as_pandas(y)
    if hasattr(y, "columns") and y.shape[1] > 1:
        raise TypeError(
            "y is a table: pass its column of labels. Given a table, R splits its columns, and "
            "the script then recycles that mask; for the same rows, use "
            "np.resize(sample_split(range(table.shape[1]), split_ratio), len(table))"
        )
    return np.asarray(pd.factorize(read_column(as_series("y", y)).data)[0])


def _members(codes: Positions) -> list[Positions]:
    """The positions of each code from 0 up that occurs."""
    order = np.argsort(codes, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    return [group for group in groups if codes[group[0]] >= 0]
