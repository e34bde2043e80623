"""Simulated data. RandomState's stream is frozen, so the recordings outlive NumPy's releases."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.random import RandomState

import enpath_py as ep

CHANNELS = 3
MEASURES = {
    "gaussian": ("mse", "deviance", "mae"),
    "binomial": ("deviance", "class", "auc", "mse", "mae"),
    "poisson": ("deviance", "mse", "mae"),
    "multinomial": ("deviance", "class", "mse", "mae"),
    "mgaussian": ("mse", "deviance", "mae"),
    "cox": ("deviance", "C"),
    "object": ("deviance", "mse", "mae"),
}
# Each family object, and the kind of response that suits it.
OBJECTS = {
    "gaussian": (ep.families.gaussian(), "gaussian"),
    "logit": (ep.families.binomial(), "binomial"),
    "probit": (ep.families.binomial("probit"), "binomial"),
    "cloglog": (ep.families.binomial("cloglog"), "binomial"),
    "quasibinomial": (ep.families.quasibinomial(), "binomial"),
    "poisson": (ep.families.poisson(), "poisson"),
    "quasipoisson": (ep.families.quasipoisson(), "poisson"),
    "negative-binomial": (ep.families.negative_binomial(2), "poisson"),
    "gamma": (ep.families.Gamma("log"), "positive"),
    "inverse-gaussian": (ep.families.inverse_gaussian("log"), "positive"),
    "quasi": (ep.families.quasi("log", "mu^2"), "positive"),
}


def design(random: RandomState, n: int, p: int, correlation: float, density: float = 1) -> Any:
    """Correlated columns on different scales. It is sparse if `density` is below 1."""
    x = np.sqrt(1 - correlation) * random.randn(n, p) + np.sqrt(correlation) * random.randn(n, 1)
    x = ((x + random.uniform(-1, 1, p)) * np.exp(random.uniform(-1, 1, p))).round(5)
    return x if density == 1 else sp.csc_array(x * (random.rand(n, p) < density))


def response(
    random: RandomState, kind: str, x: Any, signal: float = 1, channels: int = CHANNELS
) -> Any:
    """It depends on the first few columns. A "-counts" kind has a column for each class."""
    used = x[:, :5].toarray() if sp.issparse(x) else x[:, :5]
    n = len(used)
    links = (used - used.mean(axis=0)) @ random.randn(used.shape[1], channels)
    links = (signal * links / np.maximum(links.std(axis=0), 1e-9)).round(5)
    link, rate = links[:, 0], np.exp(np.clip(links[:, 0], -4, 4) / 2)
    if kind in ("gaussian", "mgaussian"):
        y = 2 + 3 * (links + random.randn(n, channels)).round(5)
        return y if kind == "mgaussian" else y[:, 0]
    if kind == "poisson":
        return random.poisson(2 * rate)
    if kind == "positive":
        return (0.01 + rate * random.gamma(4, 0.25, n)).round(5)
    if kind.startswith("cox"):
        stop = np.ceil(20 * random.exponential(1 / rate))  # whole numbers, so that some tie
        y = np.c_[stop, random.rand(n) < 0.7]
        return y if kind == "cox" else np.c_[np.floor(stop * random.rand(n) ** 2), y]
    if kind.startswith("binomial"):
        links = np.c_[np.zeros(n), link]
    draws = (links + random.gumbel(size=(3, *links.shape))).argmax(axis=2)
    if not kind.endswith("-counts"):
        return draws[0]
    return np.eye(links.shape[1])[draws].cumsum(axis=0)[random.randint(3, size=n), np.arange(n)]


def offset(random: RandomState, family: Any, n: int, channels: int = CHANNELS) -> Any:
    shape = (n, channels) if family in ("multinomial", "mgaussian") else (n,)
    return (0.3 * random.randn(*shape)).round(5)


def drop_weakest(x: Any, y: Any, weights: Any) -> Any:
    """An `exclude` function whose answer depends on the rows that it is given."""
    return np.argsort(abs(x).T @ weights, kind="stable")[: x.shape[1] // 3]
