"""What holds without R: shortcuts equal plain refits, and data and mistakes as users bring them."""

from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import enpath_py as ep
from enpath_py._fitting.problem import Problem
from enpath_py.caret import create_data_partition, create_folds, train, train_control

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 8)) * np.arange(1, 9) + 5
Y = X[:, 0] - X[:, 1] + RNG.normal(size=300)
CLASSES = np.where(Y + RNG.normal(size=300) > 0, "up", "down")
FRAME = pd.DataFrame(X[:, :3], np.arange(300)[::-1] // 2, list("abc")).assign(g=CLASSES, y=Y)
GRID = {"alpha": [0, 0.3, 1], "lambda": [0.02, 0.2]}
CV = train_control("cv", 3)


def seeded(*arguments, **keywords):
    ep.r.set_seed(1)
    return train(*arguments, **{"tr_control": CV, **keywords})


def first_column(x, y, weights):
    assert len(x) == len(y) == len(weights)
    return [int(np.argmax(np.abs(x.mean(axis=0) - x[0])))]


@pytest.mark.parametrize("method", ["cv", "boot"])
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"standardize": False},
        {"intercept": False},
        {"reference": "2.0-16"},
        {"upper_limits": 0.1},
        {"exclude": first_column},
    ],
)
def test_each_resample_equals_a_plain_refit(method, arguments):
    control = train_control(method, 2, class_probs=True, save_predictions=True)
    weights = np.linspace(1, 3, 300)
    model = seeded(
        X,
        CLASSES,
        "glmnet",
        ["center", "scale"],
        tr_control=control,
        tune_grid=GRID,
        weights=weights,
        **arguments,
    )
    for (name, alpha, lambda_), held in model.pred.groupby(["Resample", "alpha", "lambda"]):
        rows = model.index[name]
        scaled = ep.r.scale(X, *ep.r.scaling(X[rows]))
        fit = ep.glmnet(
            scaled[rows], CLASSES[rows], "binomial", alpha=alpha, weights=weights[rows], **arguments
        )
        assert_allclose(held["up"], fit.predict(scaled[held.rowIndex], lambda_, "response"), 1e-8)


def test_a_path_is_fitted_only_as_far_as_it_is_read(monkeypatch):
    lengths, fit = [], Problem.fit

    def counted(*arguments, **keywords):
        path = fit(*arguments, **keywords)
        lengths.append(len(path.lambda_))
        return path

    monkeypatch.setattr(Problem, "fit", counted)
    seeded(X, CLASSES, tune_grid={"alpha": 1, "lambda": [0.1, 0.2]})
    assert max(lengths[:-1]) < 20 < lengths[-1]


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_an_executor_changes_nothing(pool):
    with pool(2) as executor:
        model = seeded("g ~ .", FRAME, pre_process="nzv", executor=executor)
    assert_frame_equal(
        model.results, seeded("g ~ .", FRAME, pre_process="nzv", n_jobs=1).results, check_exact=True
    )


@pytest.mark.parametrize("method", ["cv", "boot"])
def test_sparse_x_gives_the_dense_result(method):
    x, control = np.where(X > 5, X, 0), train_control(method, 3)
    dense, sparse = (seeded(each, Y, tr_control=control) for each in (x, sp.csr_array(x)))
    assert_frame_equal(sparse.results, dense.results, rtol=1e-7)
    assert_allclose(sparse.predict(sp.csr_array(x)), dense.predict(x), atol=1e-7)


def test_other_tables_and_labels_give_the_same_result():
    polars, arrow = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    wanted, plain = seeded("g ~ .", data=FRAME), FRAME.reset_index(drop=True)
    for table in (polars.from_pandas(plain), arrow.table(plain), plain.convert_dtypes()):
        model = seeded("g ~ .", table)
        assert_frame_equal(model.results, wanted.results)
        assert list(model.predict(table)) == list(wanted.predict())
    for y in (CLASSES == "up", pd.Categorical(1 * (CLASSES == "up")), list(CLASSES)):
        assert_frame_equal(seeded(FRAME[["a", "b", "c", "y"]], y).results, wanted.results)


def test_predictions_keep_their_rows_and_match_columns_by_name():
    new = FRAME.head(4).assign(a=[1, np.nan, 2, 3])[["g", "c", "b", "a"]]
    model = seeded("y ~ .", FRAME)
    assert model.predict(new).index.tolist() == [149, 148, 148]
    assert model.predict(new, na_action="na.pass").isna().tolist() == [False, True, False, False]
    with pytest.raises(ValueError, match="first row 1"):
        model.predict(new, na_action="na.fail")
    model = seeded(FRAME[["a", "b"]], FRAME.g)
    assert model.predict(new).isna().tolist() == [False, True, False, False]
    assert_array_equal(
        model.predict(new[["a", "b"]].to_numpy(), "prob"), model.predict(new, "prob")
    )


