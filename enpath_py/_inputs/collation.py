"""The order in which R sorts text in an English locale (Unicode's default collation)."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

_ALPHABET = (
    "\t\n\r _-\u2010\u2013\u2014,;:!¡?¿.·'\u2018\u2019\"“”«»()[]{}§¶@*/\\&#%`^°©®+±÷\xd7<=>¬|~"
    "\u2212≤≥¤¢$£¥€0123456789abcdefghijklmnopqrstuvwxyzþ"
    "αβγδεζηθικλμνξοπρστυφχψωабвгдежзийклмнопрстуфхцчшщъыьэюя"
)
# Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot, slash,
# cedilla, ogonek, macron, stroke, and a private mark for letters that count as two.
_ACCENTS = (
    "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304\u0335"
    "\ue000"
)
_SPELLED_OUT = {
    "ø": "o\u0338",
    "ł": "l\u0335",
    "đ": "d\u0335",
    "ð": "d\ue000",
    "ß": "s\ue000s",
    "æ": "a\ue000e",
    "œ": "o\ue000e",
    "й": "й",
}
_UNKNOWN = len(_ALPHABET)

_Weights = tuple[int, ...]


def sort_text(labels: Iterable[str]) -> list[str]:
    """By letters, then accents, then with lower case first. Other scripts go by code point."""
    return sorted(labels, key=lambda label: (_key(label), label))


def sort_levels(
    name: str,
    labels: Iterable[str],
    cure: str = "make the column a pandas Categorical with its levels in R's order",
) -> list[str]:
    """As `sort_text`, but refuses labels whose order in R is not certain."""
    keyed = [(_key(label), label) for label in sort_text(labels)]
    for (first_key, first), (second_key, second) in pairwise(keyed):
        letters = zip(first_key[0], second_key[0], strict=False)
        if next((max(pair) for pair in letters if pair[0] != pair[1]), 0) >= _UNKNOWN:
            raise ValueError(
                f"cannot tell how R would sort {first!r} and {second!r} in {name}: {cure}"
            )
    return [label for _, label in keyed]


def _key(label: str) -> tuple[_Weights, ...]:
    weights = map(_weights, unicodedata.normalize("NFC", label))
    return tuple(sum(level, ()) for level in zip(((), (), ()), *weights, strict=True))


@cache
def _weights(character: str) -> tuple[_Weights, _Weights, _Weights]:
    lower = character.lower()
    parts = _SPELLED_OUT.get(lower) or unicodedata.normalize("NFKD", lower)
    letters = tuple(
        _ALPHABET.index(part) if part in _ALPHABET else _UNKNOWN + ord(part)
        for part in parts
        if part not in _ACCENTS
    )
    accents = tuple(_ACCENTS.find(part) + 1 for part in parts)
    variant = not unicodedata.is_normalized("NFKC", character)
    return letters, accents, (2 * (character != lower) + variant,) * len(letters)
