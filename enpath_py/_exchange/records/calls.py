"""What a record holds of one call."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..._api.fronts import cv_glmnet, glmnet
from ..._api.paths import relax_glmnet
from ..._api.unpenalised import big_glm
from ..._fitting.arguments import TABLE
from ..._fitting.cv.folds import random_folds
from ..._support.read_only import ReadOnlyArrays
from ..._support.types import Ints
from ...cv_fit import CvFit
from ...fit import GlmnetFit
from ...r.stream import Stream
from .slips.stream import is_ours

Result = GlmnetFit | CvFit
FUNCTIONS: dict[str, Any] = {
    "glmnet": glmnet,
    "cv.glmnet": cv_glmnet,
    "relax.glmnet": relax_glmnet,
    "bigGlm": big_glm,
}


@dataclass(frozen=True, eq=False)
class Training:
    """The call of caret's `train` that some recorded calls were made for."""

    x: Any  # before any pre-processing; None if train was given a recipe
    columns: tuple[Any, ...] | None
    state: Ints | None
    settings: Mapping[str, Any]  # by our names
    resamples: list[Ints]  # the rows that each was fitted to
    was_given_resamples: bool
    results: pd.DataFrame
    best: dict[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class RecordedCall(ReadOnlyArrays):
    """One call of `glmnet`, `cv.glmnet`, `relax.glmnet` or `bigGlm` that an R script made.

    Attributes
    ----------
    function : str
        R's name for it.
    text : str
        The call as the script wrote it. If a package made it, the script's call of that package.
    package : str or None
        The package that made it, if the script did not.
    arguments : dict
        x, y and every other argument that was given, by our names and with positions from 0.
        `control` has whatever `glmnet.control` had changed.
    ignored : tuple of str
        The arguments that R ignored, since glmnet has none of that name.
    state, state_after : ndarray or None
        R's `.Random.seed` once the arguments were evaluated, and after the call. None if there
        was none. `ep.r.set_state` takes them.
    kind : tuple of str
        R's `RNGkind()`.
    folds : ndarray or None
        For `cv.glmnet`: each row's fold, whether it was given or drawn.
    result : GlmnetFit or CvFit or None
        R's result.
    error : str or None
        Why there is no result.
    warnings : tuple of str
    version, r_version : str
        Of glmnet and of R.
    reference : str
        `version`, or our latest if it is a release that we do not know.
    seconds : float
        The time that R took.
    position : int
        Its place in the record, from 0.
    """

    function: str
    text: str
    package: str | None
    arguments: dict[str, Any]
    ignored: tuple[str, ...]
    state: Ints | None
    state_after: Ints | None
    kind: tuple[str, ...]
    folds: Ints | None
    result: Result | None
    error: str | None
    warnings: tuple[str, ...]
    version: str
    r_version: str
    reference: str
    seconds: float
    position: int
    path: str  # of the record
    columns: tuple[Any, ...] | None  # a sparse x cannot hold its own
    unused: tuple[str, ...]  # arguments that were given, but that R never evaluated
    has_stopped: bool  # whether `error` is R's own
    training: Training | None = field(default=None)

    @property
    def name(self) -> str:
        """In code and in messages."""
        return f"calls[{self.position}]"

    @cached_property
    def is_drawn_from_state(self) -> bool:
        """Whether R drew the folds, and `ep.r` draws the same from `state`."""
        if self.folds is None or "foldid" in self.arguments or not is_ours(self.state):
            return False
        assert self.state is not None
        stream = Stream(0)
        stream.set_state(self.state)
        nfolds = self.arguments.get("nfolds", TABLE["nfolds"].default)
        return np.array_equal(random_folds(nfolds, len(self.folds), stream).foldid, self.folds)

    def code(self) -> str:
        """Python that makes this fit from the record, as a start for a port."""
        from .code import code_of

        return code_of(self)

    def __repr__(self) -> str:
        return f"{self.name}: {printable(self.text)}"


def printable(text: str) -> str:
    """On one line, and without control characters."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
