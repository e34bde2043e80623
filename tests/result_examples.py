"""A small result of every kind, from synthetic data, and a deep comparison of results."""

from functools import cache

import numpy as np
import pandas as pd
import scipy.sparse as sp

import enpath_py as ep

_stream = ep.r.Stream(7)
X = pd.DataFrame(_stream.rnorm(240).reshape(60, 4), columns=["a", "b", "größe", "d e"])
_SIGNAL = X["a"].to_numpy() - X["b"].to_numpy() / 2
Y = _SIGNAL + _stream.rnorm(60)
TWO = np.where(Y > 0, "yes", "no")
THREE = np.digitize(Y, [-0.6, 0.6]) * 10
COUNTS = np.floor(np.exp(Y / 2 + 1))
RESPONSES = pd.DataFrame({"u": Y, "v": X["d e"] + _stream.rnorm(60)})
TIMES = np.column_stack([np.ceil(5 * np.exp(-Y)), np.arange(60) % 5 > 0])
WEIGHTS = 1.0 + np.arange(60) % 3
FOLDS = 1 + np.arange(60) % 4

# By name: y, the arguments over rows, and the others.
PATHS = {
    "gaussian": (Y, {}, {}),
    "options": (
        Y,
        {"weights": WEIGHTS, "offset": _SIGNAL / 4},
        {
            "alpha": 0.4,
            "penalty_factor": [0.5, 1, 2, 1],
            "upper_limits": 0.5,
            "exclude": ["größe"],
            "standardize": False,
            "thresh": 1e-9,
            "control": {"devmax": 0.9},
        },
    ),
    "binomial": (TWO, {}, {"family": "binomial"}),
    "poisson": (COUNTS, {"offset": np.log(WEIGHTS)}, {"family": "poisson"}),
    "multinomial": (THREE, {}, {"family": "multinomial"}),
    "grouped": (THREE, {}, {"family": "multinomial", "type_multinomial": "grouped"}),
    "mgaussian": (RESPONSES, {}, {"family": "mgaussian"}),
    "cox": (TIMES, {"strata": np.arange(60) % 2}, {"family": "cox", "cox_ties": "efron"}),
    "cox_4_1": (TIMES, {}, {"family": "cox", "reference": "4.1"}),
    "relaxed_multinomial": (THREE, {}, {"family": "multinomial", "relax": True}),
    "power": (COUNTS + 1, {}, {"family": ep.families.quasi(ep.families.power(1 / 3), "mu")}),
    "relaxed": (Y, {}, {"relax": True, "maxp": 2}),
    "probit": (TWO, {}, {"family": ep.families.binomial("probit")}),
    "negative_binomial": (COUNTS, {}, {"family": ep.families.negative_binomial(7 / 3)}),
}


def _path(function, name, **more):
    y, by_row, options = PATHS[name]
    return lambda: function(X, y, nlambda=8, lambda_min_ratio=0.02, **by_row, **options, **more)


CROSS_VALIDATED = {
    "cv_binomial": _path(ep.cv_glmnet, "binomial", foldid=FOLDS, type_measure="auc"),
    "cv_multinomial": _path(ep.cv_glmnet, "multinomial", foldid=FOLDS, keep=True),
    "cv_cox": _path(ep.cv_glmnet, "cox", foldid=FOLDS, type_measure="C"),
    "cv_probit": _path(ep.cv_glmnet, "probit", foldid=FOLDS),
    "cv_mgaussian": _path(ep.cv_glmnet, "mgaussian", foldid=FOLDS, keep=True),
    "cv_relaxed": _path(ep.cv_glmnet, "relaxed", foldid=FOLDS, keep=True, gamma=[0, 1 / 3, 1]),
}
_STRATA = PATHS["cox"][1]
MAKERS = {
    **{name: _path(ep.glmnet, name) for name in PATHS},
    **CROSS_VALIDATED,
    "repeat_cv": _path(ep.repeat_cv, "relaxed", seeds=[4, 2], nfolds=3, gamma=[0, 1]),
    "cv_alpha": _path(ep.cv_alpha, "binomial", alphas=[0.2, 1], foldid=FOLDS),
    "big_glm": lambda: ep.big_glm(X, TWO, family="binomial"),
    "elastic_net": lambda: ep.ElasticNet(0.1, 0.7, 1e-9, intercept="outcome_mean").fit(X, Y),
    "unfitted": lambda: ep.ElasticNet(0.1),
    "regression": lambda: ep.lasso_regression(X, Y, 0.1),
    "regression_32": lambda: ep.ridge_regression(X.astype("f4"), Y.astype("f4"), 0.1),
    "regression_targets": lambda: ep.elastic_net_regression(X, RESPONSES, 0.1),
    "survfit": lambda: example("cox_4_1").survfit(X, TIMES, s=0.1),
    "survfit_rows": lambda: example("cox_4_1").survfit(X, TIMES, s=0.1, newx=X[3:5]),
    "survfit_list": lambda: example("cox").survfit(X, TIMES, s=[0.2, 0.1], **_STRATA),
    "enpath": lambda: ep.enpath(X, Y, nlam=8),
    "enpath_folds": lambda: ep.enpath(X, Y, nlam=8, fold=FOLDS),
}


@cache
def example(name):
    return MAKERS[name]()


def public_values(result):
    names = [name for name in dir(result) if not name.startswith("_")]
    values = {name: getattr(result, name) for name in names}
    if isinstance(result, ep.ElasticNet) and result._fitted is not None:
        values |= {"summary": result.summary(), "predict": result.predict(X.iloc[:, ::-1])}
    return {name: value for name, value in values.items() if not callable(value)}


def assert_same(got, wanted, tolerance=0.0, where="result"):
    """Equal in type and in value, through every public attribute."""
    assert type(got) is type(wanted), where
    if isinstance(wanted, (pd.Series, pd.DataFrame)):
        assert_same([*map(list, got.axes)], [*map(list, wanted.axes)], tolerance, f"{where}.axes")
        assert_same(got.to_numpy(), wanted.to_numpy(), tolerance, where)
    elif sp.issparse(wanted):
        assert_same(got.toarray(), wanted.toarray(), tolerance, where)
    elif isinstance(wanted, (np.ndarray, np.floating, float)):
        got, wanted = np.asarray(got), np.asarray(wanted)
        assert (got.shape, got.dtype.kind) == (wanted.shape, wanted.dtype.kind), where
        if wanted.dtype.kind == "f":
            np.testing.assert_allclose(got, wanted, tolerance, tolerance, err_msg=where)
        else:
            assert_same(got.tolist(), wanted.tolist(), tolerance, where)
    elif isinstance(wanted, dict):
        assert_same(list(got.items()), list(wanted.items()), tolerance, where)
    elif isinstance(wanted, (list, tuple)):
        assert len(got) == len(wanted), where
        for at, pair in enumerate(zip(got, wanted, strict=True)):
            assert_same(*pair, tolerance, f"{where}[{at}]")
    elif _is_result(wanted):
        values = public_values(got)
        for name, value in public_values(wanted).items():
            assert_same(values[name], value, tolerance, f"{where}.{name}")
    else:
        assert got is wanted or got == wanted, where


def _is_result(value):
    is_ours = type(value).__module__.startswith("enpath_py")
    return is_ours and not isinstance(value, ep.families.StandardFamily)
