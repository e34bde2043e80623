"""Folds of a wide sparse x keep predictions in place of coefficients."""

import numpy as np
import pytest
import scipy.sparse as sp

import enpath_py as ep

ROWS, COLUMNS = 80, 300


def problem(family):
    rng = np.random.default_rng(3)
    x = sp.random(ROWS, COLUMNS, 0.1, "csc", random_state=rng)
    eta = 3 * x[:, :30] @ rng.normal(size=(30, 3)) + rng.normal(size=(ROWS, 3))
    responses = {
        "gaussian": eta[:, 0],
        "binomial": eta[:, 0] > np.median(eta[:, 0]),
        "poisson": rng.poisson(np.exp(eta[:, 0] / 4)),
        "multinomial": (eta - eta.mean(axis=0)).argmax(axis=1),
        "mgaussian": eta,
    }
    return x, responses[family]


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "multinomial", "mgaussian"])
def test_kept_predictions_are_those_of_the_fold_fitted_alone(family, n_jobs):
    x, y = problem(family)
    foldid = np.random.default_rng(0).permutation(ROWS) % 4 + 1
    cv = ep.cv_glmnet(x, y, family, foldid=foldid, keep=True, nlambda=20, n_jobs=n_jobs)
    for fold in range(1, 5):
        out = foldid == fold
        alone = ep.glmnet(x[~out], y[~out], family, nlambda=20).predict(x[out], s=cv.lambda_)
        assert np.ptp(alone[..., -1]) > 0.1
        np.testing.assert_allclose(cv.fit_preval[out], alone, rtol=0, atol=1e-9)
