"""Finding which rows and columns of two matrices are the same, without trying every pair.

Each row or column is reduced to a few random projections, and those are sorted. That takes one
pass over the entries, and only over the stored ones if the matrix is sparse.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from ...._support.types import Bools, Floats, Ints

# Entries are equal within this share of the largest in R's column.
TOLERANCE = 1e-9
_KEY_TOLERANCE = 1e-7  # for projections of standardised columns, which gather many roundings
_BLOCK = 2**20

Pairs = dict[int, int]  # from R's columns to the port's


def are_equal(theirs: Any, ours: Any) -> bool:
    """Whether two matrices, or two vectors, hold the same numbers within the tolerance."""
    if theirs.shape != ours.shape:
        return False
    if sp.issparse(theirs) or sp.issparse(ours):
        return not unequal_entries(sp.csc_array(theirs), sp.csc_array(ours)).nnz
    allowed = TOLERANCE * np.maximum(theirs.max(axis=0), -theirs.min(axis=0))
    step = max(1, _BLOCK * len(theirs) // theirs.size)
    blocks = (slice(start, start + step) for start in range(0, len(theirs), step))
    return all((np.abs(theirs[rows] - ours[rows]) <= allowed).all() for rows in blocks)


def unequal_entries(theirs: Any, ours: Any) -> Any:
    """A CSC array that stores an entry wherever two others differ."""
    gaps = sp.csc_array(theirs - ours)
    allowed = TOLERANCE * np.repeat(_largest(theirs), np.diff(gaps.indptr))
    gaps.data = 1.0 - (np.abs(gaps.data) <= allowed)
    gaps.eliminate_zeros()
    return gaps


def _largest(matrix: Any) -> Floats:
    return abs(matrix).max(axis=0).toarray().ravel()


def _random(count: int) -> Floats:
    return np.random.default_rng(0).standard_normal((3, count)) / np.sqrt(count)


class Table:
    """One side's x. Its keys do not change when a column is shifted or rescaled."""

    def __init__(self, values: Any, names: Sequence[Any] | None) -> None:
        self.values = sp.csc_array(values, dtype=float, copy=True)
        self.values.data[~np.isfinite(self.values.data)] = 0
        self.height, self.width = self.values.shape
        self.names = names if names and any(isinstance(name, str) for name in names) else None
        self._counts = np.diff(self.values.indptr)
        self._owner = np.repeat(np.arange(self.width), self._counts)
        self.mean = self._sums(self.values.data) / self.height
        self.scale = np.ones(self.width)
        spread = np.sqrt(self._mean_of(np.square))
        self.varies: Bools = spread > 1e-13 * np.abs(self.mean)
        self.scale = np.where(self.varies, spread, np.inf)

    def _sums(self, entries: Floats) -> Floats:
        return np.bincount(self._owner, entries, self.width)

    def _mean_of(self, function: Any) -> Floats:
        """Of a function of each standardised column."""
        stored = (self.values.data - self.mean[self._owner]) / self.scale[self._owner]
        zeros = (self.height - self._counts) * function(-self.mean / self.scale)
        return (self._sums(function(stored)) + zeros) / self.height

    def column(self, at: int) -> Floats:
        return self.values[:, [at]].toarray().ravel()

    def name(self, at: int) -> str:
        return f"{at}" if self.names is None else f"{self.names[at]!r:.60}"

    def reordered(self, rows: Ints) -> "Table":
        return Table(self.values.tocsr()[rows], self.names)

    @cached_property
    def column_keys(self) -> Floats:
        """Equal for columns that are the same, row for row."""
        weights = _random(self.height)
        weights -= weights.mean(axis=1, keepdims=True)
        return (self.values.T @ weights.T).T / self.scale

    @cached_property
    def distribution_keys(self) -> Floats:
        """Equal for columns that are the same in some order of their rows."""
        return np.array([self._mean_of(lambda z, k=k: np.sin(k * z + 1)) for k in (1, 2.3, 7.1)])

    def row_keys(self, weights: Floats) -> Floats:
        """Weighted sums of the standardised columns. `weights` has a row for each key."""
        weights = weights / self.scale
        return (self.values @ weights.T - weights @ self.mean).T


