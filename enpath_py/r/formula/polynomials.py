"""Orthogonal polynomials, for ``poly`` and for the contrasts of ordered factors."""

from typing import Any

import numpy as np

from ..frames.values import Floats

# R factorises the matrix of powers, so its last columns carry this many times its rounding.
_WORST_CONDITION = 1e7
_HIGHEST_DEGREE = 30


def orthogonal_polynomials(x: Floats, degree: int, state: dict[str, Any]) -> Floats:
    """R's ``poly``. An empty `state` is filled, and a full one gives the same polynomials again.

    They follow from a three-term recurrence, whose constants R keeps as "alpha" and "norm2".
    """
    learning = not state
    if learning:
        if not np.isfinite(x).all():
            raise ValueError("poly takes no missing or infinite values: drop those rows first")
        if degree >= len(np.unique(x)):
            raise ValueError("the degree must be less than the number of distinct values")
        if degree > _HIGHEST_DEGREE or not _condition(x, degree) < _WORST_CONDITION:
            raise ValueError(f"at degree {degree}, rounding error decides R's polynomials")
        state.update(centre=float(x.mean()), alpha=[], norm2=[1.0, float(len(x))])
    alpha, norm2 = state["alpha"], state["norm2"]
    if not learning and (len(alpha), len(norm2)) != (degree, degree + 2):
        raise ValueError(f"the stored polynomials are not of degree {degree}")
    x = x - state.get("centre", 0.0)
    columns = [np.zeros_like(x), np.ones_like(x)]
    for k in range(degree):
        before, last = columns[-2:]
        if learning:
            alpha.append(float(np.sum(x * last**2) / norm2[-1]))
        columns.append((x - alpha[k]) * last - norm2[k + 1] / norm2[k] * before)
        if learning:
            norm2.append(float(np.sum(columns[-1] ** 2)))
    return np.asarray(np.column_stack(columns[2:]) / np.sqrt(norm2[2:]))


def _condition(x: Floats, degree: int) -> float:
    centred = x - x.mean()
    powers = np.vander(centred / np.abs(centred).max(), degree + 1)
    return float(np.linalg.cond(powers / np.linalg.norm(powers, axis=0)))
