"""Survival curves."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._support import scalars
from .._tools.survival import SurvivalCurves
from . import _canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMED = 10  # beyond this the colours repeat


def plot_survival(
    curves: SurvivalCurves,
    *,
    cumhaz: bool = False,
    mark_time: bool = False,
    legend: bool | None = None,
    ax: Any = None,
    **style: Any,
) -> "Axes":
    """Draw survival curves as steps from time 0, as R's `plot.survfit` does.

    Parameters
    ----------
    curves : SurvivalCurves
        From `survfit` at one penalty.
    cumhaz : bool
        Draw the cumulative hazard instead.
    mark_time : bool
        Put a cross at each time when a row was censored.
    legend : bool, optional
        Name the curves. By default they are named if there are from 2 to 10.
    ax : Axes, optional
        By default a new figure is made.
    **style
        For `Axes.step`, such as `color` or `linewidth`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import enpath_py as ep
    >>> x, y = [[2, 1], [1, 0], [3, 1], [0, 1]], [[3, 1], [5, 1], [6, 1], [8, 0]]
    >>> plot_survival(ep.survfit(ep.glmnet(x, y, "cox", lambda_=0.1), x, y, s=0.1)).get_ylabel()
    'Survival probability'
    """
    if not isinstance(curves, SurvivalCurves):
        raise TypeError(f"curves must be the result of survfit at one s, not {curves!r:.60}")
    cumhaz, mark_time = scalars.flag(cumhaz, "cumhaz"), scalars.flag(mark_time, "mark_time")
    named = (
        1 < len(curves.labels) <= _MOST_NAMED if legend is None else scalars.flag(legend, "legend")
    )
    axes, lines = _canvas.panel(ax), []
    for span, values in curves.split(curves.cumhaz if cumhaz else curves.surv):
        time, height = np.append(0, curves.time[span]), np.append(0 if cumhaz else 1, values)
        lines += axes.step(time, height, where="post", **style)
        if mark_time:
            # A mark at a time of events goes halfway down their step.
            middle = np.where(curves.n_event[span] > 0, (height[:-1] + values) / 2, values)
            marked = curves.n_censor[span] > 0
            axes.plot(time[1:][marked], middle[marked], "+", color=lines[-1].get_color())
    axes.update_datalim([(0, 0)])
    if named:
        _canvas.legend(axes, lines, curves.labels, loc="upper left" if cumhaz else "upper right")
    _canvas.finish(axes, "Time", "Cumulative hazard" if cumhaz else "Survival probability")
    return axes
