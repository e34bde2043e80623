import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from solver_study import objective

import enpath_py as ep
from enpath_py._inputs.matrix import Matrix
from enpath_py._textbook import rounds


@pytest.fixture
def known():
    rng = np.random.default_rng(4)
    x = rng.normal(size=(180, 8))
    return x, 0.4 + x[:, :3] @ [1, -0.8, 0.5] + rng.normal(scale=0.5, size=180)


def correlated(n, p, seed=0):
    rng = np.random.default_rng(seed)
    x = (rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(n, 1))) * rng.uniform(0.5, 2, p)
    x += rng.uniform(-1, 1, p)
    return x, x[:, :5] @ rng.normal(size=min(p, 5)) + rng.normal(size=n)


def tight(penalty=0.05, l1_ratio=0.7, **options):
    return ep.ElasticNet(penalty, l1_ratio, 1e-12, 100_000, **options)


def estimates(model):
    summary = model.summary()
    return np.append(summary["intercept"], summary["coef"])


def documented_gap(x, y, coef, penalty, l1_ratio):
    y = y - y.mean()
    r, lasso, ridge = y - x @ coef, len(y) * penalty * l1_ratio, len(y) * penalty * (1 - l1_ratio)
    c = min(1, lasso / np.abs(x.T @ r - ridge * coef).max())
    return (1 + c * c) / 2 * (r @ r + ridge * coef @ coef) + lasso * np.abs(coef).sum() - c * r @ y


def test_known_answer(known):
    summary = ep.ElasticNet(0.05, 0.7).fit(*known).summary()
    assert summary["duality_gap_tolerance"] == pytest.approx(0.04063251586480301, rel=1e-14)
    joint = estimates(tight().fit(*known))
    assert_allclose(joint[:4], [0.450832, 0.913859, -0.808701, 0.458618], atol=1e-5)
    variant = estimates(tight(intercept="outcome_mean").fit(*known))
    wanted = [0.903197, -0.797609, 0.456630, -0.014423, -0.018572, 0, 0, 0]
    assert_allclose(variant, [known[1].mean(), *wanted], atol=1e-5)


def test_summary(known):
    x, y = known
    model = ep.ElasticNet(0.05, 0.7).fit(x, y)
    summary = model.summary()
    assert list(summary) == [
        *("intercept", "coef", "penalty", "l1_ratio", "duality_gap", "duality_gap_tolerance"),
        *("converged", "iterations", "termination_reason", "objective", "inference_available"),
        *("intercept_se", "coef_se"),
    ]
    assert summary["inference_available"] is False
    assert summary["intercept_se"] is summary["coef_se"] is None
    coef = summary["coef"]
    penalty = 0.05 * (0.7 * np.abs(coef).sum() + 0.15 * coef @ coef)
    assert summary["objective"] == pytest.approx(np.mean((y - model.predict(x)) ** 2) / 2 + penalty)
    coef[:] = 0
    assert model.summary()["coef"].any()


@pytest.mark.parametrize("intercept", ["joint", "outcome_mean"])
@pytest.mark.parametrize("tolerance", [0.1, 1e-4])
def test_the_gap_is_the_documented_one(intercept, tolerance):
    x, y = correlated(60, 90)
    summary = ep.ElasticNet(0.1, 0.8, tolerance, intercept=intercept).fit(x, y).summary()
    centred = x - x.mean(axis=0) if intercept == "joint" else x
    gap = documented_gap(centred, y, summary["coef"], 0.1, 0.8)
    assert summary["duality_gap"] == pytest.approx(gap, abs=1e-9)
    assert 0 < gap <= summary["duality_gap_tolerance"]


@pytest.mark.parametrize("shape", [(50, 1), (200, 20), (40, 300), (3000, 60), (300, 280)])
@pytest.mark.parametrize("l1_ratio", [0.1, 0.5, 1])
@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, sp.csr_array])
def test_against_scikit_learn(shape, l1_ratio, layout):
    x, y = correlated(*shape)
    theirs = linear_model.ElasticNet(0.1, l1_ratio=l1_ratio, tol=1e-12, max_iter=10**5).fit(x, y)
    model = tight(0.1, l1_ratio).fit(layout(x), y)
    assert_allclose(estimates(model), [theirs.intercept_, *theirs.coef_], atol=1e-7)
    assert_allclose(model.predict(layout(x)), theirs.predict(x), atol=1e-7)


@pytest.mark.parametrize("penalty", [0, 1e-30, 1e-9, 0.3])
@pytest.mark.parametrize("layout", [np.asarray, sp.csc_array])
def test_ridge_and_least_squares(penalty, layout):
    x, y = correlated(80, 10)
    coef, intercept = ep.ridge_regression(x, y, penalty)
    assert_allclose(estimates(tight(penalty, 0).fit(layout(x), y)), [intercept, *coef], atol=1e-5)


