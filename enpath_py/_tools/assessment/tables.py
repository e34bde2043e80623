"""The results of assessment, and how they are shown."""

from typing import Any

import numpy as np
import pandas as pd

from ..._support import tables


class Assessment(dict[str, Any]):
    """The value of each measure, by name: an array over the models, or a number for one model."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each model, and a column for each measure."""
        return pd.DataFrame({name: np.atleast_1d(values) for name, values in self.items()})

    def _repr_html_(self) -> str:
        return tables.html_table(self.to_frame(), "Assessment")

    def __repr__(self) -> str:
        frame = self.to_frame()
        cells = {name: tables.common_format(frame[name], 4) for name in frame.columns}
        numbered = any(map(np.ndim, self.values()))
        return pd.DataFrame(cells).to_string(index=numbered)


class ConfusionTable(pd.DataFrame):
    """Counts, with predicted classes in the rows and true classes in the columns."""

    @property
    def percent_correct(self) -> float:
        """The share of the rows that are classified correctly: from 0 to 1, as R prints it."""
        counts = self.loc[self.columns].to_numpy()
        return float(np.trace(counts) / counts.sum())

    def _with_totals(self) -> pd.DataFrame:
        counts = np.column_stack([self, self.sum(axis=1)])
        index, columns = (pd.Index([*axis, "Total"], name=axis.name) for axis in self.axes)
        return pd.DataFrame(np.vstack([counts, counts.sum(axis=0)]), index, columns)

    def _repr_html_(self) -> str:
        title = f"Percent Correct: {self.percent_correct:.4f}"
        return tables.html_table(self._with_totals(), title)

    def __repr__(self) -> str:
        return f"{self._with_totals()}\n\nPercent Correct: {self.percent_correct:.4f}"
