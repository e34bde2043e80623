"""What must hold on any data: the invariances, and the conditions for an optimum."""

from typing import Any, NamedTuple

import numpy as np
import pytest
import scipy.sparse as sp
from every_family import FAMILIES, assert_close, assert_same_path, coefficients, problem
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, ndtr, softmax

import enpath_py as ep
from enpath_py._api.paths import finish_fit
from enpath_py._fitting.arguments import read_arguments
from enpath_py._fitting.problem import Problem
from enpath_py._support.threads import Work

pytestmark = [
    pytest.mark.parametrize("family", FAMILIES),
    pytest.mark.filterwarnings("ignore:.*reweighting did not converge"),
]


class Case(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    options: dict[str, Any]
    rng: np.random.Generator


def draw(data, family):
    rows = data.draw(st.integers(40, 130), label="rows")
    columns = data.draw(st.sampled_from([2, 3, 8, 17, 33, 150]), label="columns")
    seed = data.draw(st.integers(0, 10**6), label="seed")
    x, y, options = problem(family, rows, columns, seed, data.draw(st.sampled_from([1, 0.4])))
    rng = np.random.default_rng(seed + 1)
    factor = rng.uniform(0.5, 2, columns)
    options |= {
        "alpha": data.draw(st.sampled_from([1, 0.6, 0.1]), label="alpha"),
        "standardize": data.draw(st.booleans(), label="standardize"),
        "intercept": family == "cox" or data.draw(st.booleans(), label="intercept"),
        "penalty_factor": factor / factor.mean(),
        "nlambda": 12,
        "lambda_min_ratio": 0.15,
    }
    weights = (
        rng.integers(1, 4, rows)
        if data.draw(st.booleans(), label="weighted")
        else np.ones(rows, int)
    )
    return Case(x, y, weights, options, rng)


def for_any_data(test):
    seeded = settings(max_examples=20, derandomize=True, database=None, deadline=None)
    return seeded(given(data=st.data())(test))


@for_any_data
def test_row_order(family, data):
    x, y, weights, options, rng = draw(data, family)
    order, folds = rng.permutation(len(x)), np.arange(len(x)) % 3
    cv = ep.cv_glmnet(x, y, weights=weights, foldid=folds, **options)
    moved = ep.cv_glmnet(x[order], y[order], weights=weights[order], foldid=folds[order], **options)
    assert_same_path(moved.glmnet_fit, cv.glmnet_fit)
    assert_close(moved.cvm, cv.cvm)


@for_any_data
def test_weights_are_repeated_rows(family, data):
    x, y, weights, options, _ = draw(data, family)
    rows = np.repeat(np.arange(len(x)), weights)
    if family == "cox":  # each row's curvature leaves out its copies, so only the optimum is shared
        options |= {"thresh": 1e-20, "control": {"fdev": 0}}
    weighted, repeated = (
        ep.glmnet(x, y, weights=weights, **options),
        ep.glmnet(x[rows], y[rows], **options),
    )
    assert weighted.nulldev == pytest.approx(repeated.nulldev, rel=1e-9)
    if family == "cox":
        assert_close(coefficients(weighted), coefficients(repeated), 1e-7)
    else:
        assert_same_path(weighted, repeated)


@for_any_data
def test_sparse_is_dense(family, data):
    x, y, weights, options, _ = draw(data, family)
    options |= {"weights": weights, "foldid": np.arange(len(x)) % 3}
    sparse, dense = ep.cv_glmnet(sp.csr_array(x), y, **options), ep.cv_glmnet(x, y, **options)
    assert_same_path(sparse.glmnet_fit, dense.glmnet_fit)
    assert_close(sparse.cvm, dense.cvm)


@for_any_data
def test_column_scale_and_sign(family, data):
    x, y, weights, options, rng = draw(data, family)
    options |= {"weights": weights, "standardize": True}
    scale = rng.choice([-1, 1], x.shape[1]) * 10 ** rng.uniform(-30, 30, x.shape[1])
    scaled, plain = ep.glmnet(x * scale, y, **options), ep.glmnet(x, y, **options)
    assert scaled.npasses == plain.npasses
    assert_close(scaled.lambda_, plain.lambda_)
    assert_close(coefficients(scaled) * scale[:, None], coefficients(plain))


def scores(family, y, link, weights):
    """Minus the derivative of each row's loss in its link: rows by classes or responses."""
    if family in ("multinomial", "grouped"):
        return np.eye(3)[y] - softmax(link, axis=1)
    if family == "cox":
        time, status = y.T
        risk, at_risk = np.exp(link[:, 0]), time[:, None] >= time
        return (status - risk * (at_risk @ (weights * status / (weights * risk @ at_risk))))[
            :, None
        ]
    y = y.reshape(link.shape)
    if family == "probit":
        density = np.exp(-(link**2) / 2) / np.sqrt(2 * np.pi)
        return density * np.where(y, 1 / ndtr(link), -1 / ndtr(-link))
    if family == "gamma":
        return y / np.exp(link) - 1
    return y - {"binomial": expit, "poisson": np.exp}.get(family, np.array)(link)


def fit_without_cycling(x, y, **options):
    """R accepts a rise of 1e-7, within which a gamma fit can cycle. The audit's solver does not."""
    read = Problem.read(x, y, read_arguments(options))
    with Work() as work:
        return finish_fit(read, read.fit(read.open_design(work), work, exact=True), None)


@for_any_data
def test_kkt_conditions(family, data):
    x, y, weights, options, _ = draw(data, family)
    held = data.draw(st.sampled_from([np.array, np.asfortranarray, sp.csc_array]), label="storage")
    tight = {"thresh": 1e-22, "maxit": 10**7, "control": {"epsnr": 1e-15, "mxitnr": 1000}}
    fit = (fit_without_cycling if family == "gamma" else ep.glmnet)(
        held(x), y, weights=weights, **options, **tight
    )
    share = weights / weights.sum()

    def spread(values, centred=True):
        return np.sqrt(share @ (values - centred * (share @ values)) ** 2)

    unit = (spread(x) if options["standardize"] else np.ones(x.shape[1]))[:, None]
    ridge_unit = spread(y, options["intercept"]) if family in ("gaussian", "naive") else 1
    links = fit.predict(x).reshape(len(x), -1, len(fit.lambda_))
    # A family object stops on its objective, which rounding hides below 1e-8 of a gradient's size.
    tolerance = 1e-6 if family in ("probit", "gamma") else 1e-8
    for point, lambda_ in enumerate(fit.lambda_):
        score = share[:, None] * scores(family, y, links[:, :, point], share)
        b = coefficients(fit)[:, :, point].T * unit
        penalty = lambda_ * options["penalty_factor"][:, None]
        pull = x.T @ score / unit - penalty * (1 - options["alpha"]) * b / ridge_unit
        lasso = penalty * options["alpha"]
        apart = family == "multinomial"
        size, pull_size = (
            np.abs(v) if apart else np.linalg.norm(v, axis=1)[:, None] for v in (b, pull)
        )
        moving = np.abs(pull - lasso * b / np.where(size > 0, size, 1))
        assert np.where(size > 0, moving, pull_size - lasso).max() < tolerance
        assert not options["intercept"] or np.abs(score.sum(axis=0)).max() < tolerance
