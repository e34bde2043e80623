"""What a Python contender is given, and what it gives back."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .exchange import Arrays


class Job(NamedTuple):
    task: str
    arguments: dict[str, Any]
    options: dict[str, Any]
    data: str
    x: Any
    y: Any
    threads: int | None  # None leaves the contender's default
    r_lambda: list[float]  # for the peers whose own sequence is not glmnet's
    kept: str  # a folder that outlasts the run


class Timed(NamedTuple):
    """The call on the clock, and how to read its result, under R's field names, afterwards."""

    call: Callable[[], Any]
    fields: Callable[[Any], Arrays]
