"""A small problem for each family, for the tests that hold all of them to one rule."""

import numpy as np

import enpath_py as ep

OPTIONS = {
    "gaussian": {"family": "gaussian"},
    "naive": {"family": "gaussian", "type_gaussian": "naive"},
    "binomial": {"family": "binomial"},
    "poisson": {"family": "poisson"},
    "multinomial": {"family": "multinomial"},
    "grouped": {"family": "multinomial", "type_multinomial": "grouped"},
    "mgaussian": {"family": "mgaussian"},
    "cox": {"family": "cox"},
    "probit": {"family": ep.families.binomial(link="probit")},
    "gamma": {"family": ep.families.Gamma(link="log")},
}
FAMILIES = list(OPTIONS)


def response(family, signal, rng):
    noisy = signal + rng.normal(size=len(signal))
    if family in ("binomial", "probit", "multinomial", "grouped"):
        classes = 2 if family in ("binomial", "probit") else 3
        return noisy.argsort().argsort() * classes // len(signal)
    if family == "poisson":
        return rng.poisson(np.exp(1 + signal / 2)).astype(float)
    if family == "gamma":
        return rng.gamma(4, np.exp(signal / 2) / 4)
    if family == "mgaussian":
        return np.column_stack([noisy, rng.normal(size=len(signal)) - signal])
    if family == "cox":
        return np.column_stack([rng.exponential(np.exp(-signal)), np.arange(len(signal)) % 4 != 3])
    return noisy


def problem(family, rows=60, columns=5, seed=0, density=1.0):
    """x, y and the keywords for `glmnet`."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns)) * (rng.random((rows, columns)) < density)
    return x, response(family, x[:, 0] - 0.5 * x[:, 1], rng), dict(OPTIONS[family])


def coefficients(fit):
    """Classes or responses, by variables, by penalties."""
    matrices = fit.beta.values() if isinstance(fit.beta, dict) else [fit.beta]
    return np.array([matrix.toarray() for matrix in matrices])


def assert_close(found, wanted, tolerance=1e-9):
    """Within `tolerance` of the largest entry."""
    assert np.shape(found) == np.shape(wanted)
    assert np.abs(found - wanted).max() <= tolerance * np.abs(wanted).max()


def assert_same_path(fit, other, tolerance=1e-9):
    assert fit.npasses == other.npasses
    assert_close(fit.lambda_, other.lambda_, tolerance)
    assert_close(fit.dev_ratio, other.dev_ratio, tolerance)
    assert_close(coefficients(fit), coefficients(other), tolerance)
    if other.a0 is not None:
        size = max(np.abs(other.a0).max(), np.abs(coefficients(other)).max())
        assert np.abs(fit.a0 - other.a0).max() <= tolerance * size
