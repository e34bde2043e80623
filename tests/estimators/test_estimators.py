"""The estimators, against `cv_glmnet` and `glmnet`, and inside scikit-learn's tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

import enpath_py as ep

sklearn = pytest.importorskip("sklearn")

from sklearn.exceptions import NotFittedError  # noqa: E402
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold  # noqa: E402
from sklearn.pipeline import make_pipeline  # noqa: E402
from sklearn.preprocessing import MaxAbsScaler, StandardScaler  # noqa: E402
from sklearn.utils.estimator_checks import parametrize_with_checks  # noqa: E402

from enpath_py.estimators import GlmnetClassifier, GlmnetRegressor, GlmnetSelector  # noqa: E402

rng = np.random.default_rng(0)
X = rng.normal(size=(120, 6)) * (rng.random((120, 6)) < 0.7)
SIGNAL = 2 * X[:, 0] - X[:, 1] + rng.normal(size=120)
WEIGHTS = rng.integers(0, 4, 120).astype(float)
FRAME = pd.DataFrame(X, columns=list("abcdef"))
Y = {
    "gaussian": SIGNAL,
    "poisson": rng.poisson(np.exp(X[:, 0] / 2)),
    "mgaussian": np.column_stack([SIGNAL, X[:, 2] + rng.normal(size=120)]),
    "binomial": np.where(SIGNAL > 0, "yes", "no"),
    "multinomial": np.array(list("pqr"))[np.argmax(X[:, :3] + rng.normal(size=(120, 3)), axis=1)],
}


def estimator(family, **parameters):
    if family.endswith("nomial"):
        return GlmnetClassifier(**parameters)
    return GlmnetRegressor(family=family.removeprefix("m"), **parameters)


def assert_same_coefficients(model, coefficients):
    tables = coefficients.values() if isinstance(coefficients, dict) else [coefficients]
    ours = np.column_stack([np.atleast_1d(model.intercept_), np.atleast_2d(model.coef_)])
    assert_array_equal(ours, np.array(list(tables)))


@parametrize_with_checks(
    [
        GlmnetRegressor(),
        GlmnetRegressor(0.01),
        GlmnetClassifier(),
        GlmnetClassifier(0.01),
        GlmnetSelector(),
    ]
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("rule", ["lambda.1se", "lambda_min"])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix])
@pytest.mark.parametrize("family", Y)
def test_gives_the_digits_of_cv_glmnet(family, form, rule):
    x, y = form(X), Y[family]
    model = estimator(family, penalty=rule, alpha=0.6, cv=5, random_state=7).fit(x, y, WEIGHTS)
    cv = ep.cv_glmnet(x, y, family, weights=WEIGHTS, alpha=0.6, nfolds=5, seed=7)
    assert_array_equal(model.cv_fit_.foldid, cv.foldid)
    assert_array_equal(model.cv_fit_.cvm, cv.cvm)
    assert model.lambda_ == getattr(cv, rule.replace(".", "_"))
    assert_same_coefficients(model, cv.coef(rule))
    mean = cv.predict(x, rule, "response")
    if family.endswith("nomial"):
        assert_array_equal(model.predict(x), cv.predict(x, rule, "class"))
        assert_allclose(model.decision_function(x), cv.predict(x, rule), atol=1e-13)
        chances = mean if family == "multinomial" else np.column_stack([1 - mean, mean])
        assert_allclose(model.predict_proba(x), chances, atol=1e-13)
        assert_allclose(model.predict_log_proba(x), np.log(chances), atol=1e-10)
    else:
        assert_allclose(model.predict(x), mean, atol=1e-13)


@pytest.mark.live
@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_random_state_is_the_seed_of_r(family):
    from enpath_py._exchange.bridge.values import call, from_r_value

    script = """function(x, y, family) {
        set.seed(3); as.numeric(coef(glmnet::cv.glmnet(x, y, family = family)))
    }"""
    model = estimator(family, random_state=3).fit(X, Y[family])
    theirs = from_r_value(call(script, X, Y[family], family))
    assert_allclose(np.append(model.intercept_, model.coef_), theirs, atol=1e-10)


@pytest.mark.parametrize("make", [GlmnetRegressor, GlmnetClassifier, GlmnetSelector])
@pytest.mark.parametrize("sample_kind", ["Rejection", "Rounding"])
def test_the_sampler_is_the_estimator_s_own(make, sample_kind):
    y = Y["gaussian" if make is GlmnetRegressor else "binomial"]
    ep.r.set_seed(5, "Rounding" if sample_kind == "Rejection" else "Rejection")
    try:
        state = ep.r.get_state()
        model = make(random_state=1, sample_kind=sample_kind, relax=True, nlambda=9).fit(X, y)
        assert_array_equal(ep.r.get_state(), state)
    finally:
        ep.r.set_seed(None, "Rejection")
    wanted = ep.cv_glmnet(X, SIGNAL, seed=1, sample_kind=sample_kind).foldid
    assert_array_equal(model.cv_fit_.foldid, wanted)


@pytest.mark.parametrize("make", [GlmnetClassifier, GlmnetSelector])
@pytest.mark.parametrize("foldid", [None, np.arange(120) % 5 + 1], ids=["drawn", "given"])
def test_a_reference_that_breaks_ties_at_random_draws_from_random_state(make, foldid):
    x, y, same = X > 0, Y["binomial"], {"type_measure": "auc", "reference": "2.0-16"}
    wanted = ep.cv_glmnet(x, y, "binomial", nfolds=5, foldid=foldid, seed=2, **same).cvm
    state = ep.r.get_state()
    model = make(cv=5 if foldid is None else foldid, random_state=2, **same).fit(x, y)
    assert_array_equal(model.cv_fit_.cvm, wanted)
    assert_array_equal(ep.r.get_state(), state)
    assert not np.array_equal(model.set_params(reference=None).fit(x, y).cv_fit_.cvm, wanted)


def test_the_regressor_takes_a_reference_and_any_family_for_numbers():
    y, same = Y["mgaussian"], {"family": "mgaussian", "reference": "4.1.2"}
    model = GlmnetRegressor(random_state=1, **same).fit(X, y)
    assert_same_coefficients(model, ep.cv_glmnet(X, y, seed=1, **same).coef())
    with pytest.raises(ValueError, match="did not have relaxed fits"):
        GlmnetRegressor(relax=True, reference="2.0-16").fit(X, SIGNAL)


@pytest.mark.parametrize("family", Y)
def test_a_fixed_penalty_is_glmnet_at_that_lambda(family):
    model = estimator(family, penalty=0.03).fit(X, Y[family])
    assert (model.cv_fit_, model.lambda_, model.gamma_) == (None, 0.03, 1)
    assert_same_coefficients(model, ep.glmnet(X, Y[family], family, lambda_=0.03).coef(0.03))
    model.set_params(lambdas=[0.01, 0.2, 0.1]).fit(X, Y[family])
    path = ep.glmnet(X, Y[family], family, lambda_=[0.2, 0.1, 0.03])
    assert_same_coefficients(model, path.coef(0.03))


@pytest.mark.parametrize(
    "options",
    [
        {"penalty_factor": {"f": 0}, "lower_limits": {"b": -0.2}, "upper_limits": 1},
        {"exclude": ["a"], "standardize": False, "thresh": 1e-10, "maxit": 5000},
        {"exclude": lambda x: x.columns[:1], "type_measure": "mae", "control": {"fdev": 0}},
        {"nlambda": 9, "lambda_min_ratio": 0.1, "n_jobs": 2},
        {"relax": True, "gamma": [0, 0.3]},
        {"family": ep.families.gaussian()},
    ],
    ids=lambda options: " ".join(options),
)
def test_options_reach_glmnet(options):
    model = GlmnetRegressor(random_state=1, **options).fit(FRAME, SIGNAL)
    assert_same_coefficients(model, ep.cv_glmnet(FRAME, SIGNAL, seed=1, **options).coef())
    assert model.glmnet_fit_.feature_names == list(model.feature_names_in_) == list("abcdef")


def test_renamed_options_reach_glmnet():
    options = {"type_multinomial": "grouped", "type_measure": "class"}
    y, grid = Y["multinomial"], [0.1, 0.05, 0.01]
    model = GlmnetClassifier(lambdas=grid, fit_intercept=False, random_state=1, **options)
    cv = ep.cv_glmnet(X, y, "multinomial", lambda_=grid, intercept=False, seed=1, **options)
    assert_same_coefficients(model.fit(X, y), cv.coef())


def test_a_relaxed_fixed_penalty_is_least_squares_on_the_chosen_columns():
    model = GlmnetRegressor(0.3, relax=True, gamma=0, thresh=1e-14).fit(X, SIGNAL)
    best = np.linalg.lstsq(np.column_stack([np.ones(120), X[:, :2]]), SIGNAL, rcond=None)[0]
    assert_allclose([model.intercept_, *model.coef_], [*best, 0, 0, 0, 0], atol=1e-4)


@pytest.mark.parametrize(
    "parameters", [{}, {"relax": True}, {"penalty": 0.1, "relax": True, "gamma": 0.5}], ids=str
)
def test_the_shared_stream_does_not_move(parameters):
    ep.r.set_seed(5)
    GlmnetRegressor(**parameters).fit(X, SIGNAL)
    assert ep.r.runif(1) == ep.r.Stream(5).runif(1)


@pytest.mark.parametrize("state", [lambda: 4, lambda: 2**32 - 1, lambda: np.random.RandomState(4)])
def test_random_state_repeats_the_folds(state):
    first, second, other = (
        GlmnetRegressor(random_state=each).fit(X, SIGNAL).cv_fit_.foldid
        for each in (state(), state(), 5)
    )
    assert_array_equal(first, second)
    assert (first != other).any()


@pytest.mark.parametrize(
    "spell",
    [
        lambda codes: np.array(["a", "B", "c"])[codes],  # R and NumPy sort these differently
        lambda codes: pd.Series(pd.Categorical.from_codes(codes, ["low", "mid", "high"])),
        lambda codes: (10 * codes - 5).tolist(),
        lambda codes: pd.Series(codes, dtype="Int64"),
    ],
)
def test_classes_are_sorted_and_keep_the_digits_of_r(spell):
    y = spell(np.unique(Y["multinomial"], return_inverse=True)[1])
    model = GlmnetClassifier(random_state=1).fit(X, y)
    coefficients = ep.cv_glmnet(X, y, "multinomial", seed=1).coef()
    assert model.classes_.tolist() == sorted(coefficients)
    assert_same_coefficients(model, {label: coefficients[label] for label in model.classes_})


def test_labels_in_any_script_are_fitted():
    codes = np.unique(Y["multinomial"], return_inverse=True)[1]
    labels = np.array(["一", "三", "二"])
    model = GlmnetClassifier(0.02).fit(X, labels[codes])
    assert_array_equal(model.predict(X), labels[GlmnetClassifier(0.02).fit(X, codes).predict(X)])


def test_two_class_coefficients_are_for_the_second_of_classes():
    model = GlmnetClassifier(0.02, lower_limits=0).fit(X, np.where(SIGNAL > 0, "a", "B"))
    assert model.classes_.tolist() == ["B", "a"]
    assert model.coef_[0, 0] > 1
    assert model.coef_.min() == 0


def test_class_weights_multiply_sample_weights():
    y = Y["binomial"]
    totals = {label: WEIGHTS[y == label].sum() for label in ("no", "yes")}
    for given, factor in [
        ({"yes": 3}, np.where(y == "yes", 3, 1)),
        ("balanced", [1 / totals[label] for label in y]),
    ]:
        model = GlmnetClassifier(0.02, class_weight=given).fit(X, y, WEIGHTS)
        plain = GlmnetClassifier(0.02).fit(X, y, WEIGHTS * factor)
        assert_allclose(model.predict_proba(X), plain.predict_proba(X), atol=1e-12)


def test_log_probabilities_stay_finite():
    model = GlmnetClassifier(0.02).fit(X, Y["binomial"])
    assert np.isfinite(model.predict_log_proba(1e4 * X)).all()


@pytest.mark.parametrize("family", ["gaussian", "multinomial"])
def test_grid_search_over_a_pipeline_with_sparse_input_and_weights(family):
    model = estimator(family, cv=3, nlambda=15, random_state=0)
    step, x, y = type(model).__name__.lower(), sp.csr_array(X), Y[family]
    grid = {f"{step}__alpha": [0.2, 1], f"{step}__penalty": ["lambda.min", 0.05]}
    search = GridSearchCV(make_pipeline(MaxAbsScaler(), model), grid, cv=3, error_score="raise")
    search.fit(x, y, **{f"{step}__sample_weight": WEIGHTS})
    best = search.best_estimator_[-1]
    alone = sklearn.clone(best).fit(MaxAbsScaler().fit_transform(x), y, WEIGHTS)
    assert_array_equal(best.coef_, alone.coef_)
    assert search.best_score_ > 0.4
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(x), search.predict(x))


def test_metadata_routing_carries_groups_and_names_reach_the_fit():
    groups = np.arange(120) // 10
    with sklearn.config_context(enable_metadata_routing=True, transform_output="pandas"):
        model = GlmnetRegressor(cv=GroupKFold(3), exclude=["b"]).set_fit_request(groups=True)
        search = GridSearchCV(
            make_pipeline(StandardScaler(), model), {"glmnetregressor__alpha": [1]}, cv=KFold(2)
        )
        best = search.fit(FRAME, SIGNAL, groups=groups).best_estimator_[-1]
    assert best.coef_[1] == 0
    assert (pd.Series(best.cv_fit_.foldid).groupby(groups).nunique() == 1).all()


def test_one_column_of_x_and_of_y():
    model = GlmnetRegressor(random_state=0).fit(X[:, :1], SIGNAL[:, None])
    assert_same_coefficients(model, ep.cv_glmnet(X[:, :1], SIGNAL, seed=0).coef())
    assert model.predict(X[:1, :1]).shape == model.coef_.shape == (1,)


def test_reordered_columns_are_refused():
    with pytest.raises(ValueError, match="same order"):
        GlmnetRegressor(0.1).fit(FRAME, SIGNAL).predict(FRAME[list("fedcba")])


@pytest.mark.parametrize(
    ("parameters", "data", "message"),
    [
        ({"penalty": "best"}, {}, "penalty must be one of"),
        ({"penalty": -1}, {}, "penalty must be a finite number"),
        ({"alpha": 2}, {}, "alpha must be between"),
        ({"family": "binomial"}, {}, "family must be one of"),
        ({"lambdas": [1, -1]}, {}, "lambdas"),
        ({"penalty": 0.1, "relax": True}, {}, "gamma must be one number"),
        ({}, {"y": np.ones(120)}, "constant"),
        ({}, {"sample_weight": -WEIGHTS}, "sample_weight"),
        ({}, {"sample_weight": WEIGHTS[1:]}, "sample_weight has length 119"),
    ],
)
def test_a_refused_fit_names_the_cause_and_leaves_no_model(parameters, data, message):
    model = GlmnetRegressor().fit(X, SIGNAL).set_params(**parameters)
    with pytest.raises(ValueError, match=message):
        model.fit(X, **{"y": SIGNAL, **data})
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_path_that_stops_before_the_penalty_is_refused():
    model = GlmnetRegressor(0.001, lambdas=[1, 0.1], control={"pmax": 2})
    with pytest.warns(ep.ConvergenceWarning), pytest.raises(ValueError, match="before it reached"):
        model.fit(X, SIGNAL)
