"""The rows of each resample, and caret's use of the random stream."""

from typing import NamedTuple

import numpy as np

from .._support.types import Ints
from ..r.stream import Stream
from .control import TrainControl, numbered
from .outcome import Outcome
from .splits import fold_labels, partitions, rows_by_code


class Resample(NamedTuple):
    """One of the two lists is left out when it is all the other rows, so memory stays linear."""

    name: str
    fitted: Ints | None  # may repeat
    scored: Ints | None

    def counts(self, row_count: int) -> Ints:
        """How often each row is fitted."""
        if self.fitted is not None:
            return np.bincount(self.fitted, minlength=row_count)
        counts = np.ones(row_count, dtype=np.intp)
        counts[self.scored] = 0
        return counts

    def rows(self, row_count: int) -> Ints:
        """Those that are fitted, in order."""
        if self.fitted is None:
            return np.flatnonzero(self.counts(row_count))
        return np.sort(self.fitted)


def draw_resamples(y: Outcome, control: TrainControl, stream: Stream) -> list[Resample]:
    """They come from a private stream, which takes one draw from `stream` to seed."""
    count, method = len(y.values), control.method
    given = control.index and _given(control.index, control.index_out, count)
    private = Stream(int(stream.sample(2**31 - 1, 1)[0]), stream.sample_kind)
    if method == "none":
        return []
    if given:
        return given
    if method == "boot":
        draws = (private.sample(count, replace=True) - 1 for _ in range(control.number))
        return _named([np.sort(rows.astype(np.int32)) for rows in draws])
    if method == "LGOCV":
        return _named(partitions(y, control.number, control.p, private))
    k = count if method == "LOOCV" else control.number
    repeats = numbered(".Rep", control.repeats) if method == "repeatedcv" else [""]
    resamples = []
    for repeat, labels in zip(repeats, fold_labels(y, k, len(repeats), private), strict=True):
        folds = rows_by_code(labels)
        names = numbered("Fold", len(folds))
        resamples += [Resample(a + repeat, None, b) for a, b in zip(names, folds, strict=True)]
    return resamples


def _named(fitted: list[Ints]) -> list[Resample]:
    names = numbered("Resample", len(fitted))
    return [Resample(name, rows, None) for name, rows in zip(names, fitted, strict=True)]


def _given(index: dict[str, Ints], out: dict[str, Ints] | None, count: int) -> list[Resample]:
    for name, lists in (("index", index), ("index_out", out or {})):
        for label, rows in lists.items():
            if rows.max() >= count:
                raise ValueError(
                    f"{label} of {name} holds {rows.max()}, but positions count from 0 to "
                    f"{count - 1}; subtract 1 from R's"
                )
    scored = [None] * len(index) if out is None else out.values()
    return [Resample(*item, rows) for item, rows in zip(index.items(), scored, strict=True)]


def reseed(stream: Stream, control: TrainControl, fits: int) -> None:
    """caret has a seed for every fit, and the last one stays in force."""
    last = control.last_seed
    stream.set_seed(int(stream.sample(1_000_000, fits + 1)[-1]) if last is None else last)


def skip_trial_draws(stream: Stream, y: Outcome, class_probs: bool, weighted: bool) -> None:
    """Without resampling no seed is set, so the draws that caret makes beforehand show."""
    count = len(y.values)
    size = min(10, count)
    for _ in range(2):
        stream.sample(count if y.levels is None else size, size)
    if class_probs and y.levels is not None:
        stream.runif(size * len(y.levels))
    for _ in range(1 + weighted):
        stream.sample(count, size)
