"""A family object on the rows of one fit: where the fit starts, and what the core asks of it."""

import math
from typing import Any

import numpy as np

from .._core.blas import one_blas_thread
from .._inputs.arrays import is_sparse
from .._options import Options
from .._types import Floats
from ..families import Family
from ..families.links import anything
from .base import Response, Training

# The defaults of R's `glm`, whose stopping point shows in lambda max.
_GLM_TOLERANCE, _GLM_ITERATIONS, _RANK_TOLERANCE = 1e-8, 25, 1e-11


class FamilyOnRows:
    """The core's `CustomFamily`. The family never sees the rows that a fold leaves out."""

    def __init__(
        self, family: Family, response: Response, options: Options, training: Training
    ) -> None:
        self._family = family
        self._valideta = getattr(family, "valideta", anything)
        self._validmu = getattr(family, "validmu", anything)
        self._count = count = response.y.shape[1]
        left_out = training.left_out
        self._kept: Any = slice(None) if left_out is None else np.delete(np.arange(count), left_out)
        self._y = response.y[0, self._kept]
        offset = np.zeros(count) if response.offset is None else response.offset[0]
        self._offset = offset[self._kept]
        given = training.weights(response)[self._kept]
        self._weights = given / given.sum()
        constant = np.ones((len(given), int(options.intercept)))
        free = self._unpenalised_columns(options, training)
        with np.errstate(all="ignore"):
            if not options.intercept:
                null = self._offset
            elif response.offset is None:
                null = family.linkfun(np.full(len(given), (self._weights * self._y).sum()))
            else:
                null = self._fit_glm(constant, self._weights)
            self.null_deviance = self._null_deviance(null, options.intercept)
            columns = np.hstack([constant, free])
            start = self._fit_glm(columns, self._weights) if free.size else null
            self.start_eta = self._over_all_rows(start)
            # R finds lambda max from a second fit, with the weights as given.
            if options.lambda_ is None and (
                free.size or (constant.size and response.offset is not None)
            ):
                start = self._fit_glm(columns, given)
            self._move_to(start)
            self.start_score = self._over_all_rows(self._working(self._weights)[1])

    def deviance(self, eta: Floats) -> tuple[float, bool]:
        with np.errstate(all="ignore"):
            self._move_to(eta[self._kept])
            return self._deviance(self._weights), self._is_valid()

    def reweight(self, eta: Floats) -> tuple[Floats, Floats]:
        """The core asks for the deviance at `eta` first, so its mean is already known."""
        with np.errstate(all="ignore"):
            weight, score = self._working(self._weights)
        return self._over_all_rows(weight), self._over_all_rows(score)

    def _move_to(self, eta: Floats) -> None:
        self._eta, self._mu = eta, self._family.linkinv(eta)

    def _deviance(self, weights: Floats) -> float:
        return float(np.sum(self._family.dev_resids(self._y, self._mu, weights)))

    def _is_valid(self) -> bool:
        return bool(self._valideta(self._eta) and self._validmu(self._mu))

    def _working(self, weights: Floats) -> tuple[Floats, Floats]:
        slope = self._family.mu_eta(self._eta)
        scaled = weights * slope / self._family.variance(self._mu)
        return scaled * slope, scaled * (self._y - self._mu)

    def _over_all_rows(self, values: Floats) -> Floats:
        if len(values) == self._count:
            return values
        spread = np.zeros(self._count)
        spread[self._kept] = values
        return spread

    def _null_deviance(self, eta: Floats, intercept: bool) -> float:
        seen = self._y[self._weights > 0]
        if intercept and seen.min() == seen.max() and not self._offset.any():
            raise ValueError(f"y is constant (every value is {seen[0]:g}): nothing to explain")
        self._move_to(eta)
        deviance = self._deviance(self._weights)
        if not (math.isfinite(deviance) and self._is_valid()):
            cure = "check y" if intercept else "allow an intercept, pass an offset"
            raise ValueError(
                f"the null model has no valid mean for {self._family}; {cure} or use another link"
            )
        return deviance

    def _unpenalised_columns(self, options: Options, training: Training) -> Floats:
        """Dense, and scaled so that their rank does not depend on their units."""
        if options.penalty_factor is None:
            return np.empty((len(self._y), 0))
        free = options.penalty_factor == 0
        if training.excluded is not None:
            free &= ~training.excluded
        chosen = training.x[:, np.flatnonzero(free)]
        columns: Floats = (chosen.toarray() if is_sparse(chosen) else chosen)[self._kept]
        columns = columns[:, np.ptp(columns[self._weights > 0], axis=0) > 0]
        if options.intercept:
            columns = columns - columns.mean(axis=0)
        return columns / np.abs(columns).max(axis=0)

    def _fit_glm(self, columns: Floats, weights: Floats) -> Floats:
        """The linear predictor of an unpenalised fit, by Fisher scoring."""
        self._move_to(self._family.linkfun(self._starting_mean(weights)))
        deviance, previous = self._deviance(weights), None
        with one_blas_thread:
            for _ in range(_GLM_ITERATIONS):
                self._move_to(self._scoring_step(columns, weights))
                before, deviance = deviance, self._halve_until_valid(previous, weights)
                if abs(deviance - before) / (0.1 + abs(deviance)) < _GLM_TOLERANCE:
                    break
                previous = self._eta
        return self._eta

    def _starting_mean(self, weights: Floats) -> Floats:
        if hasattr(self._family, "mustart"):
            return np.asarray(self._family.mustart(self._y, weights))
        return np.asarray((self._y + np.average(self._y, weights=weights)) / 2)

    def _scoring_step(self, columns: Floats, weights: Floats) -> Floats:
        weight, score = self._working(weights)
        root = np.sqrt(weight)
        target = root * (self._eta - self._offset) + np.where(weight > 0, score / root, 0)
        if not np.isfinite(target).all():
            raise self._no_start()
        coefficients = np.linalg.lstsq(columns * root[:, None], target, _RANK_TOLERANCE)[0]
        return np.asarray(columns @ coefficients + self._offset)

    def _halve_until_valid(self, previous: Floats | None, weights: Floats) -> float:
        for _ in range(2 * _GLM_ITERATIONS):
            if math.isfinite(deviance := self._deviance(weights)) and self._is_valid():
                return deviance
            if previous is None:
                break
            self._move_to((self._eta + previous) / 2)
        raise self._no_start()

    def _no_start(self) -> ValueError:
        return ValueError(
            f"{self._family} has no valid fit to the offset and the unpenalised columns to start "
            "from; use a link that suits every y, or penalise those columns"
        )
