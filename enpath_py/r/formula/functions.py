"""The R functions that a formula may call. Parameters have R's names.

A parameter named `state` is a dict of numbers, text and lists that lasts from the training data
to new data.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from ..frames.values import Value, as_factor, as_text
from ..standardize import scale as scale_columns
from ..standardize import scaling
from ..sums import column_means
from .operators import (
    Argument,
    constant,
    constants,
    logical,
    number_like,
    numeric,
    on_shared_labels,
    single,
    texts,
)
from .polynomials import orthogonal_polynomials

State = dict[str, Any]

_TRUE, _FALSE = logical(True), logical(False)
_HIGHEST_RAW_DEGREE = 1000


def _identity(x: Argument) -> Argument:
    return x


def _elementwise(function: Any, x: Argument) -> Value:
    return Value("double", np.asarray(function(numeric(x))))


def _log(x: Argument, base: Argument | None = None) -> Value:
    if base is None:
        return _elementwise(np.log, x)
    radix = constant(base)
    exact = {2.0: np.log2, 10.0: np.log10}
    return _elementwise(exact.get(radix, lambda data: np.log(data) / np.log(radix)), x)


def _extreme(function: Any, first: Argument, *others: Argument) -> Value:
    return number_like(reduce(function, map(numeric, others), numeric(first)), first, *others)


def _summary(function: Any, x: Argument, *, na_rm: Argument = _FALSE, state: State) -> Value:
    if not state:
        data = numeric(x)
        state["result"] = float(function(data[~np.isnan(data)] if constant(na_rm) else data))
    return Value("double", np.asarray(state["result"]))


def _ifelse(test: Argument, yes: Argument, no: Argument) -> Value:
    condition, first, second = numeric(test), single(yes), single(no)
    if not condition.ndim:
        raise ValueError("the test must depend on a column")
    if first.is_factor or second.is_factor:
        raise ValueError("R would give the factor's codes: use as.character() or as.numeric()")
    if "text" in (first.kind, second.kind):
        first, second = on_shared_labels(first, second)
    chosen = np.where(np.isnan(condition), np.nan, np.where(condition, first.data, second.data))
    if first.kind == second.kind:
        return replace(first, data=chosen)
    # A missing constant is NA, which takes the type of the other branch.
    typed = [branch for branch in (first, second) if not branch.missing().all()]
    return replace(typed[0], data=chosen) if len(typed) == 1 else number_like(chosen, *typed)


def _as_numeric(x: Argument) -> Value:
    value = single(x)
    if value.kind == "text":
        numbers = pd.to_numeric(pd.Series(value.labels, dtype=object), errors="coerce")
        return Value("double", value.look_up(numbers))
    return Value("double", np.asarray(value.data + value.is_factor))


def _factor(
    x: Argument,
    levels: Argument | None = None,
    labels: Argument | None = None,
    *,
    ordered: Argument | None = None,
    state: State,
) -> Value:
    value = single(x)
    if levels is not None:
        state["levels"] = texts(levels)
        if len(set(state["levels"])) < len(state["levels"]):
            raise ValueError("a level is given twice")
        factor = as_text(value).with_levels(state["levels"])
    else:
        if not state:
            state["levels"] = list(as_factor("the factor", value).labels)
        factor = known_levels(value, state["levels"])
    if labels is not None:
        names = texts(labels)
        if len(names) != len(factor.labels):
            raise ValueError(f"there are {len(factor.labels)} levels, but {len(names)} labels")
        factor = replace(factor, labels=tuple(names)).with_levels(list(dict.fromkeys(names)))
    is_ordered = value.kind == "ordered" if ordered is None else constant(ordered)
    return replace(factor, kind="ordered" if is_ordered else "factor")


def known_levels(value: Value, levels: Sequence[str]) -> Value:
    """Code `value` by the levels of the training data, which must cover it."""
    text = as_text(value)
    if unseen := sorted(set(text.used_labels()).difference(levels)):
        raise ValueError(
            f"the level {unseen[0]!r} is not in the training data: drop those rows, or give the "
            "training column every level as a pandas Categorical"
        )
    return text.with_levels(levels)


def _as_factor(x: Argument, *, state: State) -> Value:
    return single(x) if single(x).is_factor else _factor(x, state=state)


def _relevel(x: Argument, ref: Argument) -> Value:
    factor, reference = single(x), single(ref)
    if factor.kind != "factor":
        raise ValueError("it needs an unordered factor: use factor() first")
    by_position = dict(enumerate(factor.labels, start=1))
    first = texts(ref)[0] if reference.is_labelled else by_position.get(int(constant(ref)))
    if first is None or first not in factor.labels:
        raise ValueError(f"ref is not one of the levels {list(factor.labels)}")
    return factor.with_levels([first, *(level for level in factor.labels if level != first)])


def _poly(x: Argument, degree: Argument = _TRUE, *, raw: Argument = _FALSE, state: State) -> Value:
    data = numeric(x)
    if numeric(degree).ndim or not data.ndim:
        raise ValueError("it takes one column and a degree")
    highest = constant(degree)
    if highest % 1 or not 1 <= highest <= _HIGHEST_RAW_DEGREE:
        raise ValueError(f"the degree must be a whole number from 1 to {_HIGHEST_RAW_DEGREE}")
    degrees = np.arange(1, int(highest) + 1)
    if constant(raw):
        columns = data[:, None] ** degrees
    else:
        columns = orthogonal_polynomials(data, len(degrees), state)
    if len(degrees) == 1:
        return Value("double", columns[:, 0])
    return Value("matrix", columns, tuple(map(str, degrees)))


def _scale(
    x: Argument, center: Argument = _TRUE, scale: Argument = _TRUE, *, state: State
) -> Value:
    if not state:
        options = (
            bool(constant(option)) if single(option).kind == "logical" else constant(option)
            for option in (center, scale)
        )
        found = scaling(numeric(x), *options)
        state.update(center=found.center.item(), scale=found.scale.item())
    return Value("double", scale_columns(numeric(x), state["center"], state["scale"]))


def _cbind(first: Argument, second: Argument, *others: Argument) -> Value:
    columns = np.broadcast_arrays(*map(numeric, (first, second, *others)))
    return Value("matrix", np.stack(columns, axis=-1))


def _surv(time: Argument, time2: Argument | None = None, event: Argument | None = None) -> Value:
    given = [argument for argument in (time, time2, event) if argument is not None]
    if len(given) == 1:
        raise ValueError("it needs a status as well as a time")
    status = numeric(given[-1])
    status = status - (np.nanmax(status, initial=0) == 2)
    if not np.isin(status[~np.isnan(status)], (0, 1)).all():
        raise ValueError("the status must be 0 and 1, 1 and 2, or logical")
    names = ("time", "status") if len(given) == 2 else ("start", "stop", "status")
    return replace(_cbind(*given[:-1], Value("double", status)), labels=names)


_ELEMENTWISE = {
    "ceiling": np.ceil,
    "round": np.rint,
    **{
        name: getattr(np, name)
        for name in (
            *("log2", "log10", "log1p", "exp", "expm1", "sqrt", "sign", "floor", "trunc"),
            *("sin", "cos", "tan", "tanh"),
        )
    },
}
_SUMMARIES = {
    "mean": lambda data: np.nan if np.isnan(data).any() else column_means(data.reshape(-1, 1))[0],
    "sd": partial(np.std, ddof=1),
    "median": np.median,
    "min": np.min,
    "max": np.max,
}

FUNCTIONS: dict[str, Callable[..., Argument]] = {
    **{name: partial(_elementwise, function) for name, function in _ELEMENTWISE.items()},
    **{name: partial(_summary, function) for name, function in _SUMMARIES.items()},
    "I": _identity,
    "offset": lambda x: Value("double", numeric(x)),
    "c": lambda *items: sum(map(constants, items), ()),
    "log": _log,
    "abs": lambda x: number_like(np.abs(numeric(x)), x),
    "pmin": partial(_extreme, np.minimum),
    "pmax": partial(_extreme, np.maximum),
    "ifelse": _ifelse,
    "is.na": lambda x: logical(single(x).missing()),
    "as.numeric": _as_numeric,
    "as.integer": lambda x: Value("integer", np.trunc(_as_numeric(x).data)),
    "as.character": lambda x: as_text(single(x)),
    "factor": _factor,
    "ordered": partial(_factor, ordered=_TRUE),
    "as.factor": _as_factor,
    "relevel": _relevel,
    "poly": _poly,
    "scale": _scale,
    "cbind": _cbind,
    "Surv": _surv,
}
