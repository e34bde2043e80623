"""ROC curves."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_roc(curves: Any, *, ax: Any = None, **style: Any) -> "Axes":
    """Draw ROC curves, over the diagonal of chance.

    Parameters
    ----------
    curves : DataFrame, or a list or dict of them
        With columns FPR and TPR, as `roc_glmnet` returns. The keys of a dict make a legend.
    ax : Axes, optional
        By default a new figure is made.
    **style
        For `Axes.plot`, such as `color` or `linewidth`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pandas as pd
    >>> plot_roc(pd.DataFrame({"FPR": [0, 0.2, 1], "TPR": [0, 0.7, 1]})).get_xlabel()
    'False positive rate'
    """
    named = isinstance(curves, Mapping)
    tables = list(curves.values()) if named else curves
    tables = tables if isinstance(tables, (list, tuple)) else [tables]
    if not tables:
        raise ValueError("curves is empty; pass what roc_glmnet returns")
    for table in tables:
        if not hasattr(table, "columns"):
            raise TypeError(f"curves must be DataFrames from roc_glmnet, not {table!r:.60}")
        if not {"FPR", "TPR"} <= set(table.columns):
            raise ValueError(f"curves need the columns FPR and TPR, not {list(table.columns)}")
    axes = _canvas.panel(ax)
    axes.plot([0, 1], [0, 1], color="darkgrey", linestyle=":", linewidth=1)
    lines = [axes.plot(table["FPR"], table["TPR"], **style)[0] for table in tables]
    if named:
        _canvas.legend(axes, lines, curves, loc="lower right")
    _canvas.finish(axes, "False positive rate", "True positive rate")
    return axes
