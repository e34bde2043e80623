"""Lets a record of an R script see each outermost fit that its port makes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

from .._support.keywords import Parameters, Result

# Gets the function with its arguments and keywords, makes the call, and returns its result.
Watcher = Callable[[Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def watched(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    @wraps(function)
    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        watcher = _watcher.get()
        if watcher is None:
            return function(*arguments, **keywords)
        with watching(None):
            return watcher(function, arguments, keywords)

    return call
