"""R's .rds and .RData files, through rdata's parser."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..r_objects.families import CLOSED_OVER
from ..r_objects.tree import NULL, Node, node, symbol
from .parser import END, open_parser

_OPENERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
_ZSTD = b"\x28\xb5\x2f\xfd"
# A file may unpack to this many bytes, and this many more for each of its own.
_MOST_BYTES, _MOST_EXPANSION = 2**28, 1032

_HEADER = re.compile(rb"(?P<workspace>RD[AX][23]\r?\n)?(?P<encoding>[AX])\r?\n")
_LATIN1 = 1 << 2


def parse(data: bytes) -> Node:
    """The file's content. That of an .RData file is a list of its objects, by name."""
    data = _unpacked(data)
    header = _HEADER.match(data)
    if header is None:
        raise ValueError("it does not start as R's files do")
    parser = open_parser(header["encoding"], memoryview(data)[header.end() :])
    parser.parse_extra_info(parser.parse_versions())
    if not header["workspace"]:
        return _walk(parser.parse_R_object())
    # rdata would go one call deeper for each object, and fail on a few hundred.
    objects: dict[str, Node] = {}
    while parser.parse_int() != END:
        name = _walk(parser.parse_R_object()).value
        objects[name] = _walk(parser.parse_R_object())
    return node(objects)


def _unpacked(data: bytes) -> bytes:
    if data.startswith(_ZSTD):
        raise ValueError("it is compressed by zstd, and only gzip, bzip2 and xz are read")
    opener = next((each for magic, each in _OPENERS.items() if data.startswith(magic)), None)
    if opener is None:
        return data
    most, unpacked = _MOST_BYTES + _MOST_EXPANSION * len(data), io.BytesIO()
    with opener(io.BytesIO(data)) as file:
        while unpacked.write(file.read(2**20)):
            if unpacked.tell() > most:
                raise ValueError(f"it unpacks to more than {most:,} bytes")
    return unpacked.getvalue()


def _text(item: Any) -> str | None:
    if item.value is None:
        return None
    if not item.info.gp & _LATIN1:
        try:
            return item.value.decode()
        except UnicodeDecodeError:
            pass  # unmarked text from Windows
    return item.value.decode("cp1252", errors="replace")


def _pairs(item: Any) -> list[tuple[str, Any]]:
    """The names and items of a pairlist or a call."""
    pairs = []
    while item is not None and item.info.type.name in ("LIST", "LANG"):
        first, rest = item.value
        pairs.append(("" if item.tag is None else _walk(item.tag).value, first))
        item = rest
    return pairs


def _closed_over(function: Any) -> dict[str, Node]:
    environment = function.tag and (function.tag.referenced_object or function.tag)
    if environment is None or environment.info.type.name != "ENV":
        return {}
    chains = [environment.value.frame, *(environment.value.hash_table.value or ())]
    found = {}
    for name, item in (pair for chain in chains for pair in _pairs(chain)):
        value = item.value[0] if item.info.type.name == "PROM" else item
        if name in CLOSED_OVER and value.info.type.name in ("REAL", "INT"):
            found[name] = _walk(value)
    return found


def _walk(item: Any) -> Node:
    item = item.referenced_object or item
    kind = item.info.type.name
    if kind in ("NIL", "NILVALUE"):
        return NULL
    if kind == "SYM":
        return symbol(_text(item.value) or "")
    if kind in ("LIST", "LANG"):
        pairs = _pairs(item)
        names = {"names": node([name for name, _ in pairs])}
        return Node("list" if kind == "LIST" else "call", [_walk(each) for _, each in pairs], names)
    if kind == "CLO":
        return Node("other", None, _closed_over(item))
    if kind not in ("VEC", "STR", "REAL", "INT", "LGL", "S4"):
        return Node("other")
    attributes = {name: _walk(each) for name, each in _pairs(item.attributes)}
    if kind == "S4":
        return Node("other", None, attributes)
    if kind == "VEC":
        return Node("list", [_walk(each) for each in item.value], attributes)
    values = item.value
    if kind == "STR":
        values = np.array([_text(each) for each in values], dtype=object)
    elif np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    return Node("vector", values, attributes)
