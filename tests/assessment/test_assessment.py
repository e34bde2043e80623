import pickle

import numpy as np
import pandas as pd
import pytest
from every_family import FAMILIES, assert_close, problem

import enpath_py as ep

WORDS = np.array(["ash", "elm", "oak"])


def fitted(family, **more):
    x, y, options = problem(family)
    return x, y, ep.glmnet(x, y, nlambda=5, **options, **more)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_training_rows_give_the_fits_own_deviance(family):
    x, y, fit = fitted(family)
    result = ep.assess_glmnet(fit, x, y)
    assert list(result) == ep.glmnet_measures(fit.family)
    assert_close(next(iter(result.values())) * (1 if family == "cox" else 60), fit.deviance(), 1e-5)
    bare = ep.assess_glmnet(fit.predict(x), newy=y, family=fit.family)
    pd.testing.assert_frame_equal(bare.to_frame(), result.to_frame())
    one = ep.assess_glmnet(fit, x, y, s=fit.lambda_[2])
    assert one == pytest.approx({name: values[2] for name, values in result.items()})


@pytest.mark.parametrize("family", FAMILIES[:-3] + FAMILIES[-2:])
def test_weights_are_repeats(family):
    x, y, fit = fitted(family)
    times = np.arange(60) % 3
    repeated = ep.assess_glmnet(fit, x.repeat(times, 0), y.repeat(times, 0))
    pd.testing.assert_frame_equal(
        ep.assess_glmnet(fit, x, y, times).to_frame(), repeated.to_frame()
    )


def test_held_out_links_give_the_cv_curve_for_each_gamma():
    x, y, _ = problem("binomial")
    cv = ep.cv_glmnet(x, y, "binomial", nlambda=5, relax=True, gamma=[0, 1], keep=True, seed=1)
    for gamma, result in ep.assess_glmnet(cv.fit_preval, newy=y, family="binomial").items():
        assert_close(result["deviance"], cv.relaxed.statlist[gamma].cvm)
    assert ep.assess_glmnet(cv, x, y) == ep.assess_glmnet(cv.predict(x), None, y, None, "binomial")
    assert list(ep.confusion_glmnet(cv, x, y, gamma=[0, 0.5])) == [0, 0.5]


@pytest.mark.parametrize("family", ["binomial", "multinomial", "probit"])
def test_test_rows_may_lack_classes_or_order_them_otherwise(family):
    x, y, options = problem(family)
    fit = ep.glmnet(x, WORDS[y], **options)
    whole = ep.confusion_glmnet(fit, x, WORDS[y], s=0.05)
    wanted = pd.crosstab(fit.predict(x, 0.05, "class"), WORDS[y])
    np.testing.assert_array_equal(whole, wanted)
    assert whole.equals(ep.confusion_glmnet(fit, x, pd.Categorical(WORDS[y], WORDS[::-1]), s=0.05))
    elms = ep.confusion_glmnet(fit, x[y == 1], WORDS[y[y == 1]], s=0.05)
    assert elms["elm"].equals(whole["elm"])
    assert not elms["ash"].any()
    assert ep.assess_glmnet(fit, x[0], WORDS[y[:1]], s=0.05)["deviance"] > 0


@pytest.mark.parametrize("family", ["binomial", "probit"])
def test_labels_in_any_spelling(family):
    x, y, fit = fitted(family)
    wanted = ep.assess_glmnet(fit, x, y, s=0.05)
    for form in (y > 0, y * 1.0, y.astype(str), pd.Categorical(y, [1, 0]), y[:, None], list(y)):
        assert ep.assess_glmnet(fit, x, form, s=0.05) == wanted


@pytest.mark.parametrize("family", ["multinomial", "mgaussian"])
def test_named_columns_are_matched(family):
    x, y, _ = problem(family)
    table = pd.DataFrame(np.eye(3)[y] if y.ndim == 1 else y).add_prefix("c")
    fit = ep.glmnet(x, table, family)
    wanted = pytest.approx(ep.assess_glmnet(fit, x, table, s=0.05))
    assert ep.assess_glmnet(fit, x, table.iloc[:, ::-1], s=0.05) == wanted
    link = pd.DataFrame(fit.predict(x, 0.05), columns=table.columns)
    assert ep.assess_glmnet(link, newy=table.iloc[:, ::-1], family=family) == wanted


