"""What we draw, against what R's graphics device records."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import enpath_py as ep
from enpath_py._exchange.bridge.values import call, from_r_value

pytestmark = pytest.mark.live

RECORD = """function(fitter, fitting, plotting, panels) {
    fit <- do.call(getExportedValue("glmnet", fitter), fitting)
    pdf(NULL); on.exit(dev.off()); dev.control("enable"); par(mfrow = c(1, panels))
    suppressWarnings(do.call(plot, c(list(fit), plotting)))
    drawn <- lapply(recordPlot()[[1]], function(step) as.list(step[[2]]))
    named <- function(name) Filter(function(step) identical(step[[1]]$name, name), drawn)
    top <- Filter(function(step) step[[2]] == 3, named("C_axis"))
    gather <- function(steps, part) as.numeric(unlist(lapply(steps, part)))
    list(usr = par("usr"),
         x = gather(named("C_plotXY"), function(step) step[[2]]$x),
         y = gather(named("C_plotXY"), function(step) step[[2]]$y),
         marks = gather(named("C_abline"), function(step) step[[5]]),
         ticks = as.numeric(top[[panels]][[3]]), counts = as.numeric(top[[panels]][[4]]))
}"""
FOLDS = np.arange(120) % 5 + 1


def drawn_by_r(fitter, fitting, plotting, panels=1):
    plotting = {name.replace("_", "."): value for name, value in plotting.items()}
    return from_r_value(call(RECORD, fitter, fitting, plotting, panels))


def assert_same_frame(ax, theirs):
    assert_allclose([*ax.get_xlim(), *ax.get_ylim()], theirs["usr"], atol=1e-8)
    count_at = ax.child_axes[0].xaxis.get_major_formatter()
    # A tick that lies on a point may differ from ours in its last bits.
    for tick, count in zip(theirs["ticks"], theirs["counts"], strict=True):
        assert count in {float(count_at(tick + nudge)) for nudge in (-1e-9, 1e-9)}


@pytest.mark.parametrize(
    "axis", [{"xvar": "lambda"}, {"sign_lambda": 1}, {"xvar": "norm"}, {"xvar": "dev"}], ids=str
)
@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("gaussian", {}),
        ("binomial", {}),
        ("multinomial", {}),
        ("multinomial", {"type_coef": "2norm"}),
        ("mgaussian", {}),
        ("mgaussian", {"type_coef": "2norm"}),
    ],
    ids=str,
)
def test_paths(data, family, options, axis):
    assert_same_paths({"x": data[0], "y": data[1][family], "family": family}, options | axis)


@pytest.mark.parametrize("gamma", [0, 0.4, 1])
@pytest.mark.parametrize("xvar", ["lambda", "dev"])
@pytest.mark.parametrize("limit", [{}, {"maxp": 4}], ids=str)
def test_relaxed_paths(data, limit, xvar, gamma):
    fitting = {"x": data[0], "y": data[1]["gaussian"], "relax": True, **limit}
    assert_same_paths(fitting, {"xvar": xvar, "gamma": gamma})


def assert_same_paths(fitting, plotting):
    axes = np.ravel(ep.glmnet(**fitting).plot(**plotting))
    theirs = drawn_by_r("glmnet", fitting, plotting, len(axes))
    ours = np.vstack([curve for ax in axes for curve in ax.collections[0].get_segments()])
    assert_allclose(ours, np.column_stack([theirs["x"], theirs["y"]]), atol=1e-8)
    assert_same_frame(axes[-1], theirs)


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize("family", ["gaussian", "binomial", "multinomial"])
def test_cv(data, family, sign):
    fitting = {"x": data[0], "y": data[1][family], "family": family, "foldid": FOLDS}
    ax = ep.cv_glmnet(**fitting).plot(sign_lambda=sign)
    theirs = drawn_by_r("cv.glmnet", fitting, {"sign_lambda": sign})
    *_, means, best, simplest = ax.lines
    count = len(means.get_xdata())
    assert_allclose(means.get_xdata(), theirs["x"][-count:], atol=1e-8)
    assert_allclose(means.get_ydata(), theirs["y"][-count:], atol=1e-8)
    assert_allclose([best.get_xdata()[0], simplest.get_xdata()[0]], theirs["marks"])
    assert_same_frame(ax, theirs)


@pytest.mark.parametrize("bands", [True, False])
def test_relaxed_cv(data, bands):
    fitting = {"x": data[0], "y": data[1]["gaussian"], "relax": True, "foldid": FOLDS}
    ax = ep.cv_glmnet(**fitting).plot(se_bands=bands)
    theirs = drawn_by_r("cv.glmnet", fitting, {"se_bands": bands})
    *curves, best, simplest = ax.lines
    means = np.concatenate([curve.get_ydata() for curve in curves])
    assert_allclose(means, theirs["y"][-len(means) - 1 : -1], atol=1e-8)  # last is R's colour key
    assert_allclose([best.get_xdata()[0], simplest.get_xdata()[0]], theirs["marks"])
    assert len(ax.collections) == (len(curves) if bands else 0)
