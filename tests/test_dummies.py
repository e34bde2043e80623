import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

from enpath_py import make_x, na_replace
from enpath_py._exchange.bridge.values import call, from_r_value

MAKE_X = """function(train, test, impute) {
    x <- suppressWarnings(glmnet::makeX(train, test, na.impute = impute))
    lapply(if (is.null(test)) list(x) else unname(x), function(part) list(part, colnames(part)))
}"""


def make_frame(rng, n, levels):
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=n),
            "a count": rng.integers(0, 3, n),
            "a.count": rng.random(n),
            "2nd": rng.choice(levels, n),
            "f": pd.Categorical(rng.choice(levels, n), ["unused", *levels]),
            "o": pd.Categorical(rng.choice(["lo", "hi"], n), ["lo", "hi"], ordered=True),
            "l": rng.random(n) < 0.5,
            "if": rng.random(n) < 0.5,
            "one": pd.Categorical(["only"] * n),
        }
    )
    for column in ("x", "2nd", "f", "one"):
        frame.loc[rng.integers(n), column] = None
    return frame


@pytest.mark.live
@pytest.mark.parametrize("seed", range(60))
def test_matches_r(seed):
    rng = np.random.default_rng(seed)
    train = make_frame(rng, 12, ["z", "b c", "m"])
    columns = list(rng.permutation(train.columns)[: rng.integers(2, 10)])
    test = make_frame(rng, 5, ["m", "c", "a"])[columns[::-1]] if seed % 3 else None
    if seed % 3 == 2 and "f" in columns:
        test["f"] = test["f"].astype(object)
    impute = bool(seed % 2)
    expected = from_r_value(call(MAKE_X, train[columns], test, impute))
    for sparse in (False, True):
        ours = make_x(train[columns], test, impute, sparse)
        for part, (values, names) in zip([ours] if test is None else ours, expected, strict=True):
            assert list(part.columns) == list(names)
            assert_allclose(part.to_numpy(float), values, rtol=1e-13, atol=1e-15)


def test_known_answer():
    train = pd.DataFrame({"g": ["B", "a", None], "l": [True, None, False]}, index=[7, 8, 9])
    test = pd.DataFrame({"l": [None], "g": ["c"]}, index=["new"])
    x, xtest = make_x(train, test, na_impute=True)
    assert x.to_dict("split") == {
        "index": [7, 8, 9],
        "columns": ["ga", "gB", "gc", "lTRUE"],
        "data": [[0, 1, 0, 1], [1, 0, 0, 0.5], [0.5, 0.5, 0, 0]],
    }
    assert xtest.loc["new"].tolist() == [0, 0, 1, 0.5]
    assert make_x(train, sparse=True).loc[9, ["ga", "gB"]].isna().all()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((np.eye(2),), TypeError, "train must be a pandas, polars or Arrow"),
        (({"a": [1]}, {"b": [1]}), ValueError, "only one has 'a'"),
        (({"a": [1]}, {"a": ["1"]}), TypeError, "integer in train, but text in test"),
        (({"a": [np.nan]}, None, True), ValueError, "no value in train"),
        (({"day": pd.to_datetime(["2020-01-01"])},), TypeError, "column 'day'"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        make_x(*arguments)


GAPS = np.array([[1, 0], [np.nan, 5], [3, np.nan]])


@pytest.mark.live
def test_na_replace_matches_r():
    expected = from_r_value(call("glmnet::na.replace", GAPS, [10.0, 20.0]))
    assert_array_equal(na_replace(GAPS, [10, 20]), expected)


@pytest.mark.live
def test_na_replace_defaults_to_the_column_means_that_r_documents():
    documented = call("function(x) glmnet::na.replace(x, colMeans(x, na.rm = TRUE))", GAPS)
    assert_array_equal(na_replace(GAPS), from_r_value(documented))


def sparse_frame(x):
    return pd.DataFrame(x).astype(pd.SparseDtype(float, 0.0))


@pytest.mark.parametrize(
    "hold", [np.array, pd.DataFrame, sparse_frame, sp.csc_array, sp.coo_matrix]
)
def test_na_replace_keeps_the_type_and_the_input(hold):
    def dense(x):
        return x.toarray() if sp.issparse(x) else np.asarray(x)

    x = hold(GAPS.copy())
    assert type(na_replace(x)) is type(x)
    assert_array_equal(dense(na_replace(x)), [[1, 0], [2, 5], [3, 2.5]])
    assert_array_equal(dense(na_replace(x, [7, 8])), [[1, 0], [7, 5], [3, 8]])
    assert_array_equal(dense(x), GAPS)
