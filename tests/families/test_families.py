import json
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from every_family import assert_close, assert_same_path, coefficients
from family_cases import EVERY_FAMILY, data_for

import enpath_py as ep
from enpath_py import families

TIGHT = {"thresh": 1e-16, "control": {"epsnr": 1e-15, "mxitnr": 200}}
PROBIT = families.binomial("probit")


class OwnGamma:
    def linkfun(self, mu):
        return np.log(mu)

    def linkinv(self, eta):
        return np.exp(eta)

    mu_eta = linkinv

    def variance(self, mu):
        return mu**2

    def dev_resids(self, y, mu, weights):
        return 2 * weights * ((y - mu) / mu - np.log(y / mu))


@pytest.mark.parametrize("family", EVERY_FAMILY, ids=repr)
def test_a_family_is_a_value(family):
    assert pickle.loads(pickle.dumps(family)) == family
    assert families.from_spec(json.loads(json.dumps(family.spec()))) == family
    assert eval(repr(family), vars(families).copy()) == family
    assert EVERY_FAMILY.count(family) == 1


@pytest.mark.parametrize("family", EVERY_FAMILY, ids=repr)
def test_its_functions_agree_with_each_other(family):
    mu, y, step = np.array([0.1, 0.4, 0.8]), np.array([0.3, 0.9, 0.5]), 1e-6
    eta = family.linkfun(mu)
    assert_close(family.linkinv(eta), mu)
    slope = (family.linkinv(eta + step) - family.linkinv(eta - step)) / (2 * step)
    assert_close(family.mu_eta(eta), slope, 1e-7)
    change = family.dev_resids(y, mu + step, 3) - family.dev_resids(y, mu - step, 3)
    assert_close(change / (2 * step), -6 * (y - mu) / family.variance(mu), 1e-7)


@pytest.mark.parametrize("family", EVERY_FAMILY, ids=repr)
def test_a_tight_fit_is_the_optimum(family):
    x, y = data_for(family, strength=0.1)
    fit = ep.glmnet(x, y, family, alpha=0.5, nlambda=3, lambda_min_ratio=0.3, **TIGHT)
    eta, penalty = fit.predict(x)[:, -1], fit.lambda_[-1]
    mu, b = family.linkinv(eta), fit.beta.toarray()[:, -1] * x.std(axis=0)
    score = (y - mu) * family.mu_eta(eta) / family.variance(mu)
    pull = ep.r.scale(x).T @ score / np.sqrt(80 * 79) / penalty - b / 2
    assert b.any()
    assert abs(score.mean()) < 1e-6
    assert np.abs(pull).max() < 0.5 + 1e-4
    np.testing.assert_allclose(pull[b != 0], np.sign(b[b != 0]) / 2, atol=1e-4)


@pytest.mark.parametrize("name", ["gaussian", "binomial", "poisson"])
def test_objects_solve_the_same_problem_as_names(name):
    maker = getattr(families, name)
    x, y = data_for(maker(), strength=0.5)
    given = {"lambda_": [0.05, 0.01], "weights": np.linspace(1, 2, 80), "offset": x[:, 0] / 9}
    fits = [ep.glmnet(x, y, family, **given, **TIGHT) for family in (maker, name)]
    assert_close(*map(coefficients, fits), 1e-6)
    assert fits[0].nulldev == pytest.approx(fits[1].nulldev)


def test_a_family_of_ones_own():
    x, y = data_for(families.Gamma())
    own, built_in = (ep.cv_glmnet(x, y, f, seed=1) for f in (OwnGamma(), families.Gamma("log")))
    assert_same_path(own.glmnet_fit, built_in.glmnet_fit)
    assert_close(own.cvm, built_in.cvm)
    given = {"offset": x[:, 1] / 9, "penalty_factor": [0, 1, 1, 1, 1, 1], "lambda_": 0.01, **TIGHT}
    fits = [ep.glmnet(x, y, family, **given) for family in (OwnGamma, families.Gamma("log"))]
    assert_close(*map(coefficients, fits), 1e-6)


def test_its_errors_reach_the_caller():
    class Failing(OwnGamma):
        def variance(self, mu):
            if np.ptp(mu) > 0.01:
                raise KeyError("mine")
            return mu**2

    with pytest.raises(KeyError, match="mine"):
        ep.cv_glmnet(*data_for(families.Gamma()), Failing())


@pytest.mark.parametrize("layout", [np.asarray, sp.csr_array])
def test_a_fold_is_a_fit_to_its_own_rows(layout):
    x, y = data_for(PROBIT, strength=0.5)
    folds, offset = np.arange(80) % 4, np.linspace(0, 1, 80)
    given = {"lambda_": [0.1, 0.01], "penalty_factor": [0, 1, 1, 1, 1, 1]}
    cv = ep.cv_glmnet(layout(x), y, PROBIT, foldid=folds, offset=offset, keep=True, **given)
    out = folds == 0
    fit = ep.glmnet(layout(x[~out]), y[~out], PROBIT, offset=offset[~out], **given)
    assert_close(cv.fit_preval[out], fit.predict(x[out], newoffset=offset[out]))


