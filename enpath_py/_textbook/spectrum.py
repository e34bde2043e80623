"""An upper bound on the largest eigenvalue of a Gram matrix."""

import numpy as np

from .._support.types import Floats

_LANCZOS_FROM = 250  # below this size, all the eigenvalues cost less
_MOST_STEPS, _STEPS_A_CHECK = 120, 10
_CLOSE_ENOUGH = 1e-4
_ROUNDING = 1e-10


def eigenvalue_bound(gram: Floats) -> float:
    """Never below the largest eigenvalue, and within about 0.01% of it."""
    size = len(gram)
    if size >= _LANCZOS_FROM and (unit := float(gram.diagonal().max())) > 0:
        shifted = gram / -unit
        bound = _lanczos(shifted) * (1 + _ROUNDING)
        shifted.flat[:: size + 1] += bound
        # Lanczos can miss the top eigenvector. The factor exists only if it has not.
        if _is_positive_definite(shifted):
            return bound * unit * (1 + _ROUNDING)
    return float(np.linalg.eigvalsh(gram)[-1]) * (1 + _ROUNDING)


def _is_positive_definite(matrix: Floats) -> bool:
    try:
        np.linalg.cholesky(matrix.T)  # the transpose is in LAPACK's order
    except np.linalg.LinAlgError:
        return False
    return True


def _lanczos(negated: Floats) -> float:
    """An estimate of the largest eigenvalue of -`negated`, plus its error if it is that one."""
    basis = np.empty((_MOST_STEPS, len(negated)))
    projected = np.zeros((_MOST_STEPS, _MOST_STEPS))
    vector = np.random.default_rng(0).standard_normal(len(negated))
    length = float(np.linalg.norm(vector))
    for steps in range(1, _MOST_STEPS + 1):
        basis[steps - 1] = vector / length
        vector, known = -(negated @ basis[steps - 1]), basis[:steps]
        projected[steps - 1, :steps] = known @ vector
        vector -= projected[steps - 1, :steps] @ known
        vector -= (known @ vector) @ known
        length = float(np.linalg.norm(vector))
        if steps % _STEPS_A_CHECK == 0 or length < _ROUNDING:
            values, vectors = np.linalg.eigh(projected[:steps, :steps])
            error = length * abs(vectors[-1, -1])
            if error <= _CLOSE_ENOUGH * values[-1] or length < _ROUNDING:
                break
    return float(values[-1] + min(error, _CLOSE_ENOUGH * values[-1]))
