"""Fitting and scoring every candidate on one resample."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._core.design import Design
from .._core.interpolation import Regridded
from .._core.path import Path
from .._fitting.cv.run import Shared, with_alpha
from .._fitting.likelihoods.classes import ClassResponse
from .._fitting.options import read_options
from .._fitting.problem import Problem
from .._inputs.matrix import Matrix
from .._support.threads import Work
from .._support.types import Floats, Ints
from .._support.warnings import warn
from .control import TrainControl
from .metrics import Predicted, Scores, Summary, choose_summary
from .model import class_chances
from .outcome import Outcome
from .preprocess import PreProcess, kept_columns, learn
from .resamples import Resample
from .tuning import Grid

_RIDGE_ALPHA = 1e-3  # below this, a path starts where it would for this alpha


class Held(NamedTuple):
    """What one resample gave. It has no rows if it could not be fitted, or left none to score."""

    rows: Ints
    scores: Scores | None = None
    predicted: Predicted | None = None
    note: str | None = None  # a convergence warning
    failure: str | None = None


@dataclass(frozen=True, slots=True)
class Job:
    """What the resamples share, beside the problem on the preprocessed whole."""

    y: Outcome
    settings: list[tuple[float, Floats]]  # each alpha, with its lambdas increasing
    summary: Summary | None  # None if the rows are scored together afterwards
    class_probs: bool
    keep: bool
    links_as_means: bool  # caret's fault, for a numeric y whose link is not the identity
    # Only if the preprocessing of a resample could matter:
    raw: Matrix | None
    pre_process: PreProcess | None
    cuts: dict[str, float]
    affine_matters: bool

    def run(self, shared: Shared, resample: Resample, work: Work) -> Held:
        counts = resample.counts(len(self.y.values))
        scored = np.flatnonzero(counts == 0) if resample.scored is None else resample.scored
        if not len(scored):
            return Held(scored)
        try:
            self._require_classes(counts)
            problem, design, new = self._open(shared, counts, scored, work)
            link, note = self._links(problem, design, int(counts.sum()), new, work)
        except ValueError as error:
            return Held(scored[:0], failure=str(error))
        with np.errstate(all="ignore"):
            predicted = self._predict(problem, link)
            truth = Outcome(self.y.values[scored], self.y.levels)
            scores = self.summary and self.summary(truth, predicted)
        return Held(scored, scores, predicted if self.keep else None, note)

    def _require_classes(self, counts: Ints) -> None:
        if self.y.levels is not None:
            sizes = np.bincount(self.y.values, counts, len(self.y.levels))
            if sizes.min() < 2:
                label = self.y.levels.tolist()[sizes.argmin()]
                raise ValueError(f"class {label!r} has {sizes.min():.0f} row(s), and needs 2")

    def _open(
        self, shared: Shared, counts: Ints, scored: Ints, work: Work
    ) -> tuple[Problem, Design, Matrix]:
        """The resample's problem and design, and the rows to score."""
        problem, whole = shared
        x = problem.x
        if self.raw is not None and self.pre_process is not None:
            steps, repeated = self.pre_process.steps, np.repeat(np.arange(len(counts)), counts)
            own = self.raw.values[repeated]
            if self.affine_matters or not np.array_equal(
                kept_columns(own, steps, self.cuts), self.pre_process.kept
            ):
                learnt = learn(own, steps, self.cuts)
                if problem.options.exclude_function is None:
                    own = self.raw.values[counts > 0]
                matrix = Matrix(learnt.apply(own), learnt.names(self.raw.names))
                new = Matrix(learnt.apply(self.raw.values[scored]))
                new.require_finite("x")
                options = read_options(problem.given, matrix)
                problem = _on_rows(replace(problem, options=options), counts, matrix)
                return problem, problem.open_design(work), new
        new = Matrix(_rows(x, scored))
        if counts.max() == 1:
            left_out = np.flatnonzero(counts == 0)
            return problem.with_exclusions(left_out), whole.without(left_out, work), new
        problem = _on_rows(problem, counts)
        return problem, problem.open_design(work), new

    def _links(
        self, problem: Problem, design: Design, size: int, new: Matrix, work: Work
    ) -> tuple[Floats, str | None]:
        """Rows by channels by candidates."""
        if problem.options.lambda_min_ratio is None:  # R counts a repeated row each time
            ratio = 0.01 if size < problem.x.shape[1] else 1e-4
            problem = replace(problem, options=replace(problem.options, lambda_min_ratio=ratio))
        links = []
        notes: list[str] = []
        # One path's first penalties give those of the others, and so how far each must go.
        start = None if problem.is_small else _start(problem, design, self.settings[0][0], work)
        for alpha, lambdas in self.settings:
            path = _path_down_to(with_alpha(problem, alpha), design, lambdas[0], start, work)
            start = start or _Start.of(path, alpha, problem)
            links.append(
                Regridded.at_penalties(path.lambda_, path.models, lambdas).links(new, work)
            )
            notes += path.notes
        return np.concatenate(links, axis=2), notes[0] if notes else None

    def _predict(self, problem: Problem, link: Floats) -> Predicted:
        likelihood = problem.likelihood
        if self.y.levels is not None:
            chances = class_chances(likelihood, link) if self.class_probs else None
            return Predicted(likelihood.classify(link), chances)
        means = likelihood.mean(link)[:, 0]
        if self.links_as_means:
            largest = np.cumsum([len(lambdas) for _, lambdas in self.settings]) - 1
            link[:, 0, largest] = means[:, largest]
            means = link[:, 0]
        return Predicted(means, None)


