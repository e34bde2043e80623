"""How many threads a call gets, and running tasks on them."""

import os
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar, copy_context
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from . import scalars
from .cores import default_threads, usable_cores
from .progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Budget:
    def __init__(self, forked: bool) -> None:
        self.lock = threading.Lock()
        # By calling thread, so that what a Ctrl-C leaves behind is replaced at its next call.
        self.taken: dict[int, int] = {}
        self.forked = forked


_budget = _Budget(forked=False)
# The call or task that is running. Weakly, so that one which a Ctrl-C leaves behind is forgotten.
# With its thread, since on free-threaded Python a new thread inherits its creator's context.
_running: ContextVar["tuple[int, weakref.ref[Work]] | None"] = ContextVar("running", default=None)


def _after_fork() -> None:
    global _budget
    _budget = _Budget(forked=True)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def _is_worker_process() -> bool:
    processes = sys.modules.get("multiprocessing.process")
    return _budget.forked or (processes is not None and processes.parent_process() is not None)


class Work:
    """One user call: its threads and its progress bar.

    It has one thread until a `with` block enters it. By default it then takes the cores that calls
    on other threads have left, and in a worker process one, since its siblings are using the rest.
    Entered within another call or one of its tasks, it has their threads and stops when they do.
    """

    __slots__ = (
        *("__weakref__", "_budget", "_outer", "_token", "_wanted"),
        *("cancelled", "progress", "threads"),
    )
    allocator: Any = None  # the core's, if it is not the usual one

    def __init__(self, n_jobs: Any = None, progress: Any = None) -> None:
        if n_jobs is not None:
            n_jobs = scalars.count(n_jobs, "n_jobs", low=-1024)
            if n_jobs == 0:
                raise ValueError("n_jobs must not be 0; pass 1 for one thread, or -1 for all cores")
            n_jobs = min(n_jobs, 1024) if n_jobs > 0 else max(1, usable_cores() + 1 + n_jobs)
        self._wanted: int | None = n_jobs
        self.progress = Progress(None if progress is None else scalars.flag(progress, "progress"))
        self.threads = 1
        self.cancelled = False
        self._outer: Work | None = None

    def __enter__(self) -> "Work":
        running = _running.get()
        self._outer = running[1]() if running and running[0] == threading.get_ident() else None
        if self._outer is None:
            self._reserve()
        else:
            self.threads = self._wanted or (1 if _budget.forked else self._outer.threads)
        self._token = _running.set((threading.get_ident(), weakref.ref(self)))
        return self

    def _reserve(self) -> None:
        most = self._wanted or (1 if _is_worker_process() else default_threads())
        self._budget = _budget
        with self._budget.lock:
            taken = self._budget.taken
            taken.pop(threading.get_ident(), None)
            if taken and most > 1 and not self._wanted:
                most = max(1, min(most, usable_cores() - sum(taken.values())))
            self.threads = taken[threading.get_ident()] = most

    def __exit__(self, *exception: object) -> None:
        _running.reset(self._token)
        if self._outer is None:
            with self._budget.lock:
                self._budget.taken.pop(threading.get_ident(), None)
        self.progress.close()

    def perform(self, task: Callable[[Item, "Work"], Result], item: Item) -> Result:
        """`task(item, self)`, with any call that it makes nested in this work."""
        context = copy_context()  # left in one step, which no Ctrl-C can come between
        context.run(_running.set, (threading.get_ident(), weakref.ref(self)))
        return context.run(task, item, self)

    def map(
        self, task: Callable[[Item, "Work"], Result], items: Sequence[Item], *, small: bool = False
    ) -> list[Result]:
        """`task(item, work)` for each item, side by side unless the tasks are `small`.

        The first error, in the order of the items, is raised, and stops the other tasks.
        """
        runners = 1 if small else min(self.threads, len(items))
        shares = [_Share(self, self.threads // max(1, runners)) for _ in items]
        results: dict[int, Result] = {}
        errors: dict[int, BaseException] = {}
        waiting = iter(range(len(items)))

        def run() -> None:
            for at in waiting:
                try:
                    if not shares[at].stopped():
                        results[at] = shares[at].perform(task, items[at])
                        self.progress.advance()
                except BaseException as error:
                    errors[at] = error
                    for share in shares[at + 1 if isinstance(error, Exception) else 0 :]:
                        share.cancelled = True

        def assist() -> None:
            run()
            finished.put(None)

        finished: SimpleQueue[None] = SimpleQueue()
        helpers = [threading.Thread(target=assist) for _ in range(runners - 1)]
        try:
            for helper in helpers:
                helper.start()
            run()
            # In short waits, so that Ctrl-C gets through everywhere. Not by `join`, which takes
            # its thread for finished once it has been interrupted.
            running = len(helpers)
            while running:
                with suppress(Empty):
                    finished.get(timeout=0.05)
                    running -= 1
        finally:
            for share in shares:
                share.cancelled = True
            for helper in helpers:
                if helper.ident is not None:
                    helper.join()
        if errors:
            try:
                raise errors[min(errors, key=lambda at: (isinstance(errors[at], Exception), at))]
            finally:
                errors.clear()  # or a cycle would keep every task's memory until a collection
        if len(results) < len(items):
            raise Cancelled
        return [results[at] for at in range(len(items))]

    def uncounted(self) -> "Work":
        """All the threads, for a step that the progress bar does not count."""
        return _Share(self, self.threads)

    def stopped(self) -> bool:
        return self.cancelled or (self._outer is not None and self._outer.stopped())


class _Share(Work):
    """One task's part of a call."""

    __slots__ = ()
    _QUIET = Progress(False)

    def __init__(self, whole: Work, threads: int) -> None:
        self._outer = whole
        self.threads = threads
        self.progress = self._QUIET
        self.cancelled = False


class Cancelled(Exception):
    """A task was stopped because another failed. The other's error is the one that users see."""
