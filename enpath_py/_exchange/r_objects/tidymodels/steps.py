"""The trained steps of a recipe, as stages."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ....r.formula.contrasts import Contrasts
from ....r.frames.spelling import make_names
from ....r.frames.values import Value, as_text
from ..tree import Node
from .columns import Columns, Stage, numbers, require, with_levels

# It takes a column's name and value, and what the step learnt about that column.
_Change = Callable[[str, Value, Any], Value]
_NOT_GIVEN = "a step without skip = TRUE needs columns that new rows lack, such as the outcome"


def _each(change: _Change, learnt: Mapping[str, Any], columns: Columns) -> None:
    require(columns, learnt, _NOT_GIVEN)
    for name, about in learnt.items():
        columns[name] = change(name, columns[name], about)


def _by_column(held: Node) -> dict[str, Any]:
    """A named vector, or a named list of single values."""
    values = [item.scalar() for item in held.value] if held.kind == "list" else held.tolist()
    return dict(zip(held.names, values, strict=True))


def _standardised(name: str, value: Value, about: tuple[float, float]) -> Value:
    with np.errstate(all="ignore"):
        return Value("double", (numbers(name, value) - about[0]) / about[1])


def _standardise(step: Node) -> Stage:
    means, sds = _by_column(step["means"]), _by_column(step["sds"])
    learnt = {name: (float(means.get(name, 0)), float(sds.get(name, 1))) for name in means | sds}
    return partial(_each, _standardised, learnt)


def _logged(name: str, value: Value, about: tuple[float, float, bool]) -> Value:
    x, (base, offset, signed) = numbers(name, value), about
    with np.errstate(all="ignore"):
        logs = np.sign(x) * np.log(np.maximum(np.abs(x), 1)) if signed else np.log(x + offset)
        return Value("double", logs / np.log(base))


def _log(step: Node) -> Stage:
    about = float(step["base"].scalar()), step["offset"].scalar() or 0, step["signed"].scalar()
    return partial(_each, _logged, dict.fromkeys(step["columns"].texts(), about))


def _filled(name: str, value: Value, fill: Any) -> Value:
    if isinstance(fill, str):
        value = value if value.is_labelled else as_text(value)
        value = value.with_levels(list(dict.fromkeys([*value.labels, fill])))
        fill = value.labels.index(fill)
    return replace(value, data=np.where(value.missing(), fill, value.data))


def _impute(field: str, step: Node) -> Stage:
    return partial(_each, _filled, _by_column(step[field]))


def _removed(names: list[str], columns: Columns) -> None:
    for name in names:
        columns.pop(name, None)


def _dummies(
    name: str, levels: tuple[str, ...], contrasts: Contrasts, made: list[str], columns: Columns
) -> None:
    require(columns, [name], _NOT_GIVEN)
    block = contrasts.block(with_levels(name, columns[name], levels))
    matrix = np.zeros((len(block.values), block.width), order="F")
    block.write_to(matrix)
    matrix[np.isnan(block.values).any(axis=1)] = np.nan
    columns.update(zip(made, (Value("double", column) for column in matrix.T), strict=True))


def _in_turn(stages: list[Stage], columns: Columns) -> None:
    for stage in stages:
        stage(columns)


def _dummy(step: Node) -> Stage:
    """R's function for naming cannot be run. Any but the default gives names that the fit lacks."""
    stages: list[Stage] = []
    for name, terms in step["levels"].items():
        levels = tuple(terms.attribute("values").texts())
        ordered = terms.attribute("dataClasses").scalar() == "ordered"
        chosen = step["contrasts"]["ordered" if ordered else "unordered"].scalar()
        chosen = chosen or ("polynomial" if ordered else "treatment")
        contrasts = Contrasts("one_hot" if step["one_hot"].scalar() else chosen, levels)
        count = len(contrasts.labels)
        if ordered:
            suffixes = [f"{number + 1:0{len(str(count))}}" for number in range(count)]
        else:
            suffixes = [make_names([level])[0] for level in levels[len(levels) - count :]]
        made = [f"{name}_{suffix}" for suffix in suffixes]
        stages.append(partial(_dummies, name, levels, contrasts, made))
    return partial(_in_turn, stages)


STEPS: dict[str, Callable[[Node], Stage]] = {
    "step_dummy": _dummy,
    "step_center": _standardise,
    "step_scale": _standardise,
    "step_normalize": _standardise,
    "step_zv": lambda step: partial(_removed, step["removals"].texts()),
    "step_log": _log,
    **{
        name: partial(_impute, f"{summary}s")
        for summary in ("mean", "median", "mode")
        for name in (f"step_impute_{summary}", f"step_{summary}impute")  # and its earlier name
    },
}


def _applied(recipe: Node) -> list[Node]:
    """Steps with `skip = TRUE` apply only in training."""
    return [step for _, step in recipe["steps"].items() if not step["skip"].scalar()]


def columns_in(recipe: Node) -> set[str]:
    """The columns that the steps read."""
    named = ("means", "sds", "medians", "modes", "levels")
    return {
        name
        for step in _applied(recipe)
        for names in (step["columns"].texts(), *(step[field].names for field in named))
        for name in names
    }


def read_steps(recipe: Node) -> list[Stage]:
    steps = _applied(recipe)
    # butcher puts a class of its own in front.
    kinds = [next(c for c in step.classes if not c.startswith("butchered")) for step in steps]
    if others := [kind for kind in dict.fromkeys(kinds) if kind not in STEPS]:
        raise ValueError(f"its recipe has {', '.join(others)}, which only R can apply")
    return [STEPS[kind](step) for kind, step in zip(kinds, steps, strict=True)]
