"""Family objects, as in R's `stats`: a distribution and a link, for `glmnet(family=...)`.

>>> import enpath_py as ep
>>> ep.families.binomial(link="probit")
binomial(link='probit')
"""

from .links import Link, power
from .protocol import Family
from .standard import (
    Gamma,
    RCall,
    StandardFamily,
    binomial,
    from_r_names,
    from_spec,
    gaussian,
    inverse_gaussian,
    negative_binomial,
    poisson,
    quasi,
    quasibinomial,
    quasipoisson,
)

__all__ = [
    "Family",
    "Gamma",
    "Link",
    "RCall",
    "StandardFamily",
    "binomial",
    "from_r_names",
    "from_spec",
    "gaussian",
    "inverse_gaussian",
    "negative_binomial",
    "poisson",
    "power",
    "quasi",
    "quasibinomial",
    "quasipoisson",
]
