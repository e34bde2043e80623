"""The families that come with R, and the negative binomial of its MASS package."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._support import scalars
from .._support.types import Floats
from . import distributions
from .distributions import Distribution
from .links import Link, power, read_link


class RCall(NamedTuple):
    """An R function's name, and its arguments: text, numbers or, for a power link, another call.

    R's families inspect how `link` was written, so hand it over in a variable, as
    `function(maker, link, ...) maker(link = link, ...)` does.
    """

    function: str
    arguments: dict[str, Any]


@dataclass(frozen=True, repr=False)
class StandardFamily:
    """A built-in family: an immutable value with the methods of `Family`.

    Attributes
    ----------
    family : str
        The name of the function that made it, such as "inverse_gaussian".
    link : Link
    """

    family: str
    link: Link
    distribution: Distribution = field(compare=False)
    parameters: tuple[tuple[str, Any], ...] = ()  # the other arguments of that function

    def linkfun(self, mu: Any) -> Floats:
        return self.link.linkfun(np.asarray(mu, float))

    def linkinv(self, eta: Any) -> Floats:
        return self.link.linkinv(np.asarray(eta, float))

    def mu_eta(self, eta: Any) -> Floats:
        return self.link.mu_eta(np.asarray(eta, float))

    def valideta(self, eta: Any) -> bool:
        return self.link.valideta(np.asarray(eta, float))

    def variance(self, mu: Any) -> Floats:
        return self.distribution.variance(np.asarray(mu, float))

    def dev_resids(self, y: Any, mu: Any, weights: Any = 1.0) -> Floats:
        deviance = self.distribution.deviance(np.asarray(y, float), np.asarray(mu, float))
        return np.asarray(weights, float) * deviance

    def validmu(self, mu: Any) -> bool:
        return self.distribution.validmu(np.asarray(mu, float))

    def mustart(self, y: Any, weights: Any) -> Floats:
        return self.distribution.mustart(np.asarray(y, float), np.asarray(weights, float))

    def spec(self) -> dict[str, Any]:
        """Plain data, fit for JSON, that `from_spec` turns back into this family."""
        exponent = self.link.exponent
        link = {"link": self.link.name} if exponent is None else {"power": exponent}
        return {"family": self.family, **link, **dict(self.parameters)}

    def r_call(self) -> RCall:
        """The R function, and the arguments with which it gives this family."""
        package = "MASS" if self.family == "negative_binomial" else "stats"
        exponent = self.link.exponent
        link = self.link.name if exponent is None else RCall("stats::power", {"lambda": exponent})
        arguments = {"link": link, **dict(self.parameters)}
        return RCall(f"{package}::{self.family.replace('_', '.')}", arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return from_spec, (self.spec(),)

    def __repr__(self) -> str:
        arguments = (("link", self.link), *self.parameters)
        return f"{self.family}({', '.join(f'{name}={value!r}' for name, value in arguments)})"


def gaussian(link: str | Link = "identity") -> StandardFamily:
    """Constant variance. The usual links are "identity", "log" and "inverse"."""
    return StandardFamily("gaussian", read_link(link), distributions.GAUSSIAN)


def binomial(link: str | Link = "logit") -> StandardFamily:
    """Two classes. The usual links are "logit", "probit", "cloglog", "cauchit" and "log".

    y holds labels, proportions, or two columns of counts. As for R's `binomial()`, and unlike for
    `family="binomial"`, the columns are successes and then failures.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.families.binomial("probit").linkinv([0, 1.96]).round(3).tolist()
    [0.5, 0.975]
    """
    return StandardFamily("binomial", read_link(link), distributions.BINOMIAL)


def quasibinomial(link: str | Link = "logit") -> StandardFamily:
    """The same fits as `binomial`."""
    return StandardFamily("quasibinomial", read_link(link), distributions.BINOMIAL)


def poisson(link: str | Link = "log") -> StandardFamily:
    """Counts. The usual links are "log", "identity" and "sqrt"."""
    return StandardFamily("poisson", read_link(link), distributions.POISSON)


def quasipoisson(link: str | Link = "log") -> StandardFamily:
    """The same fits as `poisson`, though the path may end at another point."""
    return StandardFamily("quasipoisson", read_link(link), distributions.POISSON)


def Gamma(link: str | Link = "inverse") -> StandardFamily:
    """Positive y with variance mu ** 2. The usual links are "inverse", "log" and "identity"."""
    return StandardFamily("Gamma", read_link(link), distributions.GAMMA)


def inverse_gaussian(link: str | Link = "1/mu^2") -> StandardFamily:
    """Positive y with variance mu ** 3. Other usual links are "inverse", "log" and "identity"."""
    return StandardFamily("inverse_gaussian", read_link(link), distributions.INVERSE_GAUSSIAN)


def quasi(link: str | Link = "identity", variance: str = "constant") -> StandardFamily:
    """Any link with a variance of "constant", "mu(1-mu)", "mu", "mu^2" or "mu^3"."""
    name = scalars.choice(variance, "variance", distributions.QUASI)
    parameters = (("variance", name),)
    return StandardFamily("quasi", read_link(link), distributions.QUASI[name], parameters)


def negative_binomial(theta: float, link: str | Link = "log") -> StandardFamily:
    """Counts with variance mu + mu ** 2 / theta, for a known theta.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.families.negative_binomial(2).variance([1, 4]).tolist()
    [1.5, 12.0]
    """
    theta = scalars.number(theta, "theta", strict=True)
    distribution = distributions.negative_binomial(theta)
    return StandardFamily("negative_binomial", read_link(link), distribution, (("theta", theta),))


_MAKERS: dict[str, Callable[..., StandardFamily]] = {
    "gaussian": gaussian,
    "binomial": binomial,
    "quasibinomial": quasibinomial,
    "poisson": poisson,
    "quasipoisson": quasipoisson,
    "Gamma": Gamma,
    "inverse_gaussian": inverse_gaussian,
    "quasi": quasi,
    "negative_binomial": negative_binomial,
}


def from_spec(spec: Mapping[str, Any]) -> StandardFamily:
    """The family whose `spec()` this is.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.families.from_spec({"family": "Gamma", "link": "log"})
    Gamma(link='log')
    """
    arguments = dict(spec)
    maker = _MAKERS[scalars.choice(arguments.pop("family", None), "family", _MAKERS)]
    if "power" in arguments:
        arguments["link"] = power(arguments.pop("power"))
    return maker(**arguments)


def from_r_names(
    family: str,
    link: str,
    variance: str | None = None,
    *,
    theta: float | None = None,
    exponent: float | None = None,
) -> StandardFamily:
    """The family that an R family object stands for.

    Parameters
    ----------
    family, link, variance : str
        Its `$family`, its `$link` and, for `quasi`, its `$varfun`.
    theta, exponent : float, optional
        The negative binomial's theta and the exponent of a power link. By default they are read
        from the names, where R has rounded them to 4 and 3 decimals.

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.families.from_r_names("Negative Binomial(2.5)", "log")
    negative_binomial(link='log', theta=2.5)
    """
    spec: dict[str, Any] = {"family": family.replace(".", "_")}
    if named := re.fullmatch(r"Negative Binomial\((.+)\)", family):
        spec = {"family": "negative_binomial", "theta": float(named[1]) if theta is None else theta}
    elif family == "quasi":
        spec["variance"] = variance
    if link.startswith("mu^"):
        spec["power"] = float(link[3:]) if exponent is None else exponent
    else:
        spec["link"] = link
    return from_spec(spec)
