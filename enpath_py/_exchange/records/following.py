"""Holding each fit of a running port against the next recorded call."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..._api.watching import watching
from ..._fitting.arguments import TABLE
from ..._support.warnings import warn
from .calls import FUNCTIONS, RecordedCall, printable
from .checking import Check, Inputs
from .slips import Cause, Slip, counted
from .trainings import TrainingCheck


class PortError(AssertionError):
    """A port has left the recorded script. The message says how, and what to do.

    Attributes
    ----------
    cause : str
        The first that applies of "function", "rows", "row order", "columns", "column order",
        "values", "y", "arguments", "stream", "reference" and "result".
    finding, cure : str
        The two parts of the message.
    position : int
        The place in the record, from 0, of the call that the fit was held against.
    """

    def __init__(self, cause: Cause, finding: str, cure: str, position: int, text: str) -> None:
        super().__init__(cause, finding, cure, position, text)
        self.cause, self.finding, self.cure, self.position = cause, finding, cure, position

    def __str__(self) -> str:
        lines = f"{self.cause}, at calls[{self.position}]: {self.args[4]}", self.finding, self.cure
        return "\n".join(map(printable, lines))


def _is_optional(call: RecordedCall) -> bool:
    """A call that failed, or that glmnet's own `exact=TRUE` made, needs none in the port."""
    return call.has_stopped or call.package == "glmnet"


def _by_name(function: Callable[..., Any], values: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """Every argument of a call by its name, or None if the function will refuse them."""
    try:
        bound = inspect.signature(function).bind(*values, **named)
    except TypeError:
        return None
    bound.apply_defaults()
    given = dict(bound.arguments)
    for name, parameter in bound.signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            rest = given.pop(name)
            if not rest.keys() <= TABLE.keys():
                return None
            given |= rest
    return given


def _as_loop(name: str, given: dict[str, Any]) -> tuple[str, list[dict[str, Any]]]:
    """The function that a script would call, and the arguments of each call of it."""
    if name == "cv_alpha":
        return "cv_glmnet", [given | {"alpha": each} for each in np.ravel(given["alphas"]).tolist()]
    if name == "repeat_cv":
        seeds = given["seeds"] if np.iterable(given["seeds"]) else range(1, 1 + given["seeds"])
        return "cv_glmnet", [given | {"seed": each} for each in seeds]
    return name, [given]


class _Follower:
    def __init__(self, calls: Sequence[RecordedCall]) -> None:
        self.calls, self.at = calls, 0
        self.error: PortError | None = None

    def __call__(
        self, function: Callable[..., Any], values: tuple[Any, ...], named: dict[str, Any]
    ) -> Any:
        if self.error is not None:
            raise self.error
        # An iterator can be read only once, and both the check and the fit read it.
        named = {k: list(v) if isinstance(v, Iterator) else v for k, v in named.items()}
        if (given := _by_name(function, values, named)) is None:
            return function(*values, **named)
        start = self.at
        try:
            if function.__name__ == "train":
                training = self._training(given)
                result = function(*values, **named)
                self._stop_at(training.result_slip(result), training.call)
                return result
            name, loop = _as_loop(function.__name__, given)
            checks = [self._check(name, function.__name__, each) for each in loop]
            result = function(*values, **named)
        except (ValueError, TypeError):
            # The fit was refused, which is the port's match only for a call that R refused.
            if not self.calls[self.at - 1 : self.at] or not self.calls[self.at - 1].has_stopped:
                self.at = start
            raise
        for check, fit in zip(checks, getattr(result, "fits", [result]), strict=True):
            slip = check.result_slip(fit)
            if slip and slip.cause == "stream" and check is not checks[0]:
                slip = slip._replace(cure="Call cv_glmnet in a loop, so that it draws as R did.")
            self._stop_at(slip, check.call)
        return result

    def _stop_at(self, slip: Slip | None, call: RecordedCall) -> None:
        if slip is not None:
            self.error = PortError(*slip, call.position, call.text)
            raise self.error

    def _next(self, name: str) -> RecordedCall:
        if self.at == len(self.calls):
            position = self.calls[-1].position + 1 if self.calls else 0
            self.error = PortError(
                "function",
                f"You called {name} after the last of the record's {counted(self.at, 'call')}.",
                "Make it after the with block, if it is no part of the script.",
                position,
                "there is none",
            )
            raise self.error
        self.at += 1
        return self.calls[self.at - 1]

    def _check(self, name: str, called: str, given: dict[str, Any]) -> Check:
        ours = Inputs(given)
        while True:
            call = self._next(called)
            if FUNCTIONS[call.function].__name__ != name:
                slip: Slip | None = self._other_function(call, name, called)
            elif not call.arguments:
                continue
            else:
                check = Check(call, Inputs(call.arguments, call.columns), ours)
                if (slip := check.input_slip()) is None:
                    return check
            if not _is_optional(call):
                self._stop_at(slip, call)

    def _training(self, given: dict[str, Any]) -> TrainingCheck:
        while _is_optional(call := self._next("train")):
            pass
        if call.training is None:
            self._stop_at(self._other_function(call, "train", "train"), call)
        last = call
        while self.at < len(self.calls) and self.calls[self.at].training is call.training:
            last = self._next("train")
        check = TrainingCheck(call, last, given)
        self._stop_at(check.input_slip(), call)
        return check

    def _other_function(self, call: RecordedCall, name: str, called: str) -> Slip:
        if call.training is not None:
            return Slip(
                "function",
                f"R tuned this model with caret's train, and you called {called}. They resample, "
                "score and choose differently.",
                "Use ep.caret.train.",
            )
        inside = "" if call.package is None else f", from within {call.package}"
        cure = f"Call ep.{FUNCTIONS[call.function].__name__}."
        later = (each for each in self.calls[self.at :] if each.training is None or name == "train")
        for each in later:
            if ("train" if each.training else FUNCTIONS[each.function].__name__) == name:
                cure += f" If you skip it on purpose, follow calls[{each.position}:]."
                break
        return Slip("function", f"R called {call.function}{inside}, and you called {called}.", cure)

    def finish(self) -> None:
        if self.error is not None:  # the port caught it
            raise self.error
        if left := [call for call in self.calls[self.at :] if not _is_optional(call)]:
            warn(
                f"{counted(len(left), 'recorded call')} left over, which the port did not make; "
                f"the first is {left[0]!r}"
            )


@contextmanager
def following(calls: Sequence[RecordedCall]) -> Iterator[None]:
    follower = _Follower(calls)
    with watching(follower):
        yield
    follower.finish()
