"""Reading a survival response, however its columns are held."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..._inputs.arrays import as_pandas
from ..._inputs.rows import Rows, column_labels
from ..._support.types import Floats
from .base import Response
from .cox_times import Times

_FORMS = "columns (time, status) or (start, stop, status)"
_STATUS = re.compile(r"status|event|dead|death|died|delta|fustat|observed|censor|cnsr|alive")
_TIME = re.compile(r"time|duration|day|week|month|year|^t$")
_START = re.compile(r"start|entry|(?<!c)enter|begin|^t0$|^from$")
_STOP = re.compile(r"stop|exit|(^|[^a-z])t?end($|[^a-z])|^to$")
_LABEL = re.compile(r"(^|[^a-z])id($|[^a-z])|^(pat(ient)?|u?sub(j|ject)?|strat(a|um))_?(id)?$")
# "cens" and "censor" are not here: in many public tables they are 1 for an event.
_NOT_AN_EVENT = re.compile(
    r"(?<!un)(?<!not)(?<!non)censor(ed|ing)|^(is|right)cens|cnsr|alive|living|surviv(ed|or)"
    r"|eventfree$|^(no|non)event"
)


@dataclass(slots=True)
class SurvivalResponse(Response):
    """`y` is the status."""

    times: Times = field(kw_only=True)


def read_times(y: Any, rows: Rows) -> Times:
    y = _as_table(y)
    shape = np.shape(y)
    if len(shape) != 2 or shape[1] not in (2, 3):
        stacked = len(shape) == 2 and shape[1] == rows.count
        hint = "; put them side by side with np.column_stack" if stacked else ""
        raise ValueError(f"a survival y must have {_FORMS}, but has shape {shape}{hint}")
    table = rows.table(y, "y")
    *start, stop, status = (table[:, at].copy() for at in _column_order(y, table.shape[1]))
    status = _event_flags(status)
    if start and (empty := start[0] >= stop).any():
        row = empty.argmax()
        raise ValueError(
            f"each start time in y must be before its stop time, but row {row} has "
            f"start {start[0][row]:g} and stop {stop[row]:g}"
        )
    return Times(start[0] if start else None, stop, status)


def with_strata(times: Times, strata: Any, rows: Rows) -> tuple[Times, list[Any]]:
    """Also gives the label of each stratum."""
    codes, labels = rows.labels(strata, "strata")
    return replace(times, stratum=codes), labels.tolist()


def require_positive_times(times: Times) -> None:
    if times.stop.min() <= 0:
        row = times.stop.argmin()
        raise ValueError(
            f"every time in y must be positive, but row {row} has {times.stop[row]:g}; drop such "
            "rows, or add a constant to all the times, since only their order matters"
        )
    if times.start is not None and times.start.min() < 0:
        row = times.start.argmin()
        raise ValueError(
            f"start times in y must not be negative, but row {row} has {times.start[row]:g}"
        )


def _as_table(y: Any) -> Any:
    fields = y.dtype.names if isinstance(y, np.ndarray) else None
    if fields is None:
        return as_pandas(y)
    import pandas as pd

    # No index, since a structured array has no row labels to hold against those of x.
    frame = pd.DataFrame({name: y[name] for name in fields})
    return Rows(len(frame)).table(frame, "y")[:, _column_order(frame, len(fields))]


def _column_order(y: Any, width: int) -> list[int]:
    """Positions of (start,) stop and status: by type and name where those tell, else as given."""
    order, labels = list(range(width)), column_labels(y)
    if labels is None:
        return order
    names = [str(label).lower() for label in labels]
    is_start, is_stop, is_time, is_status = (
        np.array([bool(pattern.search(name)) for name in names])
        for pattern in (_START, _STOP, _TIME, _STATUS)
    )
    timeless = ~(is_start | is_stop | is_time)
    is_flag = np.array([dtype.kind == "b" for dtype in y.dtypes])
    clues = (is_flag, is_status & timeless, timeless)
    status = next((int(clue.argmax()) for clue in clues if clue.sum() == 1), width - 1)
    if _NOT_AN_EVENT.search(re.sub(r"[^a-z]", "", names[status])):
        raise ValueError(
            f"the status in y is named {labels[status]!r}, but it must be 1 for an event and 0 "
            "for a censored row; flip it if need be, and name it 'status'"
        )
    order.remove(status)
    if width == 3:
        untimed = 0 if is_start[order].any() else timeless[order].sum()
        # Without "start" or "stop" to go by, the two times must lie side by side.
        is_apart = status == 1 and not (is_start | is_stop)[order].any()
        if untimed == 1 or is_apart or any(_LABEL.search(names[at]) for at in order):
            raise ValueError(
                f"y has the columns {list(labels)}, which do not read as (start, stop, status); "
                "pass only the time and the status, or name the two times 'start' and 'stop'"
            )
        order.sort(key=lambda at: int(is_stop[at]) - int(is_start[at]))
    return [*order, status]


def _event_flags(status: Floats) -> Floats:
    """As R's `Surv` reads them: 0 and 1, or 1 and 2, with the larger for an event."""
    flags = status - 1 if status.max() == 2 else status
    if not ((flags == 0) | (flags == 1)).all():
        found = ", ".join(f"{value:g}" for value in np.unique(status)[:5])
        raise ValueError(
            "the status in y must be 0 (censored) or 1 (event), or 1 and 2 for those, but its "
            f"values include {found}; y has {_FORMS}"
        )
    return flags
