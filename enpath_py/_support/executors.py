"""Tasks that share one large piece of data, on a Dask client or a `concurrent.futures` executor."""

import os
import pickle
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from .threads import Work

Item = TypeVar("Item")
Result = TypeVar("Result")
# Starts the task for an item and returns its future. The flag asks for the data to go with it.
Submit = Callable[[Any, bool], Any]

_IDLE_SECONDS = 5.0  # after which a pool's worker drops its copy of the data


def is_dask_client(executor: Any) -> bool:
    return isinstance(executor, getattr(sys.modules.get("distributed"), "Client", ()))


def check_executor(executor: Any) -> None:
    if not (executor is None or isinstance(executor, Executor) or is_dask_client(executor)):
        raise TypeError(
            f"executor must be a Dask Client or a concurrent.futures.Executor, not {executor!r:.60}"
        )


def map_on(
    executor: Any,
    task: Callable[[Any, Item, Work], Result],
    data: Any,
    items: Sequence[Item],
    work: Work,
    *,
    prepare: Callable[[Any, Work], Any] | None = None,
    small: bool = False,
) -> list[Result]:
    """`task(data, item, work)` for each item: on the executor, or by `work.map` if it is None.

    `data` reaches each worker once, and `prepare(data, work)` then replaces it with what cannot
    travel, such as a Design. The functions must be picklable. As with `work.map`, each finished
    task advances the progress bar, and the first error in the order of the items is raised.
    """
    check_executor(executor)
    parcel = _Parcel(task, data, prepare)
    if executor is None:
        return work.map(partial(task, parcel.open(work.uncounted())), items, small=small)
    if is_dask_client(executor):
        route = _through_dask(executor, parcel)
    elif isinstance(executor, ThreadPoolExecutor):
        route = _through_memory(executor, parcel)
    else:
        route = _through_file(executor, parcel)
    with route as submit:
        return _collect(submit, items, work)


class _Parcel:
    """A task with its data, which is prepared once in each process that it reaches."""

    def __init__(self, task: Callable[..., Any], data: Any, prepare: Any) -> None:
        self._contents = task, data, prepare
        self._lock = threading.Lock()
        self._prepared: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, self._contents

    def open(self, work: Work) -> Any:
        _, data, prepare = self._contents
        with self._lock:
            if self._prepared is None:
                self._prepared = data if prepare is None else prepare(data, work)
            return self._prepared

    def run(self, item: Any, work: Work | None = None) -> Any:
        work = work or Work()  # one thread: the executor decides how much runs at once
        return work.perform(partial(self._contents[0], self.open(work)), item)

    def packed(self, dumps: Callable[..., bytes]) -> bytes:
        try:
            return dumps(self, protocol=pickle.HIGHEST_PROTOCOL)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise TypeError(
                f"an argument cannot be sent to the executor's workers ({error}); "
                "define any function that you pass at the top level of a module"
            ) from error


class _Missing(NamedTuple):
    """The reply of a worker that has no way to get the data."""

    worker: str


def _collect(submit: Submit, items: Sequence[Any], work: Work) -> list[Any]:
    finished: SimpleQueue[int] = SimpleQueue()
    running: dict[int, Any] = {}
    results: dict[int, Any] = {}
    carriers: dict[int, str] = {}  # the tasks that have the data with them, and who asked for it
    held: list[int] = []  # until a carrier is done
    failure: tuple[int, Exception] | None = None

    def start(at: int) -> None:
        if failure is None or at < failure[0]:
            running[at] = submit(items[at], at in carriers)
            running[at].add_done_callback(lambda _: finished.put(at))

    try:
        for at in range(len(items)):
            start(at)
        while running:
            try:
                at = finished.get(timeout=0.05)  # in short waits, so that Ctrl-C gets through
            except Empty:
                continue
            if at not in running:
                continue
            try:
                reply = running.pop(at).result()
            except Exception as error:
                failure, reply = (at, error), None
                for later in [each for each in running if each > at]:
                    running.pop(later).cancel()
                    carriers.pop(later, None)
            if not isinstance(reply, _Missing):
                results[at] = reply
                work.progress.advance()
                carriers.pop(at, None)
                while held:
                    start(held.pop(0))
            elif reply.worker in carriers.values():
                held.append(at)
            else:
                carriers[at] = reply.worker
                start(at)
        if failure is not None:
            raise failure[1]
    finally:
        failure = None  # or a cycle would keep the data until a collection
        for future in running.values():
            future.cancel()
    return [results[at] for at in range(len(items))]


@contextmanager
def large_graphs_allowed() -> Iterator[None]:
    """Dask warns of data in a graph. It is put there on purpose, to outlive any worker."""
    import dask

    # Only once it is loaded: undoing a setting made earlier would remove all its defaults too.
    setting = {"distributed.admin.large-graph-warning-threshold": 2**62}
    with dask.config.set(setting if "distributed" in sys.modules else {}):
        yield


@contextmanager
def _through_dask(client: Any, parcel: _Parcel) -> Iterator[Submit]:
    """The data is a task's result: if it were scattered, it would die with its workers."""
    import cloudpickle  # type: ignore[import-untyped]

    with large_graphs_allowed():
        sent = client.submit(pickle.loads, parcel.packed(cloudpickle.dumps), pure=False)
    try:
        # In a partial, because Dask would rewrite the tuples and lists in an argument.
        yield lambda item, _: client.submit(partial(_Parcel.run, item=item), sent, pure=False)
    finally:
        sent.release()


@contextmanager
def _through_memory(executor: Executor, parcel: _Parcel) -> Iterator[Submit]:
    shared = Work()
    try:
        yield lambda item, _: executor.submit(parcel.run, item, shared)
    finally:
        shared.cancelled = True


@contextmanager
def _through_file(executor: Executor, parcel: _Parcel) -> Iterator[Submit]:
    """An executor cannot address its workers, so each fetches the data when it first needs it."""
    with tempfile.TemporaryDirectory(prefix="enpath-", ignore_cleanup_errors=True) as folder:
        file = Path(folder, uuid.uuid4().hex)
        file.write_bytes(parcel.packed(pickle.dumps))
        yield lambda item, carry: executor.submit(
            _run_in_pool, str(file), item, file.read_bytes() if carry else None
        )


_PROCESS = uuid.uuid4().hex
_kept: dict[str, tuple[_Parcel, threading.Timer]] = {}
_keeping = threading.Lock()


def _run_in_pool(file: str, item: Any, packed: bytes | None) -> Any:
    with _keeping:
        if file in _kept:
            parcel = _kept[file][0]
        else:
            try:
                parcel = pickle.loads(packed or Path(file).read_bytes())
            except OSError:  # this worker is on another machine
                return _Missing(f"{_PROCESS}-{os.getpid()}")
        _keep(file, parcel)
    try:
        return parcel.run(item)
    finally:
        with _keeping:
            _keep(file, parcel)


def _keep(file: str, parcel: _Parcel) -> None:
    """Nothing tells a worker that a call has ended, so its copy expires."""
    if file in _kept:
        _kept[file][1].cancel()
    timer = threading.Timer(_IDLE_SECONDS, _drop, (file,))
    timer.daemon = True
    _kept[file] = parcel, timer
    timer.start()


def _drop(file: str) -> None:
    with _keeping:
        _kept.pop(file, None)
