"""The Python for a recorded call. Text from the script appears only in comments and literals."""

import math
from typing import Any

import numpy as np

from ...families import StandardFamily
from .calls import FUNCTIONS, RecordedCall, printable

_LONGEST_LITERAL = 10


def literal(value: Any) -> str | None:
    """Python for a value, if it is short."""
    if isinstance(value, float) and not math.isfinite(value):
        return f"float({str(value)!r})"
    if value is None or isinstance(value, (str, int, float)):
        return repr(value)
    if isinstance(value, StandardFamily):
        spec = value.spec()
        name = spec.pop("family")
        parts = [
            f"link=ep.families.power({each!r})" if key == "power" else f"{key}={each!r}"
            for key, each in spec.items()
        ]
        return f"ep.families.{name}({', '.join(parts)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {literal(each)}" for key, each in value.items()) + "}"
    if isinstance(value, np.ndarray) and value.ndim == 1 and len(value) <= _LONGEST_LITERAL:
        return f"[{', '.join(str(literal(each)) for each in value.tolist())}]"
    return None


def code_of(call: RecordedCall) -> str:
    lines = [
        "import enpath_py as ep",
        "",
        f"# R: {printable(call.text)}",
        *(f"# R ignored {printable(name)}." for name in call.ignored),
        f"call = ep.read_record({call.path!r})[{call.position}]",
    ]
    given = {
        name: (name not in ("x", "y") and literal(value)) or f"call.arguments[{name!r}]"
        for name, value in call.arguments.items()
    }
    if call.is_drawn_from_state:
        lines.append("ep.r.set_state(call.state)")
    elif call.folds is not None and "foldid" not in given:
        given["foldid"] = "call.folds"
    parts = [given.pop(name) for name in ("fit", "x", "y") if name in given]
    parts += [f"{name}={text}" for name, text in given.items()]
    parts.append(f"reference={call.reference!r}")
    lines.append(f"fit = ep.{FUNCTIONS[call.function].__name__}(")
    return "\n".join([*lines, *(f"    {part}," for part in parts), ")", ""])