def test_percent_correct_when_a_class_is_never_predicted():
    link = np.eye(3)[[1, 1, 2, 2, 2]]
    table = ep.confusion_glmnet(link, newy=WORDS[[0, 1, 2, 2, 1]], family="multinomial")
    assert table.to_numpy().tolist() == [[0, 0, 0], [1, 1, 0], [0, 1, 2]]
    assert table.percent_correct == 0.6
    assert repr(pickle.loads(pickle.dumps(table))).splitlines()[-3:] == [
        "Total        1    2    2      5",
        "",
        "Percent Correct: 0.6000",
    ]
    assert type(table / 5) is pd.DataFrame


def test_labels_stay_text_in_a_notebook():
    table = ep.confusion_glmnet([-1, 1], newy=["<i>", "Total"])
    assert "<i>" not in table._repr_html_()
    assert "<td>4.0</td>" in ep.assess_glmnet([3.0], newy=[1])._repr_html_()


def test_counts_are_repeats():
    link, counts = np.array([2.0, -1, 0.5]), np.array([[1, 6], [3, 0], [2, 1]])
    rows, y = np.tile(link, 2).repeat(counts.T.ravel()), np.repeat([0, 1], counts.sum(axis=0))
    for function in (ep.confusion_glmnet, ep.roc_glmnet):
        pd.testing.assert_frame_equal(function(link, newy=counts), function(rows, newy=y))


@pytest.mark.parametrize("rows", [6, 60])
def test_auc_is_the_area_under_the_roc_curve(rows):
    x, y, fit = fitted("binomial")
    x, y = x[:rows].round(), y[:rows]
    curves, areas = ep.roc_glmnet(fit, x, y), ep.assess_glmnet(fit, x, y)["auc"]
    for curve, area in zip(curves, areas, strict=True):
        fpr, tpr = np.r_[0, curve["FPR"]], np.r_[0, curve["TPR"]]
        assert np.diff(fpr) @ (tpr[1:] + tpr[:-1]) / 2 == pytest.approx(area)


def test_refusals():
    x, y, fit = fitted("binomial")
    *_, gaussian = fitted("gaussian")
    frame, shifted = pd.DataFrame(x), pd.Series(y, index=range(1, 61))
    for error, message, attempt in [
        (ValueError, "newy is missing", lambda: ep.assess_glmnet(fit, x)),
        (ValueError, "newx is missing", lambda: ep.assess_glmnet(fit, newy=y)),
        (ValueError, "newy has length 59", lambda: ep.assess_glmnet(fit, x, y[1:])),
        (ValueError, "is 2 at row", lambda: ep.assess_glmnet(fit, x, y + 1)),
        (ValueError, "index of newy", lambda: ep.assess_glmnet(fit, frame, shifted)),
        (ValueError, "the fit is 'binomial'", lambda: ep.assess_glmnet(fit, x, y, None, "poisson")),
        (TypeError, "type cannot", lambda: ep.assess_glmnet(fit, x, y, type="response")),
        (TypeError, "s is only for a fit", lambda: ep.assess_glmnet(x, newy=y, s=1)),
        (ValueError, "check family", lambda: ep.assess_glmnet(x[:, :, None], newy=y)),
        (ValueError, "link values", lambda: ep.assess_glmnet([np.nan, 1], newy=[1, 2])),
        (ValueError, "Categorical", lambda: ep.assess_glmnet(x, newy=y, family="multinomial")),
        (ValueError, "needs a binomial", lambda: ep.roc_glmnet(gaussian, x, y)),
        (ValueError, "needs a binomial", lambda: ep.confusion_glmnet(gaussian, x, y)),
        (ValueError, "both classes", lambda: ep.roc_glmnet(fit, x, y * 0)),
    ]:
        with pytest.raises(error, match=message):
            attempt()
