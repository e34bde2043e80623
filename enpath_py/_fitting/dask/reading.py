"""From Dask data to a problem: one on sketches if that will do, and otherwise one for rounds."""

from dataclasses import fields, replace
from typing import Any

import dask
import numpy as np

from ..._inputs.arrays import is_dask, pandas_index
from ..._inputs.matrix import Matrix
from ..._inputs.row_order import require_one_order
from ..._inputs.rows import Rows
from ..._support.executors import is_dask_client, large_graphs_allowed
from ..._support.types import Ints
from ...r.stream import Stream
from ..arguments import Arguments, FoldArguments, in_scope, read_arguments
from ..cv.folds import Folds, given_folds, random_folds
from ..cv.run import Plan
from ..likelihoods import read_family
from ..problem import Problem
from .blocks import Blocks, concatenate, is_array, read_blocks, reduce_tree, rows_between
from .holding import HeldData
from .problem import SketchedProblem
from .questions import Labelled
from .sketch import Sketch
from .spread import AbsentMatrix, SpreadProblem
from .tasks import Sketches, merge_blocks, require_room, sketch_block

_IN_MEMORY = "needs the data in memory: pass x.compute() if it fits"


def read_problem(x: Any, y: Any, given: Arguments) -> Problem:
    """For `glmnet`."""
    source = _Source(x, y, given)
    source.require_room(1)
    if not source.suits_sketches:
        return source.spread(None)[0]
    return source.sketched(list(source.reduce(None)[0].values()))


def read_folds(
    x: Any, y: Any, given: Arguments, own: FoldArguments, stream: Stream
) -> tuple[Problem, Folds, Plan]:
    """For `cv_glmnet`. The folds' `rows` are those of the problem, and `foldid` is the data's."""
    foldid, executor = own["foldid"], own["executor"]
    source = _Source(x, y, given, foldid, executor if is_dask_client(executor) else None)
    rows, folds, sketches = Rows(source.row_count), None, None
    if foldid is None:
        folds = random_folds(own["nfolds"], source.row_count, stream)
    elif not is_dask(foldid):
        folds = given_folds(foldid, rows)
    source.require_room(1 if folds is None else len(folds.rows))

    if (
        source.suits_sketches
        and own["grouped"]
        and not own["keep"]
        and own["type_measure"] != "mae"
    ):
        if folds is None:
            sketches, labels = source.reduce(source.arguments["foldid"])
            folds = given_folds(labels, rows)
        if source.row_count >= 3 * (len(folds.rows) + folds.empty):
            if sketches is None:
                parts = source.by_fold(_indexed_like(foldid, _codes(folds, rows.count)))
            else:
                parts = [sketches[label] for label in folds.labels]
            problem = source.sketched(parts)
            return problem, folds._replace(rows=_places(parts)), Plan.read(problem, folds, own)
    spread, folds = source.spread(folds)
    assert folds is not None
    return spread, folds, Plan.read(spread, folds, own)


def _codes(folds: Folds | None, row_count: int) -> Ints:
    """Each row's fold, from 0."""
    members = [] if folds is None else folds.rows
    codes = np.zeros(row_count, np.min_scalar_type(-len(members) - 1))
    for code, rows in enumerate(members):
        codes[rows] = code
    return codes


def _places(parts: list[Sketch]) -> list[Ints]:
    """Where each lies, once they are stacked."""
    ends = np.cumsum([len(part.rows) for part in parts])
    return list(np.split(np.arange(ends[-1], dtype=np.int32), ends[:-1]))


def _stand_in(x: Any, given: Arguments) -> Problem:
    """A gaussian problem on three empty rows, which checks the options before any data is read."""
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
    plain = given | {"family": "gaussian", "weights": None, "offset": None}
    return replace(
        Problem.read(Matrix(np.zeros((3, width)), names), np.zeros(3), plain), given=given
    )


def _indexed_like(value: Any, numbers: Any) -> Any:
    """With the pandas index of `value`, if it has one, for the workers to hold against x's."""
    if (index := pandas_index(value)) is None:
        return numbers
    import pandas as pd

    return pd.Series(numbers, index)


