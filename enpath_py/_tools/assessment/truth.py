"""The response of test rows, which unlike training rows may lack some of the classes."""

from typing import Any

import numpy as np

from ..._fitting.likelihoods.base import Likelihood, Response
from ..._fitting.likelihoods.classes import ClassLikelihood
from ..._fitting.likelihoods.glm import Glm
from ..._inputs.arrays import as_pandas
from ..._inputs.rows import Rows
from ..._support.types import Floats, Ints

_R_TRUTH_VALUES = {"FALSE": 0, "TRUE": 1}


def read_truth(likelihood: Likelihood, newy: Any, weights: Floats | None, rows: Rows) -> Response:
    """`rows.channels` holds the fit's labels, or None without a fit."""
    known, shape = rows.channels, np.shape(as_pandas(newy))
    if isinstance(likelihood, Glm):
        rows.channels = None  # its two columns of counts are always successes, then failures
    if likelihood.has_classes and shape[1:] in ((), (1,)):
        codes, found = rows.labels(newy, "newy")
        if isinstance(likelihood, ClassLikelihood):
            return _read_labels(likelihood, codes, found, known, weights, rows)
        if known is not None:
            newy = _successes(codes, found, known)
    truth = likelihood.read(newy, weights, None, rows)
    if known is not None:
        truth.labels = known
    return truth


def _read_labels(
    likelihood: ClassLikelihood,
    codes: Ints,
    found: Any,
    labels: Any,
    weights: Floats | None,
    rows: Rows,
) -> Response:
    if labels is None:
        lone = not likelihood.has_channels and len(found) == 1 and found[0] in (0, 1)
        labels = np.arange(2).astype(found.dtype) if lone else found
        likelihood.check_class_count(labels)
    counts = _positions(codes, found, labels)[:, None] == np.arange(len(labels))
    truth = likelihood.read(counts, weights, None, rows)
    truth.labels = labels
    return truth


def _successes(codes: Ints, found: Any, labels: Any) -> Any:
    """For a binomial family object, whose y may also be proportions or a factor of many levels."""
    if labels.tolist() == [0, 1] and found.dtype.kind in "biuf":
        return found[codes]
    if labels[-1] == f"not {labels[0]}":
        return found[codes] != labels[0]
    return _positions(codes, found, labels)


def _spelling(label: Any) -> Any:
    """The same for 1, 1.0, "1", True and "TRUE", since R holds every label as text."""
    try:
        return float(_R_TRUTH_VALUES.get(label, label))
    except (TypeError, ValueError):
        return label


def _positions(codes: Ints, found: Any, labels: Any) -> Ints:
    """Each row's class among `labels`."""
    exact = {label: at for at, label in enumerate(labels.tolist())}
    loose = {_spelling(label): at for label, at in exact.items()}
    places = [exact.get(label, loose.get(_spelling(label), -1)) for label in found.tolist()]
    positions = np.array(places)[codes]
    if positions.min() < 0:
        row = positions.argmin()
        raise ValueError(
            f"newy is {found.tolist()[codes[row]]!r} at row {row}, but the fit's classes are "
            f"{labels.tolist()!r:.200}"
        )
    return positions
