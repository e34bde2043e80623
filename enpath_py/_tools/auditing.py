"""Whether a fit's variables are real, or an artefact of stopping early."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.path import Models, Path
from .._fitting.problem import Problem
from .._inputs.arrays import penalties
from .._support.threads import Work
from .._support.types import Bools, Floats, Ints
from .._support.warnings import warn
from ..cv_fit import Choice, CvFit, read_rule
from ..fit import GlmnetFit, parts_of, warn_of
from .optimality import Conditions

if TYPE_CHECKING:
    import pandas as pd

_MOST_REWEIGHTINGS = 500
_NOISE = 1e-10  # of a coefficient, against the largest on the path


def audit(
    fit: GlmnetFit | CvFit,
    x: Any,
    y: Any,
    *,
    s: Any = None,
    weights: Any = None,
    offset: Any = None,
    strata: Any = None,
    thresh: float = 1e-14,
    maxit: int = 10_000_000,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "pd.DataFrame":
    """Compare a path with the optimum of its own criterion.

    At its default `thresh` glmnet stops well short of the optimum. This checks the optimality
    (KKT) conditions in NumPy, apart from the solver, and fits again to a tight tolerance.

    Parameters
    ----------
    fit : GlmnetFit or CvFit
        Of any family. For a relaxed fit, the penalised path is audited.
    x, y, weights, offset, strata
        The data that was fitted.
    s : float, array_like, "lambda.min" or "lambda.1se", optional
        Audit what `coef(s)` gives. By default, every point of the path.
    thresh, maxit
        As for `glmnet`, for the tight fit.
    n_jobs, progress
        As for `glmnet`.

    Returns
    -------
    DataFrame
        A row for each penalty, with these columns.

        - `lambda`, `df`: the penalty, and the number of variables in the fit.
        - `kkt_violation`: the largest gradient that the penalty leaves unbalanced, in the units
          of lambda. It is 0 at the optimum.
        - `distance`: the largest change of a coefficient in the tight fit, as a share of the
          largest coefficient. Both are standardised if the fit was.
        - `enter`, `leave`: the variables that only the tight fit has, and those that it drops.
        - `tight_df`, `tight_kkt_violation`: the same measures of the tight fit.

    Warns
    -----
    ConvergenceWarning
        If the tight fit is cut short. What depends on it is then missing from the later rows.

    Examples
    --------
    >>> import numpy as np
    >>> import enpath_py as ep
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=(30, 100)) + 2 * rng.normal(size=(30, 1))
    >>> y = x[:, 0] - x[:, 1] + rng.normal(size=30)
    >>> table = ep.glmnet(x, y).audit(x, y)
    >>> bool((table["df"] != table["tight_df"]).any())
    True
    """
    if isinstance(fit, CvFit):
        if isinstance(s, str):
            s = Choice.of(fit, read_rule(s)).lambda_
        fit = fit.glmnet_fit
    if not isinstance(fit, GlmnetFit):
        raise TypeError(f"fit must come from glmnet or cv_glmnet, not {fit!r:.60}")
    if isinstance(s, str):
        raise ValueError(f"s={s!r} is for a cv_glmnet result; a path takes numbers")
    at = fit.lambda_ if s is None else penalties(s, "s")
    origin, models = parts_of(fit).origin, parts_of(fit).models(None if s is None else at)
    rows = {"weights": weights, "offset": offset, "strata": strata}
    for name, value in rows.items():
        if value is not None and name not in origin.row_arguments:
            raise ValueError(f"{name} was given, but the fit had none")
    # An old version's digits are no optimum, so Cox is refitted with centred columns.
    problem = origin.problem(
        "audit",
        x,
        y,
        **rows,
        lambda_=np.union1d(at, fit.lambda_[: np.count_nonzero(fit.lambda_ > at.min()) + 2]),
        reference=None,
        thresh=thresh,
        maxit=maxit,
        pmax=math.inf,
    )
    with Work(n_jobs, progress) as work:
        work.progress.expect(problem.options.nlambda, "lambda")
        tight = _fit_tightly(problem, fit.nulldev, work)
    warn_of(tight, "in the audit's tight fit, ")
    is_comparable = origin.arguments["reference"] is None
    if is_comparable and not math.isclose(tight.nulldev, fit.nulldev, rel_tol=1e-6):
        warn(
            f"this does not look like the data that was fitted: its null deviance is "
            f"{tight.nulldev:.7g}, and the fit's is {fit.nulldev:.7g}"
        )
    return _table(Conditions(problem), at, models, tight, fit.feature_names)


def _fit_tightly(problem: Problem, nulldev: float, work: Work) -> Path:
    settings: dict[str, Any] = {"exact": True}
    if not isinstance(problem.likelihood.family, str):
        # A family object's tolerances are in the units of its deviance, and not shares of it.
        weights, thresh = problem.response.weights, problem.options.control["thresh"]
        unit = nulldev / (problem.x.shape[0] if weights is None else weights.sum())
        settings |= {
            "thresh": thresh * unit,
            "epsnr": 10 * thresh * min(unit, 1),
            "mxitnr": _MOST_REWEIGHTINGS,
        }
    return problem.fit(problem.open_design(work), work, **settings)


def _table(
    conditions: Conditions, at: Floats, models: Models, tight: Path, names: list[Any]
) -> "pd.DataFrame":
    import pandas as pd

    reached = np.flatnonzero(at >= tight.lambda_[-1])
    optima = tight.models.take(np.searchsorted(-tight.lambda_, -at[reached]))
    columns = np.union1d(models.columns, optima.columns)
    ours = conditions.working(_over(columns, models), columns)
    best = conditions.working(_over(columns, optima), columns)
    has = ours.any(axis=0)
    ours, had = ours[:, reached], has[reached]
    # At lambda max, rounding decides whether the first variable is 0 or 1e-17.
    noise = _NOISE * np.abs(conditions.working(_over(columns, tight.models), columns)).max(
        initial=0
    )
    best[(np.abs(best) <= noise) & (ours == 0)] = 0
    needs = best.any(axis=0)
    largest = np.maximum(np.abs(ours), np.abs(best)).max(axis=(0, 2), initial=0)
    change = np.abs(ours - best).max(axis=(0, 2), initial=0)

    def on_reached(values: Any, dtype: Any = float) -> Any:
        return pd.Series(values, reached, dtype).reindex(range(len(at)))

    def named(chosen: Bools) -> Any:
        return on_reached([[names[j] for j in columns[point]] for point in chosen], object)

    return pd.DataFrame(
        {
            "lambda": at,
            "df": has.sum(axis=1),
            "kkt_violation": conditions.violations(models, at),
            "distance": on_reached(change / np.where(largest > 0, largest, 1)),
            "enter": named(needs & ~had),
            "leave": named(had & ~needs),
            "tight_df": on_reached(needs.sum(axis=1), int),
            "tight_kkt_violation": on_reached(conditions.violations(optima, at[reached])),
        }
    )


def _over(columns: Ints, models: Models) -> Floats:
    """The coefficients, with zeros filled in for the rest of `columns`."""
    return models._replace(columns=np.searchsorted(columns, models.columns)).over_all(len(columns))
