"""The families, one to a file."""

from ..._support import scalars
from ..arguments import Arguments
from ..versions import version_of
from .base import Likelihood
from .binomial import Binomial
from .cox import Cox
from .gaussian import Gaussian, MultiGaussian
from .glm import read_family_object
from .multinomial import Multinomial
from .poisson import Poisson

BUILT_IN: dict[str, type[Likelihood]] = {
    each.name: each for each in (Gaussian, Binomial, Poisson, Cox, Multinomial, MultiGaussian)
}


def read_family(given: Arguments) -> Likelihood:
    family = given["family"]
    if isinstance(family, str):
        return BUILT_IN[scalars.choice(family, "family", BUILT_IN)].of(given)
    return read_family_object(family, version_of(given["reference"]))
