"""Tables of numbers, printed as R prints them."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ._types import Floats


def significant(values: Floats, digits: int) -> Floats:
    return np.array([float(f"{value:.{digits - 1}e}") for value in values])


def zap_small(values: Floats, digits: int) -> Floats:
    """Rounds to `digits` digits of the largest entry."""
    largest = np.abs(values).max()
    decimals = max(0, round(digits - math.log10(largest))) if largest > 0 else digits
    return np.array([round(float(value), decimals) for value in values])


def common_format(values: Iterable[float], digits: int) -> list[str]:
    """One format for all, with the fewest decimals that show each to `digits` digits."""
    numbers = [float(value) + 0.0 for value in values]
    decimals = mantissa_decimals = 0
    for value in filter(math.isfinite, numbers):
        mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
        needed = len(mantissa[2:].rstrip("0"))
        mantissa_decimals = max(mantissa_decimals, needed)
        decimals = max(decimals, needed - int(exponent))
    fixed = [f"{value:.{decimals}f}" for value in numbers]
    scientific = [f"{value:.{mantissa_decimals}e}" for value in numbers]
    return fixed if max(map(len, fixed)) <= max(map(len, scientific)) else scientific


def text_table(row_names: Sequence[str], columns: Mapping[str, Sequence[str]]) -> str:
    name_width = max(map(len, row_names))
    lines = [[name.ljust(name_width)] for name in ("", *row_names)]
    for heading, cells in columns.items():
        width = max(map(len, (heading, *cells)))
        for line, cell in zip(lines, (heading, *cells), strict=True):
            line.append(cell.rjust(width))
    return "\n".join(" ".join(line).rstrip() for line in lines)


def html_table(frame: Any, title: str) -> str:
    """For a notebook. pandas escapes the cells."""
    return f"<p><b>{html.escape(title)}</b></p>{frame.to_html(max_rows=20)}"
