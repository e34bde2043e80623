"""Assigning rows to folds."""

from typing import Any, NamedTuple

import numpy as np

from ..._inputs.rows import Rows
from ..._support import scalars
from ..._support.types import Ints
from ...r.stream import Stream

_MOST_SPARE_FOLDS = 100_000  # with fewer rows than that


class Folds(NamedTuple):
    foldid: np.ndarray[Any, Any]  # each row's label
    labels: list[Any]
    rows: list[Ints]  # of each fold
    stream: Stream | None = None  # that R's later draws in this cross-validation come from
    empty: int = 0  # folds beyond the number of rows, which R fits all the same


def _grouped(codes: Ints, labels: np.ndarray[Any, Any]) -> Folds:
    small = codes.astype(np.min_scalar_type(len(labels)))  # small integers sort in linear time
    order = np.argsort(small, kind="stable").astype(np.int32)
    sizes = np.bincount(codes, minlength=len(labels))
    ends = np.cumsum(sizes).tolist()
    rows: list[Ints] = [
        order[end - size : end] for size, end in zip(sizes.tolist(), ends, strict=True) if size
    ]
    return Folds(labels[codes], labels[sizes > 0].tolist(), rows)


def given_folds(foldid: Any, rows: Rows, name: str = "foldid", least: int = 3) -> Folds:
    folds = _grouped(*rows.labels(foldid, name))
    if len(folds.rows) < least:
        raise ValueError(f"{name} must have at least {least} folds, but has {len(folds.rows)}")
    return folds


def random_folds(nfolds: Any, row_count: int, stream: Stream) -> Folds:
    """R's `sample(rep(seq(nfolds), length = n))`."""
    count = scalars.count(nfolds, "nfolds", 3, max(row_count, _MOST_SPARE_FOLDS))
    if row_count < 3:
        raise ValueError(f"cross-validation needs at least 3 rows, but x has {row_count}")
    used = min(count, row_count)
    folds = _grouped(stream.sample(np.arange(row_count) % used), np.arange(1, used + 1))
    return folds._replace(stream=stream, empty=count - used)
