"""The numbers that parity is judged on, from our results and from R's, and how far apart they are.

A field is a number, text, or a matrix (dense or sparse) with a column for each point of the path.
"""

import math
from collections.abc import Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from ..._support.types import Floats, Ints
from ...cv_fit import CvFit
from ...fit import GlmnetFit

TOLERANCE = 1e-9
Fields = dict[str, Any]


class Difference(NamedTuple):
    """How far one field is from R's.

    Attributes
    ----------
    absolute, relative : float
        The largest difference, and its share of the field's largest entry in R.
    first_point : int or None
        For a field along the path that differs, the first point (from 0) at which it does.
    """

    absolute: float
    relative: float
    first_point: int | None = None

    @property
    def agrees(self) -> bool:
        return self.relative <= TOLERANCE


def fields_of(result: GlmnetFit | CvFit) -> Fields:
    """From one of our results, which may have been read from R."""
    if isinstance(result, GlmnetFit):
        return _path_fields(result)
    fields = _path_fields(result.glmnet_fit)
    fields |= {"cvm": result.cvm[None], "cvsd": result.cvsd[None]}
    fields |= {"lambda_min": result.lambda_min, "lambda_1se": result.lambda_1se}
    if (relaxed := result.relaxed) is not None:
        for name in ("cvm", "cvsd"):
            fields[f"relaxed {name}"] = _stacked([vars(c)[name] for c in relaxed.statlist.values()])
        for name in ("lambda_min", "lambda_1se", "gamma_min", "gamma_1se"):
            fields[f"relaxed {name}"] = getattr(relaxed, name)
    elif result.fit_preval is not None:
        fields["fit_preval"] = _stacked(result.fit_preval)
    return fields


def _path_fields(fit: GlmnetFit) -> Fields:
    fields: Fields = {"points": len(fit.lambda_), "npasses": fit.npasses, "nulldev": fit.nulldev}
    fields |= {"lambda": fit.lambda_[None], **_models(fit.a0, fit.beta, fit.dev_ratio)}
    labels = fit.classnames if fit.family in ("binomial", "multinomial") else None
    if labels and all(isinstance(label, str) for label in labels):  # numbers have only one order
        fields["classes"] = "\n".join(labels)
    if (relaxed := fit.relaxed) is not None:
        fields |= _models(relaxed.a0, relaxed.beta, relaxed.dev_ratio, "relaxed ")
    return fields


def r_fields(result: Mapping[str, Any]) -> Fields:
    """From a glmnet or cv.glmnet object as plain data. Unlike a fit, it can hold NaN."""
    if "glmnet.fit" not in result:
        return _r_path_fields(result)
    fields = _r_path_fields(result["glmnet.fit"])
    fields |= {"cvm": result["cvm"][None], "cvsd": result["cvsd"][None]}
    fields |= {"lambda_min": result["lambda.min"][0], "lambda_1se": result["lambda.1se"][0]}
    if (relaxed := result.get("relaxed")) is not None:
        curves = relaxed["statlist"].values()
        for name in ("cvm", "cvsd"):
            fields[f"relaxed {name}"] = _stacked([curve[name] for curve in curves])
        for name in ("lambda_min", "lambda_1se", "gamma_min", "gamma_1se"):
            fields[f"relaxed {name}"] = relaxed[name.replace("_", ".")][0]
    elif result.get("fit.preval") is not None:
        fields["fit_preval"] = _stacked(result["fit.preval"])
    return fields


def _r_path_fields(fit: Mapping[str, Any]) -> Fields:
    # R gives no npasses when maxit cuts the path of a family object.
    fields = {name: fit[name][0] for name in ("npasses", "nulldev") if fit.get(name) is not None}
    fields |= {"points": len(fit["lambda"]), "lambda": fit["lambda"][None]}
    fields |= _models(fit.get("a0"), fit["beta"], fit["dev.ratio"])
    if fit.get("classnames") is not None:
        fields["classes"] = "\n".join(map(str, fit["classnames"]))
    if (relaxed := fit.get("relaxed")) is not None:
        fields |= _models(relaxed.get("a0"), relaxed["beta"], relaxed["dev.ratio"], "relaxed ")
    return fields


