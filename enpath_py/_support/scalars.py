"""Single numbers, flags and choices."""

import math
import numbers
import sys
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np


def real(value: Any, name: str) -> Any:
    """Any one real number, as Python's own type for it."""
    if isinstance(value, (np.ndarray, np.generic)) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r:.60}")
    return value


def number(
    value: Any, name: str, low: float = 0.0, high: float = math.inf, *, strict: bool = False
) -> float:
    """A finite number from `low` to `high`; strictly between them if `strict`."""
    if type(value) is not float:
        value = real(value, name)
    within = low < value < high if strict else low <= value <= high
    if within and abs(value) <= sys.float_info.max:
        return float(value)
    if high == math.inf:
        wanted = f"a finite number {'above' if strict else 'of at least'} {low:g}"
    else:
        wanted = f"{'strictly ' if strict else ''}between {low:.16g} and {high:.16g}"
    raise ValueError(f"{name} must be {wanted}, not {value}")


def count(value: Any, name: str, low: int = 1, high: float = math.inf) -> int:
    """A whole number. 1e5 counts as one, as it does in R."""
    if type(value) is int and low <= value <= high:
        return value
    checked = number(value, name, low, high)
    if not checked.is_integer():
        raise ValueError(f"{name} must be a whole number, not {value}")
    return int(checked)


def flag(value: Any, name: str) -> bool:
    if isinstance(value, (int, np.bool_, np.integer)) and value in (0, 1):
        return bool(value)
    raise TypeError(f"{name} must be True or False, not {value!r:.60}")


def plain(word: str) -> str:
    return word.lower().replace(".", "_").strip("_")


def choice(value: Any, name: str, options: Collection[str]) -> str:
    """One of `options`, in any case, with . or _, or cut short as R allows."""
    if not isinstance(value, str):
        raise TypeError(f"{name} must be one of {listed(options)}, not {value!r:.60}")
    if value in options:
        return value
    word = plain(value)
    matches = [option for option in options if plain(option) == word] or [
        option for option in options if word and plain(option).startswith(word)
    ]
    if len(matches) != 1:
        raise ValueError(f"{name} must be one of {listed(options)}, not {value!r:.60}")
    return matches[0]


def listed(options: Iterable[str]) -> str:
    return ", ".join(map(repr, options))
