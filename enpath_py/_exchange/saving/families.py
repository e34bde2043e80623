"""A fit's family: a name, the arguments of a built-in object, or a note of the user's own."""

from typing import Any

import numpy as np

from ..._fitting.likelihoods.glm import read_family_object
from ..._support.types import Floats
from ...families import StandardFamily, from_spec
from ...families.absent import AbsentFamily
from ...fit import GlmnetFit


def write_family(fit: GlmnetFit) -> Any:
    family = fit.family
    if isinstance(family, str):
        return family
    if type(family) is StandardFamily:
        return family.spec()
    if isinstance(family, AbsentFamily):
        return {"own": family.name, "probe": family.probe}
    eta = fit.a0[0] * np.array([1, 1.1]) + [0, 0.01]  # near the null model, where it is defined
    return {"own": type(family).__name__, "probe": _probe(family, eta)}


def _probe(family: Any, eta: Floats) -> Floats:
    with np.errstate(all="ignore"):
        mean = np.asarray(family.linkinv(eta), float)
        return np.array(np.broadcast_arrays(eta, mean, family.variance(mean)), float)


def read_family(saved: Any) -> Any:
    if not isinstance(saved, dict):  # a name, or what `supply_family` has put there
        return saved
    if "own" not in saved:
        return from_spec(saved)
    probe = None if saved["probe"] is None else np.asarray(saved["probe"], float).reshape(3, 2)
    return AbsentFamily(str(saved["own"]), probe)


def supply_family(fits: list[dict[str, Any]], family: Any) -> None:
    """Gives the saved fields of some fits the family that their file lacks."""
    absent = [read_family(fit["family"]) for fit in fits]
    if not fits or not all(isinstance(each, AbsentFamily) for each in absent):
        raise ValueError("family= is only for a fit that was made with a family of your own")
    family = read_family_object(family).family
    for fit, fitted in zip(fits, absent, strict=True):
        now = None if fitted.probe is None else _probe(family, fitted.probe[0])
        if now is not None and not np.allclose(
            now, fitted.probe, rtol=1e-9, atol=0, equal_nan=True
        ):
            raise ValueError(
                f"family is not the {fitted.name} that was fitted: its link or variance differs"
            )
        fit["family"] = family
