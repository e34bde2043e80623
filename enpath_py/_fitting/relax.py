"""Unpenalised refits on the variables that a path selects, and their blend with it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._core.design import Design
from .._core.fit import EmptyModelError
from .._core.interpolation import mix
from .._core.path import Models, Path
from .._inputs.arrays import penalties
from .._support.threads import Work
from .._support.types import Bools, Floats, Ints
from .problem import Problem

_LEAST_GAMMA = 1e-5  # R's, so published "fully relaxed" numbers keep this much of the lasso


@dataclass(frozen=True, slots=True)
class Refits:
    path: Path  # over the same columns as the penalised path
    points: Ints  # the points of the penalised path that have a refit


def read_gamma(gamma: Any) -> Floats:
    values = penalties(gamma, "gamma")
    if values.max() > 1:
        raise ValueError(f"gamma must be between 0 and 1, not {values.max():g}")
    return values


def fit_unpenalised(
    problem: Problem, design: Design, work: Work, approach: Any = (), sharing_fits: int = 1
) -> Path:
    """The ordinary solver at lambda 0, as the last point after the penalties `approach`."""
    lambda_ = np.append(approach, 0.0)
    problem = replace(
        problem, options=replace(problem.options, lambda_=lambda_, nlambda=len(lambda_))
    )
    keep = problem.likelihood.keeps_unfinished
    return problem.fit(design, work, keep_unfinished=keep, sharing_fits=sharing_fits)


def refit(problem: Problem, design: Design, path: Path, work: Work) -> Refits:
    models = path.models
    selected = (models.coefficients != 0).any(axis=0)
    maxp = design.row_count - 3 if problem.given["maxp"] is None else problem.given["maxp"]
    points = np.flatnonzero(path.df <= maxp)
    if len(points) == 0:
        raise ValueError(f"nothing can be relaxed: every model has more than maxp={maxp} variables")
    places: dict[bytes, list[int]] = {}
    for place, point in enumerate(points):
        if path.df[point]:
            places.setdefault(selected[point].tobytes(), []).append(place)

    def fit_set(members: list[int], share: Work) -> Path | None:
        excluded: Bools = np.ones(problem.x.shape[1], dtype=bool)
        excluded[models.columns[selected[points[members[0]]]]] = False
        narrowed = replace(problem, options=replace(problem.options, excluded=excluded))
        approach = path.lambda_ if problem.given["path"] else ()
        try:
            return fit_unpenalised(narrowed, design, share, approach, len(places))
        except EmptyModelError:
            if problem.likelihood.keeps_unfinished:
                raise
            return None

    result = replace(
        path,
        lambda_=path.lambda_[points],
        models=models.take(points),
        dev_ratio=path.dev_ratio[points],
        df=path.df[points],
        unsolved_first=None,
    )
    notes: tuple[str, ...] = ()
    sets = list(places.values())
    for members, fitted in zip(sets, work.map(fit_set, sets, small=problem.is_small), strict=True):
        if fitted is None:
            result.models.coefficients[:, members] = result.dev_ratio[members] = 0
            notes = ("an unpenalised refit did not converge, so its coefficients are 0",)
            continue
        coefficients = np.zeros((len(models.intercepts), 1, len(models.columns)))
        at = np.searchsorted(models.columns, fitted.models.columns)
        coefficients[:, :, at] = fitted.models.coefficients[:, -1:]
        result.models.coefficients[:, members] = coefficients
        result.models.intercepts[:, members] = fitted.models.intercepts[:, -1:]
        result.dev_ratio[members] = fitted.dev_ratio[-1]
        if fitted.notes:
            notes = ("an unpenalised refit did not converge, and its last iterate is used",)
    return Refits(replace(result, notes=notes), points)


def blend(path: Path, refits: Refits | None, gamma: float) -> Models:
    """`gamma` of the penalised fit, and the rest from the last refit up to each point."""
    if refits is None or gamma == 1:
        return path.models
    every_point = np.arange(len(path.lambda_))
    latest = np.maximum(np.searchsorted(refits.points, every_point, side="right") - 1, 0)
    return mix(path.models, refits.path.models, latest, max(gamma, _LEAST_GAMMA))


def fit_and_relax(problem: Problem, design: Design, work: Work) -> tuple[Path, Refits | None]:
    path = problem.fit(design, work)
    return path, refit(problem, design, path, work) if problem.given["relax"] else None
