"""The numbers and strings of a serialised R object, in binary or as text.

Long vectors are passed over, and come as a function that reads them if they are ever wanted.
"""

import re
import struct
from collections.abc import Callable
from itertools import chain, islice
from typing import Any

import numpy as np

from .strings import Decode, decode_run, find_run

Later = Callable[[], Any]
Strings = Callable[[], list[str | None]]

NA_INTEGER = -(2**31)
NULL_CODE, STRING_CODE = 254, 9
ENDS_EARLY = "it ends too early"
_SHORTEST_RUN = 200  # fewer strings are quicker one by one


class BinaryStream:
    """`order` is ">" for XDR, which R writes by default, and "<" for its native form."""

    def __init__(self, data: bytes, at: int, order: str) -> None:
        self.data, self.at, self._order = data, at, order
        self._one = struct.Struct(order + "i").unpack_from
        null = re.escape(struct.pack(order + "i", NULL_CODE))
        self._nulls = re.compile(b"(?:%s){0,4096}" % null).match

    def integer(self) -> int:
        self.at += 4
        return self._one(self.data, self.at - 4)[0]

    def _pass(self, size: int) -> int:
        start = self.at
        if not 0 <= size <= len(self.data) - start:
            raise ValueError(ENDS_EARLY)
        self.at += size
        return start

    def word(self, size: int) -> bytes:
        return self.data[self._pass(size) : self.at]

    def nulls(self, most: int) -> int:
        """Pass over some of the NULLs that come next, and count them."""
        run = self._nulls(self.data, self.at, self.at + 4 * most)
        size = run.end() - self.at if run else 0
        self.at += size
        return size // 4

    def numbers(self, dtype: str, count: int) -> Later:
        start = self._pass(count * int(dtype[1]))
        return lambda: np.frombuffer(self.data, self._order + dtype, count, start)

    def strings(self, count: int, decode: Decode) -> Strings:
        runs = []
        while count >= _SHORTEST_RUN and self._order == ">":
            bounds = find_run(self.data, self.at, count)
            self._pass(int(bounds[-1]) - self.at)
            runs.append(bounds)
            count -= len(bounds) - 1
            if len(bounds) < _SHORTEST_RUN:
                break
        rest = _one_by_one(self, count, decode)
        return lambda: [*chain(*(decode_run(self.data, run, decode) for run in runs)), *rest()]


_TOKEN = re.compile(rb"\S+")
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|.)")
_CONTROLS = dict(zip(b"ntvbrfa", b"\n\t\v\b\r\f\a", strict=True))


def _unescaped(match: re.Match[bytes]) -> bytes:
    code = match[1]
    return bytes([int(code, 8) if code.isdigit() else _CONTROLS.get(code[0], code[0])])


def _integer(token: bytes) -> int:
    return NA_INTEGER if token == b"NA" else int(token)


def _double(token: bytes) -> float:
    if b"x" in token:
        return float.fromhex(token.decode())
    return np.nan if token == b"NA" else float(token)


_FROM_TEXT: dict[str, Callable[[bytes], Any]] = {
    "i4": _integer,
    "f8": _double,
    "u1": lambda token: int(token, 16),
}


class TextStream:
    """What `ascii = TRUE` writes: a value on each line, with white space in strings escaped."""

    def __init__(self, data: bytes, at: int) -> None:
        self.at, self._tokens = at, _TOKEN.finditer(data, at)
        self._data = data

    def _token(self) -> bytes:
        match = next(self._tokens, None)
        if match is None:
            raise ValueError(ENDS_EARLY)
        self.at = match.end()
        return match[0]

    def integer(self) -> int:
        return _integer(self._token())

    def word(self, size: int) -> bytes:
        word = _ESCAPE.sub(_unescaped, self._token()) if size else b""
        if len(word) != size:
            raise ValueError("a string does not have its stated length")
        return word

    def nulls(self, most: int) -> int:
        return 0

    def numbers(self, dtype: str, count: int) -> Later:
        start = self.at
        if count:
            next(islice(self._tokens, count - 1, count - 1), None)
            self._token()

        def read() -> Any:
            tokens = (match[0] for match in _TOKEN.finditer(self._data, start))
            try:
                return np.fromiter(map(_FROM_TEXT[dtype], tokens), dtype, count)
            except OverflowError as error:
                raise ValueError(str(error)) from error

        return read

    def strings(self, count: int, decode: Decode) -> Strings:
        return _one_by_one(self, count, decode)


def _one_by_one(stream: BinaryStream | TextStream, count: int, decode: Decode) -> Strings:
    found = []
    for _ in range(count):
        flags, size = stream.integer(), stream.integer()
        if flags & 255 != STRING_CODE:
            raise ValueError("a vector of strings holds something else")
        found.append((flags, stream.word(size) if size >= 0 else None))
    return lambda: [None if text is None else decode(flags, text) for flags, text in found]
