"""Losses that several families share."""

from collections.abc import Callable

import numpy as np

from ..._support.types import Floats
from .base import Measure


def over_channels(values: Floats) -> Floats:
    return values[:, 0] if values.shape[1] == 1 else values.sum(axis=1)


def y_log_y(y: Floats) -> Floats:
    return y * np.log(y, out=np.zeros_like(y), where=y > 0)


def error_measures(mean: Callable[[Floats], Floats], times: float = 1) -> dict[str, Measure]:
    """Squared and absolute error of the mean."""

    def measure(label: str, size: np.ufunc) -> Measure:
        def loss(y: Floats, link: Floats) -> Floats:
            error = y - mean(link)
            losses = over_channels(size(error, out=error))
            return losses if times == 1 else times * losses

        return Measure(label, loss)

    return {
        "mse": measure("Mean-Squared Error", np.square),
        "mae": measure("Mean Absolute Error", np.abs),
    }
