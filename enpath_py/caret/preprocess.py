"""The steps of caret's `preProcess` that are supported."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from .._inputs.matrix import default_names
from .._support.read_only import ReadOnlyArrays
from .._support.types import Bools, Floats
from .control import supported

STEPS = ("center", "scale", "zv", "nzv", "medianImpute")
_BLOCK_ENTRIES = 1 << 18


@dataclass(frozen=True, eq=False)
class PreProcess(ReadOnlyArrays):
    """What was learnt from the training rows. Each array is None if its step was not asked for.

    Attributes
    ----------
    steps : tuple of str
    kept : ndarray
        For each column, whether the filters let it through.
    mean, std, median : ndarray or None
        For each column that is kept. The median is that of the centred and scaled column.
    """

    steps: tuple[str, ...]
    kept: Bools
    mean: Floats | None
    std: Floats | None
    median: Floats | None

    def apply(self, x: Floats) -> Floats:
        """A new array."""
        if self.kept.all():
            x = np.array(x, order="K") if self.mean is None else x - self.mean
        else:
            x = x[:, self.kept]
            if self.mean is not None:
                x -= self.mean
        if self.std is not None:
            x /= self.std
        if self.median is not None:
            np.copyto(x, self.median, where=np.isnan(x))
        return x

    def names(self, names: tuple[Any, ...] | None) -> tuple[Any, ...] | None:
        """Of the columns that are kept. Those without names keep R's for their old places."""
        if self.kept.all():
            return names
        return tuple(compress(names or default_names(len(self.kept)), self.kept))


def read_steps(steps: Any) -> tuple[str, ...]:
    listed = [] if steps is None else [steps] if isinstance(steps, str) else steps
    return tuple(dict.fromkeys(supported(step, "pre_process step", STEPS) for step in listed))


def learn(x: Floats, steps: tuple[str, ...], cuts: Mapping[str, float]) -> PreProcess:
    kept = kept_columns(x, steps, cuts)
    if not kept.any():
        raise ValueError("pre_process removes every column, as none has enough variance")
    x = x if kept.all() else x[:, kept]
    mean = std = median = None
    if "center" in steps or "scale" in steps:
        centres, spreads = _moments(x)
        mean = centres if "center" in steps else None
        std = np.where(spreads > 0, spreads, 1) if "scale" in steps else None
    if "medianImpute" in steps:
        middle = PreProcess(steps, np.ones(x.shape[1], bool), mean, std, None).apply(_middle(x))
        median = np.nan_to_num(middle.mean(axis=0))  # 0 for a column with no values
    return PreProcess(steps, kept, mean, std, median)


def _moments(x: Floats) -> tuple[Floats, Floats]:
    """Missing values are skipped. Counting from a column's own value keeps a constant exact."""
    origin = x[0] if not np.isnan(x[0]).any() else np.fmax.reduce(x, axis=0)
    shifted = x - origin
    missing = np.isnan(shifted)
    counts: Any = len(x)
    if has_missing := missing.any():
        shifted[missing] = 0
        counts = len(x) - missing.sum(axis=0)
    with np.errstate(all="ignore"):
        means = shifted.sum(axis=0) / counts
        shifted -= means
        if has_missing:
            shifted[missing] = 0
        return origin + means, np.sqrt(np.einsum("ij,ij->j", shifted, shifted) / (counts - 1))


def _middle(x: Floats) -> Floats:
    """The two middle values of each column."""
    present = len(x) - np.isnan(x).sum(axis=0)
    return np.take_along_axis(np.sort(x, axis=0), np.stack([(present - 1) // 2, present // 2]), 0)


def kept_columns(x: Floats, steps: tuple[str, ...], cuts: Mapping[str, float]) -> Bools:
    if "zv" not in steps and "nzv" not in steps:
        return np.ones(x.shape[1], dtype=bool)
    kept: Bools = np.fmax.reduce(x, axis=0) > np.fmin.reduce(x, axis=0)
    if "nzv" in steps:
        varying, step = np.flatnonzero(kept), 1 + _BLOCK_ENTRIES // len(x)
        for first in range(0, len(varying), step):
            block = varying[first : first + step]
            kept[block] = ~_near_zero_variance(x.T[block], **cuts)
    return kept


def _near_zero_variance(columns: Floats, freq_cut: float, unique_cut: float) -> Bools:
    """For columns (given as rows) that each have two values or more."""
    ordered, length = np.sort(columns, axis=1), columns.shape[1]
    starts_run = np.ones(ordered.shape, dtype=bool)
    starts_run[:, 1:] = ordered[:, 1:] != ordered[:, :-1]  # each NaN is a run of one
    distinct = (starts_run & ~np.isnan(ordered)).sum(axis=1)
    flagged: Bools = 100 * distinct / length <= unique_cut
    starts = np.flatnonzero(starts_run[flagged])
    sizes, owners = np.diff(starts, append=flagged.sum() * length), starts // length
    by_size = sizes[np.lexsort((sizes, owners))]
    ends = np.cumsum(np.bincount(owners))
    flagged[flagged] = by_size[ends - 1] / by_size[ends - 2] > freq_cut
    return flagged
