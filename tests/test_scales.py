import numpy as np
import pytest
from numpy.testing import assert_allclose

import enpath_py as ep

RNG = np.random.default_rng(0)
X = RNG.normal(size=(70, 6)) * [1, 2, 3, 1, 2, 3] + 1
Y = 4 + 3 * X[:, 0] - X[:, 1] + RNG.normal(size=70)


@pytest.mark.parametrize("l1_ratio", [0, 0.4, 1])
def test_the_three_solvers_agree(l1_ratio):
    lambda_, alpha = ep.to_glmnet_scale(0.3, l1_ratio, Y)
    path = ep.glmnet(X, Y, lambda_=lambda_, alpha=alpha, standardize=False, thresh=1e-20)
    coef, intercept = ep.elastic_net_regression(X, Y, 0.3, l1_ratio, tol=1e-11)
    audited = ep.ElasticNet(0.3, l1_ratio, 1e-12).fit(X, Y).summary()
    assert_allclose(path.coef(s=lambda_), [intercept, *coef], atol=1e-8)
    assert_allclose(audited["coef"], coef, atol=1e-8)


@pytest.mark.parametrize("intercept", [True, False])
def test_weights_and_no_intercept(intercept):
    same = {"weights": np.arange(70) % 3, "intercept": intercept}
    path = ep.glmnet(X, Y, lambda_=0.5, alpha=0.3, standardize=False, thresh=1e-20, **same)
    rows = np.repeat(np.arange(70), same["weights"])
    penalty = ep.from_glmnet_scale(0.5, 0.3, Y, **same)
    result = ep.elastic_net_regression(X[rows], Y[rows], *penalty, fit_intercept=intercept)
    assert_allclose(path.coef(s=0.5)[1:], result.coef, atol=1e-6)


def test_a_path_goes_there_and_back():
    penalty, l1_ratio = ep.from_glmnet_scale(*ep.to_glmnet_scale([2, 1, 0], 0.4, Y), Y)
    assert_allclose([*penalty, l1_ratio], [2, 1, 0, 0.4])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((-1, 0.5, Y), "penalty"),
        ((1, 2, Y), "l1_ratio"),
        ((1, 0.5, [0.1] * 7), "constant"),
        ((1, 0.5, 2.0), "response"),
        ((1, 0.5, X), "one column"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        ep.to_glmnet_scale(*arguments)
