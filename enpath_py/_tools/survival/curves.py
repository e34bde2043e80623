"""The result of `survfit`."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._inputs.arrays import as_pandas, require_finite, to_floats
from ..._support.types import Floats, Ints

if TYPE_CHECKING:
    import pandas as pd


@dataclass(eq=False, repr=False)
class SurvivalCurves:
    """Survival curves at one penalty, laid out as R's `survfit` object is.

    Without strata all the curves share their times, and those for `newx` are the columns of `surv`
    and `cumhaz`. With strata the curves lie one after another.

    Attributes
    ----------
    time, n_risk, n_event, n_censor : ndarray
        Each distinct stop time, and the weight at risk, failing and censored then.
    cumhaz, surv : ndarray
        The cumulative hazard, and the chance of surviving beyond each time.
    strata : ndarray or None
        With strata, the number of times in each curve.
    labels : list
        For each curve, its row of `newx`, or else its stratum.
    lambda_ : float
        The penalty.
    """

    time: Floats
    n_risk: Floats
    n_event: Floats
    n_censor: Floats
    cumhaz: Floats
    strata: Ints | None
    labels: list[Any]
    lambda_: float

    @cached_property
    def surv(self) -> Floats:
        return np.exp(-self.cumhaz)

    def split(self, values: Floats) -> Iterator[tuple[slice, Floats]]:
        """For each curve: the slice of `time` that it has, and its part of `surv` or `cumhaz`."""
        if self.strata is None:
            for column in values.reshape(len(self.time), -1).T:
                yield slice(None), column
        else:
            for end, size in zip(self.strata.cumsum(), self.strata, strict=True):
                yield slice(end - size, end), values[end - size : end]

    def at(self, times: Any) -> "pd.DataFrame":
        """Survival at any `times`, with a column for each curve. It stays flat past the last."""
        import pandas as pd

        wanted = to_floats(as_pandas(times), "times").ravel()
        require_finite(wanted, "times")
        values = np.empty((len(self.labels), len(wanted)))
        for row, (span, surv) in zip(values, self.split(self.surv), strict=True):
            passed = np.searchsorted(self.time[span], wanted, "right")
            row[:] = np.where(passed > 0, surv[passed - 1], 1)
        return pd.DataFrame(values.T, pd.Index(wanted.copy(), name="time"), self._index())

    def median(self) -> "pd.Series[float]":
        """Each curve's first time with survival of a half or less, or NaN if it has none."""
        import pandas as pd

        values = [
            self.time[span][np.argmax(surv <= 0.5)] if surv[-1] <= 0.5 else np.nan
            for span, surv in self.split(self.surv)
        ]
        return pd.Series(values, self._index(), dtype=float, name="median")

    def to_frame(self) -> "pd.DataFrame":
        """A row for each curve and time."""
        import pandas as pd

        sizes = len(self.time) if self.strata is None else self.strata
        copies = len(self.labels) if self.strata is None else 1
        shared = ("time", "n_risk", "n_event", "n_censor")
        return pd.DataFrame(
            {"curve": self._index().repeat(sizes)}
            | {name: np.tile(getattr(self, name), copies) for name in shared}
            | {name: getattr(self, name).ravel("F") for name in ("cumhaz", "surv")}
        )

    def plot(self, **options: Any) -> Any:
        """The curves as steps. See `enpath_py.plots.plot_survival`."""
        from ...plots import plot_survival

        return plot_survival(self, **options)

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write a file that `enpath_py.load` reads."""
        from ..._exchange.saving import save

        save(self, path)

    def _index(self) -> "pd.Index[Any]":
        import pandas as pd

        return pd.Index(self.labels, name="curve", tupleize_cols=False)

    def _summary(self) -> "pd.DataFrame":
        events = [self.n_event[span].sum() for span, _ in self.split(self.surv)]
        return self.median().to_frame().assign(events=events)[["events", "median"]]

    def _repr_html_(self) -> str:
        from ..._support.tables import html_table

        return html_table(self._summary(), repr(self).partition("\n")[0])

    def __repr__(self) -> str:
        return f"SurvivalCurves at lambda {self.lambda_:.4g}\n\n{self._summary()}"
