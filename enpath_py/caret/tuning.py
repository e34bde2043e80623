"""The candidates, their scores over the resamples, and the choice among them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .._fitting.arguments import MOST_LAMBDAS, read_arguments
from .._fitting.cv.run import Shared
from .._fitting.cv.scoring import _exact_sum
from .._fitting.problem import Problem
from .._inputs.arrays import as_pandas, is_pandas, penalties
from .._support import scalars
from .._support.threads import Work
from .._support.types import Floats
from ..r.stream import Stream
from .control import TrainControl
from .outcome import Outcome

MOST_LENGTH = 1000
_TOLERANCE = 1.5  # per cent


class Grid(NamedTuple):
    """Distinct candidates, by increasing alpha and then lambda, as caret's results are."""

    alpha: Floats
    lambda_: Floats

    @classmethod
    def of(cls, alpha: Floats, lambda_: Floats) -> "Grid":
        order = np.lexsort((lambda_, alpha))
        alpha, lambda_ = alpha[order], lambda_[order]
        is_new = np.r_[True, (np.diff(alpha) != 0) | (np.diff(lambda_) != 0)]
        return cls(alpha[is_new], lambda_[is_new])

    @classmethod
    def crossed(cls, alpha: Floats, lambda_: Floats) -> "Grid":
        if len(alpha) * len(lambda_) > MOST_LENGTH**2:
            raise ValueError(f"a grid may have at most {MOST_LENGTH**2:,} candidates")
        return cls.of(np.repeat(alpha, len(lambda_)), np.tile(lambda_, len(alpha)))

    @classmethod
    def random(cls, length: int, stream: Stream) -> "Grid":
        return cls.of(stream.runif(length), 2 ** stream.runif(length, -10, 3))

    @classmethod
    def read(cls, table: Any) -> "Grid":
        """A frame lists the candidates. A dict is crossed, as by R's `expand.grid`."""
        table = as_pandas(table)
        if not (isinstance(table, Mapping) or is_pandas(table, "DataFrame")):
            raise TypeError(f"tune_grid must be a dict or a DataFrame, not {table!r:.60}")
        names = {str(name).strip("._"): name for name in table}
        if sorted(names) != ["alpha", "lambda"] or len(names) != len([*table]):
            raise ValueError(f"tune_grid must have the columns alpha and lambda, not {[*table]}")
        alpha, lambda_ = (
            penalties(table[names[name]], f"{name} in tune_grid", 10 * MOST_LAMBDAS)
            for name in ("alpha", "lambda")
        )
        if alpha.max() > 1:
            raise ValueError(f"alpha in tune_grid must be between 0 and 1, not {alpha.max()}")
        return (cls.crossed if isinstance(table, Mapping) else cls.of)(alpha, lambda_)

    def by_alpha(self) -> list[tuple[float, Floats]]:
        alphas, starts = np.unique(self.alpha, return_index=True)
        return list(zip(alphas.tolist(), np.split(self.lambda_, starts[1:]), strict=True))


def mean_and_sd(scores: Floats) -> tuple[Floats, Floats]:
    """Over the first axis, without the missing. Accuracies tie often, so the mean is exact."""
    present = ~np.isnan(scores)
    count = present.sum(axis=0)
    with np.errstate(all="ignore"):
        mean = np.where(present, scores, 0).sum(axis=0) / count
        terms = np.concatenate([np.where(present, scores, 0), np.where(present, -mean, 0)])
        mean = np.where(np.isfinite(mean), mean + _exact_sum(terms) / count, mean)
        squares = np.square(np.where(present, scores - mean, 0)).sum(axis=0)
        return mean, np.sqrt(squares / np.where(count > 1, count - 1, np.nan))


def select(grid: Grid, rule: str, mean: Floats, error: Floats, maximize: bool) -> int:
    """The first candidate that the rule allows, in caret's order from simple to complex."""
    order = np.lexsort((grid.alpha, -grid.lambda_))
    loss = (-mean if maximize else mean)[order]
    best = int(np.nanargmin(loss))
    with np.errstate(all="ignore"):
        allowed = loss == loss[best]
        if rule == "oneSE":
            allowed |= loss <= loss[best] + error[order[best]]
        elif rule == "tolerance":
            allowed |= (loss - loss[best]) / abs(loss[best]) * 100 < _TOLERANCE
    return int(order[allowed.argmax()])


def read_grid(table: Any, length: Any, control: TrainControl) -> tuple[Grid | None, int]:
    if length is None:
        length = 1 if control.method == "none" else 3
    length = scalars.count(length, "tune_length", 1, MOST_LENGTH)
    grid = None if table is None else Grid.read(table)
    if control.method == "none" and (length if grid is None else len(grid.alpha)) > 1:
        raise ValueError("method 'none' cannot choose, so the grid must have one candidate")
    return grid, length


def default_grid(shared: Shared, y: Outcome, length: int, work: Work) -> Grid:
    """The inner points of a short path, for which caret drops the weights and other arguments."""
    problem, design = shared
    arguments = {"family": y.family, "alpha": 0.5, "nlambda": length + 2}
    given = read_arguments({**arguments, "reference": problem.given["reference"]})
    plain = Problem.read(problem.x, problem.given_y, given)
    options = problem.options
    alike = options.standardize and options.intercept and problem.response.weights is None
    if not (alike and plain.likelihood == problem.likelihood):
        design = plain.open_design(work)
    lambdas = plain.fit(design, work).lambda_[1:-1]
    if not len(lambdas):
        raise ValueError("the path is too short to give a grid; pass tune_grid")
    return Grid.crossed(np.linspace(0.1, 1, length), lambdas)
