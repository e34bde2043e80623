"""What the plots share: their Axes, the penalty axis, and users' text."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._support.extras import require
from .._support.types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MARGIN = 0.04  # R's, on each side of the data
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
_TOP_AXIS = "variables in the model"


def matplotlib(module: str) -> Any:
    return require(f"matplotlib.{module}", "plot")


def panels(ax: Any, count: int) -> list["Axes"]:
    """The caller's Axes, or those of a new figure."""
    if ax is None:
        columns = math.ceil(math.sqrt(count)) if count > 3 else count
        rows = math.ceil(count / columns)
        size = None if count == 1 else (4.5 * columns, 3.8 * rows)
        figure = matplotlib("pyplot").figure(figsize=size, layout="constrained")
        return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    given = np.ravel(np.array(ax, dtype=object)).tolist()
    if not all(isinstance(each, matplotlib("axes").Axes) for each in given):
        raise TypeError(f"ax must be matplotlib Axes, not {ax!r:.60}")
    if len(given) != count:
        raise ValueError(f"this plot has {count} panel(s), but ax holds {len(given)} Axes")
    return given


def panel(ax: Any) -> "Axes":
    return panels(ax, 1)[0]


def finish(ax: "Axes", xlabel: str, ylabel: str) -> None:
    ax.set_xlabel(xlabel, **AS_TEXT)
    ax.set_ylabel(ylabel, **AS_TEXT)
    ax.margins(MARGIN)


def log_lambda(lambda_: Any, sign: Any) -> Floats:
    """Places along the penalty axis. A penalty of 0 has none, and gives NaN."""
    if np.ndim(sign) or sign not in (-1, 1):
        raise ValueError(f"sign_lambda must be -1 or 1, not {sign!r:.60}")
    return sign * np.log(np.where(np.greater(lambda_, 0), lambda_, np.nan))


def log_lambda_label(sign: int) -> str:
    return "\N{MINUS SIGN}Log(λ)" if sign < 0 else "Log(λ)"


def count_axis(ax: "Axes", x: Floats, counts: Any, ticks: Any = None) -> None:
    """On top: the number of variables at the first point of the path at or past each tick."""
    direction = -1 if x[-1] < x[0] else 1
    reached = np.maximum.accumulate(direction * x)  # a norm can fall back

    def count_at(tick: float, _: Any) -> str:
        return f"{counts[min(np.searchsorted(reached, direction * tick), len(x) - 1)]:.10g}"

    for earlier in [child for child in ax.get_children() if child.get_label() == _TOP_AXIS]:
        earlier.remove()
    top = ax.secondary_xaxis("top", label=_TOP_AXIS)
    top.xaxis.set_major_formatter(count_at)
    if ticks is not None:
        top.xaxis.set_major_locator(matplotlib("ticker").FixedLocator(ticks))


def legend(ax: "Axes", handles: Sequence[Any], names: Iterable[Any], **options: Any) -> None:
    """Names are set afterwards, because matplotlib may drop one that starts with "_"."""
    entries = ax.legend(handles, ["name"] * len(handles), fontsize="small", **options)
    for text, name in zip(entries.get_texts(), names, strict=True):
        text.set(text=str(name), **AS_TEXT)
