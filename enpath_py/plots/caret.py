"""caret's plot of a trained model."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..caret import Train

_TITLES = {"alpha": "Mixing Percentage", "lambda": "Regularization Parameter"}
_METHODS = {"Bootstrapped": "Bootstrap", "Cross-Validated": "Cross-Validation"}
_MOST_NAMED = 24


def plot_train(
    model: "Train", *, metric: str | None = None, ax: Any = None, **style: Any
) -> "Axes":
    """Draw a metric over the grid, as caret does.

    The parameter with more values runs along the axis, and the other has a line for each value.

    Parameters
    ----------
    model : Train
    metric : str, optional
        A column of ``model.results``; by default the one that chose the model.
    ax : Axes, optional
        By default a new figure is made.
    **style
        For `Axes.plot`, such as `linewidth`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import enpath_py as ep
    >>> x = ep.r.rnorm(300).reshape(100, 3)
    >>> ep.caret.train(x, x[:, 0] + ep.r.rnorm(100)).plot().get_ylabel()
    'RMSE (Bootstrap)'
    """
    from ..caret import Train

    if not isinstance(model, Train):
        raise TypeError(f"model must be a result of caret.train, not {type(model).__name__}")
    results, metric = model.results, metric or model.metric
    if metric not in (metrics := [name for name in results if name not in _TITLES]):
        raise ValueError(f"metric must be one of {metrics}, not {metric!r:.60}")
    if len(results) < 2:
        raise ValueError("there is nothing to plot, since no parameter has more than one value")
    along, across = sorted(_TITLES, key=lambda name: -results[name].nunique())
    axes, groups = _canvas.panel(ax), np.unique(results[across])
    colours = _canvas.matplotlib("cm").viridis(np.linspace(0, 0.9, len(groups)))
    lines = []
    for value, colour in zip(groups, colours, strict=True):
        rows = results[results[across] == value]
        lines += axes.plot(rows[along].to_numpy(), rows[metric].to_numpy(), "o-", color=colour)
        lines[-1].set(**{"markersize": 4, **style})
    if 1 < len(groups) <= _MOST_NAMED:
        names, columns = [f"{value:.4g}" for value in groups], math.ceil(len(lines) / 12)
        _canvas.legend(axes, lines, names, title=_TITLES[across], ncols=columns)
    method = model.resampling.partition(" (")[0]
    method = "Repeated " * ("repeated" in model.resampling) + _METHODS.get(method, method)
    _canvas.finish(axes, _TITLES[along], f"{metric} ({method})")
    return axes
