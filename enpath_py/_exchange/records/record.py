"""The calls of one script."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import overload

import pandas as pd

from .calls import RecordedCall
from .following import following
from .replay import replay
from .slips import counted

_PRINTED_CALLS = 20


class Record(Sequence[RecordedCall]):
    """The glmnet calls that an R script made, in the order in which they ended.

    It is a sequence of `RecordedCall`. A slice is a record too, so a port can follow a part.

    Attributes
    ----------
    notes : tuple of str
        What the recorder could not see.
    """

    def __init__(self, calls: Sequence[RecordedCall], notes: tuple[str, ...] = ()) -> None:
        self._calls = tuple(calls)
        self.notes = notes

    def __len__(self) -> int:
        return len(self._calls)

    @overload
    def __getitem__(self, at: int) -> RecordedCall: ...
    @overload
    def __getitem__(self, at: slice) -> "Record": ...
    def __getitem__(self, at: int | slice) -> "RecordedCall | Record":
        return Record(self._calls[at], self.notes) if isinstance(at, slice) else self._calls[at]

    def replay(self) -> pd.DataFrame:
        """Fit each call here, as its release of glmnet and from its state, and judge the result.

        R is not needed, and the stream of `ep.r` is left as it was.

        Returns
        -------
        DataFrame
            A row for each call: `function`, `verdict`, `reason`, the largest relative
            `difference`, `reference`, `seconds`, `r_seconds` and the `call` as it was written.
            The verdict is "same", "unstable" or "different", as in `compare`, or "skipped" if R
            stopped with an error.
        """
        return replay(self._calls)

    def follow(self) -> AbstractContextManager[None]:
        """Check a port as it runs: within `with`, each fit is held against the next recorded call.

        Raises
        ------
        PortError
            At the first difference, with its cause and a cure.

        Warns
        -----
        UserWarning
            If calls are left over at the end.
        """
        return following(self._calls)

    def __repr__(self) -> str:
        title = f"Record of {counted(len(self), 'call')}"
        if self._calls:
            title += f", by glmnet {self[0].version} in R {self[0].r_version}"
        hidden = len(self) - _PRINTED_CALLS
        more = [f"... and {hidden:,} more"] if hidden > 0 else []
        return "\n".join([title, *map(repr, self._calls[:_PRINTED_CALLS]), *more, *self.notes])