def groups(theirs: Floats, ours: Floats) -> tuple[Ints, Ints]:
    """A label for each column of two arrays of keys, which is shared where the keys agree."""
    keys = np.concatenate([theirs, ours], axis=1)
    labels = np.zeros(keys.shape[1], dtype=np.intp)
    for key in keys:
        order = np.lexsort((key, labels))
        is_new = (np.diff(key[order]) > _KEY_TOLERANCE) | (np.diff(labels[order]) != 0)
        labels[order] = np.append(0, np.cumsum(is_new))
    return labels[: theirs.shape[1]], labels[theirs.shape[1] :]


def _add_pairs(pairs: Pairs, theirs: Iterable[Hashable], ours: Iterable[Hashable]) -> None:
    """Pairs the columns that are still free and have the same label, in place where it can."""
    taken, labels = set(pairs.values()), list(ours)
    wanted = [(at, label) for at, label in enumerate(theirs) if at not in pairs]
    for at, label in wanted:
        if at < len(labels) and at not in taken and labels[at] == label:
            pairs[at] = at
            taken.add(at)
    free = defaultdict(list)
    for at in reversed(range(len(labels))):
        if at not in taken:
            free[labels[at]].append(at)
    for at, label in wanted:
        if at not in pairs and free[label]:
            pairs[at] = free[label].pop()


def pair_by_values(theirs: Table, ours: Table) -> Pairs:
    """The columns that are the same row for row: as they are, or else but for their units."""
    pairs: Pairs = {}
    sides = theirs, ours
    sizes = [np.where(each.varies, each.scale, 1) for each in sides]
    exact = [
        np.vstack([each.column_keys, np.log(size), np.arcsinh(each.mean / size)])
        for each, size in zip(sides, sizes, strict=True)
    ]
    unitless = [each.column_keys * np.sign(each.column_keys[0]) for each in sides]
    for keys in (exact, unitless):
        _add_pairs(pairs, *(labels.tolist() for labels in groups(*keys)))
    return pairs


def plain_name(name: Any) -> str:
    """The same for R's `LeagueN`, and for `League_N` and `League[T.N]`."""
    return re.sub(r"\[T\.|[\W_]", "", str(name)).lower()


def pair_by_names(theirs: Table, ours: Table, pairs: Pairs | None = None) -> Pairs:
    """`pairs`, and the columns left over that have the same name."""
    pairs = dict(pairs or {})
    if theirs.names is not None and ours.names is not None:
        _add_pairs(pairs, theirs.names, ours.names)
        _add_pairs(pairs, map(plain_name, theirs.names), map(plain_name, ours.names))
    return pairs


def paired(theirs: Table, ours: Table, pairs: Pairs) -> tuple[Any, Any]:
    return theirs.values[:, list(pairs)], ours.values[:, list(pairs.values())]


def row_labels(theirs: Any, ours: Any) -> tuple[Ints, Ints]:
    """A label for each row of two matrices with the same columns, shared by equal rows."""
    largest = _largest(theirs)
    weights = _random(theirs.shape[1]).T / np.where(largest > 0, largest, 1)[:, None]
    return groups((theirs @ weights).T, (ours @ weights).T)


def row_orders(theirs: Table, ours: Table, pairs: Pairs) -> Iterator[Ints]:
    """Orders of our rows that may make them R's, judged on the columns that both sides have in
    some order of the rows: first those of `pairs`, and then any, wherever they stand."""
    their_kind, our_kind = groups(theirs.distribution_keys, ours.distribution_keys)
    alike = {there: here for there, here in pairs.items() if their_kind[there] == our_kind[here]}
    left, right = np.zeros((3, theirs.width)), np.zeros((3, ours.width))
    left[:, list(alike)] = right[:, list(alike.values())] = _random(max(1, len(alike)))
    yield from _sorting(theirs.row_keys(left), ours.row_keys(right))
    kinds = max(their_kind.max(), our_kind.max()) + 1
    is_shared = np.bincount(their_kind, minlength=kinds) == np.bincount(our_kind, minlength=kinds)
    weights = _random(kinds) * is_shared
    yield from _sorting(
        theirs.row_keys(weights[:, their_kind]), ours.row_keys(weights[:, our_kind])
    )


def _sorting(their_keys: Floats, our_keys: Floats) -> Iterator[Ints]:
    there, here = groups(their_keys, our_keys)
    if np.array_equal(np.sort(there), np.sort(here)) and not np.array_equal(there, here):
        order = np.empty(len(there), dtype=np.intp)
        order[np.argsort(there, kind="stable")] = np.argsort(here, kind="stable")
        yield order
