"""Cross-validation over seeds, and over alpha."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._support import scalars
from .._tools.replication import AlphaCv, RepeatedCv
from ..cv_fit import Choice
from . import _canvas
from .cv import draw_curves, mark_choices

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = {"lambda_min": "tab:blue", "lambda_1se": "tab:orange"}


def plot_repeated_cv(
    repeats: RepeatedCv, *, top: int = 20, sign_lambda: int = -1, ax: Any = None
) -> list["Axes"]:
    """Draw how often each penalty is chosen, and how often each variable is selected.

    Parameters
    ----------
    repeats : RepeatedCv
    top : int
        The most variables to show, from those most often selected.
    sign_lambda : {-1, 1}
        Plot against -log(lambda), as glmnet 5.0 does, or log(lambda).
    ax : pair of Axes, optional
        By default a new figure is made.

    Returns
    -------
    list of two Axes

    Examples
    --------
    >>> import enpath_py as ep
    >>> x = ep.r.rnorm(300).reshape(100, 3)
    >>> penalties, variables = ep.repeat_cv(x, x[:, 0] + ep.r.rnorm(100), seeds=5).plot()
    >>> penalties.get_ylabel()
    'Share of seeds'
    """
    if not isinstance(repeats, RepeatedCv):
        raise TypeError(f"repeats must be a repeat_cv result, not {type(repeats).__name__}")
    selected = repeats._selected().head(scalars.count(top, "top"))
    places = {name: _canvas.log_lambda(getattr(repeats, name), sign_lambda) for name in _COLOURS}
    penalties, variables = axes = _canvas.panels(ax, 2)
    rows, markers = np.arange(len(selected)), []
    for (name, colour), shift in zip(_COLOURS.items(), (-0.2, 0.2), strict=True):
        x, times = np.unique(places[name], return_counts=True)
        share = times / len(repeats.seeds)
        penalties.vlines(x, 0, share, color=colour, alpha=0.7)
        markers += penalties.plot(x, share, "o", color=colour, markersize=4, gid=name)
        variables.barh(rows + shift, selected[name], 0.4, color=colour)
    _canvas.legend(penalties, markers, ["lambda.min", "lambda.1se"])
    _canvas.finish(penalties, _canvas.log_lambda_label(sign_lambda), "Share of seeds")
    penalties.set_ylim(bottom=0)
    variables.set_yticks(rows, [str(name) for name in selected.index], **_canvas.AS_TEXT)
    _canvas.finish(variables, "Share of seeds that select", "")
    variables.set_xlim(0, 1)
    variables.yaxis.set_inverted(True)
    return axes


def plot_alpha_cv(
    search: AlphaCv, *, sign_lambda: int = -1, ax: Any = None, **style: Any
) -> "Axes":
    """Draw the cross-validated measure for each alpha.

    Dotted lines mark `lambda_min` and `lambda_1se` of the best alpha. A relaxed fit is drawn at
    its best gamma.

    Parameters
    ----------
    search : AlphaCv
    sign_lambda : {-1, 1}
        Plot against -log(lambda), as glmnet 5.0 does, or log(lambda).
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
    >>> ep.cv_alpha(x, x[:, 0] + ep.r.rnorm(100), alphas=[0.5, 1]).plot().get_ylabel()
    'Mean-Squared Error'
    """
    if not isinstance(search, AlphaCv):
        raise TypeError(f"search must be a cv_alpha result, not {type(search).__name__}")
    axes, best = _canvas.panel(ax), search.best
    curves = {alpha: Choice.of(search[alpha], "min").curve for alpha in sorted(search.alphas)}
    draw_curves(axes, curves, "\N{GREEK SMALL LETTER ALPHA}", sign_lambda, style)
    mark_choices(axes, best.relaxed or best, sign_lambda)
    _canvas.finish(axes, _canvas.log_lambda_label(sign_lambda), best.name)
    return axes
