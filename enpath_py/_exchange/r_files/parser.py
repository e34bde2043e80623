"""rdata's parser, taught to pass over the things that it lacks and that no fit needs.

They occur in the functions of a family object, and among the other objects of a workspace.
"""

from typing import Any

import numpy as np

from ..._support.extras import require

# Type codes, which are the low byte of the flags that start each item.
END = 254
_RAW, _STRING, _BYTE_CODE = 24, 9, 21
_NAMED_ENVIRONMENTS = (248, 249)  # a package, a namespace
_MARKERS = (250, 252)  # the base namespace, the unbound value
_HAS_ATTRIBUTES = 1 << 9
# Within byte code: the cells of calls and pairlists, and the marks for cells that are shared.
_CELLS, _CELLS_WITH_ATTRIBUTES = (2, 6), (239, 240)
_SHARED_AGAIN, _SHARED = 243, 244

# R stores 1:n as three numbers. Past this total such ranges, which no fit has, are passed over.
_MOST_IN_RANGES = 10**7
_CLASSES = {b"X": ("_xdr", "ParserXDR"), b"A": ("_ascii", "ParserASCII")}


def open_parser(encoding: bytes, data: memoryview) -> Any:
    """`encoding` is the letter in the file's header, and `data` is what follows that."""
    rdata = require("rdata.parser", "rds")
    module, name = _CLASSES[encoding]
    base: Any = getattr(require(f"rdata.parser.{module}", "rds"), name)

    class Parser(base):  # type: ignore[misc]
        def __init__(self) -> None:
            known = rdata.DEFAULT_ALTREP_MAP
            compact_forms = {**known, b"wrap_list": known[b"wrap_real"]}
            super().__init__(data, expand_altrep=True, altrep_constructor_dict=compact_forms)
            self.references: list[Any] = []  # shared by all the objects of a workspace
            self.at_flags = False
            self.room_for_ranges = _MOST_IN_RANGES

        def parse_R_object(self, *unused: Any, **unused_by_name: Any) -> Any:
            self.at_flags = True
            return super().parse_R_object(self.references)

        def parse_int(self) -> int:
            value = super().parse_int()
            if not self.at_flags:
                return value
            self.at_flags = False
            return _known_flags(self, value)

        def expand_altrep_to_object(self, info: Any, state: Any) -> Any:
            form = info.value[0].referenced_object or info.value[0]
            if form.value.value.startswith(b"compact_"):
                if not 0 <= state.value[0] <= self.room_for_ranges:
                    opaque = rdata.RObjectType.EXTPTR
                    return rdata.RObjectInfo(opaque, False, False, False, 0, 0), np.empty(0)
                self.room_for_ranges -= state.value[0]
            return super().expand_altrep_to_object(info, state)

    return Parser()


def _known_flags(parser: Any, flags: int) -> int:
    """Flags that rdata knows. What it does not is read here, and shown to it as NULL."""
    code = flags & 255
    if code == _RAW:
        return flags - _RAW + _STRING  # in binary files they are laid out alike
    if code in _NAMED_ENVIRONMENTS:
        parser.parse_int()
        names = [parser.parse_R_object() for _ in range(parser.parse_int())]
        parser.references.append(names[0])
    elif code == _BYTE_CODE:
        parser.parse_int()
        _skip_byte_code(parser)
    elif code not in _MARKERS:
        return flags
    if flags & _HAS_ATTRIBUTES:
        parser.parse_R_object()
    return END


def _skip_byte_code(parser: Any) -> None:
    parser.parse_R_object()
    remaining = parser.parse_int()  # constants, and then also the halves of their cells
    while remaining > 0:
        remaining -= 1
        code = parser.parse_int()
        if code == _SHARED:
            parser.parse_int()
            code = parser.parse_int()
        if code == _BYTE_CODE:
            _skip_byte_code(parser)
        elif code == _SHARED_AGAIN:
            parser.parse_int()
        else:
            if code in _CELLS_WITH_ATTRIBUTES:
                parser.parse_R_object()
            parser.parse_R_object()  # a cell's tag, or the whole of anything else
            remaining += 2 * (code in _CELLS + _CELLS_WITH_ATTRIBUTES)
