"""Class labels and class weights, from scikit-learn's form to glmnet's."""

from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

from .._inputs.rows import Rows
from .._support.types import Floats, Ints


def fitting_order(classes: Any, y: Any) -> Ints:
    """A multinomial fit cycles over the classes, so R's digits need R's order of them."""
    place = {label: at for at, label in enumerate(classes.tolist())}
    is_factor = getattr(getattr(y, "dtype", None), "name", "") == "category"
    column = y if is_factor else classes
    levels = Rows(len(column)).labels(column, "y")[1].tolist()
    return np.array([place[level] for level in levels if level in place])


def with_class_weights(
    weights: Floats | None, class_weight: Any, classes: Any, codes: Ints
) -> Floats | None:
    if class_weight is None:
        return weights
    by_class = compute_class_weight(class_weight, classes=classes, y=classes[codes])
    if weights is not None and class_weight == "balanced":
        totals = np.bincount(codes, weights)
        by_class = totals.mean() / np.where(totals > 0, totals, 1)
    combined = by_class[codes] * (1 if weights is None else weights)
    return Rows(len(codes)).weights(combined, "class_weight")
