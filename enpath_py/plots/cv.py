"""Cross-validation curves."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .._support import scalars
from ..cv_fit import CvCurve, CvFit
from . import _canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_COUNTS = 12  # on the top axis


def plot_cv(
    cv: CvFit, *, sign_lambda: int = -1, se_bands: bool = True, ax: Any = None, **style: Any
) -> "Axes":
    """Draw the cross-validated measure with its standard errors.

    Dotted lines mark `lambda_min` and `lambda_1se`, and the number of variables is on top. A
    relaxed fit has a curve for each gamma.

    Parameters
    ----------
    cv : CvFit
    sign_lambda : {-1, 1}
        Plot against -log(lambda), as glmnet 5.0 does, or log(lambda).
    se_bands : bool
        For a relaxed fit: shade one standard error on each side of each curve.
    ax : Axes, optional
        By default a new figure is made.
    **style
        For `Axes.plot`, such as `color` or `markersize`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import enpath_py as ep
    >>> x = ep.r.rnorm(300).reshape(100, 3)
    >>> ep.cv_glmnet(x, x[:, 0] + ep.r.rnorm(100)).plot().get_ylabel()
    'Mean-Squared Error'
    """
    if not isinstance(cv, CvFit):
        raise TypeError(f"cv must be a cv_glmnet result, not {type(cv).__name__}")
    se_bands = scalars.flag(se_bands, "se_bands")
    x = _canvas.log_lambda(cv.lambda_, sign_lambda)
    axes = _canvas.panel(ax)
    if cv.relaxed is None:
        axes.errorbar(x, cv.cvm, cv.cvsd, fmt="none", ecolor="darkgrey", elinewidth=1, capsize=2)
        axes.plot(x, cv.cvm, "o", color="red", markersize=3)[0].set(**style)
    else:
        draw_curves(axes, cv.relaxed.statlist, "\N{GREEK SMALL LETTER GAMMA}", sign_lambda, style)
        if se_bands:
            _shade_errors(axes, cv.relaxed.statlist, sign_lambda)
    mark_choices(axes, cv.relaxed or cv, sign_lambda)
    _canvas.finish(axes, _canvas.log_lambda_label(sign_lambda), cv.name)
    shown = np.isfinite(x)
    ticks = x[shown][:: math.ceil(len(x) / _MOST_COUNTS)]
    _canvas.count_axis(axes, x[shown], cv.nzero[shown], ticks)
    return axes


def draw_curves(
    ax: "Axes", curves: Mapping[float, CvCurve], title: str, sign_lambda: int, style: dict[str, Any]
) -> None:
    """A line for each value of a second parameter, which runs from 0 to 1."""
    colours = _canvas.matplotlib("cm").viridis(np.linspace(0.9, 0, len(curves)))
    lines = []
    for curve, colour in zip(curves.values(), colours, strict=True):
        lines += ax.plot(_canvas.log_lambda(curve.lambda_, sign_lambda), curve.cvm, color=colour)
        lines[-1].set(**style)
    names = [f"{value:g}" for value in curves]
    _canvas.legend(ax, lines, names, title=title, ncols=math.ceil(len(lines) / 12))


def _shade_errors(ax: "Axes", curves: Mapping[float, CvCurve], sign_lambda: int) -> None:
    for curve in curves.values():
        x = _canvas.log_lambda(curve.lambda_, sign_lambda)
        ax.fill_between(x, curve.cvlo, curve.cvup, color="0.92", linewidth=0)


def mark_choices(ax: "Axes", chosen: Any, sign_lambda: int) -> None:
    for name in ("lambda_min", "lambda_1se"):
        place = float(_canvas.log_lambda(getattr(chosen, name), sign_lambda))
        ax.axvline(place, color="black", linestyle=":", linewidth=1, gid=name)
