"""The order in which R sorts factor levels."""

from typing import Any


def sort_levels(levels: list[Any]) -> list[Any]:
    if all(isinstance(level, str) for level in levels):
        return sorted(levels, key=lambda text: (text.casefold(), text.swapcase()))
    return sorted(levels)
