"""`GlmnetSelector` keeps what `cv_glmnet` selects."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal

import enpath_py as ep

pytest.importorskip("sklearn")

from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import TimeSeriesSplit
from sklearn.pipeline import make_pipeline

from enpath_py.estimators import GlmnetSelector

rng = np.random.default_rng(0)
X = rng.normal(size=(150, 10))
ETA = 2 * X[:, 0] - X[:, 3] + 0.7 * X[:, 7]
FRAME = pd.DataFrame(X * 10.0 ** np.arange(-5, 5), columns=list("abcdefghij"))
TIME, EVENT = np.ceil(10 * rng.exponential(np.exp(-ETA / 2))), rng.random(150) < 0.8
Y = {
    "gaussian": ETA + rng.normal(size=150),
    "poisson": rng.poisson(np.exp(ETA / 3)),
    "mgaussian": np.c_[ETA, X[:, 5]] + rng.normal(size=(150, 2)),
    "binomial": (ETA + rng.logistic(size=150) > 0).astype(int),
    "multinomial": np.argmax(2 * X[:, :3] + rng.gumbel(size=(150, 3)), axis=1),
    "cox": np.c_[TIME, EVENT],
}
RECORDS = np.array([*zip(EVENT, TIME, strict=True)], [("event", "?"), ("time", "f8")])


def selected(cv):
    coef = cv.coef()
    tables = coef.values() if isinstance(coef, dict) else [coef]
    return np.array([np.asarray(each)[-10:] for each in tables]).any(axis=0)


@pytest.mark.parametrize("family", Y)
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_keeps_exactly_the_selected_variables(family, form):
    x, weights = form(FRAME.to_numpy()), np.arange(150) % 3 + 1
    wanted = selected(ep.cv_glmnet(x, Y[family], family, weights=weights, nfolds=4, seed=1))
    selector = GlmnetSelector(family=family, cv=4, random_state=1)
    kept = selector.fit_transform(x, Y[family], sample_weight=weights)
    assert 1 < wanted.sum() < 10
    assert_array_equal(selector.get_support(), wanted)
    assert_array_equal(sp.csr_array(kept).toarray(), FRAME.to_numpy()[:, wanted])


@pytest.mark.parametrize(
    ("y", "family"),
    [
        (Y["binomial"], "gaussian"),
        (Y["binomial"] == 1, "binomial"),
        (np.array(["no", "yes"])[Y["binomial"]].tolist(), "binomial"),
        (pl.Series(np.array(list("pqr"))[Y["multinomial"]]), "multinomial"),
        (pd.Series(Y["multinomial"], dtype="category"), "multinomial"),
        (RECORDS, "cox"),
    ],
)
def test_the_type_of_y_gives_the_family(y, family):
    selector = GlmnetSelector(cv=3, random_state=1).fit(X, y)
    assert_array_equal(selector.cv_fit_.cvm, ep.cv_glmnet(X, y, family, nfolds=3, seed=1).cvm)


def test_a_family_object_and_a_fixed_penalty():
    family = ep.families.poisson("sqrt")
    wanted = selected(ep.glmnet(X, Y["poisson"], family, lambda_=0.2))
    assert_array_equal(
        GlmnetSelector(0.2, family=family).fit(X, Y["poisson"]).get_support(), wanted
    )


def test_cox_with_strata_and_efron_s_ties():
    strata, same = np.arange(150) % 2, {"family": "cox", "cox_ties": "efron"}
    selector = GlmnetSelector(cv=3, random_state=1, **same).fit(X, Y["cox"], strata=strata)
    cv = ep.cv_glmnet(X, Y["cox"], strata=strata, nfolds=3, seed=1, **same)
    assert_array_equal(selector.coef_, cv.coef())


def test_survival_times_in_any_form_with_splits_that_leave_rows_out():
    selector, strata = GlmnetSelector(family="cox", cv=TimeSeriesSplit(2)), ["u", "v"] * 75
    wanted = selector.fit(X, Y["cox"], strata=strata).cv_fit_.cvm
    frame = pd.DataFrame(RECORDS, index=np.arange(150)[::-1])
    for y in (RECORDS, frame, pl.DataFrame(RECORDS), Y["cox"].tolist()):
        assert_array_equal(selector.fit(X, y, strata=pl.Series(strata)).cv_fit_.cvm, wanted)


def test_names_pass_through_a_pipeline():
    steps = make_pipeline(GlmnetSelector(random_state=1), LinearRegression())
    steps.set_output(transform="pandas").fit(FRAME, Y["gaussian"])
    assert list(steps[0].get_feature_names_out()) == list(steps[1].feature_names_in_) == [*"adh"]
    pd.testing.assert_frame_equal(steps[0].transform(FRAME[5:]), FRAME.loc[5:, [*"adh"]])


@pytest.mark.parametrize(
    ("parameters", "y", "given", "message"),
    [
        ({}, "cox", {}, "several columns: pass family='cox'"),
        ({}, "gaussian", {"strata": EVENT}, "strata is only"),
        ({"class_weight": "balanced"}, "binomial", {}, "class_weight needs classes"),
        ({"family": "binomial"}, "multinomial", {}, "multinomial"),
        ({"family": "cox"}, "gaussian", {}, "survival y"),
        ({"family": "logistic"}, "binomial", {}, "family"),
        ({"sample_kind": "old"}, "gaussian", {}, "sample_kind"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_no_fit(parameters, y, given, message):
    selector = GlmnetSelector(0.1).fit(X, Y["gaussian"])
    with pytest.raises(ValueError, match=message):
        selector.set_params(penalty="lambda.min", **parameters).fit(X, Y[y], **given)
    with pytest.raises(NotFittedError):
        selector.get_support()
