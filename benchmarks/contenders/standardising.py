"""The standardising that adelie and scikit-learn leave to their users, done economically."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp


class Standardised(NamedTuple):
    z: Any  # scaled; also centred unless it is sparse
    mean: np.ndarray
    sd: np.ndarray

    def restore(self, beta: np.ndarray, intercept: np.ndarray) -> dict[str, np.ndarray]:
        """Back on the scale of x, from (response, column, penalty) and (response, penalty)."""
        beta = beta / self.sd[:, None]
        return {"beta": beta.reshape(-1, beta.shape[-1]), "a0": intercept - self.mean @ beta}


def standardise(x: Any, column_major: bool) -> Standardised:
    n = x.shape[0]
    mean = np.ones(n) @ x / n
    z: Any
    if isinstance(x, sp.csc_array):
        sd = np.sqrt(np.ones(n) @ x.power(2) / n - mean**2)
        sd[sd == 0] = 1
        z = sp.csc_matrix((x.data / np.repeat(sd, np.diff(x.indptr)), x.indices, x.indptr), x.shape)
    else:
        z = np.subtract(x, mean, order="F" if column_major else "K")
        sd = np.sqrt(np.einsum("ij,ij->j", z, z) / n)
        sd[sd == 0] = 1
        z *= 1 / sd
    return Standardised(z, mean, sd)


def gram_pays(x: Any) -> bool:
    return not sp.issparse(x) and bool(x.shape[0] > x.shape[1])