def test_least_squares_without_a_unique_solution():
    x, y = correlated(80, 6)
    twice = np.hstack([x, x[:, :2], np.ones((80, 1))])
    assert_allclose(tight(0).fit(twice, y).predict(twice), tight(0).fit(x, y).predict(x), atol=1e-5)
    x, y = correlated(10, 40)
    assert_allclose(tight(0).fit(x, y).predict(x), y, atol=1e-4)


@pytest.mark.parametrize(("penalty", "l1_ratio"), [(0.05, 0.7), (0.05, 1), (0.05, 0), (0, 0.5)])
def test_a_perturbed_solution_is_rejected(known, monkeypatch, penalty, l1_ratio):
    model = ep.ElasticNet(penalty, l1_ratio).fit(*known)
    honest = rounds.fit_path

    def perturbed(*arguments):
        path = honest(*arguments)
        path.models.coefficients[0, 0, 0] += 0.05
        return path

    monkeypatch.setattr(rounds, "fit_path", perturbed)
    with pytest.raises(ValueError, match="duality gap"):
        model.fit(*known)
    for use in (model.summary, lambda: model.predict(known[0]), lambda: model.bootstrap(2)):
        with pytest.raises(ValueError, match="not fitted"):
            use()


@pytest.mark.parametrize("most", [1, 2, 3, 7, 50, 51, 52, 75])
def test_max_iterations_is_used_up_and_never_passed(most):
    with pytest.raises(ValueError, match=f"after {most} iterations"):
        ep.ElasticNet(1e-3, 1, 1e-10, most).fit(*correlated(40, 100))


@pytest.mark.parametrize(("shape", "penalty"), [((500, 100), 0.02), ((50, 500), 0.2)])
def test_sweeps_are_about_those_of_cyclic_descent(shape, penalty):
    x, y = correlated(*shape)
    cyclic = linear_model.ElasticNet(penalty, tol=1e-4).fit(x, y).n_iter_
    assert ep.ElasticNet(penalty).fit(x, y).summary()["iterations"] < 1.5 * cyclic


def test_one_sweep_can_be_enough():
    summary = ep.ElasticNet(0.1, max_iterations=1).fit(*correlated(30, 1)).summary()
    assert summary["iterations"] == 1


def test_outcome_mean_distorts_an_uncentred_column():
    x = 5 + np.random.default_rng(0).normal(size=(200, 1))
    assert estimates(tight(1e-3).fit(x, 2 * x[:, 0]))[1] == pytest.approx(2, abs=0.01)
    assert estimates(tight(1e-3, intercept="outcome_mean").fit(x, 2 * x[:, 0]))[1] < 0.1


@pytest.mark.parametrize("layout", [np.asarray, sp.csc_array])
def test_outcome_mean_keeps_a_constant_column(layout):
    x, y = correlated(50, 4)
    x = np.column_stack([x + 3, np.full(50, 2.0)])
    theirs = linear_model.ElasticNet(0.01, fit_intercept=False, tol=1e-13, max_iter=10**6)
    theirs.fit(x, y - y.mean())
    coef = tight(0.01, 0.5, intercept="outcome_mean").fit(layout(x), y).summary()["coef"]
    assert coef[-1] != 0
    assert_allclose(coef, theirs.coef_, atol=1e-7)


@pytest.mark.parametrize("penalty", [0, 0.1])
def test_nothing_to_explain(known, penalty):
    x, y = known
    assert_array_equal(estimates(tight(penalty).fit(x, np.full(180, 0.1))), [0.1] + [0] * 8)
    assert_allclose(estimates(tight(penalty).fit(np.full((180, 2), 0.1), y)), [y.mean(), 0, 0])


def test_large_means_and_units(known):
    x, y = known
    wanted = estimates(tight().fit(x, y))[1:]
    shifted = ep.ElasticNet(0.05, 0.7, 1e-9).fit(x + 1e6, y + 1e6)
    assert_allclose(estimates(shifted)[1:], wanted, atol=1e-7)
    lasso = estimates(tight(0.05, 1).fit(x, y))[1:]
    for unit in (1e-100, 1e100):
        assert_allclose(estimates(tight(0.05 * unit, 1).fit(x * unit, y))[1:] * unit, lasso)
        assert_allclose(estimates(tight(0.05 * unit, 1).fit(x, y * unit))[1:] / unit, lasso)


