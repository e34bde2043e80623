"""Orthogonal polynomials, for ``poly`` and for the contrasts of ordered factors."""

from typing import Any

import numpy as np
from formulaic.transforms import poly

from ..frames.values import Floats

# R factorises the matrix of powers, so its last columns carry this many times its rounding.
_WORST_CONDITION = 1e7
_HIGHEST_DEGREE = 30


def orthogonal_polynomials(x: Floats, degree: int, state: dict[str, Any]) -> Floats:
    """R's ``poly``. An empty `state` is filled, and a full one gives the same polynomials again."""
    if not state:
        if not np.isfinite(x).all():
            raise ValueError("poly takes no missing or infinite values: drop those rows first")
        if degree >= len(np.unique(x)):
            raise ValueError("the degree must be less than the number of distinct values")
        if degree > _HIGHEST_DEGREE or not _condition(x, degree) < _WORST_CONDITION:
            raise ValueError(f"at degree {degree}, rounding error decides R's polynomials")
        state["centre"] = x.mean()
    return np.asarray(poly(x - state["centre"], degree, _state=state), dtype=float)


def polynomial_contrasts(name: str, levels: int) -> tuple[Floats, list[str]]:
    """R's ``contr.poly``, and the suffixes of its columns."""
    try:
        matrix = orthogonal_polynomials(np.arange(float(levels)), levels - 1, {})
    except ValueError as error:
        raise ValueError(
            f"the ordered factor {name} has {levels} levels, and {error}: "
            f"use factor({name}, ordered = FALSE) or as.numeric({name})"
        ) from None
    suffixes = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, levels))]
    return matrix, suffixes[: levels - 1]


def _condition(x: Floats, degree: int) -> float:
    centred = x - x.mean()
    powers = np.vander(centred / np.abs(centred).max(), degree + 1)
    return float(np.linalg.cond(powers / np.linalg.norm(powers, axis=0)))
