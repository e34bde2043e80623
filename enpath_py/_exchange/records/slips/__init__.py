"""What a port got wrong, found by holding its inputs against R's, and put into plain words."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Cause = Literal[
    "function",
    "rows",
    "row order",
    "columns",
    "column order",
    "values",
    "y",
    "arguments",
    "stream",
    "reference",
    "result",
]


class Slip(NamedTuple):
    cause: Cause
    finding: str
    cure: str


def some(items: Iterable[object], most: int = 5) -> str:
    """The first few, for a message."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
