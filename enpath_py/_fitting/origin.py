"""What a fit is made of: its path, and what it remembers of the call."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._core.interpolation import interpolate
from .._core.path import Models, Path
from .._inputs.matrix import read_new_matrix
from .._support import scalars
from .._support.types import Floats
from .arguments import in_scope, read_arguments
from .likelihoods.base import Likelihood
from .problem import Problem
from .relax import Refits, blend


@dataclass(frozen=True, slots=True)
class Origin:
    """What a fit remembers of the call that made it. It holds none of the rows."""

    likelihood: Likelihood
    arguments: Mapping[str, Any]  # those of `glmnet`, but for the ones over rows
    row_arguments: tuple[str, ...]  # those that a refit must be given again
    shape: tuple[int, int]
    names: tuple[Any, ...] | None
    labels: np.ndarray[Any, Any] | None

    @classmethod
    def of(cls, problem: Problem) -> "Origin":
        arguments = {**problem.given, **problem.options.as_arguments(problem.given)}
        given = tuple(name for name in in_scope("rows") if arguments.pop(name) is not None)
        shape, labels = problem.data_shape, problem.response.labels
        return cls(problem.likelihood, arguments, given, shape, problem.x.names, labels)

    @property
    def has_one_penalty(self) -> bool:
        """Whether `lambda_` was one number, so that results have no axis for it."""
        return isinstance(self.arguments["lambda_"], float)

    def problem(self, purpose: str, x: Any = None, y: Any = None, **changes: Any) -> Problem:
        """The problem that was fitted, given its rows again."""
        given = {**self.arguments, **dict.fromkeys(in_scope("rows")), **changes, "x": x, "y": y}
        missing = [name for name in ("x", "y", *self.row_arguments) if given[name] is None]
        if missing:
            wanted = ", ".join(f"{name}=" for name in missing)
            if not set(missing) <= {"x", "y", *in_scope("rows")}:  # options that R did not keep
                purpose += " (whose options can also be stated in read_rds or from_r)"
            raise ValueError(f"{purpose} needs the data that was fitted: pass {wanted} again")
        matrix = read_new_matrix(x, self.names, self.shape[1], "x")
        if matrix.shape != self.shape:
            raise ValueError(f"x has {matrix.shape[0]} rows, but the fit had {self.shape[0]}")
        matrix.names = self.names
        return Problem.read(matrix, y, read_arguments(given)).with_exclusions(None)


class Parts(NamedTuple):
    """All of a fit, for tools to read. None of it can be changed."""

    origin: Origin
    path: Path
    refits: Refits | None = None

    def models(self, s: Floats | None = None, gamma: Any = 1) -> Models:
        """At the penalties `s`, or at those of the path."""
        share = scalars.number(gamma, "gamma", 0, 1)
        if share < 1 and self.refits is None:
            raise ValueError("gamma needs a relaxed fit; pass relax=True when fitting")
        blended = blend(self.path, self.refits, share)
        return blended if s is None else interpolate(self.path.lambda_, blended, s)
