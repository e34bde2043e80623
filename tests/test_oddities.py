"""R's oddities, as docs/differences.md lists them. The matched ones are also in the recordings."""

import math

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import enpath_py as ep

random = np.random.RandomState(0)
X = random.randn(80, 5)
Y = 3 * (X[:, 0] - X[:, 1] + random.randn(80))
BINARY = (Y > 0).astype(int)
CLASSES = np.digitize(Y, [-2, 2])
RESPONSES = np.c_[Y, X[:, 2] + random.randn(80)] + 5
FOLDS = np.arange(80) % 4


def close(found, wanted, tolerance=1e-9):
    found, wanted = np.asarray(found), np.asarray(wanted)
    np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance * np.abs(wanted).max())


def beta(fit):
    return fit.beta.toarray()


class TestMatched:
    def test_gaussian_ridge_term_is_divided_by_sd_of_y(self):
        z = (X - X.mean(axis=0)) / X.std(axis=0)
        closed = np.linalg.solve(z.T @ z / 80 + 2 / Y.std() * np.eye(5), z.T @ Y / 80)
        close(beta(ep.glmnet(z, Y, alpha=0, lambda_=2, thresh=1e-24))[:, 0], closed)

    @pytest.mark.parametrize("alpha", [0, 1e-5])
    def test_lambda_max_takes_alpha_as_at_least_a_thousandth(self, alpha):
        fit = ep.glmnet(X, Y, alpha=alpha)
        close(fit.lambda_[0], 1000 * ep.glmnet(X, Y).lambda_[0])
        assert np.abs(beta(fit)[:, 0]).max() < 1e-30
        assert np.abs(beta(ep.glmnet(X, Y, alpha=alpha, lambda_=fit.lambda_[0]))).max() > 1e-4

    def test_ridge_sequence_with_an_unpenalised_column_depends_on_the_schedule(self):
        options = {"alpha": 0, "penalty_factor": [0, 1, 1, 1, 1]}
        naive = ep.glmnet(X, Y, type_gaussian="naive", **options)
        gradients = np.abs(np.corrcoef(X[:, 1:].T, Y)[-1, :-1]) * Y.std()
        close(naive.lambda_[0], 1000 * gradients.max() / 1.25)
        assert abs(ep.glmnet(X, Y, **options).lambda_[0] / naive.lambda_[0] - 1) > 1e-3

    @pytest.mark.parametrize(("family", "y"), [("gaussian", Y), ("binomial", BINARY)])
    def test_lambda_max_is_rounded_as_if_extrapolated(self, family, y):
        first, second, third = ep.glmnet(X, y, family).lambda_[:3]
        assert first == math.exp(2 * math.log(second) - math.log(third))

    def test_penalty_factors_are_rescaled_with_excluded_columns_as_one(self):
        close(ep.glmnet(X, Y, penalty_factor=[3] * 5).lambda_, ep.glmnet(X, Y).lambda_)
        tripled = ep.glmnet(X, Y, penalty_factor=[3] * 5, exclude=[4])
        close(tripled.lambda_[0], ep.glmnet(X, Y, exclude=[4]).lambda_[0] * 13 / 15)

    def test_gamma_zero_keeps_a_little_of_the_penalised_fit(self):
        fit = ep.glmnet(X, Y, relax=True)
        close(fit.coef(gamma=0), 1e-5 * fit.coef() + (1 - 1e-5) * fit.relaxed.coef(), 1e-14)

    @pytest.mark.filterwarnings("ignore::enpath_py.ConvergenceWarning")
    def test_a_short_fold_is_extended_flat(self):
        options = {"lambda_": np.geomspace(5, 0.01, 60), "pmax": 2}
        cv = ep.cv_glmnet(X, Y, foldid=FOLDS, keep=True, **options)
        held_out = [fold == FOLDS for fold in range(4)]
        fits = [(ep.glmnet(X[~rows], Y[~rows], **options), rows) for rows in held_out]
        fit, rows = min(fits, key=lambda pair: len(pair[0].lambda_))
        assert len(fit.lambda_) < len(cv.lambda_)
        close(cv.fit_preval[rows, -1], fit.predict(X[rows])[:, -1])

    def test_cox_folds_are_scored_by_breslow_even_for_efron_fits(self):
        y = np.c_[np.ceil(np.exp(-Y / 6)), np.ones(80)]
        options = {"family": "cox", "cox_ties": "efron", "lambda_": [0.2, 0.05]}
        cv = ep.cv_glmnet(X, y, foldid=FOLDS, grouped=False, keep=True, **options)
        folds = (fold == FOLDS for fold in range(4))
        close(cv.cvm, sum(ep.coxnet_deviance(cv.fit_preval[rows], y[rows]) for rows in folds) / 80)


