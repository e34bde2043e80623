"""The families, one to a file."""

from collections.abc import Callable, Mapping
from typing import Any

from ..._support import scalars
from .base import Likelihood
from .binomial import Binomial
from .cox import TIES, Cox
from .cox_4_1 import Cox41
from .gaussian import Gaussian, MultiGaussian
from .glm import read_family_object
from .multinomial import Multinomial
from .poisson import Poisson


def _multinomial(given: Mapping[str, Any]) -> Likelihood:
    kind = scalars.choice(given["type_multinomial"], "type_multinomial", ("ungrouped", "grouped"))
    return Multinomial(grouped=kind == "grouped")


def _cox(given: Mapping[str, Any]) -> Likelihood:
    ties = scalars.choice(given["cox_ties"], "cox_ties", TIES)
    reference = given["reference"]
    if reference is not None:
        reference = scalars.choice(str(reference), "reference", ("5.0", "4.1"))
    return (Cox41 if reference == "4.1" else Cox)(ties, reference)


_BY_NAME: dict[str, Callable[[Mapping[str, Any]], Likelihood]] = {
    "gaussian": lambda given: Gaussian(),
    "binomial": lambda given: Binomial(),
    "poisson": lambda given: Poisson(),
    "multinomial": _multinomial,
    "cox": _cox,
    "mgaussian": lambda given: MultiGaussian(),
}


def read_family(given: Mapping[str, Any]) -> Likelihood:
    """`given` has every keyword of `glmnet`."""
    family = given["family"]
    if isinstance(family, str):
        likelihood = _BY_NAME[scalars.choice(family, "family", _BY_NAME)](given)
    else:
        likelihood = read_family_object(family)
    if given["reference"] is not None and likelihood.name != "cox":
        raise ValueError(
            "reference is only for family='cox'; the others are the same in 4.1 and 5.0"
        )
    return likelihood
