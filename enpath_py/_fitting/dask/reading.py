"""From Dask data to a problem on sketches, which the usual core solves."""

from dataclasses import replace
from typing import Any

import dask
import numpy as np

from ..._inputs.arrays import is_dask, pandas_index
from ..._inputs.matrix import Matrix
from ..._inputs.row_order import require_one_order
from ..._inputs.rows import Rows
from ..._support.executors import is_dask_client, large_graphs_allowed
from ...r.stream import Stream
from ..arguments import Arguments, FoldArguments, in_scope, read_arguments
from ..cv.folds import Folds, given_folds, random_folds
from ..cv.run import Plan
from ..likelihoods import read_family
from ..problem import Problem
from .blocks import Blocks, concatenate, is_array, read_blocks, rows_between
from .problem import SketchedProblem
from .sketch import Sketch
from .tasks import Sketches, merge_blocks, require_room, sketch_block

_MERGED_AT_ONCE = 4
_IN_MEMORY = "needs the data in memory: pass x.compute() if it fits"


def read_problem(x: Any, y: Any, given: Arguments) -> Problem:
    """For `glmnet`."""
    source = _Source(x, y, _stand_in(x, given))
    require_room(source.row_count, source.width, 1)
    sketches, _ = source.reduce(None)
    return source.problem(list(sketches.values()))


def read_folds(
    x: Any, y: Any, given: Arguments, own: FoldArguments, stream: Stream
) -> tuple[Problem, Folds, Plan]:
    """For `cv_glmnet`. The folds' `rows` are those of the problem, and `foldid` is the data's."""
    stand_in = _stand_in(x, given)
    plan = Plan.read(stand_in, given_folds([1, 1, 1], Rows(3), least=1), own)
    for wanted, option in [
        (plan.measure == "mae", "type_measure='mae'"),
        (plan.ungrouped, "grouped=False"),
        (plan.keep, "keep=True"),
    ]:
        if wanted:
            raise ValueError(f"{option} looks at each row, so it {_IN_MEMORY}")

    foldid, executor = own["foldid"], own["executor"]
    source = _Source(x, y, stand_in, foldid, executor if is_dask_client(executor) else None)
    if is_dask(foldid):
        sketches, labels = source.reduce(source.arguments["foldid"])
        folds = given_folds(labels, Rows(source.row_count))
        _check_folds(source, folds)
    else:
        if foldid is None:
            folds = random_folds(own["nfolds"], source.row_count, stream)
        else:
            folds = given_folds(foldid, Rows(source.row_count))
        _check_folds(source, folds)
        codes = np.empty(source.row_count, np.min_scalar_type(len(folds.rows)))
        for code, rows in enumerate(folds.rows):
            codes[rows] = code
        by_code, _ = source.reduce(_indexed_like(foldid, codes))
        sketches = {folds.labels[code]: part for code, part in by_code.items()}
    parts = [sketches[label] for label in folds.labels]
    ends = np.cumsum([len(part.rows) for part in parts])
    places = np.split(np.arange(ends[-1], dtype=np.int32), ends[:-1])
    return source.problem(parts), folds._replace(rows=list(places)), plan


def _check_folds(source: "_Source", folds: Folds) -> None:
    if source.row_count < 3 * len(folds.rows):
        raise ValueError(f"cross-validation with fewer than 3 rows a fold {_IN_MEMORY}")
    require_room(source.row_count, source.width, len(folds.rows))


def _stand_in(x: Any, given: Arguments) -> Problem:
    """The problem on three empty rows, which checks the options before any data is read."""
    if read_family(given).name != "gaussian":
        raise ValueError(
            f"x is Dask data, which only family='gaussian' can fit from its moments; "
            f"family={given['family']!r:.60} {_IN_MEMORY}"
        )
    if callable(given["exclude"]):
        raise ValueError(f"exclude as a function looks at the rows, so it {_IN_MEMORY}")
    if x.ndim != 2:
        raise ValueError(
            f"x must be two-dimensional, rows by columns, but has {x.ndim} dimension(s)"
        )
    names = None if is_array(x) else tuple(x.columns.tolist())
    width = x.shape[1] if names is None else len(names)
    if np.isnan(width):
        raise ValueError("the number of columns of x is unknown; call x.compute_chunk_sizes()")
    if width == 0:
        raise ValueError("x needs at least 1 column, but has none")
    matrix = Matrix(np.zeros((3, width)), names)
    problem = Problem.read(matrix, np.zeros(3), given | {"weights": None, "offset": None})
    return replace(problem, given=given)


