"""R's serialisation format, as "R Internals" (section 1.8) lays it out, read into nodes.

Nothing here recurses. An object with parts is a generator, which yields when it needs its next
part and is sent that part. It yields the part's flags if it has had to read them already.
"""

from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

import numpy as np

from ..r_objects.families import CLOSED_OVER
from ..r_objects.tree import NULL, Node, node, symbol
from .limits import Allowance
from .streams import NA_INTEGER, NULL_CODE, STRING_CODE, BinaryStream, Later, Strings, TextStream

_Parts = Generator[int | None, Node, Node]

# The low byte of an object's flags is its type.
_SYMBOL, _PAIRLIST, _FUNCTION, _ENVIRONMENT, _PROMISE, _CALL = range(1, 7)
_PRIMITIVES = (7, 8)
_LOGICAL, _INTEGER, _DOUBLE, _COMPLEX, _STRINGS, _DOTS = 10, 13, 14, 15, 16, 17
_LIST, _EXPRESSION, _BYTE_CODE, _POINTER, _WEAK_REFERENCE, _RAW, _S4 = range(19, 26)
_COMPACT, _REFERENCE = 238, 255
_NAMED_ENVIRONMENTS = (247, 248, 249)  # one kept elsewhere, a package, a namespace
_MARKERS = (241, 242, 250, 251, 252, 253)  # R's own environments, and its marks for "no value"
_CELLS = (_PAIRLIST, _CALL, _DOTS)
# Within byte code: cells that have attributes, and the marks for cells that are shared.
_CELLS_WITH_ATTRIBUTES, _SHARED_AGAIN, _SHARED = (239, 240), 243, 244
_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10
_LATIN1, _UTF8 = 1 << 14, 1 << 15

_OPAQUE = Node("other")


class _Vector(Node):
    """A vector whose values are read when they are first asked for."""

    __slots__ = ("_read",)

    def __init__(self, read: Later) -> None:
        self.kind, self.attributes, self._read = "vector", {}, read

    def __getattr__(self, name: str) -> Any:
        if name != "value":
            raise AttributeError(name)
        self.value = self._read()
        return self.value


def _doubles(stored: Any) -> Any:
    values = stored.astype(float)
    values[np.isnan(values)] = np.nan  # R's NA is a signalling NaN, which NumPy mishandles
    return values


def _whole(stored: Any, dtype: type) -> Any:
    missing = stored == NA_INTEGER
    return np.where(missing, np.nan, stored) if missing.any() else stored.astype(dtype)


def _is_parameter(name: str, item: Node) -> bool:
    return name in CLOSED_OVER and item.kind == "vector"


def _spelt(state: Node) -> Any:
    """Numbers that R had yet to turn into text, kept with its option `scipen` at the time."""
    numbers, scipen = state.value
    texts = numbers.texts()
    for at, text in enumerate(texts):
        if text and "e" in text:
            in_full = np.format_float_positional(float(text), trim="-")
            texts[at] = in_full if len(in_full) <= len(text) + (scipen.scalar() or 0) else text
    return np.array(texts, dtype=object)


_NUMBERS: dict[int, tuple[str, Callable[[Any], Any]]] = {
    _LOGICAL: ("i4", lambda stored: _whole(stored, bool)),
    _INTEGER: ("i4", lambda stored: _whole(stored, np.int32)),
    _DOUBLE: ("f8", _doubles),
    _RAW: ("u1", np.array),
}


