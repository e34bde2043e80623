"""The plots, without R."""

import io
import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import enpath_py as ep
from enpath_py.plots import plot_cv, plot_path, plot_roc

AWKWARD = ["$a^$", "cost $1 to $2", "_hidden", r"\frac", "<b>&", "%", "g", "h"]
ROC = pd.DataFrame({"FPR": [0, 0.2, 1], "TPR": [0, 0.7, 1]})


@pytest.fixture(scope="module")
def fit(data):
    return ep.glmnet(data[0], data[1]["gaussian"])


@pytest.fixture(scope="module")
def cv(data):
    return ep.cv_glmnet(data[0], data[1]["gaussian"], seed=1)


def curves(ax):
    return np.array(ax.collections[0].get_segments())


def rendered(ax):
    """The SVG, in which text that was read as mathematics comes apart into glyphs."""
    import matplotlib

    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(page := io.StringIO(), format="svg")
    return page.getvalue()


@pytest.mark.parametrize(
    ("options", "place"),
    [
        ({}, lambda fit: -np.log(fit.lambda_)),
        ({"sign_lambda": 1}, lambda fit: np.log(fit.lambda_)),
        ({"xvar": "norm"}, lambda fit: abs(fit.beta).sum(axis=0)),
        ({"xvar": "dev"}, lambda fit: fit.dev_ratio),
    ],
)
def test_a_path_has_a_curve_for_each_variable_that_enters(fit, options, place):
    ax, beta = fit.plot(**options), fit.beta.toarray()
    assert_allclose(curves(ax)[0, :, 0], place(fit))
    assert_array_equal(curves(ax)[:, :, 1], beta[beta.any(axis=1)])
    count_at = ax.child_axes[0].xaxis.get_major_formatter()
    assert [int(count_at(x)) for x in curves(ax)[0, :, 0]] == fit.df.tolist()


def test_classes_get_a_panel_each_and_a_variable_keeps_its_colour(data, pyplot):
    fit = ep.glmnet(data[0], data[1]["multinomial"], "multinomial")
    given = pyplot.subplots(3, 1)[1]
    assert list(fit.plot(label=True, ax=given)) == list(given)
    assert [ax.get_ylabel()[-1] for ax in given] == ["a", "b", "c"]
    pairs = {(text.get_text(), tuple(text.get_color())) for ax in given for text in ax.texts}
    assert len(pairs) == len(dict(pairs)) == 8
    norms = np.linalg.norm([each.toarray() for each in fit.beta.values()], axis=0)
    assert_allclose(curves(fit.plot(type_coef="2norm"))[:, :, 1], norms)


def test_a_relaxed_path_is_blended_and_ends_with_its_refits(data):
    fit = ep.glmnet(data[0], data[1]["gaussian"], relax=True, maxp=3)
    blended = fit.coef(gamma=0.3).to_numpy()[1:4, : len(fit.relaxed.lambda_)]
    assert_array_equal(curves(fit.plot(gamma=0.3))[:, :, 1], blended)


def test_the_cv_curve_has_error_bars_and_both_choices(cv):
    ax = cv.plot(sign_lambda=1)
    assert_allclose(curves(ax)[:, :, 1], np.column_stack([cv.cvlo, cv.cvup]))
    marks = {line.get_gid(): np.exp(line.get_xdata()[0]) for line in ax.lines if line.get_gid()}
    assert marks == pytest.approx({"lambda_min": cv.lambda_min, "lambda_1se": cv.lambda_1se})


def test_relaxed_cv_has_a_curve_for_each_gamma(data):
    cv = ep.cv_glmnet(data[0], data[1]["gaussian"], relax=True, gamma=[0, 0.5], seed=1)
    ax = cv.plot()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["0", "0.5"]
    assert_array_equal(ax.lines[1].get_ydata(), cv.relaxed.statlist[0.5].cvm)


def test_plots_draw_on_the_given_axes_in_the_given_style(fit, cv, pyplot):
    left, middle, right = pyplot.subplots(1, 3)[1]
    assert fit.plot(ax=left, color="red") is fit.plot(ax=left, color="blue") is left
    assert cv.plot(ax=middle, color="green") is middle
    assert plot_roc(ROC, ax=right, linewidth=4) is right
    assert len(pyplot.get_fignums()) == len(left.child_axes) == 1
    assert_array_equal(left.collections[1].get_edgecolor(), [[0, 0, 1, 1]])
    assert middle.lines[-3].get_color() == "green"
    assert right.lines[-1].get_linewidth() == 4


