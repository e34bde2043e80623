"""An R object, whether it came from a file or from a session."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ...r.frames.spelling import as_character


@dataclass(slots=True)
class Node:
    """`value` is a flat array for a vector, a list of nodes for a list, an environment or a call
    (whose first item is the function), and text for a symbol. Of "other" objects only attributes
    are kept. An environment can hold itself, and calls nest deeper than Python can recurse.
    An "evaluated" node, which is only ever written, stands for the result of the call it holds."""

    kind: Literal["null", "vector", "list", "environment", "call", "symbol", "other", "evaluated"]
    value: Any = None
    attributes: dict[str, "Node"] = field(default_factory=dict)

    def attribute(self, name: str) -> "Node":
        return self.attributes.get(name, NULL)

    def tolist(self) -> list[Any]:
        return self.value.tolist() if self.kind == "vector" else []

    def texts(self) -> list[Any]:
        """R's `as.character` of a vector or a factor, with None for NA."""
        values, levels = self.tolist(), self.attribute("levels").tolist()
        if levels:
            return [None if code != code else levels[int(code) - 1] for code in values]
        if not values or self.value.dtype.kind in "OU":
            return values
        return [None if value != value else as_character(value) for value in values]

    @property
    def names(self) -> list[str]:
        return self.attribute("names").tolist()

    @property
    def classes(self) -> list[str]:
        return self.attribute("class").tolist()

    def items(self) -> list[tuple[str, "Node"]]:
        if self.kind not in ("list", "call", "environment"):
            return []
        return list(zip(self.names or [""] * len(self.value), self.value, strict=True))

    def __getitem__(self, name: str) -> "Node":
        """The item of that name, or NULL."""
        return next((item for key, item in self.items() if key == name), NULL)

    def array(self) -> Any:
        """A vector in the shape of its `dim`; None for anything else."""
        if self.kind != "vector":
            return None
        return self.value.reshape(self.attribute("dim").tolist() or -1, order="F")

    def scalar(self) -> Any:
        values = self.tolist()
        return values[0] if len(values) == 1 else None


NULL = Node("null")


def node(value: Any, attributes: Mapping[str, Any] | None = None) -> Node:
    """Python data as R would hold it: a dict is a named list, and a tuple a list without names."""
    if value is None or isinstance(value, Node):
        return value or NULL
    given = dict(attributes or {})
    if isinstance(value, Mapping):
        result = Node("list", [node(item) for item in value.values()])
        given["names"] = list(value)
    elif isinstance(value, tuple):
        result = Node("list", [node(item) for item in value])
    else:
        array = np.asarray(value)
        result = Node("vector", array.ravel(order="F"))
        if array.ndim > 1:
            given = {"dim": list(array.shape), **given}
    result.attributes = {name: node(item) for name, item in given.items()}
    return result


def describe(item: Node) -> str:
    """For a message about something that is not what was wanted."""
    if item.classes:
        return f"an R object of class {item.classes[0]!r}"
    return "an R function or other object" if item.kind == "other" else f"an R {item.kind}"


def symbol(name: str) -> Node:
    return Node("symbol", name)


def call_node(function: str | Node, arguments: Mapping[str, Any]) -> Node:
    items = node({"": symbol(function) if isinstance(function, str) else function, **arguments})
    return Node("call", items.value, items.attributes)
