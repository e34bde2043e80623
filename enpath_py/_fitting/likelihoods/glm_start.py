"""Where a family object's path starts: the null model, and a fit to the unpenalised columns."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._core.blas import one_blas_thread
from ..._core.design import Design, linear_predictors
from ..._core.fit import CoreProblem, CustomFamily, fit_path
from ..._inputs.arrays import is_sparse
from ..._inputs.matrix import read_matrix
from ..._support.threads import Work
from ..._support.types import Floats
from ...families import Family
from ..options import Options
from ..versions import Version
from .base import Response, Training
from .glm_rows import FamilyOnRows, Sample, State, kept_rows, spread

# The defaults of R's `glm`, whose stopping point shows in lambda max.
_GLM_TOLERANCE, _GLM_ITERATIONS, _RANK_TOLERANCE = 1e-8, 25, 1e-11
_MOST_HALVINGS = 50


def start_family(
    family: Family,
    response: Response,
    options: Options,
    training: Training,
    version: Version,
) -> FamilyOnRows:
    """In R the family sees rows of weight 0, so that an invalid mean in one holds back the fit."""
    count, weights = response.y.shape[1], training.weights(response)
    kept = kept_rows(weights, training.left_out, version.keeps_faults)
    offset = np.zeros(count) if response.offset is None else response.offset[0]
    as_given = Sample(family, response.y[0, kept], weights[kept], offset[kept])
    sample = replace(as_given, weights=as_given.weights / as_given.weights.sum())
    free = unpenalised_columns(options, training, kept, sample.weights > 0)
    if free is not None and version.starts_sparse_as_dense:
        free = _dense(free)
    if (thresh := version.sparse_start_thresh) is not None:
        options = replace(options, control={**options.control, "thresh": thresh})
    with np.errstate(all="ignore"):
        null = _null_model(sample, options.intercept)
        if free is not None and is_sparse(free):
            rows = FamilyOnRows(sample, slice(None), null.eta, 0 * null.eta, null.deviance)
            link = descend(free, rows, sample.weights, sample.offset, options, options.intercept)
            start = largest = sample.at(link + sample.offset)
        else:
            start = largest = _add_columns(sample, free, null, options.intercept)
            if options.lambda_ is None and (free is not None or response.offset is not None):
                # R finds lambda max from a second fit, with the weights as given.
                again = _null_model(as_given, options.intercept)
                largest = _add_columns(as_given, free, again, options.intercept)
            elif free is None and options.intercept and options.lambda_ is not None:
                # R starts from a `glm` of the intercept, which stops up to 1e-9 short of the mean.
                # That decides whether a variable enters at lambda max.
                start = _fit_glm(sample, np.ones((len(sample.y), 1)), null)
        score = sample.working(largest)[1]
    starts = spread(start.eta, kept, count), spread(score, kept, count)
    return FamilyOnRows(sample, kept, *starts, null.deviance, largest.eta)


def unpenalised_columns(options: Options, training: Training, kept: Any, weighed: Any) -> Any:
    """Those that vary, or None."""
    if options.penalty_factor is None:
        return None
    free = options.penalty_factor == 0
    if training.excluded is not None:
        free &= ~training.excluded
    if not free.any():
        return None
    columns = training.x.columns(np.flatnonzero(free))[kept]
    seen = columns[np.flatnonzero(weighed)]
    varying = np.flatnonzero(_dense(seen.max(axis=0)) > _dense(seen.min(axis=0)))
    return columns[:, varying] if len(varying) else None


def _dense(values: Any) -> Floats:
    return values.toarray() if is_sparse(values) else values


def _null_model(sample: Sample, intercept: bool) -> State:
    weights, offset = sample.weights, sample.offset
    if intercept:
        level = sample.family.linkfun(np.full(len(offset), np.average(sample.y, weights=weights)))
        seen = sample.y[weights > 0]
        if seen.min() == seen.max() and not (offset.any() and np.isfinite(level[0])):
            raise ValueError(f"y is constant (every value is {seen[0]:g}): nothing to explain")
        null = sample.at(level + (offset - np.average(offset, weights=weights)))
        if offset.any():
            null = _fit_glm(sample, np.ones((len(offset), 1)), null)
    else:
        null = sample.at(offset.copy())
    if not null.is_usable:
        cure = "check y and any offset," if intercept else "allow an intercept, pass an offset"
        raise ValueError(
            f"the null model has no valid mean for {sample.family}; {cure} or use another link"
        )
    return null


def _add_columns(sample: Sample, columns: Floats | None, null: State, intercept: bool) -> State:
    if columns is None:
        return null
    if intercept:
        columns = np.column_stack([np.ones(len(columns)), columns - columns.mean(axis=0)])
    return _fit_glm(sample, columns / np.abs(columns).max(axis=0), null)  # rank must ignore units


def _fit_glm(sample: Sample, columns: Floats, known: State) -> State:
    """An unpenalised fit as R makes it or, where that fails, from `known`, a smaller model."""
    family, y, weights = sample.family, sample.y, sample.weights
    with one_blas_thread:
        if hasattr(family, "mustart"):
            guess = sample.at(family.linkfun(family.mustart(y, weights)))
            fitted = _score(sample, columns, guess, careful=False)
            ran_off = known.is_usable and fitted.deviance > 2 * known.deviance
            if fitted is not guess and not ran_off:
                return fitted
        return _score(sample, columns, known, careful=True) if known.is_usable else known


def _score(sample: Sample, columns: Floats, state: State, careful: bool) -> State:
    """Fisher scoring. Unless `careful`, `state` is only a guess and the deviance may rise."""
    for iteration in range(_GLM_ITERATIONS):
        weight, score = sample.working(state)
        root = np.sqrt(weight)
        target = root * (state.eta - sample.offset) + np.where(weight > 0, score / root, 0)
        if not np.isfinite(target).all():
            break
        coefficients = np.linalg.lstsq(columns * root[:, None], target, _RANK_TOLERANCE)[0]
        moved = sample.at(columns @ coefficients + sample.offset)
        for _ in range(_MOST_HALVINGS if careful or iteration else 1):
            if moved.is_usable and not (careful and moved.deviance > state.deviance):
                break
            moved = sample.at((moved.eta + state.eta) / 2)
        else:
            break
        change, state = abs(moved.deviance - state.deviance), moved
        if change / (0.1 + abs(state.deviance)) < _GLM_TOLERANCE:
            break
    return state


def descend(
    columns: Any,
    family: CustomFamily,
    weights: Floats,
    offset: Floats,
    options: Options,
    intercept: bool,
) -> Floats:
    """R fits sparse columns with the path's own solver at lambda 0, and does not centre them."""
    x = read_matrix(columns)
    problem = CoreProblem("custom", offset=offset, intercept=intercept, custom=family)
    settings = {
        name: options.control[name] for name in ("thresh", "maxit", "big", "epsnr", "mxitnr")
    }
    settings |= {"lambda": np.zeros(1), "nlambda": 1, "pmax": x.shape[1], "keep_unfinished": True}
    with Work(progress=False) as work:
        design = Design.open(x, work, weights=weights, centring="no")
        models = fit_path(design, problem, settings, work).models
        return linear_predictors(x, models, work)[:, 0, 0]
