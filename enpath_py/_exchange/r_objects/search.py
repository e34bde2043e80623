"""The models within an R object, each named by the R code that would reach it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...r.frames.spelling import symbol
from .models import is_model
from .tree import NULL, Node

# Objects of these classes only hold their items. Any other may feed its fit something unknown.
_CONTAINERS = frozenset(["list", "AsIs", "data.frame", "vctrs_list_of", "by", "listof"])
_STEP = re.compile(r"\[\[(?P<number>\d{1,9})\]\]|[$@](?:`(?:[^`\\]|\\.)*`|[^$@[`]+)")


@dataclass(frozen=True, eq=False, repr=False)
class Place:
    """An object, and the last step on the way to it: "$name", "[[2]]" or "@slot"."""

    item: Node
    step: str = ""
    parent: "Place | None" = None

    def holders(self) -> Iterator["Place"]:
        """The objects that this lies within, from the inside out."""
        place = self.parent
        while place is not None:
            yield place
            place = place.parent

    @property
    def name(self) -> str:
        steps = [place.step for place in (self, *self.holders())]
        return "".join(reversed(steps)).removeprefix("$")

    @property
    def is_whole(self) -> bool:
        """Whether it stands alone, and is not part of a model of some other kind."""
        classes = (place.item.classes for place in self.holders())
        return all(not each or not _CONTAINERS.isdisjoint(each) for each in classes)

    def parts(self) -> Iterator["Place"]:
        item = self.item
        if item.kind in ("list", "environment"):
            names, taken = item.attribute("names").texts(), {None, ""}
            for at, part in enumerate(item.value):
                name = names[at] if at < len(names) else None
                if _can_hold(part):
                    step = f"[[{at + 1}]]" if name in taken else f"${symbol(name or '')}"
                    yield Place(part, step, self)
                taken.add(name)
        for name, part in item.attributes.items():
            if _can_hold(part) and name != ".Environment":  # a formula's is no part of its owner
                yield Place(part, f"@{symbol(name)}", self)


def _can_hold(item: Node) -> bool:
    return item is not NULL and (item.kind in ("list", "environment") or bool(item.attributes))


def find_models(within: Place) -> list[Place]:
    """The models inside `within`, in the file's order, but none that is part of another."""
    found, seen, unfinished = [], {id(within.item)}, [within.parts()]
    while unfinished:
        place = next(unfinished[-1], None)
        if place is None:
            unfinished.pop()
        elif is_model(place.item):
            found.append(place)
        elif id(place.item) not in seen:
            if place.item.kind in ("environment", "other"):  # only these can hold themselves
                seen.add(id(place.item))
            unfinished.append(place.parts())
    return found


def reach(content: Node, name: str) -> Place | None:
    """The place that `name` leads to, if there is one."""
    place = Place(content)
    # At the top, a name needs no backticks.
    plain = Place(content[name], f"${symbol(name)}", place) if name else place
    steps = name if name.startswith(("[[", "@")) or not name else f"${name}"
    at = 0
    while step := _STEP.match(steps, at):
        at = step.end()
        inner = _part(place, step)
        if inner is None:
            break
        place = inner
    else:
        if at == len(steps):
            return place
    return None if plain.item is NULL else plain


def _part(place: Place, step: re.Match[str]) -> Place | None:
    if step["number"] and place.item.kind in ("list", "environment"):
        items, at = place.item.value, int(step["number"]) - 1
        return Place(items[at], step[0], place) if 0 <= at < len(items) else None
    return next((part for part in place.parts() if part.step == step[0]), None)
