import numpy as np
import pandas as pd
import pytest

import enpath_py as ep

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")

ROWS = 600
REFUSAL = r"may not have their rows in the same order.*persist"


def table():
    a, b, noise = np.random.default_rng(0).normal(size=(3, ROWS))
    return pd.DataFrame({"a": a, "b": b, "y": 2 * a + noise, "key": np.arange(ROWS) * 7 % 30})


def keys():
    return dd.from_pandas(pd.DataFrame({"key": range(30), "w": 1.0}), npartitions=3)


REORDERINGS = {
    "merge": lambda frame: frame.merge(keys(), on="key"),
    "broadcast": lambda frame: frame.merge(keys(), on="key", broadcast=True),
    "sort_values": lambda frame: frame.sort_values("key"),
    "set_index": lambda frame: frame.set_index("key"),
    "shuffle": lambda frame: frame.shuffle("key"),
    "sample": lambda frame: frame.sample(frac=1.0, random_state=1),
}


def assert_right_slopes(x, y):
    expected = ep.glmnet(table()[["a", "b"]], table().y, lambda_=0.01).coef()
    np.testing.assert_allclose(ep.glmnet(x, y, lambda_=0.01).coef(), expected, atol=1e-9)


@pytest.mark.parametrize("name", REORDERINGS)
@pytest.mark.parametrize("method", ["disk", "tasks", "p2p"])
def test_values_taken_apart_from_a_reordered_frame_are_refused(name, method):
    with dask.config.set({"dataframe.shuffle.method": method}):
        frame = REORDERINGS[name](dd.from_pandas(table(), npartitions=5))
        with pytest.raises(ValueError, match=REFUSAL):
            ep.glmnet(frame[["a", "b"]].values, frame.y.values)


@pytest.mark.parametrize("name", REORDERINGS)
def test_both_cures_work(name):
    frame = REORDERINGS[name](dd.from_pandas(table(), npartitions=5))
    assert_right_slopes(frame[["a", "b"]], frame.y)
    frame = frame.persist()
    assert_right_slopes(frame[["a", "b"]].values, frame.y.values)


def test_rounds_keep_the_order_in_which_a_shuffled_frame_was_first_read():
    def fit(frame):
        return ep.glmnet(frame[["a", "b"]], frame.y > 0, "binomial", lambda_=0.01).coef()

    shuffled = dd.from_pandas(table(), npartitions=5).shuffle("key")
    np.testing.assert_allclose(fit(shuffled), fit(table()), atol=1e-9)


def test_every_row_argument_is_held_to_the_order_of_x():
    frame = dd.from_pandas(table(), npartitions=5).shuffle("key")
    x, y = frame[["a", "b"]], frame.y
    for call in (
        lambda: ep.glmnet(x, y.compute()),
        lambda: ep.glmnet(x.compute(), y),
        lambda: ep.glmnet(x, y, weights=frame.key.values),
        lambda: ep.glmnet(x, y, offset=np.zeros(ROWS)),
        lambda: ep.glmnet(x.values, y.values > 0, "binomial"),
        lambda: ep.cv_glmnet(x, y, foldid=frame.key.values),
    ):
        with pytest.raises(ValueError, match=REFUSAL):
            call()


def test_data_in_a_set_order_is_taken_in_any_form(tmp_path):
    frame = dd.from_pandas(table(), npartitions=5)
    x, y = frame[["a", "b"]].to_dask_array(True), frame.y.to_dask_array(True)
    order = np.random.default_rng(1).permutation(ROWS)
    assert_right_slopes(x[order].rechunk(77), y[order])
    frame.to_parquet(tmp_path)
    for each in (frame, dd.read_parquet(tmp_path)):
        assert_right_slopes(each[["a", "b"]].values, each.y.values)
        assert_right_slopes(each[["a", "b"]], table().y.to_numpy())