@pytest.mark.parametrize("layout", [np.asarray, sp.csc_array])
@pytest.mark.parametrize("unit", [1e2, 1e10], ids=["a long valley", "penalty lost in rounding"])
def test_collinear_columns_in_large_units(known, layout, unit):
    x, y = known
    x[:, 7] = x[:, 0] + x[:, 1] + 1e-3 * x[:, 7]
    x, y = x * unit, y * unit
    summary = ep.ElasticNet(0.01, 1, 1e-7).fit(layout(x), y).summary()
    least = objective(x, y, ep.lasso_regression(x, y, 0.01), 0.01, 1)
    assert summary["objective"] == pytest.approx(least, abs=1e-7 * y.var())


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_every_gap_bounds_the_excess_when_the_lasso_term_is_lost(known, l1_ratio):
    x, y = known
    x[:, 0] *= 1e14
    settings = rounds.Settings(0.01, l1_ratio, 0.1, 1, "joint")
    criterion, best = (
        settings.criterion(Matrix(x), y),
        ep.elastic_net_regression(x, y, *settings[:2]),
    )
    least = objective(x, y, best, *settings[:2])
    for moved in (0, 0.01, 0.03):
        coef = best.coef + moved * (np.arange(8) > 0)
        coef[0] = np.polyfit(x[:, 0], y - x[:, 1:] @ coef[1:], 1)[0]
        certificate = criterion.certify(coef)
        assert certificate.holds
        assert certificate.gap / 180 >= certificate.objective - least - 1e-15


def test_frames_go_by_name_and_models_pickle(known):
    x, y = known
    frame = pd.DataFrame(x, columns=list("abcdefgh"))
    model = pickle.loads(pickle.dumps(tight().fit(frame, pd.Series(y))))
    assert_allclose(model.predict(frame.iloc[:, ::-1]), tight().fit(x, y).predict(x))
    assert_allclose(model.predict(x[0]), model.predict(x)[:1])
    assert model.bootstrap(2).shape == (2, 9)
    with pytest.raises(ValueError, match=r"lacks columns.*'h'"):
        model.predict(frame.iloc[:, :-1])


@pytest.mark.parametrize(
    "bad",
    [
        {"penalty": -1},
        {"penalty": np.nan},
        {"l1_ratio": 1.1},
        {"tolerance": 0},
        {"max_iterations": 0},
        {"intercept": "none"},
    ],
)
def test_bad_settings(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ep.ElasticNet(**bad)


def test_bad_data_clears_an_earlier_fit(known):
    x, y = known
    model = tight().fit(x, y)
    x[3, 2] = np.nan
    with pytest.raises(ValueError, match="row 3, column 2"):
        model.fit(x, y)
    with pytest.raises(ValueError, match="not fitted"):
        model.summary()


@pytest.mark.parametrize("intercept", ["joint", "outcome_mean"])
@pytest.mark.parametrize("layout", [np.asarray, sp.csc_array])
@pytest.mark.parametrize("penalty", [0, 0.05])
def test_a_draw_is_a_fit_to_resampled_pairs(known, intercept, layout, penalty):
    x, y = known
    x[1:, 7] = 0  # constant in some resamples
    draws = tight(penalty, intercept=intercept).fit(layout(x), y).bootstrap(5, seed=3)
    for draw, seed in zip(draws, np.random.default_rng(3).integers(2**63, size=5), strict=True):
        rows = np.random.default_rng(seed).integers(180, size=180)
        refit = tight(penalty, intercept=intercept).fit(x[rows], y[rows])
        assert_allclose(draw, estimates(refit), atol=1e-6)


def test_draws_depend_on_the_seed_alone():
    model = ep.ElasticNet(0.05).fit(*correlated(1000, 40))
    draws = model.bootstrap(6, 1, n_jobs=1)
    assert_array_equal(model.bootstrap(6, 1, n_jobs=3), draws)
    assert not np.array_equal(model.bootstrap(6, 2), draws)
    for pool in (ThreadPoolExecutor(2), ProcessPoolExecutor(1, get_context("spawn"))):
        with pool:
            assert_array_equal(model.bootstrap(6, 1, executor=pool), draws)


def test_a_failed_replicate_aborts(known, monkeypatch):
    model, calls = ep.ElasticNet(0.05).fit(*known), []

    def failing(*arguments):
        calls.append(1)
        raise ValueError("the fit diverged")

    monkeypatch.setattr(rounds, "fit_path", failing)
    with pytest.raises(ValueError, match="replicate 0 failed"):
        model.bootstrap(50, n_jobs=1)
    assert len(calls) == 1


def test_later_changes_to_the_data_never_reach_the_draws(known):
    x, y = known
    model = tight().fit(x, y)
    draws = model.bootstrap(2, 1)
    x[:], y[:] = 1, 2
    assert_array_equal(model.bootstrap(2, 1), draws)
    x, y = correlated(60_000, 20)
    model = ep.ElasticNet(0.05).fit(x, y)
    assert model.bootstrap(1).shape == (1, 21)
    x[5, 5] += 1
    with pytest.raises(ValueError, match="changed since the fit"):
        model.bootstrap(1)
