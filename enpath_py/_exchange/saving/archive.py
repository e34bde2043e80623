"""The container: a tree of plain values and arrays, as one .npz file."""

import io
import json
import math
import numbers
import os
import secrets
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

FORMAT = "enpath_py"
VERSION = 2

# We store members as they are. A file that was zipped again is read, up to deflate's best ratio.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_MOST_EXPANSION = 1032


def write(content: Mapping[str, Any], path: "str | os.PathLike[str]") -> None:
    arrays: dict[str, Any] = {}
    header = {"format": FORMAT, "version": VERSION, **_without_arrays(content, "", arrays)}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    target = Path(os.path.realpath(path))
    exists = target.exists()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot save to {path}: its folder does not exist")
    if exists and not target.is_file():
        raise ValueError(f"cannot save to {path}: it is a folder or a device; give a file name")
    if not os.access(target.parent, os.W_OK) or (exists and not os.access(target, os.W_OK)):
        raise PermissionError(f"cannot save to {path}: it or its folder is read-only")
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    mode = 0o600 if exists else 0o666  # the file that is replaced may be private
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            np.savez(file, **arrays)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _without_arrays(value: Any, place: str, arrays: dict[str, Any]) -> Any:
    """`value` for JSON. Arrays, and the floats that JSON lacks, move to `arrays`."""
    if isinstance(value, Mapping):
        return {key: _without_arrays(item, f"{place}{key}.", arrays) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_without_arrays(item, f"{place}{at}.", arrays) for at, item in enumerate(value)]
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    array = arrays[place[:-1]] = np.asarray(value)
    if array.dtype.hasobject:
        raise TypeError(f"{place[:-1]} cannot be saved, as it holds Python objects")
    return {"array": place[:-1]}


def read(file: BinaryIO) -> Any:
    """The header with its arrays in place, or None if the file is not one of ours."""
    if file.read(2) != b"PK":
        return None
    most_bytes = _MOST_EXPANSION * file.seek(0, os.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        members = {member.filename: member for member in archive.infolist()}
        if "header.npy" not in members:
            return None
        if sum(member.file_size for member in members.values()) > most_bytes:
            raise ValueError("it claims more data than a file of its size can hold")

        def take(name: str) -> Any:
            member = members.pop(f"{name}.npy")  # once each, so memory follows the file's size
            if member.compress_type not in _METHODS:
                raise ValueError(f"{name} is compressed in a way that .npz files are not")
            return _array(archive.read(member))

        def with_array(entry: dict[str, Any]) -> Any:
            return take(entry["array"]) if entry.keys() == {"array"} else entry

        text = take("header")
        if getattr(text, "dtype", None) != np.uint8 or text[:1].tobytes() != b"{":
            return None
        header = json.loads(text.tobytes())
        if header.get("format") != FORMAT:
            return None
        if header["version"] > VERSION:
            return header
        return json.loads(text.tobytes(), object_hook=with_array)


def _array(data: bytes) -> Any:
    """Unlike `np.load`, this allocates for the bytes that are there, not for the stated shape."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    flat = np.frombuffer(data, dtype, offset=stream.tell()).copy()
    return flat.reshape(shape, order="F" if by_column else "C") if shape else flat.item()