def test_names_stay_text(data):
    x = pd.DataFrame(data[0], columns=AWKWARD)
    y = pd.DataFrame(data[1]["mgaussian"], columns=["$y^$", "_z"])
    path = rendered(ep.glmnet(x, y, "mgaussian").plot(label=True)[0])
    roc = rendered(plot_roc(dict.fromkeys(AWKWARD, ROC)))
    for name in [*AWKWARD[:4], "&lt;b&gt;&amp;"]:
        assert f">{name}</text>" in path
        assert f">{name}</text>" in roc
    assert "Response $y^$</text>" in path


@pytest.mark.parametrize("sign", [-1, 1])
def test_labels_are_apart_and_inside_the_frame(data, sign):
    from matplotlib.text import Text

    x = pd.DataFrame(data[0]).add_prefix("a long name ")
    ax = ep.glmnet(x, data[1]["gaussian"]).plot(label=True, sign_lambda=sign)
    ax.figure.draw_without_rendering()
    boxes = sorted((Text.get_window_extent(text) for text in ax.texts), key=lambda box: box.y0)
    assert all(lower.y1 <= upper.y0 + 1 for lower, upper in itertools.pairwise(boxes))
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_only_the_largest_of_many_curves_are_labelled():
    x = np.random.default_rng(0).normal(size=(30, 150))
    fit = ep.glmnet(x, x[:, 140], alpha=0, nlambda=5)
    names = [text.get_text() for text in fit.plot(label=True).texts]
    assert len(names) == 100
    assert "141" in names


@pytest.mark.parametrize("lambda_", [[0.1], [50, 40], [0.5, 0.1, 0]], ids=["one", "empty", "zero"])
@pytest.mark.filterwarnings("error")
def test_odd_paths_are_drawn(data, lambda_):
    ax = ep.glmnet(data[0], data[1]["gaussian"], lambda_=lambda_).plot(label=True)
    ax.figure.draw_without_rendering()
    low, high = ax.get_xlim()
    assert all(low < -np.log(each) < high for each in lambda_ if each)


@pytest.mark.filterwarnings("error")
def test_cv_leaves_a_penalty_of_zero_off_the_axis(data):
    ax = ep.cv_glmnet(data[0], data[1]["gaussian"], lambda_=[1, 0.5, 0], seed=1).plot()
    ax.figure.draw_without_rendering()
    assert ax.get_xlim() == pytest.approx((0, np.log(2)), abs=0.05)


def test_roc_curves_of_a_fit(data):
    fit = ep.glmnet(data[0], data[1]["binomial"], "binomial", lambda_=[0.2, 0.01])
    tables = ep.roc_glmnet(fit, newx=data[0], newy=data[1]["binomial"])
    _, *lines = plot_roc(tables).lines
    assert len(lines) == 2
    assert_array_equal(lines[1].get_xydata(), tables[1][["FPR", "TPR"]])


@pytest.mark.parametrize(
    ("draw", "error", "message"),
    [
        (lambda fit, cv: fit.plot("size"), ValueError, "xvar must be"),
        (lambda fit, cv: fit.plot(sign_lambda=0), ValueError, "sign_lambda must be"),
        (lambda fit, cv: fit.plot(type_coef="1norm"), ValueError, "type_coef must be"),
        (lambda fit, cv: fit.plot(gamma=0), ValueError, "needs a relaxed fit"),
        (lambda fit, cv: fit.plot(ax="left"), TypeError, "ax must be"),
        (lambda fit, cv: cv.plot(ax=[]), ValueError, "1 panel"),
        (lambda fit, cv: plot_path(cv), TypeError, "glmnet_fit"),
        (lambda fit, cv: plot_cv(fit), TypeError, "cv_glmnet result"),
        (lambda fit, cv: plot_roc([]), ValueError, "empty"),
        (lambda fit, cv: plot_roc(fit), TypeError, "roc_glmnet"),
        (lambda fit, cv: plot_roc(ROC[["FPR"]]), ValueError, "FPR and TPR"),
    ],
)
def test_bad_arguments_are_named_and_leave_no_figure(fit, cv, pyplot, draw, error, message):
    with pytest.raises(error, match=message):
        draw(fit, cv)
    assert not pyplot.get_fignums()
