"""The named problems that the speed goals are stated on.

The shapes follow the timing tables of Friedman, Hastie and Tibshirani (2010).
"""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp


class Workload(NamedTuple):
    family: str
    n: int
    p: int
    rho: float = 0.0  # correlation of neighbouring columns
    alpha: float = 1.0
    density: float = 1.0

    def scaled(self, row_scale: float, column_scale: float) -> "Workload":
        """The rows and columns times their scales, though never too few to cross-validate.

        A sparse column keeps its number of entries, so that shrinking does not empty it.
        """
        n = max(round(self.n * row_scale), min(self.n, 200))
        p = max(round(self.p * column_scale), min(self.p, 20))
        density = min(self.density * (self.n / n), 0.5) if self.density < 1 else 1.0
        return self._replace(n=n, p=p, density=density)


WORKLOADS = {
    "gauss-small": Workload("gaussian", 200, 20, 0.3),
    "gauss-tall": Workload("gaussian", 100_000, 200, 0.5),
    "gauss-square": Workload("gaussian", 5_000, 1_000, 0.5),
    "gauss-wide": Workload("gaussian", 200, 20_000, 0.5),
    "gauss-ridge": Workload("gaussian", 2_000, 600, 0.5, alpha=0.0),
    "gauss-sparse": Workload("gaussian", 10_000, 20_000, density=0.002),
    "binom-small": Workload("binomial", 300, 30, 0.3),
    "binom-tall": Workload("binomial", 50_000, 100, 0.5),
    "binom-square": Workload("binomial", 3_000, 500, 0.5, alpha=0.5),
    "binom-wide": Workload("binomial", 200, 20_000, 0.5),
    "binom-sparse": Workload("binomial", 10_000, 20_000, density=0.002),
    "poisson": Workload("poisson", 20_000, 200, 0.5),
    "multinomial": Workload("multinomial", 3_000, 200, 0.5),
    "mgaussian": Workload("mgaussian", 3_000, 400, 0.5),
    "cox": Workload("cox", 2_000, 300, 0.5),
}


def _design(w: Workload, rng: np.random.Generator) -> Any:
    if w.density < 1:
        return sp.random_array(
            (w.n, w.p),
            density=w.density,
            format="csc",
            rng=rng,
            data_sampler=rng.standard_normal,
        )
    x = rng.standard_normal((w.p, w.n))
    for j in range(1, w.p):
        x[j] = w.rho * x[j - 1] + np.sqrt(1 - w.rho**2) * x[j]
    x = x * rng.uniform(0.5, 2, (w.p, 1)) + rng.uniform(-1, 1, (w.p, 1))
    return np.ascontiguousarray(x.T)  # row-major, as NumPy users hold it


def _signal(x: Any, rng: np.random.Generator) -> np.ndarray:
    p = x.shape[1]
    k = min(p // 2, 500 if sp.issparse(x) else 30)
    beta = np.zeros(p)
    beta[rng.choice(p, k, replace=False)] = rng.standard_normal(k)
    eta = x @ beta
    return np.asarray((eta - eta.mean()) / eta.std())


def build(w: Workload, seed: int = 0) -> tuple[Any, np.ndarray, dict[str, Any]]:
    """The design, the response and the arguments for glmnet."""
    rng = np.random.default_rng(seed)
    x = _design(w, rng)
    eta = _signal(x, rng)
    if w.family == "gaussian":
        y = eta + 0.6 * rng.standard_normal(w.n)
    elif w.family == "binomial":
        y = (2 * eta + rng.logistic(size=w.n) > 0).astype(float)
    elif w.family == "poisson":
        y = rng.poisson(np.exp(0.5 + 0.6 * eta)).astype(float)
    elif w.family == "Gamma":
        y = rng.gamma(4.0, np.exp(0.6 * eta) / 4.0)
    elif w.family == "cox":
        event = rng.exponential(np.exp(-eta))
        censor = rng.exponential(2.0, w.n)
        y = np.column_stack([np.minimum(event, censor), event <= censor])
    else:
        etas = np.column_stack([eta] + [_signal(x, rng) for _ in range(3)])
        if w.family == "mgaussian":
            y = etas + 0.6 * rng.standard_normal(etas.shape)
        else:
            y = np.argmax(1.5 * etas + rng.gumbel(size=etas.shape), axis=1)
    return x, y, {"family": w.family, "alpha": w.alpha}
