"""Column names and labels, which keep their types without pickle."""

import datetime
from collections.abc import Callable, Iterable
from decimal import Decimal
from operator import attrgetter
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd


def _timestamp(stamp: str, zone: str | None) -> pd.Timestamp:
    return pd.Timestamp(stamp) if zone is None else pd.Timestamp(stamp).tz_convert(zone)


def _datetime(stamp: str, zone: str | None) -> datetime.datetime:
    moment = datetime.datetime.fromisoformat(stamp)
    return moment if zone is None else moment.astimezone(ZoneInfo(zone))


def _stamp_and_zone(label: datetime.datetime) -> tuple[str, str | None]:
    zone = label.tzinfo  # zoneinfo calls its name `key`, and pytz `zone`
    return label.isoformat(), getattr(zone, "key", getattr(zone, "zone", None))


def _iso(label: Any) -> list[str]:
    return [label.isoformat()]


# By tag: the type, its parts, and how to make it from them. Subclasses come before their bases.
_TAGGED: dict[str, tuple[type, Callable[[Any], Iterable[Any]], Callable[..., Any]]] = {
    "tuple": (tuple, tuple, lambda *parts: parts),
    "bytes": (bytes, lambda label: [label.hex()], bytes.fromhex),
    "decimal": (Decimal, lambda label: [str(label)], Decimal),
    "na": (type(pd.NA), lambda label: [], lambda: pd.NA),
    "nat": (type(pd.NaT), lambda label: [], lambda: pd.NaT),
    "timestamp": (pd.Timestamp, _stamp_and_zone, _timestamp),
    "datetime": (datetime.datetime, _stamp_and_zone, _datetime),
    "date": (datetime.date, _iso, datetime.date.fromisoformat),
    "time": (datetime.time, _iso, datetime.time.fromisoformat),
    "duration": (pd.Timedelta, lambda label: [label.value], pd.Timedelta),
    "timedelta": (
        datetime.timedelta,
        attrgetter("days", "seconds", "microseconds"),
        datetime.timedelta,
    ),
    "period": (pd.Period, lambda label: [str(label), label.freqstr], pd.Period),
    "interval": (pd.Interval, attrgetter("left", "right", "closed"), pd.Interval),
}


def write_label(label: Any) -> Any:
    if isinstance(label, np.datetime64):
        label = pd.Timestamp(label)
    elif isinstance(label, np.timedelta64):
        label = pd.Timedelta(label)
    elif isinstance(label, np.generic):
        label = label.item()
    if label is None or isinstance(label, (str, int, float)):
        return label
    for tag, (kind, parts, _) in _TAGGED.items():
        if isinstance(label, kind):
            return {tag: [write_label(part) for part in parts(label)]}
    raise TypeError(
        f"the name or label {label!r} cannot be saved, as it is a {type(label).__name__}; "
        "fit with text or numbers in its place, or use pickle"
    )


def read_label(saved: Any) -> Any:
    if not isinstance(saved, dict):
        return saved
    [(tag, parts)] = saved.items()
    return _TAGGED[tag][2](*map(read_label, parts))


def write_names(names: Iterable[Any] | None) -> list[Any] | None:
    return None if names is None else [write_label(name) for name in names]


def read_names(saved: Any) -> tuple[Any, ...] | None:
    return None if saved is None else tuple(map(read_label, saved))


def write_labels(labels: np.ndarray[Any, Any] | None) -> Any:
    """An array of labels. One of Python objects becomes its levels and codes."""
    if labels is None or labels.dtype.kind not in "OT":
        return labels
    codes, levels = pd.factorize(labels.astype(object), use_na_sentinel=False)
    return {"levels": write_names(levels), "codes": codes}


def read_labels(saved: Any) -> Any:
    if not isinstance(saved, dict):
        return None if saved is None else np.asarray(saved)
    return np.fromiter(map(read_label, saved["levels"]), object)[saved["codes"]]
