"""What the rest of the package needs to know about a family."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from ..._core.fit import CoreProblem
from ..._core.path import Path
from ..._inputs.matrix import Matrix
from ..._inputs.rows import Rows
from ..._support.types import Bools, Floats, Ints
from ...r.stream import Stream
from ..arguments import Arguments
from ..options import Options
from ..versions import DEFAULT, Version, version_of


@dataclass(slots=True)
class Response:
    """The checked y with its weights and offset. A channel is a class or a response."""

    y: Floats  # channels by rows
    weights: Floats | None
    offset: Floats | None  # channels by rows
    labels: np.ndarray[Any, Any] | None = None  # of the classes or responses


class Scored(NamedTuple):
    """Rows to score some models on."""

    response: Response  # of all the rows
    rows: Ints
    weights: Floats  # of these rows
    link: Floats  # these rows by channels by models, with the offset
    link_without_offset: Callable[[Ints], Floats]  # for any rows
    ungrouped: bool  # a loss has its standard error taken over rows, not folds


@dataclass(frozen=True)
class Measure:
    """A measure is either a loss for each row, or a score for a set of rows as a whole."""

    label: str
    # From y (rows by channels by 1) and the link, to rows by models.
    loss: Callable[[Floats, Floats], Floats] | None = None
    # To a value for each model, and the weight of this set among the folds.
    score: Callable[[Scored], tuple[Floats, float]] | None = None
    larger_is_better: bool = False
    # In place of `score`, if it draws from R's stream. R does that after all the fits.
    drawn: Callable[[Scored], "DrawnScore"] | None = None


# From the stream, and which of the models to score, to what `Measure.score` gives.
DrawnScore = Callable[[Stream, Bools], tuple[Floats, float]]


@dataclass(frozen=True)
class Likelihood(ABC):
    """A family with its own options. It holds no data, and a fit keeps it."""

    name: ClassVar[str]
    r_class: ClassVar[str | None] = None  # of R's fits, if R has the family
    task: ClassVar[Literal["regression", "classes", "survival"]] = "regression"
    is_least_squares: ClassVar[bool] = False
    has_channels: ClassVar[bool] = False  # results have an axis for classes or responses
    has_intercept: ClassVar[bool] = True
    # An unpenalised fit that runs out of passes gives its last iterate, and not the empty model.
    keeps_unfinished: ClassVar[bool] = True
    # The path ends when its gain, by this rule, is below fdev times the multiple.
    gain_rule: ClassVar[str] = "absolute"
    gain_multiple: ClassVar[float] = 1

    version: Version = field(default=DEFAULT, kw_only=True)

    @classmethod
    def of(cls, given: Arguments) -> "Likelihood":
        """With the arguments that are this family's own."""
        return cls(version=version_of(given["reference"]))

    @property
    def title(self) -> str:
        """For a result's repr."""
        digits = (
            "" if self.version.name is None else f" with the digits of glmnet {self.version.name}"
        )
        return f"{self.family}{digits}"

    @property
    def r_family(self) -> Any:
        """As R's glmnet takes it. A family that R lacks can give a family object that is alike."""
        if self.r_class is None:
            raise ValueError(f"R's glmnet has no family like {self.family!r}")
        return self.family

    @property
    def has_classes(self) -> bool:
        return self.task == "classes"

    @property
    def family(self) -> Any:
        """As users pass it to `glmnet`."""
        return self.name

    @property
    def selects_by_channel(self) -> bool:
        """Whether each class has its own set of variables."""
        return False

    @abstractmethod
    def read(self, y: Any, weights: Floats | None, offset: Any, rows: Rows) -> Response:
        """Checks y and the offset. `rows` checks their lengths and labels."""

    def stratified(self, response: Response, strata: Any, rows: Rows) -> Response:
        raise ValueError("strata is only for family='cox'")

    def for_data(self, x: Matrix, response: Response) -> "Likelihood":
        """The likelihood that fits data of this kind."""
        return self

    @abstractmethod
    def mean(self, link: Floats) -> Floats:
        """The inverse link, on rows by channels by models."""

    @abstractmethod
    def score(self, response: Response, weights: Floats, link: Floats) -> Floats:
        """Minus the derivative of half the weighted deviance by the link, in NumPy alone.

        `audit` checks the core by it. Both arrays are rows by channels by models.
        """

    def penalty_units(self, response: Response, options: Options, weights: Floats) -> "Units":
        """`weights` sum to 1."""
        return Units(np.ones(len(response.y)), 1.0)

    @abstractmethod
    def measures(self) -> Mapping[str, Measure]:
        """By `type_measure`, with the default first."""

    def choose_measure(self, name: str, grouped: bool, fold_rows: float) -> tuple[str, bool]:
        """Lets a family overrule `type_measure` or `grouped` when the folds are small."""
        return name, grouped

    def read_offset(self, offset: Any, channels: int, rows: Rows, name: str) -> Floats | None:
        if offset is None:
            return None
        table = rows.table(offset, name)
        if table.shape[1] != channels:
            raise ValueError(f"{name} must have {channels} column(s), but has {table.shape[1]}")
        return np.ascontiguousarray(table.T)

    def design_options(self, response: Response, options: Options) -> dict[str, Any]:
        """Keywords for `Design.open`."""
        return {"centring": "yes" if options.intercept else "no"}

    def core_problem(
        self, response: Response, options: Options, training: "Training"
    ) -> CoreProblem:
        """Also the place to refuse training rows that cannot be fitted."""
        return CoreProblem(self.name, len(response.y), response.y, response.offset)

    def refuse_if_old_and_sparse(self, training: "Training", what: str) -> None:
        if self.version.sparse_solvers_differ and training.x.is_sparse:
            raise ValueError(
                f"we cannot give glmnet {self.version.name}'s digits for {what} on sparse x, "
                "which are not its dense ones; pass x.toarray() for those"
            )

    def lambda_step(self, ratio: float, options: Options) -> float:
        exponent = 1 / max(1, options.nlambda - 1)
        if self.name in self.version.single_precision:
            exponent = float(np.float32(exponent))
        return float(max(ratio, options.control["eps"]) ** exponent)

    def adjust_settings(self, settings: dict[str, Any], options: Options) -> None:  # noqa: B027
        """Changes the core's settings where this family departs from the others."""

    def finish(
        self, path: Path, response: Response, options: Options, training: "Training"
    ) -> Path:
        """The core's path, as R reports it."""
        return path

    def counted(self, path: Path) -> Ints:
        """Cross-validation's `nzero`."""
        return path.df

    def kept(self, link: Floats, link_without_offset: Callable[[], Floats], measure: str) -> Floats:
        """What cross-validation keeps of the held-out rows, as `fit_preval`."""
        return link if self.has_intercept else link_without_offset()

    def overflows_in_r(self, scored: Scored) -> bool:
        """Whether only a version that keeps R's faults scores these rows as R does."""
        return False

    def scoring_notes(self, scored: Scored) -> tuple[str, ...]:
        """Warnings of R's faults, where this version keeps them in scoring these rows."""
        return ()

    def classify(self, link: Floats) -> Ints:
        """The predicted class, rows by models."""
        raise ValueError(f"type='class' needs a binomial or multinomial fit, not {self.name}")


def canonical_score(
    likelihood: Likelihood, response: Response, weights: Floats, link: Floats
) -> Floats:
    """`Likelihood.score`, for a family with its canonical link."""
    return weights[:, None, None] * (response.y.T[:, :, None] - likelihood.mean(link))


class Units(NamedTuple):
    """What a family divides by before it applies the penalty."""

    y: Floats  # for each channel
    ridge: float


class Training(NamedTuple):
    """What one fit sees, which in a fold is less than the whole."""

    x: Matrix  # all the rows
    left_out: Ints | None
    excluded: Bools | None

    def weights(self, response: Response) -> Floats:
        """A new array over all the rows, with 0 for those left out."""
        given = response.weights
        weights = np.ones(response.y.shape[1]) if given is None else given.copy()
        if self.left_out is not None:
            weights[self.left_out] = 0
        return weights
