"""Cross-validation against its definition, and the overrides that it shares with R."""

import numpy as np
import pytest
from cases import TABLE

import enpath_py as ep

CASE = TABLE["gaussian/weighted"]()
X, Y, WEIGHTS = CASE.x, CASE.y, CASE.arguments["weights"]
FOLDS = np.arange(90) % 4
HELD_OUT = [fold == FOLDS for fold in range(4)]


def close(found, wanted):
    np.testing.assert_allclose(found, wanted, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("grouped", [True, False])
def test_the_curve_is_that_of_separate_fits(grouped):
    cv = ep.cv_glmnet(X, Y, weights=WEIGHTS, foldid=FOLDS, keep=True, grouped=grouped)
    for rows in HELD_OUT:
        fit = ep.glmnet(X[~rows], Y[~rows], weights=WEIGHTS[~rows])
        close(cv.fit_preval[rows], fit.predict(X[rows], s=cv.lambda_))
    losses, weights = (Y[:, None] - cv.fit_preval) ** 2, WEIGHTS
    if grouped:
        losses = np.array([np.average(losses[rows], 0, WEIGHTS[rows]) for rows in HELD_OUT])
        weights = [WEIGHTS[rows].sum() for rows in HELD_OUT]
    close(cv.cvm, np.average(losses, 0, weights))
    close(cv.cvsd**2, np.average((losses - cv.cvm) ** 2, 0, weights) / (len(losses) - 1))
    assert cv.lambda_min == cv.lambda_[cv.cvm.argmin()]
    assert cv.lambda_1se == cv.lambda_[cv.cvm <= cv.cvup[cv.index_min]].max()


def test_the_default_choice_is_one_standard_error():
    cv = ep.cv_glmnet(X, Y, foldid=FOLDS)
    close(cv.predict(X), cv.glmnet_fit.predict(X, s=cv.lambda_1se))
    close(cv.coef("lambda_min"), cv.glmnet_fit.coef(s=cv.lambda_min))


def test_auc_is_maximised():
    cv = ep.cv_glmnet(X, Y > 2, "binomial", type_measure="auc", foldid=FOLDS)
    assert cv.cvm[cv.index_min] == cv.cvm.max() > 0.6


def test_a_seed_leaves_the_shared_stream_alone():
    ep.r.set_seed(2)
    ep.cv_glmnet(X, Y, seed=7, relax=True, nlambda=5)
    assert ep.r.runif(1) == ep.r.Stream(2).runif(1)


def test_relaxed_choices_count_their_variables():
    cv = ep.cv_glmnet(X, Y, foldid=FOLDS, relax=True)
    chosen = cv.relaxed
    for s, count in ((chosen.lambda_min, chosen.nzero_min), (chosen.lambda_1se, chosen.nzero_1se)):
        assert count == len(cv.glmnet_fit.predict(s=s, type="nonzero"))


def test_relaxing_draws_a_normal_for_each_column_of_each_fit():
    ep.r.set_seed(2)
    ep.cv_glmnet(X, Y, foldid=FOLDS, relax=True, nlambda=5)
    assert ep.r.rnorm(1) == ep.r.Stream(2).rnorm(6 * 5 + 1)[-1]


@pytest.mark.parametrize(
    ("asked", "used", "message"),
    [
        ({"foldid": np.arange(90) % 40}, {"grouped": False}, "fewer than 3 rows"),
        ({"foldid": np.arange(90) % 10, "type_measure": "auc"}, {"type_measure": "deviance"}, "10"),
        ({"type_measure": "C"}, {"type_measure": "deviance"}, "only the measures"),
        ({"alignment": "fraction", "lambda_": [0.1, 0.01]}, {"alignment": "lambda"}, "fraction"),
    ],
)
def test_overrides_warn(asked, used, message):
    asked = {"family": "binomial", "foldid": FOLDS, "nlambda": 10} | asked
    with pytest.warns(UserWarning, match=message):
        cv = ep.cv_glmnet(X, Y > 2, **asked)
    close(cv.cvsd, ep.cv_glmnet(X, Y > 2, **asked | used).cvsd)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nfolds": 2}, "nfolds"),
        ({"foldid": FOLDS % 2}, "at least 3 folds"),
        ({"lambda_": 0.1}, "more than one value"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        ep.cv_glmnet(X, Y, **arguments)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_null_models_tie_so_the_largest_penalty_is_chosen(family):
    for seed in range(20):
        y = np.random.RandomState(seed).randint(2, size=90)
        cv = ep.cv_glmnet(X, y, family, lambda_=[9, 8, 7, 6], foldid=FOLDS, grouped=seed % 2 == 0)
        assert cv.lambda_min == 9


def test_auc_weighs_folds_without_the_totals_of_counts():
    counts = np.c_[Y < 2, Y > 1] * (1 + FOLDS)[:, None]
    cv = ep.cv_glmnet(X, counts, "binomial", type_measure="auc", foldid=FOLDS, keep=True)
    areas = []
    for rows in HELD_OUT:
        link, (negative, positive) = cv.fit_preval[rows, -1], counts[rows].T
        wins = (1 + np.sign(link[:, None] - link)) / 2
        areas.append(positive @ wins @ negative / (positive.sum() * negative.sum()))
    close(cv.cvm[-1], np.average(areas, weights=np.bincount(FOLDS)))
