"""What the binomial and the multinomial share: a y of labels or of counts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from ..._inputs.arrays import require_non_negative
from ..._inputs.rows import Rows, column_labels
from ..._support.types import Floats, Ints
from ..._support.warnings import warn
from ..options import Options
from .base import Likelihood, Response, Training, canonical_score

# Scored probabilities are held this far from 0 and 1.
LEAST_SCORED = 1e-5


@dataclass(slots=True)
class ClassResponse(Response):
    codes: Ints | None = None  # each row's class, unless y was counts
    row_weights: Floats | None = None  # if y was counts: the weights before its totals scaled them


class ClassLikelihood(Likelihood):
    task: ClassVar[Literal["classes"]] = "classes"
    score = canonical_score

    def kept(self, link: Floats, link_without_offset: Callable[[], Floats], measure: str) -> Floats:
        if self.version.keeps_links:
            return link
        least = LEAST_SCORED if measure == "deviance" else 0
        return np.clip(self.mean(link), least, 1 - least)

    def read_classes(self, y: Any, weights: Floats | None, rows: Rows) -> ClassResponse:
        """Each class's share of each row."""
        shape = np.shape(y)
        if len(shape) == 2 and shape[1] > 1:
            return self._read_counts(y, weights, rows)
        codes, labels = rows.labels(y, "y")
        self.check_class_count(labels)
        sizes = np.bincount(codes, minlength=len(labels))
        _require_two_rows(sizes, labels, "; drop unused categories" if sizes.min() == 0 else "")
        if sizes.min() < 8:
            warn(f"class {_name(labels, sizes.argmin())} has fewer than 8 rows; dangerous ground")
        shares = (codes == np.arange(len(labels))[:, None]).astype(float)
        return ClassResponse(shares, weights, None, labels, codes)

    def _read_counts(self, y: Any, weights: Floats | None, rows: Rows) -> ClassResponse:
        labels = np.array(column_labels(y) or range(np.shape(y)[1]))
        self.check_class_count(labels)
        counts = rows.table(y, "y")
        require_non_negative(counts, "y, which holds counts,")
        if len(set(labels.tolist())) < len(labels):
            raise ValueError(f"each column of y needs its own name, not {labels.tolist()}")
        totals = counts.sum(axis=1)
        shares = np.ascontiguousarray(counts.T) / np.where(totals > 0, totals, 1)
        weights = np.ones(len(totals)) if weights is None else weights
        return ClassResponse(shares, totals * weights, None, labels, row_weights=weights)

    def check_class_count(self, labels: np.ndarray[Any, Any]) -> None:
        if len(labels) < 2:
            raise ValueError(f"y has only one class, {_name(labels, 0)}; at least two are needed")

    def design_options(self, response: Response, options: Options) -> dict[str, Any]:
        return {**super().design_options(response, options), "drop_weightless": True}

    def refuse_old_modified_newton(self, options: Options, training: Training) -> None:
        """Those solvers took the curvature from the unscaled columns, and often diverged."""
        if options.modified_newton and options.standardize and not options.intercept:
            self.refuse_if_old_and_sparse(training, "modified Newton without an intercept")

    def check_classes(self, response: Response, options: Options, training: Training) -> None:
        assert isinstance(response, ClassResponse)
        assert response.labels is not None
        if response.codes is not None and training.left_out is not None:
            sizes = np.bincount(response.codes)
            sizes -= np.bincount(response.codes[training.left_out], minlength=len(sizes))
            _require_two_rows(sizes, response.labels, "; spread each class over the folds")
        if response.weights is None:
            return
        weights = training.weights(response)
        shares = np.einsum("ki,i->k", response.y, weights) / weights.sum()
        if not self.has_channels:
            shares = np.array([1 - shares[0], shares[0]])
        if shares.min() <= options.control["pmin"]:
            label = _name(response.labels, shares.argmin())
            raise ValueError(f"class {label} of y has no weight, or next to none; drop the class")


def _name(labels: np.ndarray[Any, Any], position: Any) -> str:
    return repr(labels.tolist()[position])


def _require_two_rows(sizes: Ints, labels: np.ndarray[Any, Any], cure: str) -> None:
    if sizes.min() < 2:
        raise ValueError(
            f"class {_name(labels, sizes.argmin())} of y has {sizes.min()} row(s), "
            f"and every class needs at least 2{cure}"
        )
