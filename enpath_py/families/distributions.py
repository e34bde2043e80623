"""What a family is apart from its link: a variance, a deviance, and the values it allows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._support.types import Bools, Floats
from .links import all_positive, anything


class Support(NamedTuple):
    description: str
    holds: Callable[[Floats], Bools]


class Distribution(NamedTuple):
    variance: Callable[[Floats], Floats]
    deviance: Callable[[Floats, Floats], Floats]  # of each y at its mean
    validmu: Callable[[Floats], bool]
    mustart: Callable[[Floats, Floats], Floats]  # from y and the weights
    support: Support


_REAL = Support("finite", np.isfinite)
_SHARES = Support("between 0 and 1", lambda y: (y >= 0) & (y <= 1))
_NON_NEGATIVE = Support("0 or more", lambda y: y >= 0)
_POSITIVE = Support("positive", lambda y: y > 0)


def _y_log_ratio(y: Floats, mu: Floats) -> Floats:
    return y * np.log(np.where(y == 0, 1, y / mu))


def _gamma_deviance(y: Floats, mu: Floats) -> Floats:
    return 2 * ((y - mu) / mu - np.log((y + (y == 0)) / mu))


def _zeros_lifted(y: Floats, weights: Floats) -> Floats:
    return np.where(y == 0, 0.1, y)


GAUSSIAN = Distribution(
    np.ones_like, lambda y, mu: np.square(y - mu), anything, lambda y, weights: y, _REAL
)
BINOMIAL = Distribution(
    lambda mu: mu * (1 - mu),
    lambda y, mu: 2 * (_y_log_ratio(y, mu) + _y_log_ratio(1 - y, 1 - mu)),
    lambda mu: bool(mu.min() > 0 and mu.max() < 1),
    lambda y, weights: (weights * y + 0.5) / (weights + 1),
    _SHARES,
)
POISSON = Distribution(
    np.positive,
    lambda y, mu: 2 * (_y_log_ratio(y, mu) - (y - mu)),
    all_positive,
    lambda y, weights: y + 0.1,
    _NON_NEGATIVE,
)
GAMMA = Distribution(np.square, _gamma_deviance, all_positive, _zeros_lifted, _POSITIVE)
INVERSE_GAUSSIAN = Distribution(
    lambda mu: mu * mu * mu,
    lambda y, mu: np.square(y - mu) / (y * mu * mu),
    anything,
    _zeros_lifted,
    _POSITIVE,
)
QUASI = {
    "constant": GAUSSIAN,
    "mu(1-mu)": BINOMIAL._replace(mustart=lambda y, weights: np.clip(y, 0.001, 0.999)),
    "mu": POISSON._replace(mustart=_zeros_lifted),
    "mu^2": GAMMA._replace(
        deviance=lambda y, mu: np.maximum(_gamma_deviance(y, mu), 0), support=_NON_NEGATIVE
    ),
    "mu^3": INVERSE_GAUSSIAN._replace(validmu=all_positive),
}


def negative_binomial(theta: float) -> Distribution:
    def deviance(y: Floats, mu: Floats) -> Floats:
        shifted = y + theta
        return 2 * (y * np.log(np.maximum(y, 1) / mu) - shifted * np.log(shifted / (mu + theta)))

    return Distribution(
        lambda mu: mu + mu * mu / theta,
        deviance,
        all_positive,
        lambda y, weights: np.where(y == 0, 1 / 6, y),
        _NON_NEGATIVE,
    )
