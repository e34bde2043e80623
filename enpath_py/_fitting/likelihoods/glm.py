"""A family object, built in or the user's own."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..._core.fit import CoreProblem
from ..._inputs.arrays import as_pandas, is_pandas, require_non_negative
from ..._inputs.rows import Rows
from ..._support.types import Floats, Ints
from ...families import Family, StandardFamily
from ..options import Options
from ..versions import DEFAULT, FAMILY_OBJECTS, Version
from .base import Likelihood, Measure, Response, Training, canonical_score
from .gaussian import Gaussian
from .glm_start import start_family
from .losses import error_measures
from .poisson import Poisson

_METHODS = ("linkfun", "linkinv", "mu_eta", "variance", "dev_resids")
_ENDING_LIKE: dict[Any, type[Likelihood]] = {"gaussian": Gaussian, "poisson": Poisson}
_NO_LIMIT = 2**31 - 1


def read_family_object(family: Any, version: Version = DEFAULT) -> Likelihood:
    if inspect.isfunction(family) or inspect.isclass(family):
        family = family()
    if missing := [name for name in _METHODS if not callable(getattr(family, name, None))]:
        raise TypeError(
            "family must be a name such as 'binomial', or an object such as those of "
            f"enpath_py.families, but {family!r:.60} has no {', '.join(missing)}"
        )
    version.require(FAMILY_OBJECTS)
    return Glm(family, version=version)


def is_binomial(family: Any) -> bool:
    """Whether a family, by name or as an object, has two classes."""
    name = family.family if isinstance(family, StandardFamily) else family
    return name in ("binomial", "quasibinomial")


@dataclass(frozen=True)
class Glm(Likelihood):
    name: ClassVar[str] = "glm"
    r_class: ClassVar[str] = "glmnetfit"
    family_object: Family

    @property
    def has_classes(self) -> bool:
        return is_binomial(self.family)

    @property
    def family(self) -> Family:
        return self.family_object

    @property
    def _standard_name(self) -> str | None:
        return self.family.family if isinstance(self.family, StandardFamily) else None

    def read(self, y: Any, weights: Floats | None, offset: Any, rows: Rows) -> Response:
        if is_binomial(self.family):
            response = _read_successes(y, weights, rows)
        else:
            response = Response(rows.vector(y, "y")[None], weights, None)
        values = response.y[0]
        if isinstance(self.family, StandardFamily):
            support = self.family.distribution.support
            if not (allowed := support.holds(values)).all():
                raise ValueError(
                    f"y must be {support.description} for {self.family}, "
                    f"but is {values[allowed.argmin()]:g} at row {allowed.argmin()}"
                )
        response.offset = self.read_offset(offset, 1, rows, "offset")
        return response

    def classify(self, link: Floats) -> Ints:
        if not is_binomial(self.family):
            return super().classify(link)
        return (self.mean(link)[:, 0] > 0.5).astype(np.intp)

    def mean(self, link: Floats) -> Floats:
        return _flatly(self.family.linkinv, link)

    def score(self, response: Response, weights: Floats, link: Floats) -> Floats:
        slope, variance = (
            _flatly(self.family.mu_eta, link),
            _flatly(self.family.variance, self.mean(link)),
        )
        return canonical_score(self, response, weights, link) * (slope / variance)

    def measures(self) -> Mapping[str, Measure]:
        def deviance(y: Floats, link: Floats) -> Floats:
            return _flatly(self.family.dev_resids, y, self.mean(link), np.ones(1))[:, 0]

        return {"deviance": Measure("GLM Deviance", deviance), **error_measures(self.mean)}

    def core_problem(self, response: Response, options: Options, training: Training) -> CoreProblem:
        custom = start_family(self.family, response, options, training, self.version)
        return CoreProblem("custom", offset=response.offset, custom=custom)

    def lambda_step(self, ratio: float, options: Options) -> float:
        if ratio == 0 and options.lambda_ is None:
            raise ValueError("lambda_min_ratio must be above 0 for a family object")
        return float(ratio ** (1 / max(1, options.nlambda - 1)))

    def adjust_settings(self, settings: dict[str, Any], options: Options) -> None:
        like = _ENDING_LIKE.get(self._standard_name, Likelihood)
        settings["gain_rule"] = like.gain_rule
        settings["min_gain"] = options.control["fdev"] * like.gain_multiple
        settings["dfmax"] = settings["pmax"] = _NO_LIMIT


def _flatly(method: Callable[..., Floats], *arrays: Floats) -> Floats:
    """A family's methods are promised flat arrays of one length."""
    spread = np.broadcast_arrays(*arrays)
    with np.errstate(all="ignore"):
        values = method(*(array.ravel() for array in spread))
    return (
        np.reshape(values, spread[0].shape)
        if np.size(values) > 1
        else np.full(spread[0].shape, values)
    )


def _read_successes(y: Any, weights: Floats | None, rows: Rows) -> Response:
    """Each row's share of successes. The labels are those of a failure and of a success."""
    table, outcomes = as_pandas(y), np.arange(2)
    if np.shape(table)[1:] == (2,):
        counts = rows.table(y, "y")
        require_non_negative(counts, "y, which holds counts,")
        trials = counts.sum(axis=1)
        shares = counts[:, 0] / np.where(trials > 0, trials, 1)
        weights = rows.weights(trials if weights is None else trials * weights, "y's counts")
        return Response(shares[None], weights, None, outcomes)
    codes, labels = rows.labels(y, "y")
    kinds = table.dtypes if is_pandas(table, "DataFrame") else [getattr(table, "dtype", None)]
    is_factor = any(str(kind) == "category" for kind in kinds)
    if labels.dtype.kind in "biuf" and not is_factor:
        outcomes = outcomes.astype(labels.dtype)
        return Response(labels.astype(float)[None, codes], weights, None, outcomes)
    if len(labels) > 2:
        if not is_factor:
            raise ValueError(f"a binomial family needs two classes, but y has {len(labels)}")
        # As in R, every level of a factor but the first is a success.
        labels = np.array([labels[0], f"not {labels[0]}"], dtype=object)
    return Response((codes > 0).astype(float)[None], weights, None, labels)