def _indexed_like(value: Any, numbers: Any) -> Any:
    """With the pandas index of `value`, if it has one, for the workers to hold against x's."""
    if (index := pandas_index(value)) is None:
        return numbers
    import pandas as pd

    return pd.Series(numbers, index)


class _Source:
    """x in blocks, with the arguments over its rows."""

    def __init__(
        self, x: Any, y: Any, stand_in: Problem, foldid: Any = None, client: Any = None
    ) -> None:
        given = {"y": y, "weights": stand_in.given["weights"], "offset": stand_in.given["offset"]}
        require_one_order({"x": x, **given, "foldid": foldid})
        lazy = {name: each for name, each in {**given, "foldid": foldid}.items() if is_dask(each)}
        self.arguments: dict[str, Any] = read_blocks({"x": x, **lazy}, client)
        self.stand_in, self.client = stand_in, client
        self.row_count: int = self.arguments["x"].row_count
        self.width = stand_in.x.shape[1]
        if self.row_count < 2:
            raise ValueError(f"x needs at least 2 rows, but has {self.row_count}")
        for name in lazy:
            if (length := self.arguments[name].row_count) != self.row_count:
                raise ValueError(f"{name} has length {length}, but x has {self.row_count} rows")
        for name, value in given.items():
            if name not in lazy and (value is not None or name == "y"):
                numbers = Rows(self.row_count).vector(value, name)
                self.arguments[name] = _indexed_like(value, numbers)

    def reduce(self, foldid: Any) -> tuple[Sketches, Any]:
        """One pass. A Dask `foldid` is also returned, as it was in that same pass."""
        arguments = [*map(self.arguments.get, ("x", "y", "weights", "offset")), foldid]
        ends = self.arguments["x"].ends
        tasks, labels = [], []
        for start, stop in zip([0, *ends], ends, strict=False):
            if start < stop:
                pieces = [rows_between(each, start, stop) for each in arguments]
                tasks.append(dask.delayed(sketch_block)(start, *pieces))
                labels += pieces[-1:] if isinstance(foldid, Blocks) else []
        while len(tasks) > 1:  # a fixed tree, so the result does not depend on the workers
            groups = range(0, len(tasks), _MERGED_AT_ONCE)
            tasks = [dask.delayed(merge_blocks)(*tasks[at : at + _MERGED_AT_ONCE]) for at in groups]
        with large_graphs_allowed():
            sketches, labels = dask.compute(tasks[0], labels, scheduler=self.client)
        return sketches, concatenate(labels) if labels else None

    def problem(self, parts: list[Sketch]) -> SketchedProblem:
        stand_in = self.stand_in
        weights = np.concatenate([part.weights for part in parts])
        counted = Rows(len(weights))
        counted.weights(weights)
        shift = np.zeros(self.width + 1)
        if stand_in.options.intercept:  # the median, so that one wild fold spoils no other
            shift = np.median([part.origin for part in parts if part.weights.any()], axis=0)
        rows = np.concatenate([part.about(shift) for part in parts])
        matrix = Matrix(rows[:, :-1], stand_in.x.names)
        response = stand_in.likelihood.read(rows[:, -1], weights, None, counted)
        # All that a fit keeps of these is whether they were given.
        flags = {name: True for name in in_scope("rows") if stand_in.given.get(name) is not None}
        fields = (
            stand_in.likelihood,
            response,
            stand_in.options,
            read_arguments({**stand_in.given, **flags}),
            None,
        )
        return SketchedProblem(matrix, *fields, shift, self.row_count)
