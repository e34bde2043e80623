"""Family objects, with data that suit them."""

import numpy as np

from enpath_py import families

EVERY_FAMILY = [
    *map(families.gaussian, ("identity", "log", "inverse")),
    *map(families.binomial, ("logit", "probit", "cauchit", "cloglog", "log")),
    *map(families.poisson, ("log", "identity", "sqrt")),
    *map(families.Gamma, ("inverse", "log", "identity")),
    *map(families.inverse_gaussian, ("1/mu^2", "log")),
    families.quasibinomial(),
    families.quasipoisson(),
    families.negative_binomial(2.5),
    families.negative_binomial(1, "sqrt"),
    families.quasi(),
    families.quasi("probit", "mu(1-mu)"),
    families.quasi(families.power(1 / 3), "mu"),
    families.quasi("log", "mu^2"),
    families.quasi("log", "mu^3"),
]


def data_for(family, seed=0, rows=80, columns=6, strength=0.2):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(rows, columns))
    x = scores * rng.uniform(0.5, 2, columns) + rng.normal(size=columns)
    signal = strength * scores[:, :3] @ [1, -0.7, 0.5]
    support = family.distribution.support.description
    if support == "between 0 and 1":
        return x, rng.binomial(1, 1 / (1 + np.exp(0.5 - 2 * signal))).astype(float)
    if support == "0 or more":
        return x, rng.poisson(np.exp(1.5 + signal)).astype(float)
    return x, rng.gamma(10, np.exp(signal) / 10)
