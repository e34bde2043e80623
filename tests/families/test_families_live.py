import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from every_family import assert_close
from family_cases import EVERY_FAMILY, data_for

import enpath_py as ep
from enpath_py import families
from enpath_py._exchange.bridge.arguments import RError, run_in_r
from enpath_py._exchange.bridge.values import call, from_r_value

pytestmark = [pytest.mark.live, pytest.mark.filterwarnings("ignore::enpath_py.ConvergenceWarning")]
# Links with which every eta is valid, so that R can fit any mix of options.
UNBOUNDED = [
    families.gaussian(),
    families.binomial(),
    families.binomial("probit"),
    families.binomial("cloglog"),
    families.poisson(),
    families.quasipoisson(),
    families.Gamma("log"),
    families.negative_binomial(3),
]


def assert_same(x, y, family, **arguments):
    comparison = ep.compare(x, y, family=family, **arguments)
    assert comparison.verdict == "same", comparison
    return comparison


@pytest.mark.parametrize("family", EVERY_FAMILY, ids=repr)
def test_path_and_functions(family):
    x, y = data_for(family)
    found = assert_same(x, y, family, nlambda=15)
    means = call("predict", found.r_fit, x, s=[0.05, 0.01], type="response")
    assert_close(found.fit.predict(x, [0.05, 0.01], "response"), from_r_value(means))

    theirs = from_r_value(call("`$`", found.r_fit, "family"))
    eta = np.array([1e-9, 0.3, 2, 9, 31, 40, 600])
    if family.valideta(-eta):
        eta = np.r_[eta, -eta]
    for name in ("linkinv", "mu.eta"):
        ours = getattr(family, name.replace(".", "_"))(eta)
        np.testing.assert_allclose(ours, from_r_value(call("sapply", eta, theirs[name])), 1e-12)
    names = [theirs[name][0] for name in ("family", "link", "varfun") if name in theirs]
    assert families.from_r_names(*names, exponent=family.link.exponent) == family


@pytest.mark.parametrize("seed", range(64))
def test_random_mix(seed):
    rng, family = np.random.default_rng(seed), UNBOUNDED[seed % len(UNBOUNDED)]
    rows, columns = (40, 50) if rng.random() < 0.15 else (90, 7)
    x, y = data_for(family, seed, rows, columns, strength=0.4)
    factor = np.r_[0, 0, rng.uniform(0.3, 2, columns - 2)]
    choices = [
        {"alpha": rng.choice([0, 0.3, 0.8])},
        {"weights": rng.uniform(0.2, 3, rows) * (rng.random(rows) > 0.05)},
        {"offset": rng.uniform(0, 0.5, rows)},
        {"intercept": False},
        {"standardize": False},
        {"exclude": [3]},
        {"lambda_": [0.3, 0.1, 0.03]},
        {"control": {"thresh": 1e-9, "epsnr": 1e-8}},
        {"dfmax": 2},
        # R fails when an unpenalised column meets its limit.
        {"penalty_factor": factor} if seed % 3 else {"lower_limits": 0, "upper_limits": 0.15},
    ]
    arguments = {key: each[key] for each in choices if rng.random() < 0.3 for key in each}
    if rng.random() < 0.3:
        x = sp.csc_array(x * (rng.random(x.shape) < 0.5))
    assert_same(x, y, family, nlambda=10, **arguments)


@pytest.mark.parametrize("layout", [np.asarray, sp.csc_array])
@pytest.mark.parametrize(
    "more",
    [{}, {"intercept": False}, {"offset": np.linspace(0, 1, 80)}, {"thresh": 1e-11}],
    ids=["plain", "no intercept", "offset", "thresh"],
)
def test_unpenalised_columns(layout, more):
    family = families.binomial("probit")
    x, y = data_for(family, 3)
    factor, weights = [0, 1, 0, 2, 1, 1], np.linspace(0.5, 4, 80)
    assert_same(layout(x), y, family, penalty_factor=factor, weights=weights, nlambda=6, **more)


@pytest.mark.parametrize("measure", ["deviance", "mse", "mae"])
@pytest.mark.parametrize("family", UNBOUNDED[2::2], ids=repr)
def test_cross_validation(family, measure):
    x, y = data_for(family, 1, strength=0.4)
    more = {
        "deviance": {"weights": np.linspace(0.5, 2, 80), "offset": np.linspace(0, 0.5, 80)},
        "mse": {"grouped": False, "penalty_factor": [0, 1, 1, 1, 1, 1]},
        "mae": {"alignment": "fraction", "alpha": 0.5},
    }[measure]
    assert_same(
        x, y, family, cv=True, nfolds=4, seed=1, nlambda=8, type_measure=measure, keep=True, **more
    )


@pytest.mark.parametrize(
    "more", [{}, {"path": True}, {"cv": True, "nfolds": 3, "seed": 1}], ids=str
)
@pytest.mark.parametrize("family", [families.binomial("probit"), families.Gamma("log")], ids=repr)
def test_relax(family, more):
    assert_same(*data_for(family, 2, strength=0.4), family, relax=True, nlambda=6, **more)


@pytest.mark.parametrize("cv", [False, True])
def test_binomial_responses(cv):
    family = families.binomial("cloglog")
    x, y = data_for(family, strength=0.5)
    levels = pd.Categorical.from_codes((y * (1 + np.arange(80) % 2)).astype(int), ["c", "a", "b"])
    counts = np.c_[3 * y + np.arange(80) % 2, np.arange(80) % 3]
    folds = {"foldid": np.arange(80) % 4 + 1} if cv else {}
    for response in (levels, counts):
        ours = (ep.cv_glmnet if cv else ep.glmnet)(x, response, family, nlambda=6, **folds)
        theirs = call(
            "function(f, ...) do.call(f, list(..., family = binomial('cloglog'), nlambda = 6))",
            *("cv.glmnet" if cv else "glmnet", x, response),
            **folds,
        )
        field = from_r_value(call("`[[`", theirs, "cvm" if cv else "a0"))
        assert_close(ours.cvm if cv else ours.a0, field)


def test_halved_steps_are_reported_whole():
    family = families.quasi("log", "mu^2")
    x, y = data_for(families.poisson(), strength=0.8)
    fit = assert_same(x, y, family, nlambda=15).fit
    deviance = family.dev_resids(y[:, None], fit.predict(x, type="response")).sum(axis=0)
    assert not np.allclose(deviance, fit.deviance(), rtol=1e-4)


def test_an_unpenalised_column_at_its_limit_stops_only_r():
    family = families.poisson()
    x, y = data_for(family, strength=0.4)
    arguments = {"family": family, "penalty_factor": [0, 0, 1, 1, 1, 1], "lower_limits": 0}
    with pytest.raises(RError, match="cannot correct step size"):
        run_in_r(x, y, **arguments)
    assert ep.glmnet(x, y, **arguments).beta.min() == 0


def test_a_binomial_fit_from_r_classifies():
    x, y = data_for(families.binomial(), strength=0.5)
    fit = ep.from_r(run_in_r(x, y, family=families.binomial("probit"), nlambda=4))
    classes = fit.predict(x, 0.01, "class")
    np.testing.assert_array_equal(classes, fit.predict(x, 0.01) > 0)
    assert ep.confusion_glmnet(fit, x, y, s=0.01).percent_correct == np.mean(classes == y)
