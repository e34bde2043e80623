"""A family object on the rows of one fit."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..._support.types import Floats
from ...families import Family
from ...families.links import anything


class State(NamedTuple):
    eta: Floats
    mu: Floats
    deviance: float
    valid: bool

    @property
    def is_usable(self) -> bool:
        return self.valid and bool(np.isfinite(self.deviance))


@dataclass(frozen=True, slots=True)
class Sample:
    """Only the rows that are fitted: the family never sees those that a fold leaves out."""

    family: Family
    y: Floats
    weights: Floats
    offset: Floats

    def at(self, eta: Floats) -> State:
        family = self.family
        mu = family.linkinv(eta)
        valideta = getattr(family, "valideta", anything)
        validmu = getattr(family, "validmu", anything)
        deviances = np.asarray(family.dev_resids(self.y, mu, self.weights))
        return State(eta, mu, float(deviances.sum()), bool(valideta(eta) and validmu(mu)))

    def working(self, state: State) -> tuple[Floats, Floats]:
        """The working weights and the score."""
        slope = self.family.mu_eta(state.eta)
        scaled = self.weights * slope / self.family.variance(state.mu)
        return scaled * slope, scaled * (self.y - state.mu)


@dataclass(slots=True)
class FamilyOnRows:
    """The core's `CustomFamily`, whose arrays cover all the rows."""

    is_cox: ClassVar[bool] = False
    sample: Sample
    kept: Any  # where the sample's rows lie among all the rows
    start_eta: Floats
    start_score: Floats
    null_deviance: float
    scored_eta: Floats | None = None  # where `start_score` was taken, for the rows that are kept
    _latest: State = field(init=False)

    def deviance(self, eta: Floats) -> tuple[float, bool]:
        with np.errstate(all="ignore"):
            self._latest = self.sample.at(eta[self.kept])
        return self._latest.deviance, self._latest.valid

    def reweight(self, eta: Floats) -> tuple[Floats, Floats]:
        """The core asks for the deviance at `eta` first, so its mean is already known."""
        with np.errstate(all="ignore"):
            weight, score = self.sample.working(self._latest)
        return spread(weight, self.kept, len(eta)), spread(score, self.kept, len(eta))


def kept_rows(weights: Floats, left_out: Any, sees_weightless: bool) -> Any:
    """Those that the family sees, as an index."""
    is_kept = (weights > 0) | sees_weightless
    if left_out is not None:
        is_kept[left_out] = False
    return slice(None) if is_kept.all() else np.flatnonzero(is_kept)


def spread(values: Floats, kept: Any, count: int) -> Floats:
    """Over all the rows, with 0 for those left out."""
    if len(values) == count:
        return values
    result = np.zeros(count)
    result[kept] = values
    return result
