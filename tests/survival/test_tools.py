"""Survival curves and measures, against their definitions."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from matplotlib.figure import Figure
from scipy.special import logsumexp
from survival.cox_cases import assert_close, survival_data, veteran

import enpath_py as ep

X, Y = survival_data(0, ties=True, late=True)
START, STOP, STATUS = Y.T
WEIGHTS = np.arange(80) % 4 / 3
STRATA = np.array(["b", "a"])[np.arange(80) % 2]
FIT = ep.glmnet(X, Y, "cox")
STRATIFIED = ep.glmnet(X, Y, "cox", strata=STRATA)


def at_risk(time):
    return (time > START) & (time <= STOP)


def test_c_index_counts_pairs():
    pred = np.round(X[:, :3])
    later = (STOP[:, None] < STOP) | (STATUS == 0)
    pairs = np.outer(WEIGHTS * STATUS, WEIGHTS) * (at_risk(STOP[:, None]) & later)
    wins = (1 + np.sign(pred[:, None] - pred)) / 2
    expected = np.einsum("ik,ikm->m", pairs, wins) / pairs.sum()
    assert_close(ep.c_index(pred, Y, WEIGHTS), expected)
    assert ep.c_index(pred[:, 0], Y, WEIGHTS) == pytest.approx(expected[0])


@pytest.mark.parametrize("seed", range(5))
def test_c_index_of_a_constant_is_exactly_a_half(seed):
    assert ep.c_index(np.zeros(80), Y, np.random.default_rng(seed).uniform(size=80)) == 0.5


def test_c_index_without_pairs_is_nan():
    assert np.isnan(ep.c_index([1, 2], [[1, 0], [2, 1]]))
    assert np.isnan(ep.c_index([1, 2], [[1, 0], [2, 0]]))


@pytest.mark.parametrize("scale", [1, 30])  # at 30, R caps the risks and is wrong
def test_deviance_is_twice_the_gap_to_the_saturated_likelihood(scale):
    eta, events = scale * X[:, 0], np.flatnonzero(STATUS)
    tied = [STATUS[STOP[i] == STOP].sum() for i in events]
    terms = [logsumexp(eta[STOP[i] <= STOP]) - eta[i] for i in events] - np.log(tied)
    assert ep.coxnet_deviance(eta + 1e4, Y[:, 1:]) == pytest.approx(2 * terms.sum(), rel=1e-10)


def test_deviance_of_a_path_from_x_and_beta():
    assert_close(ep.coxnet_deviance(y=Y, x=sp.csr_array(X), beta=FIT.beta), FIT.deviance())
    assert ep.coxnet_deviance(y=Y) == pytest.approx(FIT.nulldev)
    x, y = veteran()
    fit = ep.glmnet(x, y, "cox")
    assert_close(ep.coxnet_deviance(y=y, x=x.iloc[:, ::-1], beta=fit.coef()), fit.deviance())


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_gradient_is_the_slope_of_the_deviance(ties):
    options = {"std_weights": False, "cox_ties": ties, "strata": STRATA}
    above, below = (
        ep.coxnet_deviance(X[:, :1] + step * np.eye(80), Y, weights=WEIGHTS, **options)
        for step in (1e-5, -1e-5)
    )
    assert_close(ep.coxgrad(X[:, 0], Y, WEIGHTS, **options), (below - above) / 4e-5, 1e-7)


def test_curves_are_breslows_estimate():
    curves = FIT.survfit(X, Y, s=0.05, newx=X[:3], ctype=1)
    risk, times = FIT.predict(X, 0.05, "response"), np.unique(STOP)
    events = (times[:, None] == STOP) @ STATUS
    baseline = np.cumsum(events / (at_risk(times[:, None]) @ risk))
    assert_close(curves.time, times)
    assert_close(curves.n_risk, at_risk(times[:, None]).sum(axis=1))
    assert_close(curves.n_event, events)
    assert_close(curves.surv, np.exp(-np.outer(baseline, risk[:3])))


def test_curves_survive_a_huge_link():
    shifted = X + 1e5
    curves = ep.glmnet(shifted, Y, "cox").survfit(shifted, Y, s=0.05, newx=shifted[:3])
    assert_close(curves.surv, FIT.survfit(X, Y, s=0.05, newx=X[:3]).surv)


def test_choice_of_penalty():
    cv = ep.cv_glmnet(X, Y, "cox", foldid=np.arange(80) % 4)
    assert cv.survfit(X, Y).lambda_ == cv.lambda_1se
    at_min = FIT.survfit(X, Y, s=[1, cv.lambda_min])[1]
    assert_close(cv.survfit(X, Y, s="lambda.min").surv, at_min.surv)
    assert [each.lambda_ for each in FIT.survfit(X, Y)] == FIT.lambda_.tolist()


def test_tables_of_curves():
    newx = pd.DataFrame(X[:3], index=["p", "q", "r"])
    options = {"s": 0.05, "strata": STRATA}
    curves = STRATIFIED.survfit(X, Y, newx=newx, newstrata=["b", "a", "b"], **options)
    alone = STRATIFIED.survfit(X, Y, newx=X[1], newstrata="a", **options)
    frame = curves.to_frame()
    assert_close(frame[frame.curve == "q"].surv, alone.surv)
    assert curves.at([0, alone.time[2], 1e9])["q"].tolist() == [1, alone.surv[2], alone.surv[-1]]
    assert curves.median()["q"] == alone.time[alone.surv <= 0.5][0]
    assert STRATIFIED.survfit(X, Y, **options).labels == ["a", "b"]
    assert "median" in repr(curves)

    shared = FIT.survfit(X, Y, s=0.05, newx=newx)
    assert_close(shared.to_frame().query("curve == 'r'").cumhaz, shared.cumhaz[:, 2])
    assert_close(shared.at(shared.time).to_numpy(), shared.surv)


def test_plot_draws_steps_from_time_0_and_names_them_as_text():
    strata = np.where(STRATA == "a", "$\\a$", "_b")
    curves = STRATIFIED.survfit(X, Y, s=0.05, strata=strata)
    ax = Figure().add_subplot()
    assert curves.plot(ax=ax, mark_time=True) is ax
    ax.figure.draw_without_rendering()
    steps, marks = ax.lines[:2]
    first = slice(curves.strata[0])
    assert steps.get_drawstyle() == "steps-post"
    assert_close(steps.get_xydata()[1:], np.column_stack([curves.time, curves.surv])[first])
    assert steps.get_xydata()[0].tolist() == [0, 1]
    assert_close(marks.get_xdata(), curves.time[first][curves.n_censor[first] > 0])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == curves.labels
    hazard = curves.plot(ax=Figure().add_subplot(), cumhaz=True).lines[0]
    assert_close(hazard.get_ydata(), np.append(0, curves.cumhaz[first]))


REFUSALS = {
    "family='cox'": lambda: ep.survfit(ep.glmnet(X, STOP), X, Y),
    "pass strata= again": lambda: STRATIFIED.survfit(X, Y),
    "newstrata is required": lambda: STRATIFIED.survfit(X, Y, strata=STRATA, newx=X),
    "newstrata has 'c'": lambda: STRATIFIED.survfit(X, Y, strata=STRATA, newx=X, newstrata="c"),
    "there are no strata": lambda: FIT.survfit(X, Y, newx=X, newstrata=STRATA),
    "newx, which is missing": lambda: FIT.survfit(X, Y, newoffset=STOP),
    "the 80 rows that were fitted": lambda: FIT.survfit(X[:5], Y[:5]),
    "ctype must be": lambda: FIT.survfit(X, Y, ctype=3),
    "pred has length 79": lambda: ep.c_index(X[1:, 0], Y),
    "y is missing": lambda: ep.coxnet_deviance(X[:, 0]),
    "given together": lambda: ep.coxnet_deviance(y=Y, x=X),
    "x has length 79": lambda: ep.coxnet_deviance(y=Y, x=X[1:], beta=np.ones(6)),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_bad_input_is_named(cause):
    with pytest.raises(ValueError, match=cause):
        REFUSALS[cause]()
