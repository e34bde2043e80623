"""The families, one to a file."""

from collections.abc import Callable, Mapping
from typing import Any

from .._inputs import scalars
from .base import Likelihood
from .binomial import Binomial
from .gaussian import Gaussian, MultiGaussian
from .multinomial import Multinomial
from .poisson import Poisson


def _multinomial(given: Mapping[str, Any]) -> Likelihood:
    kind = scalars.choice(given["type_multinomial"], "type_multinomial", ("ungrouped", "grouped"))
    return Multinomial(grouped=kind == "grouped")


_BY_NAME: dict[str, Callable[[Mapping[str, Any]], Likelihood]] = {
    "gaussian": lambda given: Gaussian(),
    "binomial": lambda given: Binomial(),
    "poisson": lambda given: Poisson(),
    "multinomial": _multinomial,
    "mgaussian": lambda given: MultiGaussian(),
}


def read_family(given: Mapping[str, Any]) -> Likelihood:
    """`given` has every keyword of `glmnet`."""
    return _BY_NAME[scalars.choice(given["family"], "family", _BY_NAME)](given)
