"""Cox fits, without R."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from survival.cox_cases import assert_close, centred, survival_data, veteran

import enpath_py as ep


def assert_same_fit(fit, other):
    assert fit.npasses == other.npasses
    assert_close(fit.lambda_, other.lambda_)
    assert_close(fit.beta, other.beta)


@pytest.mark.parametrize(("ties", "karno"), [("breslow", -0.030093392), ("efron", -0.030284454)])
def test_veteran_coefficients(ties, karno):
    fit = ep.glmnet(*veteran(), "cox", lambda_=0.05, reference="5.0", cox_ties=ties)
    assert fit.coef(s=0.05)["karno"] == pytest.approx(karno, abs=5e-10)
    assert fit.a0 is None
    assert fit.coef(s=0.05).index.tolist() == ["trt", "karno", "diagtime", "age", "prior"]


def test_veteran_cross_validation():
    cv = ep.cv_glmnet(*veteran(), "cox", reference="5.0", foldid=np.arange(137) % 5 + 1)
    assert (cv.lambda_min, cv.lambda_1se) == pytest.approx((0.10066914, 0.37029932), abs=5e-9)
    assert cv.cvm.min() == pytest.approx(7.565011, abs=5e-7)


def test_a_column_of_years_is_kept():
    x, y = veteran()
    assert_same_fit(ep.glmnet(x.assign(karno=x.karno + 2000), y, "cox"), ep.glmnet(x, y, "cox"))


@pytest.mark.parametrize("hold", [np.asarray, sp.csc_array])
@pytest.mark.parametrize(
    "options",
    [{}, {"cox_ties": "efron", "strata": np.arange(80) % 2}, {"type_measure": "C"}],
)
def test_shifting_columns_changes_nothing(hold, options):
    x, y = survival_data(1, late="strata" in options)
    options = options | {"foldid": np.arange(80) % 4, "weights": 1 + np.arange(80) % 3}
    plain = ep.cv_glmnet(x, y, "cox", **options)
    shifted = ep.cv_glmnet(hold(x + np.array([2000, 0, -50, 1e4, 0, 7])), y, "cox", **options)
    assert_same_fit(shifted.glmnet_fit, plain.glmnet_fit)
    assert_close(shifted.cvm, plain.cvm)


def test_the_default_is_5_0_on_centred_columns():
    x, y = survival_data(2)
    assert_same_fit(ep.glmnet(x, y, "cox"), ep.glmnet(centred(x), y, "cox", reference="5.0"))


def test_the_link_is_not_centred():
    x, y = survival_data(2)
    fit = ep.glmnet(x, y, "cox")
    link = x @ fit.coef(s=0.05).to_numpy()
    assert_close(fit.predict(x, s=0.05), link)
    assert_close(fit.predict(x, s=0.05, type="response"), np.exp(link))


def test_weights_are_repeats():
    x, y = survival_data(3, ties=True)
    counts = np.arange(80) % 3
    repeated = ep.glmnet(x.repeat(counts, axis=0), y.repeat(counts, axis=0), "cox", thresh=1e-22)
    weighted = ep.glmnet(x, y, "cox", weights=counts, thresh=1e-22)
    assert_close(weighted.beta, repeated.beta, 1e-7)


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_a_wild_row_without_weight_changes_nothing(ties):
    x, y = survival_data(3, ties=True)
    options = {"lambda_": 0.02, "thresh": 1e-22, "cox_ties": ties}
    x[0] = 1e6
    weighted = ep.glmnet(x, y, "cox", weights=np.arange(80) > 0, **options)
    assert_close(weighted.beta, ep.glmnet(x[1:], y[1:], "cox", **options).beta, 1e-7)


def test_splitting_follow_up_changes_nothing():
    x, y = survival_data(4)
    stop, status = y.T
    halves = np.column_stack([[0 * stop, stop / 2, 0 * stop], [stop / 2, stop, status]]).T
    options = {"standardize": False, "thresh": 1e-22}
    split = ep.glmnet(np.vstack([x, x]), halves, "cox", lambda_=0.01, **options)
    assert_close(split.beta, ep.glmnet(x, y, "cox", lambda_=0.02, **options).beta, 1e-7)


RIGHT_CENSORED = {
    "lists": lambda t, d: np.column_stack([t, d]).tolist(),
    "one and two": lambda t, d: np.column_stack([t, d + 1]),
    "status first": lambda t, d: pd.DataFrame({"status": d, "time": t}),
    "only the time named": lambda t, d: pd.DataFrame({"OS": d, "OS.time": t}),
    "time named for the event": lambda t, d: pd.DataFrame({"event": d, "event_time": t}),
    "booleans": lambda t, d: pd.DataFrame({"a": d > 0, "b": t}),
    "nullable": lambda t, d: pd.DataFrame({"a": d > 0, "b": t}).convert_dtypes(),
    "unnamed": lambda t, d: pd.DataFrame(np.column_stack([t, d])),
    "polars": lambda t, d: pl.DataFrame({"dead": d, "days": t}),
    "scikit-survival": lambda t, d: np.rec.fromarrays([d > 0, t], names="cens,length"),
    "structured": lambda t, d: np.array(list(zip(t, d, strict=True)), [("a", "f8"), ("b", "i1")]),
}


@pytest.mark.parametrize("form", RIGHT_CENSORED)
def test_forms_of_y(form):
    x, y = survival_data(5)
    assert_same_fit(ep.glmnet(x, RIGHT_CENSORED[form](*y.T), "cox"), ep.glmnet(x, y, "cox"))


@pytest.mark.parametrize(
    "names", [("start", "stop", "status"), ("entry", "time", "event"), ("tstart", "tend", "y")]
)
@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1], [1, 2, 0], [1, 0, 2]])
def test_start_and_stop_go_by_name(names, order):
    x, y = survival_data(5, late=True)
    frame = pd.DataFrame(y, columns=names).iloc[:, order]
    assert_same_fit(ep.glmnet(x, frame, "cox"), ep.glmnet(x, y, "cox"))


@pytest.mark.parametrize("labels", [["b", "A", "c"], ["東京", "大阪", "京都"], [0.5, -1, 9]])
def test_strata_take_any_labels(labels):
    x, y = survival_data(6)
    codes = np.arange(80) % 3
    expected = ep.glmnet(x, y, "cox", strata=codes)
    assert_same_fit(ep.glmnet(x, y, "cox", strata=np.array(labels)[codes]), expected)
    unused_first = pd.Categorical.from_codes(codes + 1, ["unused", *labels])
    assert_same_fit(ep.glmnet(x, y, "cox", strata=unused_first), expected)


def test_exclude_function_sees_the_training_rows():
    x, y = survival_data(7)
    seen = []

    def exclude(x, y):
        seen.append(len(y))
        return [0]

    cv = ep.cv_glmnet(x, y, "cox", exclude=exclude, foldid=np.arange(80) % 4)
    assert sorted(seen) == [60, 60, 60, 60, 80]
    assert_close(cv.cvm, ep.cv_glmnet(x, y, "cox", exclude=[0], foldid=cv.foldid).cvm)


@pytest.mark.parametrize("reference", [None, "5.0", "4.1"])
def test_a_pickled_fit_refits_the_same_way(reference):
    x, y = survival_data(8)
    fit = ep.glmnet(x, y, "cox", reference=reference)
    copy = pickle.loads(pickle.dumps(fit))
    assert copy.coef(0.05, exact=True, x=x, y=y).equals(fit.coef(0.05, exact=True, x=x, y=y))


def test_a_fit_that_diverges_keeps_the_points_before():
    x, y = survival_data(30, 30, 28, ties=True, late=True)
    with pytest.warns(ep.ConvergenceWarning, match="diverged|cap on"):
        fit = ep.glmnet(centred(x), y, "cox", cox_ties="efron", reference="5.0")
    assert fit.jerr == -1 - len(fit.lambda_)
    assert (np.diff(fit.dev_ratio[:22]) > 0).all()


def changed(y, row, column, value):
    y = y.copy()
    y[row, column] = value
    return y


X, Y = survival_data(9)
LATE = survival_data(9, late=True)[1]
REFUSALS = {
    r"columns \(time, status\)": {"y": Y[:, 0]},
    "np.column_stack": {"y": tuple(Y.T)},
    "y has length 79": {"y": Y[1:]},
    "must be positive, but row 3 has 0": {"y": changed(Y, 3, 0, 0)},
    "missing value.*row 4": {"y": changed(Y, 4, 1, np.nan)},
    "infinite value at row 4": {"y": changed(Y, 4, 0, np.inf)},
    "values include 0, 1, 2": {"y": changed(Y, 4, 1, 2)},
    "status in y must be": {"y": Y[:, ::-1]},
    "named 'censored'": {"y": pd.DataFrame(Y, columns=["time", "censored"])},
    "before its stop time, but row 5": {"y": changed(LATE, 5, 0, LATE[5, 1])},
    "must not be negative, but row 5": {"y": changed(LATE, 5, 0, -1)},
    "every row is censored": {"y": Y * [1, 0]},
    "every event has weight 0": {"weights": 1 - Y[:, 1]},
    "no event has another row at risk": {"strata": np.arange(80)},
    "strata has length 3": {"strata": [1, 2, 3]},
    "strata has a missing value": {"strata": ["a"] * 79 + [None]},
    "cox_ties must be one of": {"cox_ties": "exact"},
    "reference must be a release": {"reference": "3.1"},
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_impossible_input_is_named(cause):
    with pytest.raises(ValueError, match=cause):
        ep.glmnet(**{"x": X, "y": Y} | REFUSALS[cause], family="cox")


@pytest.mark.parametrize("name", ["is censored", "right_censored", "CNSR", "alive", "Censoring"])
@pytest.mark.parametrize("step", [1, -1])
def test_a_status_that_marks_survivors_is_refused(name, step):
    with pytest.raises(ValueError, match=f"named '{name}'"):
        ep.glmnet(X, pd.DataFrame(Y, columns=["AVAL", name]).iloc[:, ::step], "cox")


@pytest.mark.parametrize("name", ["uncensored", "not_censored", "cens"])
def test_a_status_that_marks_events_is_read(name):
    named = pd.DataFrame(Y, columns=["days_alive", name])
    assert_same_fit(ep.glmnet(X, named, "cox"), ep.glmnet(X, Y, "cox"))


@pytest.mark.parametrize(
    "names",
    ["time event id", "id time event", "time event center", "time event year", "age time event"],
)
def test_a_third_column_that_is_no_time_is_refused(names):
    columns = {"time": Y[:, 0], "event": Y[:, 1]}
    y = pd.DataFrame({name: columns.get(name, 1000 + np.arange(80)) for name in names.split()})
    with pytest.raises(ValueError, match=".*".join(names.split())):
        ep.glmnet(X, y, "cox")


def test_a_fold_that_holds_every_event_is_named():
    with pytest.raises(ValueError, match="with fold 0 left out, y has no events"):
        ep.cv_glmnet(X, Y, "cox", foldid=np.where(Y[:, 1], 0, 1 + np.arange(80) % 2))
