"""`survfit`: the baseline hazard of a Cox fit, and the curves that follow from it."""

from typing import Any, NamedTuple

import numpy as np

from ..._core.survival import cox_terms
from ..._fitting.likelihoods.cox import TIES, true_risk_sets
from ..._fitting.likelihoods.cox_response import read_times, with_strata
from ..._fitting.likelihoods.cox_times import Times
from ..._inputs.arrays import is_pandas, pandas_index, penalties, refuse_dask
from ..._inputs.rows import Rows
from ..._support import scalars
from ..._support.types import Floats, Ints
from ...cv_fit import CvFit, read_rule
from ...fit import GlmnetFit, parts_of
from .curves import SurvivalCurves


class _LifeTable(NamedTuple):
    """An entry for each distinct stop time, one stratum after another."""

    counts: Floats  # time, and the weight at risk, failing and censored; by entries
    row: Ints  # one that stops then
    sizes: Ints  # entries in each stratum


def survfit(
    fit: GlmnetFit | CvFit,
    x: Any,
    y: Any,
    *,
    s: Any = None,
    newx: Any = None,
    newstrata: Any = None,
    newoffset: Any = None,
    weights: Any = None,
    offset: Any = None,
    strata: Any = None,
    ctype: int = 2,
    gamma: float = 1,
) -> Any:
    """Survival curves from a Cox fit, as R's `survfit` gives them.

    Parameters
    ----------
    fit : GlmnetFit or CvFit
    x, y, weights, offset, strata
        The data that was fitted, from which the baseline hazard is estimated.
    s : float, array_like, "lambda.min" or "lambda.1se", optional
        By default every penalty of a path, or "lambda.1se" of a cross-validation.
    newx : array_like, optional
        Rows to give a curve for. Without it there is one curve for each stratum, at the mean
        linear predictor.
    newstrata, newoffset : array_like
        For each row of `newx`; required if the fit had strata, or an offset.
    ctype : {2, 1}
        Tied events add to the hazard by Efron's method (2) or Breslow's (1). As in R, the default
        does not follow `cox_ties`.
    gamma : float
        For a relaxed fit: 1 is the penalised fit, and 0 the refit. As in R, a cross-validation's
        own choice of gamma is not used unless it is passed, with its penalty.

    Returns
    -------
    SurvivalCurves or list
        A list, unless `s`, or the fit's `lambda_`, is one number.

    Examples
    --------
    >>> import enpath_py as ep
    >>> x = [[2.0, 1.0], [1.0, 0.0], [1.5, 1.0], [0.0, 1.0], [0.5, 0.0]]
    >>> y = [[3, 1], [5, 1], [6, 1], [8, 0], [9, 1]]
    >>> curves = ep.survfit(ep.glmnet(x, y, "cox", lambda_=0.1), x, y, s=0.1, newx=x[:2])
    >>> curves.time.tolist(), curves.surv.shape
    ([3.0, 5.0, 6.0, 8.0, 9.0], (5, 2))
    """
    path = _cox_path(fit, weights=weights, offset=offset, strata=strata)
    method = TIES[scalars.count(ctype, "ctype", 1, 2) - 1]
    gamma = scalars.number(gamma, "gamma", 0, 1)
    if isinstance(fit, CvFit) and (s is None or isinstance(s, str)):
        s = getattr(fit, f"lambda_{'1se' if s is None else read_rule(s)}")  # of gamma = 1, as in R
    if s is None and parts_of(path).origin.has_one_penalty:
        s = path.lambda_[0]

    def link_of(rows: Any, shift: Any) -> Floats:
        refuse_dask(rows, "x")
        link = path.predict(rows, s, newoffset=shift, gamma=gamma)
        return link if link.ndim == 2 else link[:, None]

    if np.shape(x)[:1] != (path.nobs,):
        raise ValueError(f"x must be the {path.nobs} rows that were fitted; newx is for others")
    rows = Rows(path.nobs, pandas_index(x))
    times, labels = read_times(y, rows).with_near_ties_merged(), [0]
    if strata is not None:
        times, labels = with_strata(times, strata, rows)
    weights = np.ones(rows.count) if weights is None else rows.weights(weights)
    offset = None if offset is None else rows.vector(offset, "offset")
    link = link_of(x, offset)
    table = _life_table(times, weights, len(labels))

    if newx is None:
        if newstrata is not None or newoffset is not None:
            raise ValueError("newstrata and newoffset describe the rows of newx, which is missing")
        of_curve: Ints = np.flatnonzero(table.sizes)
        labels = [labels[code] for code in of_curve]
        new_link = np.tile(_mean_link(link, offset, weights, times), (len(of_curve), 1))
    else:
        new_link = link_of(newx, newoffset)
        index = newx.index if is_pandas(newx, "DataFrame") else None
        known = {label: code for code, label in enumerate(labels) if table.sizes[code]}
        new_rows = Rows(len(new_link), index, "newx")
        of_curve = _new_strata(newstrata, None if strata is None else known, new_rows)
        labels = list(range(len(new_link)) if index is None else index)

    entries, sizes = np.arange(len(table.row)), None
    if strata is not None:
        sizes = table.sizes[of_curve]
        ends = table.sizes.cumsum()[of_curve]
        entries = np.arange(sizes.sum()) + np.repeat(ends - sizes.cumsum(), sizes)
    time, n_risk, n_event, n_censor = table.counts[:, entries]
    stops, sets = table.row[entries], true_risk_sets(times, method)
    curves = []
    for at, penalty in enumerate(penalties(path.lambda_ if s is None else s, "s").tolist()):
        terms = cox_terms(sets, times.status, weights, link[:, at])
        baseline, shift = terms.log_hazard[stops], new_link[:, at]
        if sizes is not None:
            shift = np.repeat(shift, sizes)
        elif newx is not None:
            baseline = baseline[:, None]
        with np.errstate(over="ignore"):
            cumhaz = np.exp(baseline + shift)
        curves.append(
            SurvivalCurves(time, n_risk, n_event, n_censor, cumhaz, sizes, labels, penalty)
        )
    return curves[0] if s is not None and np.ndim(s) == 0 else curves


