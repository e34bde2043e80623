"""R's contrasts: the columns that stand for a factor whose margin is already in the model."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..._support import scalars
from .._arguments import numbers
from ..frames.blocks import Block
from ..frames.spelling import as_character
from ..frames.values import Floats, Value
from .polynomials import orthogonal_polynomials

_MOST_LEVELS = 5_000  # for a matrix of levels by levels


def _sum(levels: int) -> Floats:
    return np.vstack([np.eye(levels - 1), -np.ones(levels - 1)])


def _helmert(levels: int) -> Floats:
    row, column = np.ogrid[:levels, 1:levels]
    return np.asarray(column * (row == column) - (row < column), dtype=float)


def _polynomial(levels: int) -> Floats:
    try:
        return orthogonal_polynomials(np.arange(float(levels)), levels - 1, {})
    except ValueError as error:
        raise ValueError(
            f"it has {levels} levels, and {error}: choose other contrasts, or use as.numeric()"
        ) from None


_MATRICES: dict[str, Callable[[int], Floats]] = {
    "sum": _sum,
    "helmert": _helmert,
    "polynomial": _polynomial,
    "SAS": lambda levels: np.eye(levels, levels - 1),
}
_NAMES = ("treatment", *_MATRICES, "one_hot")


class Contrasts:
    """A factor's contrasts, from a name, False, or a matrix with a row for each level.

    `labels` are the suffixes of the columns. `plain` gives the same contrasts again.
    """

    def __init__(self, chosen: Any, levels: Sequence[str]) -> None:
        self._matrix: Floats | None = None
        self.plain: Any
        if chosen is False or isinstance(chosen, str):
            self.plain = read_name(chosen)
            self.labels = _labels(self.plain, levels)
            if self.plain in _MATRICES:
                if len(levels) > _MOST_LEVELS:
                    raise ValueError(f"{self.plain} contrasts take at most {_MOST_LEVELS:,} levels")
                self._matrix = _MATRICES[self.plain](len(levels))
        else:
            self._matrix, self.labels = _given_matrix(chosen, levels)
            self.plain = {"matrix": self._matrix.tolist(), "labels": self.labels}

    def block(self, factor: Value) -> Block:
        if self._matrix is None:
            return Block.of_indicators(factor, skip_first=self.plain == "treatment")
        rows = self._matrix[np.nan_to_num(factor.data).astype(np.intp)]
        rows[factor.missing()] = np.nan
        return Block.of_numbers(rows)


def read_name(chosen: Any) -> str:
    """R's name, with or without "contr.". False is R's ``contrasts = FALSE``."""
    if chosen is False:
        return "one_hot"
    if isinstance(chosen, str):
        chosen = chosen.removeprefix("contr.").removeprefix("contr_")
    return scalars.choice(chosen, "contrasts", _NAMES)


def _labels(name: str, levels: Sequence[str]) -> list[str]:
    count = len(levels) - 1
    if name == "polynomial":
        return [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count + 1))][:count]
    named = {"treatment": levels[1:], "SAS": levels[:-1], "one_hot": levels}
    return list(named[name]) if name in named else _numbered(count)


def _numbered(count: int) -> list[str]:
    return [str(column + 1) for column in range(count)]


def _given_matrix(chosen: Any, levels: Sequence[str]) -> tuple[Floats, list[str]]:
    labels = None
    if isinstance(chosen, Mapping) and "matrix" in chosen:
        chosen, labels = chosen["matrix"], chosen.get("labels")
    elif isinstance(chosen, pd.DataFrame):
        chosen = _by_level(chosen, levels)
        labels = None if isinstance(chosen.columns, pd.RangeIndex) else chosen.columns
    matrix = numbers("the contrasts", chosen).copy()
    if matrix.ndim != 2 or len(matrix) != len(levels) or not matrix.size:
        raise ValueError(
            f"contrasts must be a name, or a matrix with a row for each of the {len(levels)} "
            f"levels, but have the shape {matrix.shape}"
        )
    if not np.isfinite(matrix).all():
        raise ValueError("contrasts must be finite")
    if labels is None:
        return matrix, _numbered(matrix.shape[1])
    if len(labels) != matrix.shape[1]:
        raise ValueError(f"contrasts have {matrix.shape[1]} columns, but {len(labels)} labels")
    return matrix, list(map(as_character, labels))


def _by_level(table: pd.DataFrame, levels: Sequence[str]) -> pd.DataFrame:
    if isinstance(table.index, pd.RangeIndex):
        return table
    named = table.rename(index=as_character)
    if sorted(named.index) != sorted(levels):
        raise ValueError(f"the index of the contrasts must hold the levels {list(levels)}")
    return named.loc[list(levels)]