class ObjectReader:
    """Reads one serialised object, from just after the letter that names its form."""

    def __init__(self, stream: BinaryStream | TextStream, allowance: Allowance) -> None:
        self._stream, self._allowance = stream, allowance
        self._seen: list[Node] = []  # symbols and environments, which are written only once
        self._encoding = "utf-8"
        version, _writer, _oldest_reader = (stream.integer() for _ in range(3))
        if version not in (2, 3):
            raise ValueError(f"its format is version {version}, and only 2 and 3 are known")
        if version == 3:
            with suppress(LookupError):
                name = stream.word(stream.integer()).decode()
                b"R".decode(name, "replace")
                self._encoding = name

    def read(self) -> Node:
        unfinished: list[_Parts] = []
        allowance, integer = self._allowance, self._stream.integer
        flags = None
        while True:
            allowance.take_objects(1)
            item: Any = self._start(integer() if flags is None else flags)
            if not isinstance(item, Node):
                unfinished.append(item)
                allowance.check_depth(len(unfinished))
                item = None
            while unfinished:
                try:
                    flags = unfinished[-1].send(item)
                    break
                except StopIteration as finished:
                    unfinished.pop()
                    item = finished.value
            else:
                return item

    def _start(self, flags: int) -> Node | _Parts:
        code, stream = flags & 255, self._stream
        if code == _REFERENCE:
            number = flags >> 8 or stream.integer()
            if not 0 < number <= len(self._seen):
                raise ValueError("it refers to an object that it does not hold")
            return self._seen[number - 1]
        if code == NULL_CODE:
            return NULL
        if code in _CELLS:
            return self._cells(flags)
        if code in _NUMBERS:
            dtype, convert = _NUMBERS[code]
            stored = stream.numbers(dtype, self._length())
            item: Node = _Vector(lambda: convert(stored()))
        elif code == _STRINGS:
            strings = self._strings(self._length())
            item = _Vector(lambda: np.array(strings(), dtype=object))
        elif code in (_LIST, _EXPRESSION):
            return self._list(flags)
        elif code == _SYMBOL:
            return self._remember(symbol(stream.strings(1, self._text)()[0] or ""))
        else:
            return self._start_rare(flags)
        return self._with_attributes(item, flags) if flags & _HAS_ATTRIBUTES else item

    def _start_rare(self, flags: int) -> Node | _Parts:
        code, stream = flags & 255, self._stream
        if code in _MARKERS:
            return _OPAQUE
        if code in _NAMED_ENVIRONMENTS:
            stream.integer()
            self._strings(self._length())
            return self._remember(_OPAQUE)
        if code == _ENVIRONMENT:
            return self._environment()
        if code in (_FUNCTION, _PROMISE):
            return self._function_or_promise(flags)
        if code == _COMPACT:
            return self._compact()
        if code == _BYTE_CODE:
            return self._byte_code(flags)
        if code in (_POINTER, _WEAK_REFERENCE):
            return self._pointer(flags)
        if code in _PRIMITIVES:
            stream.word(stream.integer())
        elif code == _COMPLEX:
            stream.numbers("f8", 2 * self._length())
        elif code == STRING_CODE:
            stream.word(max(stream.integer(), 0))
        elif code != _S4:
            raise ValueError(f"it holds an object of unknown type {code}")
        return self._with_attributes(Node("other"), flags)

    def _remember(self, item: Node) -> Node:
        self._seen.append(item)
        return item

    def _length(self) -> int:
        length = self._stream.integer()
        if length == -1:  # a long vector
            length = (self._stream.integer() << 32) + self._stream.integer() % 2**32
        if length < 0:
            raise ValueError("a vector has a negative length")
        return length

    def _strings(self, count: int) -> Strings:
        self._allowance.take_items(count)
        return self._stream.strings(count, self._text)

    def _text(self, flags: int, text: bytes) -> str:
        if text.isascii():
            return text.decode()
        if not flags & _LATIN1:
            for encoding in ("utf-8" if flags & _UTF8 else self._encoding, "utf-8"):
                with suppress(UnicodeError):
                    return text.decode(encoding)
        return text.decode("cp1252", "replace")  # R's Latin-1, and unmarked text from Windows

    def _with_attributes(self, item: Node, flags: int) -> _Parts:
        if flags & _HAS_ATTRIBUTES:
            item.attributes = yield from self._named()
        return item

    def _named(self) -> Generator[int | None, Node, dict[str, Node]]:
        """A pairlist whose cells all have names, such as an object's attributes."""
        tags, values, _ = yield from self._chain(self._stream.integer())
        return dict(zip(tags, values, strict=True))

    def _chain(
        self, flags: int
    ) -> Generator[int | None, Node, tuple[list[str], list[Node], dict[str, Node]]]:
        """The tags and values of linked cells, and the attributes of the first."""
        tags: list[str] = []
        values: list[Node] = []
        attributes: dict[str, Node] = {}
        while flags & 255 in _CELLS:
            if flags & _HAS_ATTRIBUTES:
                found = yield None
                attributes = attributes if values else dict(found.items())
            tag = (yield None) if flags & _HAS_TAG else NULL
            tags.append(tag.value if tag.kind == "symbol" else "")
            values.append((yield None))
            flags = self._stream.integer()
        if flags != NULL_CODE:
            tags.append("")  # R's own structures may end in something other than NULL
            values.append((yield flags))
        return tags, values, attributes

    def _cells(self, flags: int) -> _Parts:
        tags, values, attributes = yield from self._chain(flags)
        if any(tags):
            attributes["names"] = _Vector(lambda: np.array(tags, dtype=object))
        return Node("call" if flags & 255 == _CALL else "list", values, attributes)

    def _list(self, flags: int) -> _Parts:
        count = self._length()
        self._allowance.take_items(count)
        items: list[Node] = []
        while len(items) < count:
            items.append((yield None))
            if items[-1] is NULL:
                items += [NULL] * self._stream.nulls(count - len(items))
        return (yield from self._with_attributes(Node("list", items), flags))

    def _environment(self) -> _Parts:
        self._stream.integer()  # whether it is locked
        item = self._remember(Node("environment", []))
        yield None  # the enclosing environment
        frame, table = (yield None), (yield None)
        chains = [frame, *(table.value if table.kind == "list" else ())]
        variables = node(dict(pair for chain in chains for pair in chain.items()))
        item.value, item.attributes = variables.value, (yield from self._named())
        item.attributes |= variables.attributes
        return item

    def _function_or_promise(self, flags: int) -> _Parts:
        if flags & _HAS_ATTRIBUTES:
            yield None
        environment = (yield None) if flags & _HAS_TAG else NULL
        value = yield None
        yield None  # the code
        if flags & 255 == _PROMISE:
            return value
        # A family's functions close over a few variables, and a big environment is no family's.
        few = environment.kind == "environment" and len(environment.value) < 100
        held = environment.items() if few else []
        return Node("other", None, {name: each for name, each in held if _is_parameter(name, each)})

    def _pointer(self, flags: int) -> _Parts:
        item = self._remember(Node("other"))
        if flags & 255 == _POINTER:
            yield None
            yield None
        return (yield from self._with_attributes(item, flags))

    def _byte_code(self, flags: int) -> _Parts:
        integer = self._stream.integer
        integer()  # how many cells are shared
        yield None
        remaining = self._length()  # constants, and then also the halves of their cells
        while remaining:
            self._allowance.take_objects(1)
            remaining -= 1
            code = integer()
            if code == _SHARED:
                integer()
                code = integer()
            if code == _SHARED_AGAIN:
                integer()
                continue
            if code in _CELLS_WITH_ATTRIBUTES:
                yield None
            yield None  # a cell's tag, inner byte code's instructions, or all of anything else
            if code == _BYTE_CODE:
                remaining += self._length()
            elif code in (_PAIRLIST, _CALL, *_CELLS_WITH_ATTRIBUTES):
                remaining += 2
        return (yield from self._with_attributes(Node("other"), flags))

    def _compact(self) -> _Parts:
        """An ALTREP object: the name of its form, its state, and its attributes."""
        about, state = (yield None), (yield None)
        first = about.value[0] if about.kind == "list" and about.value else NULL
        form = first.value if first.kind == "symbol" else ""
        inner = state.value[0] if state.kind == "list" and state.value else NULL
        item: Node = Node("other")
        if form in ("compact_intseq", "compact_realseq"):
            item = _Vector(lambda: self._range(state, np.int32 if "int" in form else float))
        elif form == "deferred_string" and inner is not NULL:
            item = _Vector(lambda: _spelt(state))
        elif form.startswith("wrap_") and isinstance(inner, _Vector):
            item = _Vector(inner._read)
        elif form.startswith("wrap_") and inner.kind == "list":
            item = Node("list", inner.value)
        item.attributes = yield from self._named()
        return item

    def _range(self, state: Node, dtype: type) -> Any:
        count, first, step = np.array(state.tolist(), dtype=float)
        self._allowance.take_range(count)
        return (first + step * np.arange(count)).astype(dtype)
