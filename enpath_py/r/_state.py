"""R's ``.Random.seed``: a code for the generators, a position, and the generator's words."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .._core.random import WORDS, Generator
from .._support import scalars
from ._arguments import numbers, require_all

SampleKind = Literal["Rejection", "Rounding"]

# Each list is in the order of R's codes.
_UNIFORM = (
    *("Wichmann-Hill", "Marsaglia-Multicarry", "Super-Duper", "Mersenne-Twister"),
    *("Knuth-TAOCP", "user-supplied", "Knuth-TAOCP-2002", "L'Ecuyer-CMRG"),
)
_NORMAL = (
    *("Buggy Kinderman-Ramage", "Ahrens-Dieter", "Box-Muller", "user-supplied", "Inversion"),
    "Kinderman-Ramage",
)
_SAMPLERS = ("Rounding", "Rejection")

_MISSING_INTEGER = -(2**31)


def read_sample_kind(value: Any) -> SampleKind:
    chosen = scalars.choice(value, "sample_kind", (*_SAMPLERS, "default"))
    return "Rounding" if chosen == "Rounding" else "Rejection"


def require_default_generators(kind: str | None, normal_kind: str | None) -> None:
    for name, value, known, ours in (
        ("kind", kind, _UNIFORM, "Mersenne-Twister"),
        ("normal_kind", normal_kind, _NORMAL, "Inversion"),
    ):
        if value is None:
            continue
        chosen = scalars.choice(value, name, (*known, "default"))
        if chosen not in (ours, "default"):
            raise ValueError(
                f"R's generator {chosen!r} is not available: {name} can only be R's default, "
                f"{ours!r}. Make the draws in R, and bring them over as data"
            )


def write_state(generator: Generator) -> NDArray[np.int32]:
    words, position = generator.state()
    code = _UNIFORM.index("Mersenne-Twister") + 100 * _NORMAL.index("Inversion")
    code += 10_000 * (not generator.rounding)
    return np.concatenate([np.array([code, position], dtype=np.int32), words.view(np.int32)])


def read_state(random_seed: Any) -> Generator:
    values = numbers("random_seed", random_seed).ravel()
    values = np.where(np.isnan(values), _MISSING_INTEGER, values)  # R shows this word as NA
    whole = (values == np.floor(values)) & (values >= _MISSING_INTEGER) & (values < 2**31)
    require_all("random_seed", values, whole, "hold R's 32-bit integers")
    code = int(values[0]) if len(values) > 1 else -1
    sampler, normal, uniform = code // 10_000, code // 100 % 100, code % 100
    if not (0 <= sampler < len(_SAMPLERS) and normal < len(_NORMAL) and uniform < len(_UNIFORM)):
        raise ValueError(
            f"random_seed must be R's .Random.seed: {WORDS + 2} integers that start with 10403, "
            "or 403 before R 3.6. For one number, use set_seed"
        )
    require_default_generators(_UNIFORM[uniform], _NORMAL[normal])
    if len(values) != WORDS + 2:
        raise ValueError(
            f"random_seed has {len(values)} integers, but R's .Random.seed has {WORDS + 2}"
        )
    position, words = int(values[1]), values[2:].astype(np.int32).view(np.uint32)
    # The first word gives only its top bit to later states, and zeros would stay zeros.
    if not 1 <= position <= WORDS or not (words[0] >> 31 or words[1:].any()):
        raise ValueError("random_seed is not a state that R's generator can reach")
    return Generator.resume(words, position, rounding=_SAMPLERS[sampler] == "Rounding")
