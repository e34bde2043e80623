"""The chart of the performance page: each contender's speed as a multiple of R's."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from .results import Rows, contenders_in, speedup

_TITLES = {"path": "Path, against glmnet", "cv": "10-fold cross-validation, against cv.glmnet"}
_STYLES = {  # label, marker, edge and face
    "enpath": ("enpath_py", "o", "#0b5cad", "#0b5cad"),
    "enpath-1": ("enpath_py, one thread", "o", "#0b5cad", "none"),
    "enpath-avx2": ("enpath_py, AVX2", "x", "#0b5cad", "none"),
    "R-parallel": ("R, parallel=TRUE", "D", "#666666", "none"),
    "glmnet-rs": ("glmnet-rs", "P", "#7a4fc9", "none"),
    "glmstar": ("glmstar", "s", "#d98200", "none"),
    "adelie": ("adelie", "^", "#008a66", "none"),
    "scikit-learn": ("scikit-learn", "v", "#b5508f", "none"),
}


def _panel(axes: Axes, suite: Rows) -> None:
    axes.axvline(1, color="black", linewidth=1)
    for name, (label, marker, edge, face) in _STYLES.items():
        if name in contenders_in(suite):
            ratios = [speedup(row, name) or float("nan") for row in suite.values()]
            axes.plot(ratios, range(len(suite)), marker, mec=edge, mfc=face, mew=1.3, label=label)
    axes.set_yticks(range(len(suite)), list(suite))
    axes.set_ylim(len(suite) - 0.5, -0.5)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel("Speed as a multiple of R's (further right is faster)")
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)


def draw_chart(suites: dict[str, Rows], file: Path) -> None:
    height = 1.8 + 0.22 * max(map(len, suites.values()))
    figure = Figure(figsize=(5.5 * len(suites), height), layout="constrained")
    legend = {}
    for position, (name, suite) in enumerate(suites.items(), start=1):
        axes = figure.add_subplot(1, len(suites), position, title=_TITLES[name])
        _panel(axes, suite)
        legend.update({line.get_label(): line for line in axes.get_legend_handles_labels()[0]})
    figure.legend(
        handles=list(legend.values()),
        loc="outside lower center",
        ncols=2 * len(suites),
        frameon=False,
    )
    with matplotlib.rc_context({"svg.hashsalt": "enpath"}):  # the same results, the same file
        figure.savefig(file, metadata={"Date": None})
