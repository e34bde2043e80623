"""The rules of `enpath`."""

import inspect

import numpy as np
import pytest
from every_family import assert_close, coefficients, problem

import enpath_py as ep

X, Y, _ = problem("gaussian")
FOLD = np.arange(60) % 5 + 1
both_families = pytest.mark.parametrize("fam", ["gaussian", "binomial"])


def test_signature():
    defaults = {
        name: each.default for name, each in inspect.signature(ep.enpath).parameters.items()
    }
    assert list(defaults) == "x y fam alpha lambda_ nlam lmr fold tol maxit".split()  # noqa: SIM905
    assert list(defaults.values())[2:] == ["gaussian", 1, None, 100, None, None, 1e-7, 100_000]


@both_families
@pytest.mark.parametrize("lambda_", [None, [0.3, 0.1, 0.01, 0]])
def test_the_numbers_are_those_of_cv_glmnet(fam, lambda_):
    x, y, _ = problem(fam)
    found = ep.enpath(x, y, fam, 0.4, lambda_, 30, 0.02, FOLD, 1e-9, 5000)
    options = {"nlambda": 30, "lambda_min_ratio": 0.02, "thresh": 1e-9, "maxit": 5000}
    cv = ep.cv_glmnet(x, y, fam, alpha=0.4, lambda_=lambda_, foldid=FOLD, **options)
    assert type(found.beta) is np.ndarray
    assert np.array_equal(found.beta, coefficients(cv.glmnet_fit)[0])
    assert np.array_equal(found.a0, cv.glmnet_fit.a0)
    for name in ("lambda_", "cvm", "cvsd"):
        assert np.array_equal(getattr(found, name), getattr(cv, name))
    assert (found.lmin, found.l1se) == (cv.lambda_min, cv.lambda_1se)


def test_without_folds_there_is_no_curve():
    found = ep.enpath(X, Y)
    assert found.cvm is found.cvsd is found.lmin is found.l1se is None
    assert found.beta.shape == (5, len(found.lambda_))


@pytest.mark.parametrize(("rows", "ratio"), [(11, 1e-4), (10, 0.01), (9, 0.01)])
def test_the_default_ratio(rows, ratio):
    x, y, _ = problem("gaussian", rows, 10)
    first, second = ep.enpath(x, y).lambda_[:2]
    assert second / first == pytest.approx(ratio ** (1 / 99), rel=1e-12)


@both_families
@pytest.mark.filterwarnings("ignore:.*fewer than 8 rows")
def test_two_folds_follow_the_formulas(fam):
    x, y, _ = problem(fam)
    fold, lambda_ = np.where(np.arange(60) < 25, 1, 2), np.array([0.2, 0.1, 0.05, 0.01])
    found = ep.enpath(x, y, fam, lambda_=lambda_, fold=fold)
    means = []
    for out in (fold == 1, fold == 2):
        half = ep.enpath(x[~out], y[~out], fam, lambda_=lambda_)
        link, seen = half.a0 + x[out] @ half.beta, y[out, None]
        loss = (
            (seen - link) ** 2 if fam == "gaussian" else 2 * (np.logaddexp(0, link) - seen * link)
        )
        means.append(loss.mean(axis=0))
    cvm = np.average(means, axis=0, weights=[25, 35])
    cvsd = np.sqrt(np.average((means - cvm) ** 2, axis=0, weights=[25, 35]))
    assert_close(found.cvm, cvm)
    assert_close(found.cvsd, cvsd)
    assert found.lmin == lambda_[cvm.argmin()]
    assert found.l1se == lambda_[cvm <= cvm.min() + cvsd[cvm.argmin()]].max()


def test_one_column_is_soft_thresholded():
    column = X[:, 0]
    found = ep.enpath(column[:, None], Y, fold=FOLD)
    pull = np.mean((column - column.mean()) * Y) / column.std()
    assert_close(found.beta[0], (pull - found.lambda_) / column.std())


@both_families
@pytest.mark.parametrize("alpha", [0, 1])
def test_a_constant_column_keeps_a_zero_coefficient(fam, alpha):
    x, y, _ = problem(fam)
    found = ep.enpath(np.insert(x, 2, 0.1, axis=1), y, fam, alpha, fold=FOLD)
    assert not found.beta[2].any()
    assert_close(np.delete(found.beta, 2, axis=0), ep.enpath(x, y, fam, alpha).beta)


@pytest.mark.parametrize("nlam", [1, 2])
def test_the_shortest_paths_start_at_lambda_max(nlam):
    found = ep.enpath(X, Y, nlam=nlam, fold=FOLD)
    assert len(found.lambda_) == len(found.cvm) == nlam
    assert found.lambda_[0] == pytest.approx(ep.enpath(X, Y).lambda_[0], rel=1e-12)


def test_maxit_counts_all_passes():
    whole = ep.glmnet(X, Y)
    assert len(ep.enpath(X, Y, maxit=whole.npasses).lambda_) == len(whole.lambda_)
    with pytest.warns(ep.ConvergenceWarning, match="maxit") as caught:
        assert len(ep.enpath(X, Y, maxit=whole.npasses // 2).lambda_) < len(whole.lambda_)
    assert caught[0].filename == __file__


def test_nothing_is_drawn():
    ep.r.set_seed(1)
    wanted = ep.r.runif(1)
    ep.r.set_seed(1)
    ep.enpath(X, Y, fold=FOLD)
    assert ep.r.runif(1) == wanted


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fam": "poisson"}, "fam must be"),
        ({"fam": "gauss"}, "fam must be"),
        ({"fam": "binomial", "y": FOLD}, "0 or 1, but is 2 at row 1"),
        ({"fam": "binomial", "y": np.ones(60)}, "one class"),
        ({"alpha": -0.1}, "alpha"),
        ({"lambda_": [0.1, 0.2]}, "decreasing"),
        ({"lambda_": [0.1, 0.1]}, "decreasing"),
        ({"lambda_": [0.1, -0.1]}, "negative"),
        ({"lambda_": [np.nan]}, "missing"),
        ({"nlam": 0}, "nlam"),
        ({"nlam": 2.5}, "nlam"),
        ({"nlam": 10**12}, "nlam must be between 1 and 100000"),
        ({"lmr": 0}, "lmr"),
        ({"lmr": 1}, "lmr"),
        ({"fold": FOLD - 1}, "whole numbers 1 to K"),
        ({"fold": FOLD * 2}, "each used"),
        ({"fold": FOLD + 0.5}, "whole numbers"),
        ({"fold": np.ones(60)}, "at least 2 folds"),
        ({"fold": FOLD[1:]}, "fold has length 59"),
        ({"fold": 5}, "fold has a single value"),
        ({"fold": list("ab") * 30}, "fold must hold numbers"),
        ({"tol": 0}, "tol"),
        ({"maxit": 0}, "maxit"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        ep.enpath(**{"x": X, "y": Y, **arguments})
