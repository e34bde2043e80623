"""Groups of design columns, and their assembly into a dense or sparse data frame."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import NDArray

from .values import Floats, Value


@dataclass(frozen=True, eq=False)
class Block:
    """Row i holds `values[i]` in the columns `positions[i]`, and zero in the others.

    A factor needs one entry a row however many levels it has. `positions` may have one row that
    serves for all. Where `fill` is given, it stands in for the rows whose value is missing.
    """

    width: int
    positions: NDArray[np.intp]
    values: Floats
    fill: Floats | None = None

    @classmethod
    def of_numbers(cls, data: Floats) -> "Block":
        values = data if data.ndim == 2 else data[:, None]
        return cls(values.shape[1], np.arange(values.shape[1])[None, :], values)

    @classmethod
    def of_indicators(cls, factor: Value, skip_first: bool) -> "Block":
        codes = factor.data[:, None] - skip_first
        values = np.where(np.isnan(codes), np.nan, codes >= 0)
        return cls(len(factor.labels) - skip_first, np.fmax(codes, 0).astype(np.intp), values)

    def times(self, other: "Block") -> "Block":
        """Every product of a column of each, with this block's columns varying fastest."""
        positions = self.positions[:, None, :] + self.width * other.positions[:, :, None]
        values = self.values[:, None, :] * other.values[:, :, None]
        entries = values.shape[1] * values.shape[2]
        return Block(
            self.width * other.width, positions.reshape(-1, entries), values.reshape(-1, entries)
        )

    def write_to(self, zeros: Floats) -> None:
        if self.values.shape[1] == self.width and len(self.positions) == 1:
            zeros[:, self.positions[0]] = self.values
        else:
            np.put_along_axis(zeros, self.positions, self.values, axis=1)
        if self.fill is not None:
            zeros[np.isnan(self.values[:, 0])] = self.fill

    def to_sparse(self) -> Any:
        kept = self.values != 0
        filled = np.isnan(self.values[:, 0]) & (self.fill is not None)
        kept[filled] = False
        columns = np.broadcast_to(self.positions, kept.shape)[kept]
        matrix = sp.csc_matrix(
            (self.values[kept], (np.nonzero(kept)[0], columns)), shape=(len(kept), self.width)
        )
        if self.fill is None or not filled.any():
            return matrix
        return matrix + sp.csc_matrix(filled[:, None], dtype=float) @ sp.csc_matrix(self.fill)


def assemble(
    blocks: Iterable[Block], names: Sequence[str], index: "pd.Index[Any]", sparse: bool
) -> pd.DataFrame:
    """Put blocks side by side. Only one of them need exist at a time."""
    if sparse:
        columns = (column for block in blocks for column in _sparse_columns(block))
        frame = pd.DataFrame(dict(enumerate(columns)), index=index, copy=False)
        frame.columns = pd.Index(names)
        return frame
    matrix = np.zeros((len(index), len(names)), order="F")
    start = 0
    for block in blocks:
        block.write_to(matrix[:, start : start + block.width])
        start += block.width
    return pd.DataFrame(matrix, index=index, columns=pd.Index(names), copy=False)


def _sparse_columns(block: Block) -> Iterable[Any]:
    matrix = block.to_sparse()
    # DataFrame.sparse.from_spmatrix would make the zeros NaN in pandas 3.
    array: Any = pd.arrays.SparseArray
    return (array.from_spmatrix(matrix[:, j : j + 1]) for j in range(block.width))