class _Start(NamedTuple):
    second: float  # a path's second penalty, times its alpha
    step: float  # from one penalty to the next

    @classmethod
    def of(cls, path: Path, alpha: float, problem: Problem) -> "_Start | None":
        if problem.options.lambda_ is not None or len(path.lambda_) < 3:
            return None
        second, third = path.lambda_[1:3].tolist()
        return (
            cls(second * max(alpha, _RIDGE_ALPHA), third / second) if second > third > 0 else None
        )


def _start(problem: Problem, design: Design, alpha: float, work: Work) -> _Start | None:
    if problem.options.lambda_ is not None or problem.options.nlambda <= 3:
        return None
    return _Start.of(with_alpha(problem, alpha).fit(design, work, nlambda=3), alpha, problem)


def _path_down_to(
    problem: Problem, design: Design, least: float, start: _Start | None, work: Work
) -> Path:
    """No point depends on those after it, so the costly end of a path is fitted only if read."""
    if start is not None and least > 0:
        second = start.second / max(problem.options.alpha, _RIDGE_ALPHA)
        steps = (math.log(least) - math.log(second)) / math.log(start.step)
        points = max(3, 2 + math.ceil(steps + 1e-6))
        if points < problem.options.nlambda:
            path = problem.fit(design, work, nlambda=points)
            if len(path.lambda_) < points or path.lambda_[-1] <= least:
                return path
    return problem.fit(design, work)


def _rows(x: Matrix, rows: Ints) -> Any:
    taken = x.values[rows]
    if x.is_sparse:
        taken.sort_indices()
    return taken


def _on_rows(problem: Problem, counts: Ints, x: Matrix | None = None) -> Problem:
    """A row that repeats appears once, with more weight, unless an `exclude` function looks."""
    rows = np.flatnonzero(counts)
    weights: Floats | None = counts[rows].astype(float) if counts.max() > 1 else None
    if problem.options.exclude_function is not None:
        rows, weights = np.repeat(rows, counts[rows]), None
    response = problem.response
    if response.weights is not None:
        weights = response.weights[rows] * (1 if weights is None else weights)
    response = replace(response, y=response.y.take(rows, axis=1), weights=weights)
    if isinstance(response, ClassResponse):
        response.codes = None  # the classes were counted with their repeats
    return replace(
        problem,
        x=x or Matrix(_rows(problem.x, rows), problem.x.names),
        response=response,
        given=problem.given | {"weights": weights},
        given_y=np.asarray(problem.given_y)[rows],
    ).with_exclusions(None)


def plan_job(
    problem: Problem,
    raw: Matrix,
    learnt: PreProcess | None,
    y: Outcome,
    grid: Grid,
    control: TrainControl,
) -> Job:
    options, steps = problem.options, () if learnt is None else learnt.steps
    # glmnet centres and scales each resample itself, which usually makes caret's doing so idle.
    limits = np.r_[0 if options.lower is None else np.r_[options.lower, options.upper]]
    is_bounded = np.isfinite(limits[limits != 0]).any()
    relearns = bool(steps) and bool(
        ("center" in steps and not options.intercept)
        or ("scale" in steps and (is_bounded or not options.standardize))
        or options.exclude_function is not None
        or ("medianImpute" in steps and np.isnan(raw.values).any())
    )
    settings, pooled = grid.by_alpha(), control.method == "LOOCV"
    has_link = y.levels is None and problem.likelihood.mean(np.full((1, 1, 1), 2.0)).item() != 2
    keeps_faults = problem.likelihood.version.keeps_faults
    if has_link and not keeps_faults and len(settings) < len(grid.alpha):
        warn(
            "with this family caret scores all but the largest lambda on the scale of the link, "
            "and these results score means; pass reference='5.0' for caret's numbers"
        )
    return Job(
        y,
        settings,
        None if pooled else choose_summary(control, y),
        control.class_probs,
        pooled or control.save_predictions != "none",
        has_link and keeps_faults,
        raw if relearns or "zv" in steps or "nzv" in steps else None,
        learnt,
        control.pre_proc_options,
        relearns,
    )
