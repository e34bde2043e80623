"""Random mixes of family, shape, correlation and options."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.random import RandomState

from . import data
from .case import Case

_FAMILIES = (*data.MEASURES, "gaussian", "binomial", "multinomial")
_SLOW = ("object", "multinomial", "cox")  # in R
_LARGE_SHAPES = ((12_000, 25), (3000, 100), (700, 500), (150, 2500), (4000, 600))


class Dice(RandomState):
    def chance(self, probability: float) -> bool:
        return self.rand() < probability

    def pick(self, *values: Any) -> Any:
        return values[self.randint(len(values))]


def draw_family(dice: Dice, seed: int) -> tuple[str, Any, str]:
    """Its name, the argument and the kind of response. Any run of seeds covers every family."""
    name = _FAMILIES[seed % len(_FAMILIES)]
    return name, *(dice.pick(*data.OBJECTS.values()) if name == "object" else (name, name))


def mix(seed: int) -> Case:
    return _simulated(seed, _small_design)


def large_mix(seed: int) -> Case:
    """Large enough for the Gram matrix, cached columns, screening by bounds, and threads."""
    case = _simulated(seed, _large_design)
    ratio = 0.3 if case.x.shape[1] > 400 else 0.02  # for R's sake
    lengths = {"nlambda": 8 if case.family in _SLOW else 25, "lambda_min_ratio": ratio}
    return case.changed(**lengths, lambda_=None, relax=None, thresh=None)


def _simulated(seed: int, draw_design: Callable[[Dice], tuple[Any, int]]) -> Case:
    dice = Dice(seed)
    name, family, kind = draw_family(dice, seed)
    if kind in ("binomial", "multinomial") and dice.chance(0.2):
        kind += "-counts"
    if kind == "cox" and dice.chance(0.25):
        kind += "-intervals"
    x, channels = draw_design(dice)
    y = data.response(dice, kind, x, dice.pick(0, 0.5, 1, 1, 2), channels)
    if kind == "multinomial":
        channels = len(np.unique(y))
    return with_options(dice, name, family, x, y, channels)


def _small_design(dice: Dice) -> tuple[Any, int]:
    n, channels = dice.randint(30, 160), dice.pick(2, 3, 3, 4, 5)
    p = dice.randint(n, 2 * n) if dice.chance(0.1) else dice.randint(3, 25)
    return _design(dice, n, p), channels


def _large_design(dice: Dice) -> tuple[Any, int]:
    n, p = (round(size * dice.uniform(0.7, 1.3)) for size in dice.pick(*_LARGE_SHAPES))
    if n * p > 1e6:
        return data.design(dice, n, p, 0.3, dice.pick(0.01, 0.05)), 3
    return _design(dice, n, p), 3


def with_options(dice: Dice, name: str, family: Any, x: Any, y: Any, channels: int) -> Case:
    n, p = x.shape
    arguments = {"family": family, **_sequence(dice), **_columns(dice, p), **_solver(dice, name, p)}
    if dice.chance(0.3):
        arguments["weights"] = dice.pick(dice.uniform(0.1, 3, n), dice.randint(0, 4, n))
    if dice.chance(0.2):
        arguments["offset"] = data.offset(dice, name, n, channels)
    if name == "cox" and dice.chance(0.25):
        arguments["strata"] = dice.randint(3, size=n)
    if dice.chance(0.08) and 3 * p < n:
        arguments["relax"] = True
    if dice.chance(0.3):
        arguments |= _cross_validation(dice, name, n)
    may_be_cut = arguments.keys() & {"dfmax", "pmax", "maxit"}  # a refit could then have no model
    # R is slow on these, and takes minutes over a fit that never converges.
    if name in _SLOW or "relax" in arguments:
        arguments.setdefault("nlambda", 10 if name == "object" else 20)
        arguments.setdefault("maxit", 1000 if "relax" in arguments else 5000)
    return Case(x, y, arguments, exact=dice.chance(0.15) and not may_be_cut)


def _design(dice: Dice, n: int, p: int) -> Any:
    density = dice.pick(0.15, 0.4, 0.8) if dice.chance(0.3) else 1
    x = data.design(dice, n, p, dice.pick(0, 0, 0.3, 0.7, 0.95), density)
    if sp.issparse(x):
        return x
    if dice.chance(0.15):
        x[:, ::3] = x[:, ::3] > np.median(x[:, ::3], axis=0)
    if dice.chance(0.1):
        x[:, dice.randint(p)] = dice.pick(0, 1, 2.5)
    if dice.chance(0.1):
        x[:, dice.randint(p)] *= dice.pick(1e-3, 100)
    if dice.chance(0.02):
        x[:, -1] = x[:, 0]
    return np.asfortranarray(x) if dice.chance(0.5) else x


def _sequence(dice: Dice) -> dict[str, Any]:
    options = {"alpha": dice.pick(1, 1, 1, 0.5, dice.rand(), dice.rand(), 0, 1e-4)}
    if dice.chance(0.15):
        options["lambda_"] = 10 ** dice.uniform(-3, 0.5, dice.pick(2, 5, 20))
    elif dice.chance(0.5):
        options["nlambda"] = dice.pick(3, 7, 20, 50)
    if dice.chance(0.2):
        options["lambda_min_ratio"] = dice.pick(0.3, 0.05, 1e-3, 1e-7)
    return options


def _columns(dice: Dice, p: int) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if dice.chance(0.25):
        options["penalty_factor"] = dice.uniform(0.2, 3, p)
        options["penalty_factor"][dice.randint(p)] = dice.pick(0, 0, 1, np.inf)
    if dice.chance(0.15):
        options["exclude"] = dice.pick(dice.choice(p, p // 3, replace=False), data.drop_weakest)
    for name, sign in (("lower_limits", -1), ("upper_limits", 1)):
        if dice.chance(0.12):
            options[name] = sign * dice.pick(0, 0.2, dice.choice([0, 0.1, 0.5, np.inf], p))
    return options


def _solver(dice: Dice, name: str, p: int) -> dict[str, Any]:
    choices = {
        "standardize": (0.25, False),
        "thresh": (0.2, dice.pick(1e-5, 1e-9, 1e-11)),
        "maxit": (0.04, dice.pick(40, 150, 600)),
        "dfmax": (0.06, dice.randint(1, p)),
        "pmax": (0.06, dice.randint(2, p)),
        "control": (0.1, dice.pick({"fdev": 0}, {"fdev": 1e-3, "mnlam": 8}, {"devmax": 0.3})),
    }
    if name != "cox":
        choices["intercept"] = (0.15, False)
    choices |= {
        "gaussian": {"type_gaussian": (0.5, "naive")},
        "binomial": {"type_logistic": (0.25, "modified.Newton")},
        "multinomial": {
            "type_logistic": (0.15, "modified.Newton"),
            "type_multinomial": (0.4, "grouped"),
        },
        "mgaussian": {"standardize_response": (0.4, True)},
        "cox": {"cox_ties": (0.5, "efron"), "reference": (1, "5.0")},
    }.get(name, {})
    return {key: value for key, (probability, value) in choices.items() if dice.chance(probability)}


def _cross_validation(dice: Dice, name: str, n: int) -> dict[str, Any]:
    return {
        "foldid": dice.permutation(n) % dice.pick(3, 3, 4, 5, 10) + 1,
        "type_measure": dice.pick(*data.MEASURES[name]),
        "alignment": dice.pick("lambda", "lambda", "fraction"),
        "grouped": dice.chance(0.7),
        "keep": dice.chance(0.3),
    }
