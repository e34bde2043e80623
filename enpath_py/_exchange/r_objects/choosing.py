"""Which of the models in an R object `name=` means."""

from collections.abc import Mapping
from typing import Any

from ..._support.warnings import warn
from .models import changes_columns, is_model, read_model
from .reading import is_fit
from .search import Place, find_models, reach
from .tree import NULL, Node, describe


def models_in(content: Node) -> list[Place]:
    return [Place(content)] if is_model(content) else find_models(Place(content))


def open_model(content: Node, name: str | None, stated: Mapping[str, Any], where: str) -> Any:
    if not (name is None or isinstance(name, str)):
        raise TypeError(f'name must be text, such as "fit" or "[[1]]", not {name!r:.40}')
    models = models_in(content)
    place = _only(content, models, where) if name is None else _named(content, models, name, where)
    holders = list(place.holders())
    if wrapper := next((each for each in holders if changes_columns(each.item)), None):
        whole = f"with name={wrapper.name!r}" if wrapper.name else "without name="
        advice = f"; open that object, {whole}, and use its predict or its glmnet_fit"
        raise ValueError(
            f"in {where}, {place.name!r} was fitted to columns that {describe(wrapper.item)} "
            "preprocessed, so it would predict wrongly from raw data"
            + (advice if is_model(wrapper.item) else "")
        )
    if place.item["lambdaOpt"] is not NULL and not (holders and "train" in holders[0].item.classes):
        warn(
            f"{where} holds caret's finalModel without its train object, so any preProcess is "
            "unknown here; it predicts rightly only from columns that were preprocessed alike"
        )
    return read_model(place.item, stated, where)


def _choices(models: list[Place]) -> str:
    if not models:
        return "it holds no glmnet or cv.glmnet fit"
    more = f" and the {len(models) - 20} others that list_rds shows" if len(models) > 20 else ""
    return f"pass name= as one of {[place.name for place in models[:20]]}{more}"


def _only(content: Node, models: list[Place], where: str) -> Place:
    if len(models) == 1 and not models[0].is_whole:
        holder = next(each for each in models[0].holders() if each.item.classes)
        raise ValueError(
            f"{where} has its fit within {describe(holder.item)}, which may prepare the data in "
            f"ways unknown here; to open the fit alone, pass name={models[0].name!r}"
        )
    if len(models) == 1:
        return models[0]
    # A workspace often holds one fit of its own, beside lists of others from a loop.
    outermost = [
        place
        for place in models
        if place.parent and place.parent.item is content and place.step.startswith("$")
        if is_fit(place.item) and place.is_whole
    ]
    # Beside a model that preprocesses, though, that fit may have been taken out of it.
    if len(outermost) != 1 or any(changes_columns(place.item) for place in models):
        found = "several fits" if models else describe(content)
        raise ValueError(f"{where} has {found}; {_choices(models)}")
    warn(f"{where} has several fits, and {outermost[0].name!r} was opened; {_choices(models)}")
    return outermost[0]


def _named(content: Node, models: list[Place], name: str, where: str) -> Place:
    place = reach(content, name)
    if place is None and is_model(content):
        raise ValueError(f"{where} holds a single fit, with no name; leave name={name!r} out")
    if place is None:
        raise ValueError(f"in {where}, there is no {name!r}; {_choices(models)}")
    if is_model(place.item):
        return place
    inside = find_models(place)
    inside = inside if all(each.is_whole for each in inside) else []
    if len(inside) == 1:
        return inside[0]
    found = f"{name!r} is {describe(place.item)}"
    raise ValueError(f"in {where}, {found}; {_choices(inside or models)}")