def test_weights_follow_their_rows_when_some_are_dropped():
    frame = FRAME.assign(w=np.linspace(1, 9, 300), a=FRAME.a.where(FRAME.b < 7))
    dropped = seeded("y ~ a + b", frame, weights="w", na_action="na.omit")
    kept = frame.dropna()
    assert_frame_equal(dropped.results, seeded("y ~ a + b", kept, weights=kept.w).results)


def test_nothing_changes_the_callers_data_or_the_result():
    x = np.where(X > 20, np.nan, X)
    before, model = x.copy(), seeded(x, Y, pre_process=["medianImpute", "center"])
    assert np.isfinite(model.predict(x)).all()
    assert_array_equal(x, before)
    results = model.results
    results.iloc[:] = 0
    assert model.results.RMSE.all()
    assert not model.pre_process.median.flags.writeable


def test_a_summary_function_of_ones_own():
    control = train_control(
        "cv", 3, summary_function=lambda held: {"mad": (held.obs - held.pred).abs().mean()}
    )
    assert_allclose(
        seeded(X, Y, tr_control=control, maximize=False).results["mad"], seeded(X, Y).results.MAE
    )


def test_a_resample_that_cannot_be_fitted_is_reported():
    control = train_control(index=[np.flatnonzero(CLASSES == "up"), np.arange(200)])
    with pytest.warns(UserWarning, match="in Resample1, class 'down' has 0 row"):
        model = seeded(X, CLASSES, tr_control=control)
    assert model.resample.Accuracy.isna().tolist() == [True, False]


def test_the_plot_shows_the_results():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    model = seeded(X, Y, tune_grid=GRID)
    axes = model.plot(metric="MAE")
    assert axes.get_xlabel() == "Mixing Percentage"
    assert_array_equal(axes.lines[1].get_ydata(), model.results.MAE[1::2])
    pyplot.close(axes.figure)


def test_progress_counts_resamples(capsys):
    seeded(X, Y, progress=True)
    assert "/3 " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: train(X, Y, "rf"), "method 'rf' is not supported"),
        (lambda: train(X, Y, pre_process=["center", "pca"]), "'pca' is not supported"),
        (lambda: train(X, Y, alpha=1), "train tunes alpha"),
        (lambda: train(X, Y, tuneLength=2), "did you mean 'tune_length'"),
        (lambda: train(X, Y, offset=Y), "offset"),
        (lambda: train(X, Y, family="cox"), "family='cox'"),
        (lambda: train(X, Y[1:]), "y has length 299"),
        (lambda: train(X, Y, metric="Kappa"), "metric is 'Kappa'"),
        (lambda: train(X, CLASSES, metric="ROC"), "metric is 'ROC'"),
        (lambda: train(X, Y, tune_grid={"lambda": 1}), "columns alpha and lambda"),
        (lambda: train(X, Y, tune_grid={"alpha": 2, "lambda": 1}), "between 0 and 1"),
        (lambda: train(X, Y, tune_length=10**6), "tune_length"),
        (lambda: train(X, Y, tr_control=train_control("none"), tune_length=2), "one candidate"),
        (lambda: train(X, Y, tr_control=train_control(index=[[1, 300]])), "subtract 1"),
        (lambda: train(np.where(X > 20, np.nan, X), Y, pre_process="scale"), "medianImpute"),
        (lambda: train("y ~ .", FRAME.assign(a=np.nan), na_action="drop"), "na_action"),
        (lambda: train("y ~ .", FRAME.assign(a=FRAME.a.where(FRAME.a > 4))), "na.omit"),
        (lambda: train("~ a + b", FRAME), "needs an outcome"),
        (lambda: train(FRAME[["a", "g"]], FRAME.y), "'g'"),
        (lambda: train_control("boot632"), "'boot632' is not supported"),
        (lambda: train_control(sampling="up"), "sampling is not supported"),
        (lambda: train_control(summary_function="prSummary"), "'prSummary' is not supported"),
        (lambda: train_control(index=[Y > 0]), "row positions"),
        (lambda: create_data_partition(Y, 0.7), "p=0.7"),
        (lambda: create_folds([1.0, np.nan, 2.0]), "position 1"),
    ],
)
def test_a_mistake_is_named_and_draws_nothing(call, message):
    state = ep.r.get_state()
    with pytest.raises((TypeError, ValueError), match=message):
        call()
    assert_array_equal(ep.r.get_state(), state)
