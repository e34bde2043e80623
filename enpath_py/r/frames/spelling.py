"""How R writes numbers and names."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"

_RESERVED = re.compile(
    "if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN"
    "|NA|NA_integer_|NA_real_|NA_character_|NA_complex_"
)


def as_character(value: Any) -> str:
    """R's ``as.character`` of one value: 100000.0 is "1e+05", and the integer is "100000"."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | np.integer) and 2**31 <= abs(int(value)) <= 2**53:
        value = float(value)  # R can hold it only as a double
    if not isinstance(value, float | np.floating):
        return str(value)
    if not math.isfinite(value):
        return "NA" if math.isnan(value) else str(value).replace("inf", "Inf")
    value = float(value)
    mantissa, exponent = f"{value:.{_significant_digits(value) - 1}e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    decimals = max(len(mantissa.partition(".")[2]) - int(exponent), 0)
    return min(f"{value + 0.0:.{decimals}f}", f"{mantissa}e{exponent}", key=len)


def _significant_digits(value: float) -> int:
    """At most 15. R counts them after scaling by a rounded power of ten, which shows below 1e-8."""
    shift = 14 - int(f"{value:.14e}".partition("e")[2])
    if not value or not 0 <= shift <= 27:
        return 15
    scaled = Fraction(abs(value)) * int(float(10**shift))
    unit = 2 ** (64 - int(scaled).bit_length())  # R's product has 64 bits
    digits = round(Fraction(round(scaled * unit), unit))
    return len(str(digits).rstrip("0"))


def quoted(text: str, mark: str) -> str:
    """Text between quotation marks, with R's escapes."""
    escapes = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", mark: "\\" + mark}
    return mark + text.translate(str.maketrans(escapes)) + mark


def symbol(name: str) -> str:
    """A name as R code has it: in backticks, unless it is syntactic."""
    return name if re.fullmatch(NAME, name) and not _RESERVED.fullmatch(name) else quoted(name, "`")


def make_names(names: Sequence[str]) -> list[str]:
    """R's ``make.names(unique = TRUE)``, for distinct names."""
    taken = {name for name in names if symbol(name) == name}
    made = []
    for name in names:
        if symbol(name) != name:
            stem = re.sub(r"[^\w.]", ".", name if re.match(NAME, name) else "X" + name)
            name = stem = stem + "." if _RESERVED.fullmatch(stem) else stem
            copies = 0
            while name in taken:
                copies += 1
                name = f"{stem}.{copies}"
            taken.add(name)
        made.append(name)
    return made
