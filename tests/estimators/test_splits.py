"""Every form of `cv`."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

import enpath_py as ep

selection = pytest.importorskip("sklearn.model_selection")
Regressor, Classifier = ep.estimators.GlmnetRegressor, ep.estimators.GlmnetClassifier

rng = np.random.default_rng(1)
X = rng.normal(size=(90, 5))
Y = X[:, 0] - X[:, 1] + rng.normal(size=90)
WEIGHTS = rng.uniform(0.5, 2, 90)
FOLDS = rng.permutation(90) % 4
ROWS = np.arange(90)


@pytest.mark.parametrize(
    "cv",
    [
        FOLDS,
        pd.Series(np.array(list("wxyz"))[FOLDS]),
        selection.PredefinedSplit(FOLDS),
        list(selection.PredefinedSplit(FOLDS).split()),
        [(fold != FOLDS, fold == FOLDS) for fold in range(4)],
    ],
    ids=["labels", "text", "splitter", "pairs", "masks"],
)
def test_the_same_folds_give_the_same_digits(cv):
    ours, theirs = Regressor(cv=cv).fit(X, Y).cv_fit_, ep.cv_glmnet(X, Y, foldid=FOLDS)
    assert_array_equal([ours.cvm, ours.cvsd], [theirs.cvm, theirs.cvsd])
    assert_array_equal(np.unique(ours.foldid, return_inverse=True)[1], FOLDS)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize(
    "cv",
    [
        selection.KFold(2),
        selection.TimeSeriesSplit(3, gap=2, test_size=15),
        selection.ShuffleSplit(3, test_size=20, train_size=50, random_state=0),
        selection.RepeatedKFold(n_splits=4, n_repeats=8, random_state=0),
        selection.check_cv([(ROWS[:60] // 2 * 2, ROWS[60:]), (ROWS[30:], ROWS[:30])]),
    ],
    ids=["two", "time", "shuffle", "repeated", "resampled"],
)
@pytest.mark.filterwarnings("error")
def test_each_split_is_fitted_to_its_training_rows_alone(cv, family, form):
    kind, y = (Regressor, Y) if family == "gaussian" else (Classifier, Y > 0)
    result = kind(cv=cv, nlambda=12, type_measure="mse").fit(form(X), y, WEIGHTS).cv_fit_
    errors, sizes = [], []
    for train, test in cv.split(X):
        fit = ep.glmnet(form(X[train]), y[train], family, weights=WEIGHTS[train], nlambda=12)
        squares = (fit.predict(X[test], result.lambda_, "response") - y[test, None]) ** 2
        errors.append(np.average(squares, 0, WEIGHTS[test]) * (2 if family == "binomial" else 1))
        sizes.append(WEIGHTS[test].sum())
    cvm = np.average(errors, 0, sizes)
    assert_allclose(result.cvm, cvm, rtol=1e-9)
    variance = np.average((errors - cvm) ** 2, 0, sizes) / (len(sizes) - 1)
    assert_allclose(result.cvsd, np.sqrt(variance), rtol=1e-7)


@pytest.mark.parametrize("y", [Y > 0, np.where(Y > 0, "up", "down"), 1.0 * (Y > 0)])
def test_a_stratified_splitter_sees_the_classes(y):
    foldid = Classifier(cv=selection.StratifiedKFold(3)).fit(X, y).cv_fit_.foldid
    assert np.ptp(np.bincount(foldid, Y > 0)[1:]) <= 1


@pytest.mark.parametrize("cv", [4, selection.GroupKFold(4)])
def test_groups_share_a_fold(cv):
    groups = [f"site {row // 6}" for row in ROWS]
    foldid = Regressor(cv=cv, random_state=0).fit(X, Y, groups=groups).cv_fit_.foldid
    assert set(foldid) == {1, 2, 3, 4}
    assert np.ptp(foldid.reshape(-1, 6), axis=1).max() == 0


@pytest.mark.filterwarnings("ignore:grouped=False")
def test_fewer_rows_than_folds_leaves_one_out():
    assert sorted(Regressor().fit(X[:6], Y[:6]).cv_fit_.foldid) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("size", [2, 3, 4])
@pytest.mark.filterwarnings("ignore:class 2 has fewer than 8 rows")
def test_a_rare_class_is_fitted_whatever_the_seed(size):
    y = np.where(size > ROWS, 2, Y > 0)
    for seed in range(8):
        model = Classifier(cv=3, lambdas=[0.3, 0.1, 0.03], random_state=seed).fit(X, y)
        assert model.score(X, y) > 0.65


@pytest.mark.parametrize(
    ("cv", "groups", "message"),
    [
        (1, None, "cv must be"),
        (2.5, None, "whole number"),
        ("five", None, "cv"),
        (FOLDS[1:], None, "cv has length 89"),
        (selection.ShuffleSplit(1), None, "at least 2 splits"),
        ([(ROWS, [])] * 2, None, "split 1 of cv has an empty"),
        ([(ROWS, [90])] * 2, None, "split 1 of cv must hold rows of X"),
        ([([0], [1])] * 2, None, "in split 1"),
        (FOLDS, FOLDS, "groups has no effect"),
        (3, np.ones(90), "at least 2 groups"),
        (3, FOLDS[1:], "groups has length 89"),
        (3, [None, *FOLDS[1:]], "groups has a missing value"),
        (3, X, "groups must be one column"),
    ],
)
@pytest.mark.filterwarnings("ignore:grouped=False")
def test_bad_splits_are_named(cv, groups, message):
    with pytest.raises(ValueError, match=message):
        Regressor(cv=cv).fit(X, Y, groups=groups)
