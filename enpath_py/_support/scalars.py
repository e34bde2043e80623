"""Single numbers, flags and choices."""

import difflib
import math
import numbers
import sys
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

# Names for the same thing in glmnet, enpath, predict and other libraries, the likeliest first.
_SYNONYMS = (
    ("family", "fam"),
    ("alpha", "l1_ratio"),
    ("lambda", "s", "lam", "lambdas"),
    ("nlambda", "nlam", "n_lambda"),
    ("lambda_min_ratio", "lmr"),
    ("thresh", "tol"),
    ("maxit", "max_iter"),
    ("nfolds", "fold", "nfold", "cv", "n_splits"),
    ("foldid", "fold"),
    ("weights", "sample_weight"),
    ("newx", "newdata"),
    ("seed", "random_state"),
)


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


def _plain(word: str) -> str:
    return word.lower().replace(".", "_").strip("_")


def choice(value: Any, name: str, options: Collection[str]) -> str:
    """One of `options`, in any case, with . or _, or cut short as R allows."""
    if not isinstance(value, str):
        raise TypeError(f"{name} must be one of {_listed(options)}, not {value!r:.60}")
    if value in options:
        return value
    plain = _plain(value)
    matches = [option for option in options if _plain(option) == plain] or [
        option for option in options if plain and _plain(option).startswith(plain)
    ]
    if len(matches) != 1:
        raise ValueError(f"{name} must be one of {_listed(options)}, not {value!r:.60}")
    return matches[0]


def _listed(options: Iterable[str]) -> str:
    return ", ".join(map(repr, options))


def reject_unknown(given: Iterable[str], known: Collection[str], where: str) -> None:
    """R ignores a misspelt argument. Here it is an error that suggests the right name."""
    for name in given:
        if name in known:
            continue
        by_plain = {_plain(option): option for option in known}
        plain = _plain(str(name))
        synonyms = [word for words in _SYNONYMS if plain in words for word in words]
        close = (
            [word for word in (plain, *synonyms) if word in by_plain]
            or difflib.get_close_matches(plain, by_plain, n=1, cutoff=0.75)
            or [option for option in by_plain if option.startswith(plain)]
        )
        hint = f"did you mean {by_plain[close[0]]!r}?" if close else f"it takes {_listed(known)}"
        raise TypeError(f"{where} has no argument {name!r}; {hint}")
