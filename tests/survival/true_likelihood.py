"""The Cox partial likelihood by its definition, sharing no code with the package."""

import numpy as np


def loss_and_score(eta, y, weights=None, strata=None, ties="breslow"):
    """Half the deviance, and minus its gradient. `eta` is rows by models."""
    *start, stop, status = np.asarray(y, float).T
    start = start[0] if start else np.zeros(len(stop))
    weights = np.ones(len(stop)) if weights is None else np.asarray(weights, float)
    strata = np.zeros(len(stop)) if strata is None else np.asarray(strata)
    eta = np.asarray(eta, np.longdouble)
    loss, score = np.zeros(eta.shape[1], eta.dtype), np.zeros_like(eta)
    events = (status > 0) & (weights > 0)
    for stratum, time in set(zip(strata[events], stop[events], strict=True)):
        rows = np.flatnonzero((strata == stratum) & (start < time) & (stop >= time) & (weights > 0))
        fails, weight = events[rows] & (stop[rows] == time), weights[rows]
        link, total = eta[rows] - eta[rows].max(axis=0), weight[fails].sum()
        loss -= weight[fails] @ link[fails]
        score[rows[fails]] += weight[fails, None]
        parts = fails.sum() if ties == "efron" else 1
        for gone in np.arange(parts) / parts:
            risk = (weight * (1 - gone * fails))[:, None] * np.exp(link)
            loss += total / parts * np.log(risk.sum(axis=0) / (total * (1 - gone)))
            score[rows] -= total / parts * risk / risk.sum(axis=0)
    return loss.astype(float), score.astype(float)


def judge(fit, x, y, weights=None, strata=None, offset=None, cox_ties="breslow", alpha=1):
    """At each point: the true deviance, and the worst KKT violation as a share of lambda."""
    x = x.toarray() if hasattr(x, "toarray") else np.asarray(x, float)
    weights = np.ones(len(x)) if weights is None else weights
    beta = fit.beta.toarray() if hasattr(fit.beta, "toarray") else np.asarray(fit.beta)
    spread = np.sqrt(np.average((x - np.average(x, 0, weights)) ** 2, 0, weights))[:, None]
    x = (x - np.median(x, axis=0)).astype(np.longdouble)
    eta = x @ beta + (0 if offset is None else offset[:, None])
    loss, score = loss_and_score(eta, y, weights, strata, cox_ties)
    pull = (x.T @ score / weights.sum() / spread) / fit.lambda_ - (1 - alpha) * beta * spread
    excess = np.where(beta != 0, np.abs(pull - alpha * np.sign(beta)), np.abs(pull) - alpha)
    return 2 * loss, excess.max(axis=0).astype(float)
