import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

import enpath_py as ep
from enpath_py._tools import optimality

N, P = 120, 7
RNG = np.random.default_rng(1)
X = (RNG.normal(size=(N, P)) + RNG.normal(size=(N, 1)) + 1) * (RNG.random((N, P)) < 0.7)
X *= RNG.uniform(0.5, 3, P)
X[:, 6] = 0.1
ETA = 0.3 * X[:, 0] - 0.3 * X[:, 1]
NOISE = RNG.normal(size=(N, 3))
POSITIVE = RNG.gamma(4, np.exp(ETA / 2) / 4)
TIMES = np.column_stack([np.ceil(5 * POSITIVE), RNG.random(N) < 0.7])
CLASSES = (np.outer(ETA, [1, 0, -1]) + NOISE).argmax(axis=1)
SEVERAL = (ETA[:, None] + NOISE) * [1, 5, 0.3]
SPELLS = np.column_stack([np.floor(TIMES[:, 0] * RNG.random(N)), TIMES])
FAMILIES = {
    "gaussian": (3 * (ETA + NOISE[:, 0]) + 2, {}),
    "binomial": (ETA + NOISE[:, 0] > 0, {"family": "binomial"}),
    "counts": (RNG.poisson(np.exp(np.outer(ETA, [0.2, -0.2]))), {"family": "binomial"}),
    "poisson": (RNG.poisson(np.exp(ETA)), {"family": "poisson"}),
    "multinomial": (CLASSES, {"family": "multinomial"}),
    "grouped": (CLASSES, {"family": "multinomial", "type_multinomial": "grouped"}),
    "mgaussian": (SEVERAL, {"family": "mgaussian"}),
    "standardised": (SEVERAL, {"family": "mgaussian", "standardize_response": True}),
    "gaussian()": (3 * (ETA + NOISE[:, 0]), {"family": ep.families.gaussian()}),
    "probit": (ETA + NOISE[:, 0] > 0, {"family": ep.families.binomial(link="probit")}),
    "gamma": (POSITIVE, {"family": ep.families.Gamma(link="log")}),
    "cox": (TIMES, {"family": "cox"}),
    "cox efron": (TIMES, {"family": "cox", "cox_ties": "efron"}),
    "cox spells": (SPELLS, {"family": "cox", "cox_ties": "efron", "strata": np.arange(N) % 3}),
}
OPTIONS = {
    "plain": {},
    "rows": {"weights": RNG.integers(4, size=N), "offset": NOISE / 5, "alpha": 0.5},
    "factors": {"penalty_factor": [1, 3, 0, 1, 2, 5, 4], "exclude": [5], "alpha": 0.7},
    "limits": {"lower_limits": [-1, -0.1, 0, 0, -1, -1, 0], "upper_limits": 0.15},
    "raw": {"standardize": False, "intercept": False, "alpha": 0.3},
}


def wide():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30, 100)) + 2 * rng.normal(size=(30, 1))
    return x, x[:, 0] - x[:, 1] + rng.normal(size=30)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("family", FAMILIES)
def test_the_optimum_meets_the_conditions_and_a_loose_fit_does_not(family, options):
    y, arguments = FAMILIES[family]
    arguments = {**arguments, **OPTIONS[options]}
    if "offset" in arguments and not (y is CLASSES or y is SEVERAL):
        arguments["offset"] = arguments["offset"][:, 0]
    if family.startswith("cox"):
        arguments.pop("intercept", None)
    rows = {name: arguments.get(name) for name in ("weights", "offset", "strata")}
    fit = ep.glmnet(X, y, **arguments, nlambda=8, lambda_min_ratio=0.01, thresh=1e-3)
    table = fit.audit(X, y, **rows)
    assert_array_equal(table["lambda"], fit.lambda_)
    assert_array_equal(table["df"], fit.df)
    assert table["tight_kkt_violation"].max() < 1e-5 * fit.lambda_[0]
    assert table["kkt_violation"].max() > 20 * table["tight_kkt_violation"].max()
    sparse = fit.audit(sp.csr_array(X), y, **rows)
    assert_allclose(sparse["kkt_violation"], table["kkt_violation"], atol=1e-12)


