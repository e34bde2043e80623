"""Branches that random mixes seldom reach, against a live R."""

import numpy as np
import pytest
import scipy.sparse as sp
from cases import Case
from judge import judge

import enpath_py as ep
from enpath_py._exchange.bridge.arguments import RCall, run_in_r
from enpath_py._exchange.bridge.values import call, from_r_value
from enpath_py._exchange.parity.fields import differences, fields_of, r_fields

pytestmark = [pytest.mark.live, pytest.mark.filterwarnings("ignore::UserWarning")]

random = np.random.RandomState(3)
X = random.randn(60, 5)
Y = X[:, 0] - X[:, 1] + random.randn(60)
APART = X + 3 * np.sign(X) * [1, 0, 0, 0, 0]  # the first column separates the classes
SIGN, CLASSES = (X[:, 0] > 0).astype(int), np.digitize(Y, [-0.8, 0.8])
COUNTS = random.poisson(np.exp(Y / 2))
FOLDS = np.arange(60) % 3 + 1
TO_THE_END = {"control": {"fdev": 0, "devmax": 1, "pmin": 1e-3}, "nlambda": 30}
GROUPED = {"type_multinomial": "grouped"}
TO_COLLAPSE = {"lambda_": [0.1, 0.01, 1e-3, 1e-4]}
SMALL = {"lambda_": 10.0 ** -np.arange(1, 9)}

CORNERS = {
    "binomial collapses": (APART, SIGN, "binomial", TO_THE_END),
    "binomial collapses on given lambdas": (APART, SIGN, "binomial", TO_THE_END | TO_COLLAPSE),
    "multinomial skips classes": (APART, SIGN, "multinomial", TO_THE_END),
    "multinomial meets exmx": (X, CLASSES, "multinomial", {"control": {"exmx": 2}, "maxit": 3000}),
    "grouped saturates": (APART, SIGN, "multinomial", GROUPED | {"control": {"eps": 1e-2}} | SMALL),
    "huge poisson offset": (X, COUNTS, "poisson", {"offset": np.r_[-800, np.zeros(59)]}),
    "huge counts": (X, COUNTS * 1e9, "poisson", {}),
    "eps floors the ratio": (X, Y, "gaussian", {"control": {"eps": 0.05}}),
    "a ratio of 0": (X, Y, "gaussian", {"lambda_min_ratio": 0}),
    "a smaller big": (X, Y, "gaussian", {"control": {"big": 1e6}, "alpha": 0}),
    "mnlam of 2": (X, COUNTS, "poisson", {"control": {"mnlam": 2}}),
    "as many rows as columns": (X[:5], Y[:5], "gaussian", {}),
    "500 columns": (random.randn(60, 500), Y, "gaussian", {"nlambda": 10}),
    "dfmax of 0": (X, Y, "gaussian", {"dfmax": 0}),
    "dfmax on groups held at 0": (
        X,
        np.c_[-Y, Y],
        "mgaussian",
        {"dfmax": 1, "lower_limits": 0, "control": {"mnlam": 2}},
    ),
    "one lambda": (X, Y, "gaussian", {"lambda_": [0.1]}),
    "repeated lambdas": (X, Y, "gaussian", {"lambda_": [0.5, 0.2, 0.2, 0.2, 0.05, 0.05, 0.01]}),
    "repeated lambdas in cv": (
        X,
        Y,
        "gaussian",
        {"lambda_": [0.5, 0.2, 0.2, 0.01], "foldid": FOLDS},
    ),
    "a very wide grid": (X, Y, "gaussian", {"lambda_": np.logspace(10, -2, 50), "foldid": FOLDS}),
    "too wide a grid": (X, Y, "gaussian", {"lambda_": np.logspace(15, -4, 50), "foldid": FOLDS}),
    "negative factors": (X, Y, "gaussian", {"penalty_factor": np.array([-1, 1, 2, 1, 1.0])}),
    "a constant without intercept": (np.c_[X, np.ones(60)], Y, "gaussian", {"intercept": False}),
    "an empty sparse column": (sp.csc_array(np.c_[X, np.zeros(60)]), SIGN, "binomial", {}),
    "leave one out": (X[:20], Y[:20], "gaussian", {"foldid": np.arange(20) + 1}),
    "auc on small folds": (
        X,
        Y > 0,
        "binomial",
        {"foldid": np.arange(60) % 10, "type_measure": "auc"},
    ),
    "a measure it lacks": (X, Y, "gaussian", {"foldid": FOLDS, "type_measure": "class"}),
    "auc of weighted counts": (
        X,
        np.c_[COUNTS, 1 + SIGN],
        "binomial",
        {"foldid": FOLDS, "type_measure": "auc", "weights": 1 + X[:, 4] ** 2},
    ),
    "a fold of one class": (
        X,
        Y > 0,
        "binomial",
        {"foldid": np.where((Y > 0) & (FOLDS == 1), 2, FOLDS), "type_measure": "auc"},
    ),
    "rows without counts": (
        X,
        np.c_[COUNTS, SIGN],
        "binomial",
        {"foldid": FOLDS, "grouped": False},
    ),
    "a weightless fold": (
        X,
        Y,
        "gaussian",
        {"foldid": np.arange(60) % 4, "weights": np.arange(60) % 4},
    ),
    "an infinite loss": (
        np.r_[[[5e4, 0, 0, 0, 0]], X[1:]],
        COUNTS,
        "poisson",
        {"foldid": FOLDS, "lambda_": [0.3, 0.1, 0.01]},
    ),
    "ridge classes tie": (
        X,
        CLASSES,
        "multinomial",
        {"alpha": 0, "intercept": False, "foldid": FOLDS, "type_measure": "class", "nlambda": 5},
    ),
    "relax with maxp": (X, Y, "gaussian", {"relax": True, "maxp": 2}),
    "relax with maxp in cv": (X, Y, "gaussian", {"relax": True, "maxp": 2, "foldid": FOLDS}),
    "relax along a path": (X, Y > 0, "binomial", {"relax": True, "path": True}),
    "relax wide": (random.randn(12, 30), Y[:12], "gaussian", {"relax": True, "nlambda": 20}),
    "relax given lambdas": (X, Y, "gaussian", {"relax": True, "lambda_": [5, 0.5, 0.1]}),
    "gammas without 1": (X, Y, "gaussian", {"relax": True, "foldid": FOLDS, "gamma": [0.6, 0.1]}),
    "one gamma": (X, Y, "gaussian", {"relax": True, "foldid": FOLDS, "gamma": 0}),
}


