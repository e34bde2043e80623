"""Coefficient paths."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._fitting.relax import _LEAST_GAMMA
from .._support import scalars
from .._support.types import Floats, Ints
from ..fit import GlmnetFit, parts_of
from . import _canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELS = 100  # more cannot be read, and text is slow to draw
_LABEL_POINTS = 7


class _Panel(NamedTuple):
    ylabel: str
    values: Floats  # points by variables
    df: Any


def plot_path(
    fit: GlmnetFit,
    xvar: str = "lambda",
    *,
    label: bool = False,
    sign_lambda: int = -1,
    type_coef: str = "coef",
    gamma: float = 1,
    ax: Any = None,
    **style: Any,
) -> Any:
    """Draw each coefficient along the path, with the number of variables on top.

    Parameters
    ----------
    fit : GlmnetFit
    xvar : {"lambda", "norm", "dev"}
        The x axis: the log penalty, the L1 norm of the coefficients, or the share of the deviance
        explained.
    label : bool
        Name each curve at its end, by column name or else by R's number (from 1). Of more than
        100 curves, the 100 that end furthest from zero are named.
    sign_lambda : {-1, 1}
        Plot against -log(lambda), as glmnet 5.0 does, or log(lambda).
    type_coef : {"coef", "2norm"}
        With several classes or responses: a panel for each, or one of each variable's 2-norm.
    gamma : float
        For a relaxed fit: 1 is the penalised fit, and 0 the unpenalised refit. Below 1, only
        the points that were refitted are drawn.
    ax : Axes or sequence of Axes, optional
        One for each panel. By default a new figure is made.
    **style
        For the curves' `LineCollection`, such as `color`, `linewidth` or `alpha`.

    Returns
    -------
    Axes, or an array of them if there are several panels

    Examples
    --------
    >>> import enpath_py as ep
    >>> fit = ep.glmnet([[1, 1], [3, 4], [6, 5], [5, 5]], [1, 0, 3, 1])
    >>> fit.plot("norm", label=True).get_xlabel()
    'L1 Norm'
    """
    if not isinstance(fit, GlmnetFit):
        raise TypeError(
            f"fit must be a glmnet result, not {type(fit).__name__}; "
            "a cv_glmnet result holds one as .glmnet_fit"
        )
    label = scalars.flag(label, "label")
    origin, _, refits = parts = parts_of(fit)
    models = parts.models(gamma=gamma)
    x, xlabel = _x_axis(fit, models.coefficients, xvar, sign_lambda, gamma)
    shown = np.isfinite(x)
    if refits is not None and gamma < 1:
        shown &= np.isin(np.arange(len(x)), refits.points)
    if not shown.any():
        raise ValueError("a penalty of 0 has no logarithm; plot against xvar='norm' or 'dev'")
    contents = _contents(fit, models.coefficients, type_coef)
    names = origin.names
    axes = _canvas.panels(ax, len(contents))
    for each, (ylabel, values, df) in zip(axes, contents, strict=True):
        entered = np.flatnonzero(values[shown].any(axis=0))
        curves = values[shown][:, entered].T
        colours = _draw_curves(each, x[shown], curves, entered, style)
        _canvas.finish(each, xlabel, ylabel)
        _canvas.count_axis(each, x[shown], df[shown])
        if label and len(curves):
            texts = [str(names[at] if names else at + 1) for at in models.columns[entered]]
            leftwards = x[shown][-1] < x[shown][0]
            _label_ends(each, x[shown][-1], curves[:, -1], texts, colours, leftwards)
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)


def _x_axis(
    fit: GlmnetFit, coefficients: Floats, xvar: str, sign_lambda: int, gamma: float
) -> tuple[Floats, str]:
    log_lambda = _canvas.log_lambda(fit.lambda_, sign_lambda)
    kind = scalars.choice(xvar, "xvar", ("lambda", "norm", "dev"))
    if kind == "lambda":
        return log_lambda, _canvas.log_lambda_label(sign_lambda)
    if kind == "norm":
        return np.abs(coefficients).sum(axis=(0, 2)), "L1 Norm"
    explained = fit.dev_ratio.copy()
    if (refits := parts_of(fit).refits) is not None:
        refitted, share = refits.points, max(gamma, _LEAST_GAMMA)
        explained[refitted] += (1 - share) * (refits.path.dev_ratio - explained[refitted])
    return explained, "Fraction Deviance Explained"


def _contents(fit: GlmnetFit, coefficients: Floats, type_coef: str) -> list[_Panel]:
    kind = scalars.choice(type_coef, "type_coef", ("coef", "2norm"))
    if not parts_of(fit).origin.likelihood.has_channels:
        return [_Panel("Coefficients", coefficients[0], fit.df)]
    if kind == "2norm":
        norms = np.linalg.norm(coefficients, axis=0)
        return [_Panel("Coefficient 2Norms", norms, fit.dfmat.mean(axis=0).round(1))]
    return [
        _Panel(f"Coefficients: Response {name}", values, df)
        for name, values, df in zip(fit.classnames or (), coefficients, fit.dfmat, strict=True)
    ]


def _draw_curves(ax: "Axes", x: Floats, curves: Floats, places: Ints, style: dict[str, Any]) -> Any:
    """Draws them as one artist, which is quick, and returns the colour of each.

    Colours go by `places`, so that a variable has the same one in every panel.
    """
    if len(curves) == 0:
        ax.update_datalim(np.column_stack([x, np.zeros(len(x))]))
        return None
    points = np.stack(np.broadcast_arrays(x, curves), axis=-1)
    palette = _canvas.matplotlib("colors").to_rgba_array([f"C{place}" for place in range(10)])
    lines = _canvas.matplotlib("collections").LineCollection(
        points, colors=palette[places % len(palette)], linewidths=1
    )
    lines.set(**style)
    ax.add_collection(lines)
    ax.autoscale_view()
    colours = np.resize(lines.get_edgecolor(), (len(curves), 4))
    if len(x) == 1:
        ax.scatter(points[:, 0, 0], points[:, 0, 1], s=12, c=colours)
    return colours


def _label_ends(
    ax: "Axes", x: float, ends: Floats, texts: list[str], colours: Any, leftwards: bool
) -> None:
    chosen = np.sort(np.argsort(-np.abs(ends), kind="stable")[:_MOST_LABELS])
    side = -1 if leftwards else 1
    for at, lift in zip(chosen, _lifts(ax, ends[chosen]), strict=True):
        leader = {"arrowstyle": "-", "color": colours[at], "linewidth": 0.4, "patchA": None}
        leader |= {"relpos": (float(leftwards), 0.5), "shrinkA": 1, "shrinkB": 1}
        ax.annotate(
            texts[at],
            (x, ends[at]),
            (side * _LABEL_POINTS, lift),
            textcoords="offset points",
            arrowprops=leader if abs(lift) > 1 else None,
            ha="right" if leftwards else "left",
            va="center",
            color=colours[at],
            fontsize=_LABEL_POINTS,
            **_canvas.AS_TEXT,
        )
    # Make room inside the frame, at about 0.65 em a letter.
    inches = (max(len(texts[at]) for at in chosen) + 2.5) * 0.65 * _LABEL_POINTS / 72
    share = min(inches * ax.figure.dpi / ax.bbox.width, 0.4)
    low, high = ax.get_xlim()
    if leftwards:
        ax.set_xlim(left=min(low, high - (high - x) / (1 - share)))
    else:
        ax.set_xlim(right=max(high, low + (x - low) / (1 - share)))


def _lifts(ax: "Axes", ends: Floats) -> Floats:
    """The points to raise each label by so that none overlap, if the frame has room for that."""
    low, high = ax.get_ylim()
    room = ax.bbox.height * 72 / ax.figure.dpi
    stack = _LABEL_POINTS * 1.1 * np.argsort(np.argsort(ends))
    if stack.max() > room - _LABEL_POINTS:
        return np.zeros(len(ends))
    order, heights = np.argsort(stack), (ends - low) / (high - low) * room
    bases = (heights - stack)[order]  # labels are apart when these do not fall
    even = (np.maximum.accumulate(bases) + np.minimum.accumulate(bases[::-1])[::-1]) / 2
    inside = np.clip(even, _LABEL_POINTS / 2, room - stack.max() - _LABEL_POINTS / 2)
    return inside[np.argsort(order)] + stack - heights
