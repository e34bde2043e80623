"""The outcome, which caret treats as numbers or as classes according to its type."""

from typing import Any, NamedTuple

import numpy as np

from .._inputs.arrays import as_factor, as_pandas, is_pandas
from .._inputs.rows import Rows


class Outcome(NamedTuple):
    values: np.ndarray[Any, Any]  # numbers, or each row's class from 0
    levels: np.ndarray[Any, Any] | None  # None for numbers

    @property
    def family(self) -> str:
        """The one that caret chooses."""
        if self.levels is None:
            return "gaussian"
        return "binomial" if len(self.levels) < 3 else "multinomial"

    @classmethod
    def read(cls, y: Any, rows: Rows | None = None) -> "Outcome":
        column = as_pandas(y)
        if not np.ndim(column):
            raise TypeError(f"y must have a value for each row, not be {y!r:.60}")
        rows = rows or Rows(len(column))
        if not rows.count:
            raise ValueError("y is empty")
        if is_pandas(column, "DataFrame") and column.shape[1] == 1:
            column = column.iloc[:, 0]
        if as_factor(column) is None and _holds_numbers(np.asarray(column)):
            return cls(rows.vector(y, "y"), None)
        return cls(*rows.labels(y, "y"))


def _holds_numbers(array: np.ndarray[Any, Any]) -> bool:
    if array.dtype.kind != "O":
        return array.dtype.kind in "iuf"
    import pandas as pd

    kind = pd.api.types.infer_dtype(array.ravel())
    return kind in ("integer", "floating", "mixed-integer-float", "decimal")