@pytest.mark.parametrize("name", CORNERS)
def test_corner(name):
    x, y, family, arguments = CORNERS[name]
    outcome = judge(Case(x, y, {"family": family, **arguments}))
    assert outcome.name in ("matched", "excused"), outcome


@pytest.mark.parametrize("cv", [False, True])
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"relax": True},
        {"relax": True, "exclude": [1], "path": True},
        {"relax": True, "family": "multinomial", "y": random.randint(3, size=60)},
        {"relax": True, "family": ep.families.gaussian()},
    ],
)
def test_the_stream_is_left_where_r_leaves_it(arguments, cv):
    arguments = {"x": X, "y": Y, "nlambda": 5, **arguments, **({"nfolds": 3} if cv else {})}
    r_call = RCall.of(cv=cv, **arguments)
    call("set.seed", 4)
    theirs = r_fields(from_r_value(r_call.run().value))
    ep.r.set_seed(4)
    ours = fields_of((ep.cv_glmnet if cv else ep.glmnet)(**arguments))
    assert all(each.agrees for each in differences(ours, theirs, X).values())
    assert ep.r.runif(3).tolist() == from_r_value(call("runif", 3)).tolist()


def test_relaxing_afterwards():
    relax = "function(fit, x, y, w) glmnet::relax.glmnet(fit, x = x, y = y, weights = w, maxp = 3)"
    weights = 1 + X[:, 4] ** 2
    plain = run_in_r(X, Y, alpha=0.5, weights=weights)
    theirs = r_fields(from_r_value(call(relax, plain, X, Y, weights)))
    fit = ep.relax_glmnet(
        ep.glmnet(X, Y, alpha=0.5, weights=weights), X, Y, weights=weights, maxp=3
    )
    assert differences(fields_of(fit), theirs, X)["relaxed beta"].agrees


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"s": "lambda.min"},
        {"s": 0.2},
        {"gamma": "gamma.min"},
        {"s": "lambda.min", "gamma": 0.4},
    ],
)
def test_choices_of_a_relaxed_cross_validation(query):
    arguments = {"relax": True, "foldid": FOLDS, "keep": True, "nlambda": 30}
    cv, theirs = ep.cv_glmnet(X, Y, **arguments), run_in_r(X, Y, cv=True, **arguments)
    wanted = from_r_value(call("predict", theirs, X, **query))
    np.testing.assert_allclose(cv.predict(X, **query), wanted[:, 0], atol=1e-12)
    kept = from_r_value(theirs)["fit.preval"]
    np.testing.assert_allclose(list(cv.fit_preval.values()), list(kept.values()), atol=1e-12)
