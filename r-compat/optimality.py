"""The objective and its KKT conditions, straight from the definitions: a judge that needs no R.

Arrays are channels (classes or responses) by rows or columns, for one point of the path at a time.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp
from cases import Case
from scipy.special import softmax, xlogy

from enpath_py._exchange.parity.fields import Fields


class Objective:
    def __init__(self, case: Case) -> None:
        self.case, get = case, case.arguments.get
        self.x = case.x.toarray() if sp.issparse(case.x) else case.x
        n, p = self.x.shape
        given_weights = np.asarray(get("weights", np.ones(n)), float)
        self.y, weights = self._response(given_weights)
        self.w = weights / weights.sum()
        self.offset = np.transpose(get("offset", 0.0))
        self.alpha = get("alpha", 1)
        self.intercept = get("intercept", True) and case.family != "cox"
        self.grouped = case.family == "mgaussian" or get("type_multinomial") == "grouped"
        self.scale = self._spread(self.x.T) if get("standardize", True) else np.ones(p)

        factor, exclude = np.array(get("penalty_factor", np.ones(p))), get("exclude", [])
        excluded = np.isinf(factor)
        excluded[exclude(self.x, case.y, given_weights) if callable(exclude) else exclude] = True
        factor[excluded] = 1
        self.factor = factor * p / factor.sum()
        self.free = ~excluded & (np.ptp(self.x, axis=0) > 0)
        self.lower, self.upper = get("lower_limits", -np.inf), get("upper_limits", np.inf)

        self.ridge, self.unit = 1 - self.alpha, 1.0
        if case.family == "gaussian":
            self.ridge /= self._spread(self.y - self.offset, self.intercept)[0]
        if get("standardize_response"):
            self.unit = self._spread(self.y - self.offset)[:, None]

    def _response(self, weights: Any) -> tuple[Any, Any]:
        y, family = np.asarray(self.case.y, float), self.case.family
        if family not in ("binomial", "multinomial", "object") or (y.ndim, family) == (1, "object"):
            return np.atleast_2d(y.T), weights
        counts = y.T if y.ndim == 2 else y == np.unique(y)[:, None]
        modelled = {"binomial": slice(1, 2), "object": slice(0, 1)}.get(family, slice(None))
        return counts[modelled] / counts.sum(axis=0), weights * counts.sum(axis=0)

    def _spread(self, rows: Any, centred: bool = True) -> Any:
        return np.sqrt((rows - centred * (rows @ self.w)[:, None]) ** 2 @ self.w)

    def _loss(self, link: Any) -> tuple[float, Any]:
        """The negative log likelihood but for a constant, and its slope in -link."""
        y, w, family = self.y, self.w, self.case.family
        if family == "cox":
            return self._partial_loss(link[0])
        if family == "object":
            given = self.case.arguments["family"]
            mean = given.linkinv(link)
            score = w * (y - mean) * given.mu_eta(link) / given.variance(mean)
            return given.dev_resids(y[0], mean[0], w).sum() / 2, score
        if family.endswith("gaussian"):
            residual = (y - link) / self.unit
            return (w * residual**2).sum() / 2, w * residual
        if family == "poisson":
            return (w * (np.exp(link) - y * link)).sum(), w * (y - np.exp(link))
        if family == "binomial":
            total = np.logaddexp(0, link)
            return (w * (total - y * link)).sum(), w * (y - np.exp(link - total))
        chance = softmax(link, axis=0)
        return -xlogy(w * y, chance).sum(), w * (y - chance)

    def _partial_loss(self, link: Any) -> tuple[float, Any]:
        *start, stop, status = self.y
        strata = self.case.arguments.get("strata", np.zeros(len(stop)))
        events, risk = self.w * status, self.w * np.exp(link - link.max())
        loss, score = -events @ (link - link.max()), events.copy()
        for time, stratum in set(zip(stop[events > 0], strata[events > 0], strict=True)):
            at_risk = (strata == stratum) & (stop >= time) & (start[0] < time if start else True)
            tied = at_risk & (stop == time) & (events > 0)
            steps = tied.sum() if self.case.arguments.get("cox_ties") == "efron" else 1
            for step in range(steps):
                shares, weight = risk * (at_risk - tied * step / steps), events[tied].sum() / steps
                loss += weight * np.log(shares.sum())
                score -= weight * shares / shares.sum()
        return loss, score[None]

    def _model(self, fields: Fields, point: int) -> tuple[Any, Any]:
        beta = fields["beta"][:, [point]].toarray().reshape(-1, self.x.shape[1])
        a0 = fields["a0"][:, [point]] if "a0" in fields else 0
        return beta, a0 + beta @ self.x.T + self.offset

    def _size(self, values: Any) -> Any:
        return np.linalg.norm(values, axis=0, keepdims=True) if self.grouped else np.abs(values)

    def value(self, fields: Fields, point: int) -> float:
        beta, link = self._model(fields, point)
        size = self._size(beta * self.scale / self.unit)
        penalty = (self.factor * (self.alpha * size + self.ridge * size**2 / 2)).sum()
        return self._loss(link)[0] + fields["lambda"][0, point] * penalty

    def violation(self, fields: Fields, point: int) -> float:
        """The distance from 0 to the subgradient, in the worst of the penalised coordinates."""
        beta, link = self._model(fields, point)
        score, weight = self._loss(link)[1], fields["lambda"][0, point] * self.factor
        working = beta * self.scale / self.unit
        pull = score @ self.x / np.where(self.free, self.scale, 1) - weight * self.ridge * working
        size = self._size(working)
        pull -= weight * self.alpha * working / np.where(size > 0, size, 1)
        high, low = (np.isclose(beta, limit, 1e-12, 0) for limit in (self.upper, self.lower))
        pull[(high & (pull > 0)) | (low & (pull < 0))] = 0
        if self.grouped:  # glmnet's update is only approximate for a group that meets a limit
            pull[:, (high | low).any(axis=0) & (size[0] > 0)] = 0
        excess = self._size(pull) - weight * self.alpha * (size == 0)
        return max(excess[:, self.free].max(), self.intercept * np.abs(score.sum(axis=1)).max())