def test_the_table_by_hand():
    x, y = wide()
    frame = pd.DataFrame(x).add_prefix("gene")
    fit = ep.glmnet(frame, y)
    table = fit.audit(frame.iloc[:, ::-1], y)
    ours = fit.beta.toarray()
    best = ep.glmnet(x, y, lambda_=fit.lambda_, thresh=1e-14, maxit=10**7).beta.toarray()
    gradient = (x / x.std(axis=0)).T @ (y[:, None] - fit.predict(x)) / len(y)
    excess = np.abs(gradient - fit.lambda_ * np.sign(ours)) - fit.lambda_ * (ours == 0)
    assert_allclose(table["kkt_violation"], np.maximum(excess.max(axis=0), 0), atol=1e-12)
    for point in range(1, len(table)):
        a, b = ours[:, point] * x.std(axis=0), best[:, point] * x.std(axis=0)
        row = table.iloc[point]
        assert row["enter"] == frame.columns[(a == 0) & (b != 0)].tolist()
        assert row["leave"] == frame.columns[(a != 0) & (b == 0)].tolist()
        assert row["distance"] == pytest.approx(np.abs(a - b).max() / np.abs([a, b]).max())
    assert any(table["enter"])
    assert any(table["leave"])


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "multinomial"])
def test_a_converged_fit_is_cleared(family, seed):
    rows = np.random.default_rng(seed).permutation(N)[:100]
    x, y = X[rows], FAMILIES[family][0][rows]
    table = ep.glmnet(x, y, family, nlambda=10, thresh=1e-16).audit(x, y)
    assert not any(table["enter"])
    assert not any(table["leave"])
    assert table["distance"].max() < 1e-4


def test_blocks_change_nothing(monkeypatch):
    fit = ep.glmnet(X, CLASSES, "multinomial", nlambda=9)
    whole = fit.audit(X, CLASSES)
    monkeypatch.setattr(optimality, "_BLOCK_ENTRIES", 800)
    pd.testing.assert_frame_equal(fit.audit(X, CLASSES), whole, atol=1e-12)


def test_chosen_penalties():
    x, y = wide()
    cv = ep.cv_glmnet(x, y, seed=1)
    row, whole = cv.audit(x, y, s="lambda.min"), cv.audit(x, y)
    pd.testing.assert_frame_equal(row, whole.iloc[[cv.index_min]].reset_index(drop=True))
    between = cv.audit(x, y, s=[0.1, 99, 0.3, 0.1])
    assert between["lambda"].tolist() == [0.1, 99, 0.3, 0.1]
    assert between["df"][2] == np.count_nonzero(cv.coef(s=0.3)[1:])
    assert between["tight_kkt_violation"].max() < 1e-5


def test_a_tight_fit_that_is_cut_short():
    x, y = wide()
    fit = ep.glmnet(x, y)
    with pytest.warns(ep.ConvergenceWarning, match="tight fit"):
        table = fit.audit(x, y, maxit=500)
    assert table["kkt_violation"].notna().all()
    assert table.iloc[0].notna().all()
    assert table.iloc[-1][["distance", "enter", "leave", "tight_df"]].isna().all()
    with pytest.warns(ep.ConvergenceWarning, match="tight fit"):
        assert fit.audit(x, y, s=0.01, maxit=500)["distance"].isna().all()


def test_cox_without_centring_is_exposed():
    x = X[:, :6] + 100
    table = ep.glmnet(x, TIMES, "cox", reference="5.0", nlambda=10).audit(x, TIMES)
    assert table["distance"].max() > 0.01
    assert table["tight_kkt_violation"].max() < 1e-6


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_reweighting_does_not_cycle(unit):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 5))
    y = unit * rng.gamma(3, np.exp(1.5 * x[:, 0]))
    fit = ep.glmnet(x, y, ep.families.Gamma(link="log"), nlambda=20, control={"mxitnr": 200})
    assert fit.audit(x, y)["tight_kkt_violation"].max() < 1e-6 * fit.lambda_[0]


def test_cox_risks_are_not_capped():
    x = np.column_stack([np.arange(40.0), np.random.default_rng(0).normal(size=40)])
    y = np.column_stack([40 - x[:, 0], np.ones(40)])
    table = ep.glmnet(x, y, "cox", lambda_=[0.5, 0.1, 0.03, 0.01, 0.005]).audit(x, y)
    assert table["tight_kkt_violation"].max() < 1e-6


def test_other_data_is_noticed():
    y = FAMILIES["gaussian"][0]
    fit = ep.glmnet(X, y)
    with pytest.warns(UserWarning, match="does not look like the data"):
        fit.audit(X, 2 * y)
    with pytest.raises(ValueError, match="119 rows"):
        fit.audit(X[1:], y[1:])
    with pytest.raises(ValueError, match="weights was given"):
        fit.audit(X, y, weights=POSITIVE)
    with pytest.raises(ValueError, match="pass weights= again"):
        ep.glmnet(X, y, weights=POSITIVE).audit(X, y)
    with pytest.raises(TypeError, match="must come from glmnet"):
        ep.audit(ep.ElasticNet(), X, y)