def _models(a0: Any, beta: Any, dev_ratio: Any, prefix: str = "") -> Fields:
    points = len(dev_ratio)
    parts = beta.values() if isinstance(beta, Mapping) else [beta]
    fields = {
        "a0": None if a0 is None else np.reshape(a0, (-1, points)),
        "beta": sp.vstack([sp.csc_array(part.reshape((-1, points))) for part in parts], "csc"),
        "dev_ratio": dev_ratio[None],
    }
    return {prefix + name: value for name, value in fields.items() if value is not None}


def _stacked(values: Any) -> Any:
    return np.reshape(values, (-1, np.shape(values)[-1]))


def unshuffled(fields: Fields, order: Ints) -> Fields:
    """The fields of a fit to the rows in `order`, as they would be for the rows as given."""
    if (kept := fields.get("fit_preval")) is None:
        return fields
    by_row = kept.reshape(len(order), -1)
    return fields | {"fit_preval": by_row[np.argsort(order)].reshape(kept.shape)}


def difference(ours: Any, theirs: Any, least_scale: float = 0.0) -> Difference:
    """Paths of different lengths are compared as far as both go, and differ where one ends."""
    if isinstance(theirs, str):
        lines = sum(a != b for a, b in zip_longest(ours.split("\n"), theirs.split("\n")))
        return Difference(lines, _share(lines, theirs.count("\n") + 1))
    if np.ndim(theirs) == 0:
        gap = float(_gaps_by_point(np.full((1, 1), ours), np.full((1, 1), theirs))[0])
        return Difference(gap, _share(gap, abs(theirs)))
    if ours.shape[0] != theirs.shape[0]:
        return Difference(math.inf, math.inf, 0)
    shared = min(ours.shape[1], theirs.shape[1])
    gaps = _gaps_by_point(ours[:, :shared], theirs[:, :shared])
    scale = max(_largest_finite(theirs[:, :shared]), least_scale)
    apart, gap = np.flatnonzero(gaps > TOLERANCE * scale), float(gaps.max())
    if len(apart) or ours.shape == theirs.shape:
        return Difference(gap, _share(gap, scale), int(apart[0]) if len(apart) else None)
    return Difference(gap, math.inf, shared)


def _gaps_by_point(ours: Any, theirs: Any) -> Floats:
    """A NaN or an infinity agrees with its like, and is infinitely far from anything else."""
    with np.errstate(invalid="ignore"):
        gaps = ours - theirs
    if not sp.issparse(gaps):
        gaps = np.where((ours == theirs) | (np.isnan(ours) & np.isnan(theirs)), 0, gaps)
    largest = _largest_by_column(gaps)
    return np.where(np.isnan(largest), np.inf, largest)


def _largest_by_column(field: Any) -> Any:
    largest = abs(field).max(axis=0)
    return largest if isinstance(largest, np.ndarray) else largest.toarray().ravel()


def _largest_finite(field: Any) -> float:
    values = field if isinstance(field, np.ndarray) else field.data
    return float(np.abs(values[np.isfinite(values)]).max(initial=0))


def _share(gap: float, scale: float) -> float:
    return float(gap / scale) if 0 < scale < math.inf else (0.0 if gap == 0 else math.inf)


def differences(ours: Fields, theirs: Fields, x: Any = None) -> dict[str, Difference]:
    """For each field that both have. `x` is the array or sparse matrix that was fitted."""
    # A field that is zero but for rounding, as the intercept of centred data is, has no size of
    # its own. It is allowed 1e-14 of the terms that cancelled.
    terms = _largest_by_column(theirs["beta"].T)
    if x is not None:
        terms = terms.reshape(-1, x.shape[1]) * _largest_by_column(x)
    least = {"a0": 1e-5 * _largest_finite(terms), "dev_ratio": 1e-5}
    found = {
        name: difference(field, theirs[name], least.get(name.split()[-1], 0.0))
        for name, field in ours.items()
        if name in theirs
    }
    if ours["lambda"].shape == theirs["lambda"].shape == (1, 2) and found["lambda"].agrees:
        # A first lambda of 1e36 would hide any error in the second.
        second = difference(ours["lambda"][:, 1:], theirs["lambda"][:, 1:])
        found["lambda"] = found["lambda"] if second.agrees else second._replace(first_point=1)
    return found


def mismatches(ours: Fields, theirs: Fields, x: Any = None) -> dict[str, Difference]:
    return {name: each for name, each in differences(ours, theirs, x).items() if not each.agrees}
