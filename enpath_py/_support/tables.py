"""Tables of numbers, printed as R prints them."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .types import Floats


def significant(values: Floats, digits: int) -> Floats:
    return np.array([float(f"{value:.{digits - 1}e}") for value in values])


def rounded(values: Floats, decimals: int) -> Floats:
    """R's `round`: the nearer candidate in floating point, and the even one if they tie."""
    power = 10.0 ** min(decimals, 308)
    below = np.floor(values * power)
    down, up = below / power, np.ceil(values * power) / power
    goes_down = (values - down < up - values) | ((values - down == up - values) & (below % 2 == 0))
    return np.where(goes_down, down, up)


def column(values: Iterable[float], digits: int) -> list[str]:
    """The cells of a column of glmnet's tables. It is rounded to `digits` of its largest entry."""
    numbers = np.fromiter(values, float)
    largest = np.abs(numbers[np.isfinite(numbers)]).max(initial=0)
    decimals = max(0, round(digits - math.log10(largest))) if largest > 0 else digits
    cells = common_format(rounded(numbers, decimals), digits)
    return ["" if cell == "nan" else cell for cell in cells]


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
        heading = heading.rstrip()  # a trailing space only tells repeated headings apart
        width = max(map(len, (heading, *cells)))
        for line, cell in zip(lines, (heading, *cells), strict=True):
            line.append(cell.rjust(width))
    return "\n".join(" ".join(line).rstrip() for line in lines)


def html_table(frame: Any, title: str) -> str:
    """For a notebook. pandas escapes the cells."""
    return f"<p><b>{html.escape(title)}</b></p>{frame.to_html(max_rows=20)}"