def test_binomial_y_in_every_form():
    x, y = data_for(PROBIT, strength=0.5)
    plain = ep.glmnet(x, y, PROBIT)
    words = np.where(y, "yes", "no")
    reordered = pd.Categorical.from_codes(y.astype(int), [5, 2])
    frame = pd.DataFrame({"y": reordered})
    for form in (y > 0, words, pd.Series(words), reordered, frame, np.c_[y, 1 - y], y[:, None]):
        assert_same_path(ep.glmnet(x, form, PROBIT), plain)
    classes = ep.glmnet(x, words, PROBIT).predict(x, 0.01, "class")
    assert (classes == np.where(plain.predict(x, 0.01) > 0, "yes", "no")).all()
    counts = np.c_[y + np.arange(80) % 2, np.arange(80) % 3 + 1]
    trials = counts.sum(axis=1)
    shares = ep.glmnet(x, counts[:, 0] / trials, PROBIT, weights=trials)
    assert_same_path(ep.glmnet(x, counts, PROBIT), shares)


def test_a_tiny_column_is_not_taken_for_constant():
    x, y = data_for(PROBIT)
    assert_close(ep.glmnet(x * 1e-9, y, PROBIT).dev_ratio, ep.glmnet(x, y, PROBIT).dev_ratio)


def test_an_unpenalised_column_may_meet_its_limit():
    x, y = data_for(families.poisson(), strength=0.4)
    given = {"penalty_factor": [0, 0, 1, 1, 1, 1], "lower_limits": 0, "lambda_": [9, 0.01], **TIGHT}
    fits = [ep.glmnet(x, y, family, **given) for family in (families.poisson(), "poisson")]
    assert_close(*map(coefficients, fits), 1e-6)


def test_a_start_that_runs_off_is_replaced():
    x, _ = data_for(PROBIT)
    y, offset = np.arange(80) % 5 == 0, np.linspace(0, 0.1, 80)
    quasi = ep.glmnet(x, y, families.quasi("logit", "mu(1-mu)"), offset=offset)
    assert quasi.nulldev == pytest.approx(ep.glmnet(x, y, "binomial", offset=offset).nulldev)


def test_trouble_is_warned_of():
    x, y = data_for(PROBIT, strength=1)
    with pytest.warns(ep.ConvergenceWarning, match="edge of their range"):
        ep.glmnet(x, y, families.binomial("log"), nlambda=5)
    with pytest.warns(ep.ConvergenceWarning, match="mxitnr=1"):
        ep.glmnet(x, y, PROBIT, control={"mxitnr": 1})
    with pytest.warns(ep.ConvergenceWarning, match="maxit=40"):
        assert ep.glmnet(x, y, PROBIT, maxit=40).jerr < 0


def test_a_path_with_no_valid_step_keeps_its_points():
    class Narrow(OwnGamma):
        def validmu(self, mu):
            return np.ptp(mu) < 0.5

    x, y = data_for(families.Gamma())
    with pytest.warns(ep.ConvergenceWarning) as caught:
        fit = ep.glmnet(x, y, Narrow(), control={"mxitnr": 3, "fdev": 0})
    assert "no step gave valid means" in str(caught[0].message)
    assert fit.jerr == -len(fit.lambda_) - 1 < -2


@pytest.mark.parametrize(
    ("family", "y", "more", "message"),
    [
        (families.poisson(), [1, -1, 2, 3], {}, "0 or more .* -1 at row 1"),
        (families.negative_binomial(1), [1, 2, -2, 3], {}, "0 or more"),
        (families.Gamma(), [1, 2, 0, 3], {}, "positive .* 0 at row 2"),
        (families.inverse_gaussian(), [1, 2, 3, -1], {}, "positive"),
        (PROBIT, [1, 2, 1, 2], {}, "between 0 and 1"),
        (PROBIT, list("abca"), {}, "two classes, but y has 3"),
        (PROBIT, [[1, 2], [1, -1], [0, 1], [1, 1]], {}, "counts"),
        (PROBIT, [1, 1, 1, 1], {}, "constant"),
        (PROBIT, [1, 1, 1, 1], {"offset": [0, 1, 0, 1]}, "constant"),
        (families.poisson(), [0, 0, 0, 0], {"offset": [0, 1, 0, 1]}, "constant"),
        (PROBIT, [0, 1, np.nan, 1], {}, "missing value"),
        (families.Gamma(), [1, 2, 4, 3], {"intercept": False}, "allow an intercept"),
        (families.gaussian("log"), [-1, -2, 1, -3], {}, "no valid mean"),
        (PROBIT, [0, 1, 0, 1], {"lambda_min_ratio": 0}, "above 0"),
    ],
)
def test_impossible_responses(family, y, more, message):
    with pytest.raises(ValueError, match=message):
        ep.glmnet([[1, 2], [3, 1], [0, 5], [2, 2]], y, family, **more)


def test_bad_families():
    with pytest.raises(TypeError, match="has no linkfun"):
        ep.glmnet(*data_for(PROBIT), object())
    with pytest.raises(ValueError, match="link"):
        families.binomial("probbit")
    with pytest.raises(ValueError, match="theta"):
        families.negative_binomial(0)
    with pytest.raises(TypeError, match="theta"):
        ep.glmnet(*data_for(PROBIT), families.negative_binomial)
