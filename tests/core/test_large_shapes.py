"""Shapes at which the core splits its work, and skips gradients by their bounds."""

import numpy as np
import pytest
import scipy.sparse as sp
from every_family import FAMILIES, assert_close, assert_same_path, problem

import enpath_py as ep


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("shape", "density", "ratio"),
    [((17_003, 27), 0.2, 0.001), ((1001, 1500), 0.03, 0.2)],
    ids=["tall", "wide"],
)
def test_sparse_and_dense_agree(family, shape, density, ratio):
    x, y, options = problem(family, *shape, density=density)
    x[:, 2] += 100  # a sparse design stores such a column centred
    options |= {
        "weights": 1 + np.arange(len(x)) % 3,
        "foldid": np.arange(len(x)) % 4,
        "nlambda": 12,
        "lambda_min_ratio": ratio,
    }
    dense, sparse = (ep.cv_glmnet(each, y, **options) for each in (x, sp.csc_array(x)))
    assert_same_path(sparse.glmnet_fit, dense.glmnet_fit)
    assert_close(sparse.cvm, dense.cvm)


def test_a_tall_fold_is_scored_whole():
    x, y, options = problem("gaussian", 9000, 30)
    cv = ep.cv_glmnet(x, y, **options, foldid=np.arange(9000) % 3, keep=True)
    assert_close(cv.cvm, ((y[:, None] - cv.fit_preval) ** 2).mean(axis=0), 1e-12)
