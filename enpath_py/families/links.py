"""Link functions. As in R, means and slopes are kept a machine epsilon inside their range."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._support import scalars
from .._support.types import Floats

_EPS = float(np.finfo(float).eps)
_LOGIT_EDGE = 30
_PROBIT_EDGE = 8.125890664701906  # the normal tail beyond this is _EPS
_CAUCHIT_EDGE = 1 / (math.pi * _EPS)


def anything(values: Floats) -> bool:
    return True


def all_positive(values: Floats) -> bool:
    return bool(values.min() > 0 and values.max() < math.inf)


@dataclass(frozen=True)
class Link:
    """A link function. Families take its name, or the result of `power`."""

    name: str
    linkfun: Callable[[Floats], Floats] = field(compare=False, repr=False)
    linkinv: Callable[[Floats], Floats] = field(compare=False, repr=False)
    mu_eta: Callable[[Floats], Floats] = field(compare=False, repr=False)
    valideta: Callable[[Floats], bool] = field(default=anything, compare=False, repr=False)
    exponent: float | None = None  # of a link from `power`

    def __reduce__(self) -> tuple[Any, ...]:
        return (read_link, (self.name,)) if self.exponent is None else (power, (self.exponent,))

    def __repr__(self) -> str:
        return repr(self.name) if self.exponent is None else f"power({self.exponent!r})"


def _logistic(eta: Floats) -> Floats:
    if np.abs(eta).max(initial=0) <= _LOGIT_EDGE:
        odds = np.exp(eta)
    else:
        odds = np.exp(np.minimum(eta, _LOGIT_EDGE))
        odds = np.where(eta < -_LOGIT_EDGE, _EPS, np.where(eta > _LOGIT_EDGE, 1 / _EPS, odds))
    return odds / (1 + odds)


def _logistic_slope(eta: Floats) -> Floats:
    size = np.abs(eta)
    odds = np.exp(-size)
    return np.where(size > _LOGIT_EDGE, _EPS, odds / np.square(1 + odds))


def _normal_quantile(mu: Floats) -> Floats:
    from scipy.special import ndtri

    return np.asarray(ndtri(mu))


def _normal_share(eta: Floats) -> Floats:
    from scipy.special import ndtr

    return np.asarray(ndtr(np.minimum(np.maximum(eta, -_PROBIT_EDGE), _PROBIT_EDGE)))


def _cauchy_share(eta: Floats) -> Floats:
    return np.arctan2(1, -np.minimum(np.maximum(eta, -_CAUCHIT_EDGE), _CAUCHIT_EDGE)) / math.pi


def _gumbel_share(eta: Floats) -> Floats:
    return np.minimum(_floored(-np.expm1(-np.exp(np.minimum(eta, 700)))), 1 - _EPS)


def _gumbel_slope(eta: Floats) -> Floats:
    hazard = np.exp(np.minimum(eta, 700))
    return _floored(hazard * np.exp(-hazard))


def _floored(values: Floats) -> Floats:
    return np.maximum(values, _EPS)


def _floored_exp(eta: Floats) -> Floats:
    return _floored(np.exp(eta))


_LINKS = {
    link.name: link
    for link in (
        Link("identity", np.positive, np.positive, np.ones_like),
        Link("log", np.log, _floored_exp, _floored_exp),
        Link("logit", lambda mu: np.log(mu / (1 - mu)), _logistic, _logistic_slope),
        Link(
            "probit",
            _normal_quantile,
            _normal_share,
            lambda eta: _floored(np.exp(-0.5 * eta * eta) / math.sqrt(2 * math.pi)),
        ),
        Link(
            "cauchit",
            lambda mu: -1 / np.tan(math.pi * mu),
            _cauchy_share,
            lambda eta: _floored(1 / (math.pi * (1 + eta * eta))),
        ),
        Link("cloglog", lambda mu: np.log(-np.log(1 - mu)), _gumbel_share, _gumbel_slope),
        Link("sqrt", np.sqrt, np.square, lambda eta: 2 * eta, all_positive),
        Link(
            "inverse",
            lambda mu: 1 / mu,
            lambda eta: 1 / eta,
            lambda eta: -1 / (eta * eta),
            lambda eta: all_positive(np.abs(eta)),
        ),
        Link(
            "1/mu^2",
            lambda mu: 1 / (mu * mu),
            lambda eta: 1 / np.sqrt(eta),
            lambda eta: -0.5 / (eta * np.sqrt(eta)),
            all_positive,
        ),
    )
}


def read_link(link: Any) -> Link:
    return link if isinstance(link, Link) else _LINKS[scalars.choice(link, "link", _LINKS)]


def power(lambda_: float = 1) -> Link:
    """The link eta = mu ** lambda_. As in R, 0 or less gives the log link.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.families.quasi(link=ep.families.power(0.25), variance="mu")
    quasi(link=power(0.25), variance='mu')
    """
    exponent = scalars.number(lambda_, "lambda_", -math.inf)
    if exponent <= 0 or exponent == 1:
        return _LINKS["identity" if exponent == 1 else "log"]
    return Link(
        f"mu^{round(exponent, 3):g}",
        lambda mu: mu**exponent,
        lambda eta: _floored(eta ** (1 / exponent)),
        lambda eta: _floored(eta ** (1 / exponent - 1) / exponent),
        all_positive,
        exponent,
    )
