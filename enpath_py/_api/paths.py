"""Fitting one path, and relaxing a fit afterwards."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .._core.path import Path
from .._fitting.arguments import Arguments, ModelKeywords, reject_unknown
from .._fitting.options import wants_progress
from .._fitting.origin import Origin
from .._fitting.problem import Problem
from .._fitting.relax import Refits, fit_and_relax, refit
from .._inputs.arrays import is_dask
from .._support.threads import Work
from ..fit import GlmnetFit, parts_of, warn_of
from ..r.stream import Stream, shared_stream
from .watching import watched

if TYPE_CHECKING:
    from typing_extensions import Unpack


def fit_glmnet(x: Any, y: Any, given: Arguments) -> GlmnetFit:
    if is_dask(x):
        from .._fitting.dask.reading import read_problem

        problem = read_problem(x, y, given)
    else:
        problem = Problem.read(x, y, given)
    with Work(given["n_jobs"], wants_progress(given)) as work:
        work.progress.expect(problem.options.nlambda, "lambda")
        problem = problem.with_exclusions(None)
        if problem.is_spread:
            from .._fitting.dask.running import fit_together

            (fitted,), _ = fit_together(problem, [problem.options.alpha], work)
        else:
            fitted = fit_and_relax(problem, problem.open_design(work), work)
    fit = finish_fit(problem, *fitted)
    if given["relax"]:
        skip_relaxation_draws(fit, shared_stream(), 1)
    return fit


def finish_fit(problem: Problem, path: Path, refits: Refits | None) -> GlmnetFit:
    warn_of(path)
    if refits is not None:
        warn_of(refits.path)
        refits = replace(refits, path=problem.for_the_data(refits.path))
    return GlmnetFit(Origin.of(problem), problem.for_the_data(path), refits)


def skip_relaxation_draws(fit: GlmnetFit, stream: Stream, fits: int) -> None:
    """R draws a normal for each column in every relaxed fit, so later draws depend on it."""
    for _ in range(fits):
        stream.rnorm(fit.dim[0])


@watched
def relax_glmnet(
    fit: GlmnetFit,
    x: Any,
    y: Any,
    *,
    maxp: int | None = None,
    path: bool = False,
    **data: "Unpack[ModelKeywords]",
) -> GlmnetFit:
    """Add unpenalised refits to a fit that was made without `relax=True`.

    Pass the `x` and `y` that were fitted, and `weights=`, `offset=` and `strata=` if the fit had
    them. `maxp`, `path` and `n_jobs` are as for `glmnet`. The result is a new fit.
    """
    reject_unknown(data, "relax_glmnet")
    origin, penalised, _ = parts_of(fit)
    problem = origin.problem("relax_glmnet", x, y, **data, relax=True, maxp=maxp, path=path)
    with Work(data.get("n_jobs")) as work:
        refits = refit(problem, problem.open_design(work), penalised, work)
    warn_of(refits.path)
    skip_relaxation_draws(fit, shared_stream(), 1)
    return GlmnetFit(Origin.of(problem), penalised, refits)