class _Source:
    """x in blocks, with the arguments over its rows."""

    def __init__(
        self, x: Any, y: Any, given: Arguments, foldid: Any = None, client: Any = None
    ) -> None:
        self.likelihood = read_family(given)
        if self.likelihood.name in ("cox", "mgaussian"):
            raise ValueError(f"x is Dask data, but family={self.likelihood.name!r} {_IN_MEMORY}")
        self.stand_in, self.client = _stand_in(x, given), client
        named = {"y": y, "weights": given["weights"], "offset": given["offset"], "foldid": foldid}
        require_one_order({"x": x, **named})
        lazy = {name: each for name, each in named.items() if is_dask(each)}
        self.arguments: dict[str, Any] = read_blocks({"x": x, **lazy}, client)
        self.row_count: int = self.arguments["x"].row_count
        self.width = self.stand_in.x.shape[1]
        if self.row_count < 2:
            raise ValueError(f"x needs at least 2 rows, but has {self.row_count}")
        for name, value in named.items():
            if value is not None or name == "y":
                shape = (self.arguments[name].row_count,) if name in lazy else np.shape(value)
                Rows(self.row_count).check((), shape, name)
                self.arguments.setdefault(name, value)

    @property
    def suits_sketches(self) -> bool:
        """They are of y less its offset."""
        version, has_offset = self.likelihood.version, "offset" in self.arguments
        needs_y = has_offset and version.null_deviance_ignores_offset
        return self.likelihood.is_least_squares and not needs_y

    def require_room(self, fold_count: int) -> None:
        """The other families form the products of their strong sets alone."""
        if self.likelihood.is_least_squares:
            require_room(self.row_count, self.width, fold_count)
        elif self.likelihood.name == "glm":
            require_room(self.width * (fold_count + 1), self.width, fold_count)

    def reduce(self, foldid: Any) -> tuple[Sketches, Any]:
        """One pass. A Dask `foldid` is also returned, as it was in that same pass."""
        arguments = [*map(self._for_sketches, ("x", "y", "weights", "offset")), foldid]
        ends = self.arguments["x"].ends
        tasks, labels = [], []
        for start, stop in zip([0, *ends], ends, strict=False):
            if start < stop:
                pieces = [rows_between(each, start, stop) for each in arguments]
                tasks.append(dask.delayed(sketch_block)(start, *pieces))
                labels += pieces[-1:] if isinstance(foldid, Blocks) else []
        tasks = reduce_tree(merge_blocks, tasks)
        with large_graphs_allowed():
            sketches, labels = dask.compute(tasks, labels, scheduler=self.client)
        return merge_blocks(*sketches), concatenate(labels) if labels else None

    def _for_sketches(self, name: str) -> Any:
        value = self.arguments.get(name)
        if value is None or isinstance(value, Blocks):
            return value
        return _indexed_like(value, Rows(self.row_count).vector(value, name))

    def by_fold(self, codes: Any) -> list[Sketch]:
        return [part for _, part in sorted(self.reduce(codes)[0].items())]

    def sketched(self, parts: list[Sketch]) -> SketchedProblem:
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
        given = read_arguments({**stand_in.given, **flags})
        parts_of_problem = stand_in.likelihood, response, stand_in.options, given, None
        return SketchedProblem(matrix, *parts_of_problem, shift, self.row_count)

    def spread(self, folds: Folds | None) -> tuple[SpreadProblem, Folds | None]:
        """Brings all but x here, where it is read as it would be with x in memory."""
        sent = {
            name: each
            if isinstance(each, Blocks)
            else _indexed_like(each, np.zeros(len(each), "b"))
            for name, each in self.arguments.items()
            if isinstance(each, Blocks) or pandas_index(each) is not None
        }
        data = HeldData(sent, self.width, self.client)
        try:
            return self._spread(data, folds)
        except BaseException:
            data.release()
            raise

    def _spread(self, data: HeldData, folds: Folds | None) -> tuple[SpreadProblem, Folds | None]:
        factor, free = self.stand_in.options.penalty_factor, np.zeros(0, int)
        if factor is not None and self.likelihood.name == "glm":
            free = np.flatnonzero(factor == 0)
        gathered, columns = data.survey(free)
        here = self.arguments = self.arguments | gathered | {"x": data.blocks}
        if "foldid" in gathered:
            folds = given_folds(here["foldid"], Rows(self.row_count))
        blank = np.broadcast_to(0.0, (self.row_count, self.width))
        x = AbsentMatrix(blank, self.stand_in.x.names, free=free, free_values=columns)
        given = self.stand_in.given | {"weights": here.get("weights"), "offset": here.get("offset")}
        read = Problem.read(x, here["y"], given)
        problem = SpreadProblem(
            **{each.name: getattr(read, each.name) for each in fields(read)}, data=data
        )
        codes = _codes(folds, self.row_count)
        data.label(Labelled(read.response, codes))
        if self.likelihood.is_least_squares:
            parts = self.by_fold(codes)
            problem.sketched, problem.sketch_rows = self.sketched(parts), _places(parts)
        return problem, folds