class TestPutRight:
    @pytest.mark.parametrize("nlambda", [1, 2])
    def test_first_lambda_of_a_very_short_path(self, nlambda):
        close(ep.glmnet(X, Y, nlambda=nlambda).lambda_[0], ep.glmnet(X, Y).lambda_[0])

    @pytest.mark.parametrize("value", [0.1, 1, 7.3])
    def test_constant_sparse_column(self, value):
        x = np.c_[X, np.full(80, value)]
        close(beta(ep.glmnet(sp.csc_array(x), Y)), beta(ep.glmnet(x, Y)))
        assert not beta(ep.glmnet(sp.csc_array(x), Y))[-1].any()

    def test_sparse_column_with_a_huge_mean(self):
        x = X + np.array([1e6, 0, 0, 0, 0])
        close(beta(ep.glmnet(sp.csc_array(x), Y)), beta(ep.glmnet(x, Y)))

    @pytest.mark.parametrize(("family", "y"), [("mgaussian", RESPONSES), ("multinomial", CLASSES)])
    def test_grouped_counts_leave_out_the_intercept(self, family, y):
        cv = ep.cv_glmnet(X, y, family, type_multinomial="grouped", foldid=FOLDS, nlambda=20)
        used = sum(abs(part.toarray()) for part in cv.glmnet_fit.beta.values()) > 0
        assert cv.nzero.tolist() == cv.glmnet_fit.df.tolist() == used.sum(axis=0).tolist()
        nonzero = cv.glmnet_fit.predict(type="nonzero")
        assert [each.tolist() for each in nonzero] == [np.flatnonzero(at).tolist() for at in used.T]

    def test_df_of_a_multinomial_path_with_no_variable(self):
        assert ep.glmnet(X, CLASSES, "multinomial", lambda_=[9, 8]).df.tolist() == [0, 0]

    def test_mgaussian_deviance_without_an_intercept(self):
        fit = ep.glmnet(X, RESPONSES, "mgaussian", intercept=False)
        close(fit.deviance(), ((RESPONSES[:, :, None] - fit.predict(X)) ** 2).sum(axis=(0, 1)))

    def test_two_column_offset_uses_its_first_column_throughout(self):
        two, one = (ep.glmnet(X, BINARY, "binomial", offset=o) for o in (X[:, 3:], X[:, 3]))
        close(two.predict(X, newoffset=X[:, 3:]), one.predict(X, newoffset=X[:, 3]))

    def test_multinomial_probabilities_survive_huge_links(self):
        chances = ep.glmnet(X, CLASSES, "multinomial").predict(1e5 * X, s=0.01, type="response")
        close(chances.max(axis=1), np.ones(80))

    def test_several_gammas_at_once(self):
        fit = ep.glmnet(X, Y, relax=True)
        both = fit.predict(X, s=0.5, gamma=[0, 0.5])
        assert list(both) == [0, 0.5]
        close(both[0.5], fit.predict(X, s=0.5, gamma=0.5))

    def test_infinite_limits_never_clip(self):
        scale = np.array([1e-40, 1, 1, 1, 1])
        close(beta(ep.glmnet(X * scale, Y)) * scale[:, None], beta(ep.glmnet(X, Y)))

    def test_cox_is_unchanged_by_shifting_a_column(self):
        y = np.c_[np.exp(-Y / 3), np.arange(80) % 5 > 0]
        close(beta(ep.glmnet(X + 2000, y, "cox")), beta(ep.glmnet(X, y, "cox")))

    def test_c_without_a_comparable_pair_has_no_value(self):
        y = [[21, 26, 0], [3, 14, 1], [18, 35, 1]]
        assert np.isnan(ep.c_index([1, 2, 3], y, weights=[1.00759, 0.614539, 1.503853]))

    def test_one_column(self):
        padded = ep.glmnet(np.c_[X[:, 0], np.zeros(80)], Y)
        close(beta(ep.glmnet(X[:, :1], Y)), beta(padded)[:1])

    def test_given_lambdas_go_on_after_the_probabilities_collapse(self):
        x, lambda_ = np.random.RandomState(3).randn(60, 5), 10.0 ** -np.arange(1, 9)
        x[:, 0] += 3 * np.sign(x[:, 0])
        fit = ep.glmnet(x, x[:, 0] > 0, "binomial", lambda_=lambda_, control={"pmin": 1e-3})
        assert (len(fit.lambda_), fit.jerr) == (8, 0)
        assert fit.npasses < 1000

    def test_a_refit_that_runs_out_of_passes_keeps_its_last_iterate(self):
        x = X + 5 * X[:, :1]
        with pytest.warns(ep.ConvergenceWarning, match="last iterate"):
            fit = ep.glmnet(x, Y, lambda_=0.2, maxit=180, relax=True)
        assert fit.relaxed.dev_ratio[0] > fit.dev_ratio[0]

    def test_a_stalled_path_goes_on_when_fdev_is_zero(self):
        fit = ep.glmnet(X, Y, lower_limits=[0, -0.1, 0, 0, 0], upper_limits=[0.1, 0, 0, 0, 0])
        assert len(fit.lambda_) == 100


