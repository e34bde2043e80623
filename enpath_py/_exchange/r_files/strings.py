"""Long vectors of strings in XDR, found and decoded by whole arrays.

Each string is its flags, its length (-1 for NA) and its bytes. None of those bytes is zero.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

# It takes a string's flags and its bytes.
Decode = Callable[[int, bytes], str]

_ASCII = 0x40009
_FLAGS = (_ASCII, 0x8009, 0x4009, 0x2009, 0x9)  # and UTF-8, Latin-1, bytes, unmarked
_WINDOW = 2**20


def _integers(data: bytes) -> Any:
    """The integer that starts at each byte."""
    return np.ndarray(max(len(data) - 3, 0), ">i4", data, strides=1)


def find_run(data: bytes, at: int, most: int) -> Any:
    """Where some of the strings from `at` on start, and last where the last of them ends.

    Whatever looks like flags is a guess, which stands if the string before it ends there.
    """
    integers = _integers(data)
    window = np.frombuffer(data, np.uint8)[at:-4][: min(_WINDOW, 64 * most)]
    starts = at + np.flatnonzero(window[3:] == 9)
    starts = starts[np.isin(integers[starts], _FLAGS)]
    starts = starts[np.diff(starts, prepend=at - 8) >= 8][:most]  # a length can look like flags
    bounds = np.append(at, starts + 8 + integers[starts + 4].clip(0))
    return bounds[: 1 + np.append(starts != bounds[:-1], True).argmax()]


def decode_run(data: bytes, bounds: Any, decode: Decode) -> list[str | None]:
    integers, starts = _integers(data), bounds[:-1]
    stored = np.frombuffer(data, np.uint8)[bounds[0] : bounds[-1]]
    kept = stored != 0
    for offset in range(8):
        kept[starts - bounds[0] + offset] = offset == 0  # a zero, which parts the strings
    texts: list[Any] = stored[kept].tobytes().decode("latin-1").split("\0")[1:]
    flags, sizes = integers[starts], integers[starts + 4]
    for at in np.flatnonzero((flags != _ASCII) | (sizes < 0)).tolist():
        texts[at] = None if sizes[at] < 0 else decode(flags[at], texts[at].encode("latin-1"))
    return texts
