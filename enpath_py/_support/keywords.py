"""Errors for unknown keywords, with hints that lead to the number that R gave."""

import difflib
import inspect
from collections.abc import Callable, Collection, Sequence
from functools import wraps
from typing import ParamSpec, TypeVar

from .scalars import listed, plain

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
# By our names: the parameters of an R function, and then of each that it passes its dots on to.
RParameters = Sequence[Collection[str]]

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


def dotted(name: str) -> str:
    """R's spelling of one of our names."""
    return name.rstrip("_").replace("_", ".")


def matches_in_r(written: str, in_r: RParameters, others: Collection[str] = ()) -> list[str]:
    """What R takes an argument for: one parameter, several (an error), or none (it is ignored).

    R accepts any start of a name, unless one of the `others` in the call has taken that name.
    """
    for parameters in in_r:
        if exact := [name for name in parameters if dotted(name) == written]:
            return exact
        free = (name for name in parameters if name not in others and dotted(name) not in others)
        if starts := [name for name in free if dotted(name).startswith(written)]:
            return starts
    return []


def _closest(name: str, known: Collection[str]) -> str | None:
    by_plain, word = {plain(option): option for option in known}, plain(name)
    synonyms = [each for words in _SYNONYMS if word in words for each in words]
    close = (
        [each for each in (word, *synonyms) if each in by_plain]
        or difflib.get_close_matches(word, by_plain, n=1, cutoff=0.75)
        or [option for option in by_plain if option.startswith(word)]
    )
    return by_plain[close[0]] if close else None


def _hint(name: str, given: Collection[str], known: Collection[str], in_r: RParameters) -> str:
    matches = [each for each in matches_in_r(dotted(name), in_r, given) if each in known]
    if len(matches) == 1:
        return f"did you mean {matches[0]!r}? That is how R reads it"
    close = _closest(name, known)
    hint = f"it takes {listed(known)}." if close is None else f"did you mean {close!r}?"
    if matches or not in_r:
        return hint
    return f"{hint} R would have ignored {name!r}, so to get R's numbers leave it out"


def reject_unknown(
    given: Collection[str], known: Collection[str], where: str, in_r: RParameters = ()
) -> None:
    """R ignores a misspelt argument. Here it is an error that suggests the right name."""
    for name in given:
        if name not in known:
            hint = _hint(str(name), given, known, in_r)
            raise TypeError(f"{where} has no argument {name!r}; {hint}")


def with_hints(
    in_r: RParameters = (),
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Answers an unknown keyword with a hint, and leaves the signature for editors to check."""

    def decorate(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        known = inspect.signature(function).parameters.keys()

        @wraps(function)
        def checked(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
            if not keywords.keys() <= known:
                reject_unknown(keywords, known, function.__name__, in_r)
            return function(*arguments, **keywords)

        return checked

    return decorate
