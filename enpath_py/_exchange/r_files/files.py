"""R's .rds and .RData files: their compression and their headers."""

import bz2
import gzip
import io
import lzma
import os
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..r_objects.tree import Node, node
from .limits import Allowance, TooLargeError
from .objects import ObjectReader
from .streams import ENDS_EARLY, BinaryStream, TextStream

_OPENERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
# Files that are often mistaken for R's, by how they start.
_MISTAKES = {
    rb"version https://git-lfs": "is a Git LFS pointer, and not the file itself; "
    "fetch that with `git lfs pull`",
    rb"(?i)\s*<(!doctype html|html)": "is a web page, and not the file itself; "
    "download the raw file",
    rb"PK\x03\x04": "is a zip archive; unpack it, or use ep.load if it is a fit that .save() wrote",
    rb"\x28\xb5\x2f\xfd": "is compressed by zstd, and only gzip, bzip2 and xz are read",
}
_HEADER = re.compile(rb"\s*(?P<workspace>RD[ABX][23]\s+)?(?P<form>A\s|[BX]\n)")
_END = re.compile(rb"\s*\Z")


def read_file(path: "str | os.PathLike[str]") -> Node:
    """The file's object. That of an .RData file is a list of its objects, by name."""
    return next(read_each(path))


def read_each(path: "str | os.PathLike[str]") -> Iterator[Node]:
    """Each object of a file to which R serialised one or more, one after another."""
    return unserialize(Path(path).read_bytes(), str(path))


def unserialize(data: bytes, where: str) -> Iterator[Node]:
    """`where` names the data in messages."""
    for start, mistake in _MISTAKES.items():
        if re.match(start, data):
            raise ValueError(f"{where} {mistake}")
    advice = "in R, write the fit alone with saveRDS(fit, path)"
    try:
        yield from _objects(data)
    except TooLargeError as error:
        raise ValueError(f"{where} is past the limit for its size: {error}; {advice}") from error
    except (ValueError, OSError, EOFError, struct.error, zlib.error, lzma.LZMAError) as error:
        cause = ENDS_EARLY if isinstance(error, (struct.error, EOFError)) else error
        raise ValueError(
            f"{where} is damaged, or is not an .rds or .RData file ({cause}); {advice}"
        ) from error


def _objects(data: bytes) -> Iterator[Node]:
    allowance = Allowance(len(data))
    data, at = _unpacked(data, allowance), 0
    while at == 0 or not _END.match(data, at):
        header = _HEADER.match(data, at)
        if header is None:
            raise ValueError("it does not start as R's files do")
        stream: BinaryStream | TextStream
        if header["form"].startswith(b"A"):
            stream = TextStream(data, header.end())
        else:
            stream = BinaryStream(data, header.end(), ">" if header["form"] == b"X\n" else "<")
        content = ObjectReader(stream, allowance).read()
        yield node(dict(content.items())) if header["workspace"] else content
        at = stream.at


def _unpacked(data: bytes, allowance: Allowance) -> bytes:
    opener = next((each for magic, each in _OPENERS.items() if data.startswith(magic)), None)
    if opener is None:
        return data
    unpacked = io.BytesIO()
    with opener(io.BytesIO(data)) as file:
        while unpacked.write(file.read(2**20)):
            allowance.check_bytes(unpacked.tell())
    return unpacked.getvalue()
