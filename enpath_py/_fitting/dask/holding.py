"""x on the workers, for reading many times: persisted if it fits, and checked to stay the same."""

import weakref
import zlib
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import dask
import numpy as np

from ..._inputs.arrays import is_sparse
from ..._inputs.matrix import read_matrix
from ..._inputs.rows import Rows
from ..._support.executors import is_dask_client, large_graphs_allowed
from ..._support.types import Floats, Ints
from .blocks import Blocks, concatenate, reduce_tree, rows_between
from .questions import ForTerms, Labelled, answer_block, pool_answers
from .tasks import MOST_ENTRIES, in_block, require_finite_rows

_LEAST_TASK_ENTRIES = 2**21  # smaller blocks are joined, as each task of a round has its overhead
_ROOM = 3  # times the size of x: as it was read, as it is kept, and the rest


class HeldData:
    """Call `survey`, then `label`, and then `answer` for each round."""

    def __init__(self, arguments: dict[str, Any], width: int, scheduler: Any) -> None:
        """`arguments` has x's `Blocks`, and `Blocks` or a Series to check for any of the others."""
        owner = getattr(dask.base.get_scheduler(scheduler=scheduler), "__self__", None)
        self._client: Any = owner if is_dask_client(owner) else None
        self._futures: list[Any] = []
        self.release = weakref.finalize(self, _release, self._futures)
        self.rounds = 0
        self._fits = _ROOM * 8 * arguments["x"].row_count * width <= _memory(self._client)
        self._spans = _spans(arguments["x"].ends, max(1, _LEAST_TASK_ENTRIES // width))
        self._arguments = arguments

    def survey(self, free: Ints) -> tuple[dict[str, Any], Floats]:
        """Reads all once, and gives the other Dask arguments and the `free` columns of x."""
        arguments = self._arguments
        lazy = {name: each for name, each in arguments.items() if isinstance(each, Blocks)}
        if self._fits:
            parts = iter(self._persist([part for each in lazy.values() for part in each.parts]))
            for name, each in lazy.items():
                arguments[name] = each._replace(parts=[next(parts) for _ in each.parts])
        wanted = [name for name in lazy if name != "x"]
        tasks = [
            dask.delayed(partial(_survey, start, free, wanted))(
                **{name: rows_between(each, start, stop) for name, each in arguments.items()}
            )
            for start, stop in self._spans
        ]
        marks, columns, pieces = zip(*self._compute(*tasks), strict=True)
        self._x = [
            dask.delayed(partial(_unchanged, start, mark))(arguments["x"].between(start, stop))
            for (start, stop), mark in zip(self._spans, marks, strict=True)
        ]
        if self._fits:
            as_read = self._futures.copy()
            self._x = self._persist(self._x)
            _release(as_read)
        arguments.clear()
        gathered = {name: concatenate([each[name] for each in pieces]) for name in wanted}
        return gathered, np.concatenate(columns)

    @property
    def blocks(self) -> Blocks:
        return Blocks(self._x, [stop for _, stop in self._spans])

    def label(self, rows: Labelled) -> None:
        """Each part is a task's result: if it were scattered, it would die with a worker."""
        parts = [dask.delayed(partial(_itself, rows.between(*span)))() for span in self._spans]
        self._rows = self._persist(parts)

    def answer(self, questions: Sequence[Any]) -> list[Any]:
        """One round."""
        self.rounds += 1
        sizes = [len(each.columns) for each in questions if isinstance(each, ForTerms)]
        if sum(size**2 for size in sizes) > MOST_ENTRIES:
            raise ValueError(
                f"the cross products of up to {max(sizes):,} variables in {len(sizes)} fit(s) "
                f"pass the limit for Dask data, which is {MOST_ENTRIES // 2**27} GiB; use fewer "
                "folds, a larger alpha or lambda_min_ratio, or pass the data in memory"
            )
        # In partials, because Dask would rewrite the tuples and lists in an argument.
        of_block, pool = partial(answer_block, questions), partial(pool_answers, questions)
        tasks = list(map(dask.delayed(of_block), self._x, self._rows))
        return pool(*self._compute(*reduce_tree(pool, tasks)))

    def _compute(self, *tasks: Any) -> Any:
        try:
            with large_graphs_allowed():
                return dask.compute(*tasks, scheduler=self._client)
        except KeyboardInterrupt:
            if self._client is not None:  # Dask, if stopped as it submits, would keep the tasks
                from distributed import Future

                self._client.cancel([Future(each.key, self._client) for each in tasks])
            raise

    def _persist(self, parts: list[Any]) -> list[Any]:
        if self._client is None:
            return list(dask.persist(*parts))
        from distributed import futures_of

        with large_graphs_allowed():
            persisted: list[Any] = self._client.persist(parts)
        self._futures += futures_of(persisted)
        return persisted


def _release(futures: list[Any]) -> None:
    for future in futures:
        future.release()


def _memory(client: Any) -> float:
    """Of the workers together."""
    from distributed.system import MEMORY_LIMIT

    info = {} if client is None else client.scheduler_info()
    limits = (worker["memory_limit"] or 0 for worker in info.get("workers", {}).values())
    return float(info.get("total_memory") or sum(limits) or MEMORY_LIMIT)


def _spans(ends: list[int], least_rows: int) -> list[tuple[int, int]]:
    """Runs of whole blocks."""
    spans, start = [], 0
    for end in ends:
        if end - start >= least_rows or start < end == ends[-1]:
            spans.append((start, end))
            start = end
    return spans


def _itself(value: Any) -> Any:
    return value


class _Survey(NamedTuple):
    mark: int
    free_columns: Floats
    pieces: dict[str, Any]


def _survey(start: int, free: Ints, wanted: list[str], x: Any, **others: Any) -> _Survey:
    matrix = read_matrix(x)
    rows, values = Rows(matrix.shape[0], matrix.index), _as_kept(matrix)
    for name, piece in others.items():
        in_block(start, rows.check, piece, piece.shape, name)
    require_finite_rows(values, start, matrix.names)
    columns = values[:, free].toarray() if is_sparse(values) else values[:, free].astype(float)
    return _Survey(_mark(values), columns, {name: others[name] for name in wanted})


def _as_kept(matrix: Any) -> Any:
    """A plain or CSR array, whose size Dask knows."""
    if matrix.is_sparse:
        return matrix.values.tocsr()
    return matrix.stored if isinstance(matrix.stored, np.ndarray) else matrix.values


def _unchanged(start: int, mark: int, x: Any) -> Any:
    values = _as_kept(read_matrix(x))
    if _mark(values) != mark:
        raise ValueError(
            f"x has changed since it was first read, in the block from row {start}; it is read "
            "many times, and must give the same rows in the same order: persist it, or write it "
            "to files and read those"
        )
    return values


def _mark(values: Any) -> int:
    """A checksum that does not depend on the layout."""
    if is_sparse(values):
        parts = [values.data, values.indices, values.indptr]
    else:
        bits = values.view(f"u{values.itemsize}")
        odd = np.arange(1, 2 * bits.shape[1], 2, dtype=np.uint64)
        parts = [bits.sum(axis=0, dtype=np.uint64), np.einsum("ij,j->i", bits, odd**3)]
    return zlib.crc32(b"".join(part.tobytes() for part in parts))
