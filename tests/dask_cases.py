"""Data for the tests of Dask input, and what parity with the call in memory means."""

import numpy as np
import pytest

da = pytest.importorskip("dask.array")

ROWS = 900
FOLDID = np.arange(ROWS) % 5 + 1


def data(rows=ROWS, columns=7):
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    return x, 3 + x[:, 0] - 0.5 * x[:, 1] + 0.1 * x[:, 2] + rng.normal(size=rows)


def lazy(array, rows=170):
    return da.from_array(array, (rows, *array.shape[1:]))


def assert_close(found, expected):
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9 * np.nanmax(np.abs(expected)))


def assert_same_fit(fit, expected):
    for name in ("npasses", "nobs", "offset", "feature_names"):
        assert getattr(fit, name) == getattr(expected, name)
    np.testing.assert_array_equal(fit.df, expected.df)
    for name in ("lambda_", "a0", "dev_ratio", "nulldev"):
        assert_close(getattr(fit, name), getattr(expected, name))
    betas = [
        each.beta if isinstance(each.beta, dict) else {0: each.beta} for each in (fit, expected)
    ]
    assert list(betas[0]) == list(betas[1])
    found, wanted = (np.hstack([part.toarray() for part in each.values()]) for each in betas)
    for row, expected_row in zip(found, wanted, strict=True):
        assert_close(row, expected_row)
    if expected.relaxed is not None:
        assert_same_fit(fit.relaxed, expected.relaxed)


def assert_same_cv(cv, expected):
    assert_same_fit(cv.glmnet_fit, expected.glmnet_fit)
    assert_close(cv.cvm, expected.cvm)
    assert_close(cv.cvsd, expected.cvsd)
    np.testing.assert_array_equal(cv.foldid, expected.foldid)
    assert (cv.index_min, cv.index_1se) == (expected.index_min, expected.index_1se)
    if not isinstance(cv.coef(), dict):
        assert_close(cv.coef("lambda.min"), expected.coef("lambda.min"))
    assert cv.name == expected.name