REFUSED = {
    "only excluded columns are penalised": (
        {"penalty_factor": [0, 0, 0, 0, 1], "exclude": [4]},
        "no lambda sequence",
    ),
    "negative weight": ({"weights": np.r_[-1, np.ones(79)]}, "weights"),
    "infinite entry": ({"x": np.where(X[3, 2] == X, np.inf, X)}, "row 3"),
    "text column": ({"x": pd.DataFrame(X).assign(town=["a", "b"] * 40)}, "town"),
    "misspelt argument": ({"standardise": False}, "standardize"),
    "short offset": ({"offset": np.ones(40)}, "offset has length 40"),
    "alpha above 1": ({"alpha": 1.5}, "alpha"),
    "alpha below 0": ({"alpha": -0.5}, "alpha"),
    "limits longer than p": ({"lower_limits": [-1] * 6}, "lower_limits has length 6"),
    "empty model from maxit": ({"lambda_": 0, "maxit": 1}, "no model could be fitted"),
    "empty model from pmax": ({"lambda_": 0, "pmax": 1}, "no model could be fitted"),
    "constant counts": ({"y": np.full(80, 3), "family": "poisson"}, "constant"),
    "all censored": ({"y": np.c_[np.exp(Y), np.zeros(80)], "family": "cox"}, "no events"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name):
    changes, message = REFUSED[name]
    with pytest.raises((ValueError, TypeError), match=message):
        ep.glmnet(**{"x": X, "y": Y} | changes)


def test_short_newoffset_is_refused():
    with pytest.raises(ValueError, match="newoffset has length 40"):
        ep.glmnet(X, Y, offset=X[:, 0]).predict(X, newoffset=X[:40, 0])


def test_gamma_outside_its_range_is_refused():
    with pytest.raises(ValueError, match="gamma"):
        ep.cv_glmnet(X, Y, relax=True, gamma=[0.5, 2], foldid=FOLDS)
