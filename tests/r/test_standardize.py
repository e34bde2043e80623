from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal

from enpath_py._exchange.bridge.values import call, from_r_value
from enpath_py.r import scale, scaling


@pytest.mark.live
@pytest.mark.parametrize("center", [True, False, [1.0, 2, 3, 4]])
@pytest.mark.parametrize("spread", [True, False, [2.0, 3, 5, 7]])
def test_matches_r(center, spread):
    x = np.random.default_rng(0).normal(size=(50, 4)) * [1, 1e-3, 0, 5] + [0, 1e6, 0.1, 0]
    x[3, 3] = np.nan
    assert_array_equal(scale(x, center, spread), from_r_value(call("scale", x, center, spread)))


@pytest.mark.parametrize("rows", [3, 100, 100_001])
def test_a_constant_column_is_nan_where_longdouble_is_a_double(monkeypatch, rows):
    monkeypatch.setattr(np, "longdouble", np.float64)
    constants = [0.1, -1 / 3, 1e-300, 7e200, 0]
    x = np.tile(constants, (rows, 1))
    x[1, 0] = np.nan
    assert scaling(x).center.tolist() == constants
    assert np.isnan(scale(x)).all()


def test_means_are_correctly_rounded():
    x = np.random.default_rng(0).normal(size=(200, 50)) * np.logspace(-20, 20, 50)
    exact = [float(sum(map(Fraction, column)) / len(column)) for column in x.T]
    assert scaling(x).center.tolist() == exact


def test_means_of_columns_that_are_not_finite():
    x = [[np.inf, np.nan, 1e308, np.inf], [1, np.nan, 1e307, -np.inf]]
    assert_array_equal(scaling(x, scale=False).center, [np.inf, np.nan, 5.5e307, np.nan])


def test_new_data_is_matched_by_name():
    train = pd.DataFrame({"a": [1, 2, 3], "b": pd.array([10, None, 10 + 4], dtype="Int64")})
    found = scaling(train)
    assert found.center.to_dict() == {"a": 2, "b": 12}
    new = pd.DataFrame({"b": [12.0], "a": [5.0]}, index=["row"])
    assert_frame_equal(scale(new, *found), pd.DataFrame({"b": [0.0], "a": [3.0]}, index=["row"]))


@pytest.mark.parametrize(("library", "table"), [("polars", "DataFrame"), ("pyarrow", "table")])
def test_other_tables_are_matched_by_name(library, table):
    hold = getattr(pytest.importorskip(library), table)
    found = scaling(hold({"a": [1, 2, 3], "b": [10, 12, 14]}))
    assert_array_equal(scale(hold({"b": [12], "a": [5]}), *found), [[0, 3]])


def test_labels_stay_and_the_input_does_not_change():
    x = pd.Series([1.0, 2, 3], index=list("abc"), name="x")
    assert_series_equal(scale(x), x - 2)
    assert x.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((pd.DataFrame({"a": [1], "b": ["u"]}),), TypeError, "column 'b' of x"),
        ((pd.DataFrame({"day": pd.to_datetime(["2020-01-01"])}),), TypeError, "column 'day'"),
        ((sp.eye(2),), TypeError, "toarray"),
        ((np.ones((2, 2, 2)),), ValueError, "vector or a matrix"),
        ((np.eye(2), [1, 2, 3]), ValueError, "center has 3 values"),
        ((pd.DataFrame({"a": [1]}), True, pd.Series({"b": 1})), ValueError, "column 'a'"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        scale(*arguments)
