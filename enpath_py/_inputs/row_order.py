"""Whether Dask data and the arguments over its rows are sure to come in one row order.

A shuffle, which `merge`, `sort_values` and `set_index` also make, gives its rows in the order in
which they happen to arrive. So arguments match only if the very same tasks shuffle them all.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from .arrays import is_dask

# The functions of Dask that deal a frame's rows out anew. An array's `take` and `rechunk` are not
# among them, as they put each row in a set place.
_DEALERS = {
    *("collect", "shuffle_unpack", "SimpleShuffle._shuffle_group"),  # by disk, peer and task
    *("merge_unpack", "_merge_chunk_wrapper"),
    *("sample", "pd_split"),  # seeded by partition, and Dask may merge partitions as it optimises
}


def require_one_order(arguments: Mapping[str, Any]) -> None:
    """The first is what the others are held against. Any of them may be in memory, or None."""
    given = {name: _shuffles(value) for name, value in arguments.items() if value is not None}
    first = next(iter(given))
    for name, shuffles in given.items():
        if shuffles != given[first]:
            raise ValueError(
                f"{first} and {name} may not have their rows in the same order: a Dask frame that "
                "was merged, sorted, indexed, sampled or shuffled can give another each time. Pass "
                "columns of that one frame, as frame[columns] and frame['y'] without .values or "
                ".compute(), or take them after frame = frame.persist()"
            )


def _shuffles(value: Any) -> set[Any]:
    """The keys of the tasks that shuffle it."""
    if not is_dask(value):
        return set()
    import dask

    parts = value.to_delayed(optimize_graph=False)
    whole = dask.delayed(len)(parts if isinstance(parts, list) else parts.ravel().tolist())
    graph = dict(whole.__dask_graph__())
    return {key for key, task in graph.items() if any(map(_deals_rows, _functions(task)))}


def _functions(task: Any) -> Iterator[Any]:
    """Those that a task calls, whether it is a tuple or a Task, and fused or not."""
    if type(task) is dict:
        task = list(task.values())
    if type(task) in (tuple, list):
        for part in task:
            yield from _functions(part)
    elif isinstance(task, partial) or type(task).__module__ == "dask._task_spec":
        yield from _functions([getattr(task, "func", None), *getattr(task, "args", ())])
    elif callable(task):
        yield task


def _deals_rows(function: Any) -> bool:
    home = str(getattr(function, "__module__", ""))
    is_dasks = home.startswith(("dask.dataframe", "dask_expr", "distributed.shuffle"))
    return is_dasks and getattr(function, "__qualname__", "") in _DEALERS
