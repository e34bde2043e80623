"""Many fits that advance together, so that one round over the data answers them all."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

from ..._support.progress import Progress
from ..._support.threads import Cancelled, Item, Result, Work

MOST_AT_ONCE = 128  # fits, each on a thread that mostly waits
_FINISHED = object()
_own = threading.local()


def ask(question: Any) -> Any:
    """From a task of `in_lockstep`: waits for the next round, and gives the answer."""
    seat: _Seat = _own.seat
    seat.says.put(question)
    answer = seat.hears.get()
    if seat.work.cancelled:
        seat.hears.put(None)  # for any later question
        raise Cancelled
    return answer


class _Reached(Progress):
    """Notes how far a path has come."""

    __slots__ = ("points",)

    def __init__(self) -> None:
        super().__init__(False)
        self.points = 0

    def reach_point(self, points: int) -> None:
        self.points = max(self.points, points)


class _Seat:
    def __init__(self) -> None:
        self.says: SimpleQueue[Any] = SimpleQueue()
        self.hears: SimpleQueue[Any] = SimpleQueue()
        self.work = Work()
        self.work.progress = self.reached = _Reached()

    def run(self, task: Callable[[Item, Work], Result], item: Item) -> Result:
        _own.seat = self
        try:
            return self.work.perform(task, item)
        finally:
            self.says.put(_FINISHED)


def in_lockstep(
    task: Callable[[Item, Work], Result],
    items: Sequence[Item],
    answer: Callable[[list[Any]], list[Any]],
    progress: Progress,
) -> list[Result]:
    """`task(item, work)` for each item. `answer` gets the questions of all, on the calling thread.

    The tasks take turns, so only one of them at a time works on arrays over the rows.
    """
    seats = [_Seat() for _ in items]
    futures: list[Future[Result]] = []
    unstarted = deque(range(len(items)))
    asking: dict[int, Any] = {}

    def hear(at: int) -> None:
        said = seats[at].says.get()
        if said is _FINISHED:
            futures[at].result()  # raises its error
        else:
            asking[at] = said

    with ThreadPoolExecutor(min(MOST_AT_ONCE, len(items))) as pool:
        try:
            while unstarted or asking:
                if unstarted and len(asking) < MOST_AT_ONCE:
                    at = unstarted.popleft()
                    futures.append(pool.submit(seats[at].run, task, items[at]))
                    hear(at)
                    continue
                progress.reach_point(min(seats[at].reached.points for at in asking))
                for at, reply in zip([*asking], answer([*asking.values()]), strict=True):
                    del asking[at]
                    seats[at].hears.put(reply)
                    hear(at)
        finally:
            for seat in seats:
                seat.work.cancelled = True
                seat.hears.put(None)
    return [future.result() for future in futures]
