"""A model without a penalty, with `glmnet`'s other options."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._fitting.arguments import ModelKeywords, read_arguments, reject_unknown
from .._fitting.options import wants_progress
from .._fitting.problem import Problem
from .._fitting.relax import fit_unpenalised
from .._fitting.versions import BIG_GLM, version_of
from .._support import scalars
from .._support.threads import Work
from ..fit import GlmnetFit
from .paths import finish_fit
from .watching import watched

if TYPE_CHECKING:
    from typing_extensions import Unpack


@watched
def big_glm(
    x: Any,
    y: Any,
    family: Any = "gaussian",
    *,
    path: bool = False,
    **arguments: "Unpack[ModelKeywords]",
) -> GlmnetFit:
    """Fit an unpenalised model with `glmnet`'s solver, as R's `bigGlm` does.

    Parameters
    ----------
    x, y, family, **arguments
        As for `glmnet`: sparse x, weights, an offset, limits, `exclude`, `thresh` and so on.
    path : bool
        Reach the fit along a path of penalties. That is slower, but converges more surely when
        there are nearly as many columns as rows.

    Returns
    -------
    GlmnetFit
        With one point, at lambda 0, so `coef` and `predict` have no axis for the penalty.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.big_glm([[0], [1], [2]], [1, 3, 5]).coef().round(6).tolist()
    [1.0, 2.0]
    """
    reject_unknown(arguments, "big_glm")
    given = read_arguments({**arguments, "family": family})
    version_of(given["reference"]).require(BIG_GLM)
    if given["lambda_"] is not None or given["relax"]:
        raise TypeError("big_glm has no penalty, so it takes no lambda_ or relax; use glmnet")
    problem = Problem.read(x, y, given).with_exclusions(None)
    with Work(given["n_jobs"], wants_progress(given)) as work:
        design = problem.open_design(work)
        approach = problem.fit(design, work).lambda_ if scalars.flag(path, "path") else ()
        fitted = fit_unpenalised(problem, design, work, approach)
    last = np.array([len(fitted.lambda_) - 1])
    fitted = replace(
        fitted,
        lambda_=fitted.lambda_[last],
        models=fitted.models.take(last),
        dev_ratio=fitted.dev_ratio[last],
        df=fitted.df[last],
    )
    options = replace(problem.options, lambda_=fitted.lambda_.copy(), nlambda=1)
    return finish_fit(
        replace(problem, options=options, given=given | {"lambda_": 0.0}), fitted, None
    )
