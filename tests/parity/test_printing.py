"""R's printed tables, on numbers of every size."""

import dataclasses

import numpy as np
import pytest

import enpath_py as ep
from enpath_py._exchange.bridge.arguments import run_in_r
from enpath_py._exchange.bridge.values import call, from_r_value

pytestmark = pytest.mark.live
X = np.random.default_rng(0).normal(size=(40, 3))
Y = X.sum(axis=1)
PRINT = """function(object, changes) {
    object[names(changes)] <- changes
    object$call <- NULL
    trimws(tail(capture.output(print(object)), if (is.null(object$cvm)) 7 else 3), "right")
}"""


def falling(random):
    steps = random.uniform(0, random.choice([0.01, 1, 3]), 6)
    return 10 ** (random.uniform(-9, 9) - steps.cumsum())


def test_path_table():
    fit, theirs = ep.glmnet(X, Y, lambda_=np.arange(6)), run_in_r(X, Y, lambda_=np.arange(6))
    random = np.random.default_rng(1)
    for _ in range(400):
        fit.lambda_, fit.dev_ratio = falling(random), random.random(6) ** random.choice([1, 20])
        fit.df = random.integers(0, 10 ** random.integers(1, 7), 6)
        changes = {"lambda": fit.lambda_, "dev.ratio": fit.dev_ratio, "df": fit.df}
        assert str(fit).split("\n") == from_r_value(call(PRINT, theirs, changes)).tolist()


def test_cross_validation_table():
    arguments = {"lambda_": np.arange(6), "foldid": np.arange(40) % 4}
    cv, theirs = ep.cv_glmnet(X, Y, **arguments), run_in_r(X, Y, cv=True, **arguments)
    random = np.random.default_rng(2)
    for _ in range(400):
        new = {name: falling(random) for name in ("lambda_", "cvm", "cvsd")}
        new["nzero"] = random.integers(0, 10 ** random.integers(1, 7), 6)
        ours = dataclasses.replace(cv, **new, index_min=4, index_1se=1)
        changes = {name.rstrip("_"): value for name, value in new.items()}
        changes |= {"lambda.min": ours.lambda_min, "lambda.1se": ours.lambda_1se}
        changes["index"] = np.array([[5], [2]])
        assert str(ours).split("\n")[2:] == from_r_value(call(PRINT, theirs, changes)).tolist()