def _cox_path(fit: Any, **given: Any) -> GlmnetFit:
    path = fit.glmnet_fit if isinstance(fit, CvFit) else fit
    if not isinstance(path, GlmnetFit):
        raise TypeError(f"fit must be a result of glmnet or cv_glmnet, not {fit!r:.60}")
    if path.family != "cox":
        raise ValueError(f"survival curves need a fit with family='cox', not {path.family}")
    fitted_with = [name for name in given if name in parts_of(path).origin.row_arguments]
    if missing := [f"{name}=" for name in fitted_with if given[name] is None]:
        raise ValueError(f"survfit needs the data that was fitted: pass {', '.join(missing)} again")
    if given["offset"] is not None and not path.offset:
        raise ValueError("offset was given, but the fit had none")
    return path


def _mean_link(link: Floats, offset: Floats | None, weights: Floats, times: Times) -> Floats:
    if times.start is None:
        return np.average(link, axis=0, weights=weights)
    # For (start, stop] data R weights the mean of the offset, but not that of x.
    shift = 0 if offset is None else np.average(offset, weights=weights) - offset.mean()
    return link.mean(axis=0) + shift


def _new_strata(newstrata: Any, known: dict[Any, int] | None, rows: Rows) -> Ints:
    if known is None:
        if newstrata is not None:
            raise ValueError("newstrata was given, but there are no strata")
        return np.zeros(rows.count, dtype=np.intp)
    if newstrata is None:
        raise ValueError("the fit had strata, so newstrata is required with newx")
    column = [newstrata] * rows.count if np.ndim(newstrata) == 0 else newstrata
    codes, levels = rows.labels(column, "newstrata")
    found = np.array([known.get(label, -1) for label in levels.tolist()])[codes]
    if found.min(initial=0) < 0:
        label = levels.tolist()[codes[found.argmin()]]
        raise ValueError(
            f"newstrata has {label!r}, which is not among the strata {list(known)[:10]}"
        )
    return found


def _life_table(times: Times, weights: Floats, strata: int) -> _LifeTable:
    distinct, rank = np.unique(times.stop, return_inverse=True)
    # One whole number stands for a stratum and a time within it.
    span = len(distinct) + 1
    origin = 0 if times.stratum is None else times.stratum.astype(np.int64) * span
    keys, row, entry = np.unique(origin + rank, return_index=True, return_inverse=True)
    events = np.bincount(entry, weights * times.status)
    censored = np.bincount(entry, weights * (1 - times.status))
    first = 0 * rank if times.start is None else np.searchsorted(distinct, times.start, "right")
    entering = np.bincount(np.searchsorted(keys, origin + first), weights, len(keys))
    leaving = events + censored
    at_risk = np.cumsum((leaving - entering)[::-1])[::-1] + entering
    counts = np.array([times.stop[row], at_risk, events, censored])
    return _LifeTable(counts, row, np.bincount(keys // span, minlength=strata))
