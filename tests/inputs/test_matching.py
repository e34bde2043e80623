"""Whatever has labels is matched by them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from every_family import assert_close, assert_same_path, problem

import enpath_py as ep

X, Y, _ = problem("gaussian", 40, 3)
FRAME = pd.DataFrame(X, columns=["age", "dose", "size"])
FIT = ep.glmnet(FRAME, Y)
WANTED = FIT.a0 + X @ FIT.beta


@pytest.mark.parametrize(
    "newx",
    [
        X,
        FRAME[["size", "age", "dose"]],
        FRAME.assign(note="text", gap=np.nan).iloc[:, ::-1],
        pl.DataFrame(FRAME).select("dose", "size", "age"),
        FRAME.iloc[:, ::-1].to_records(index=False),
    ],
)
def test_predict_matches_columns_by_name(newx):
    assert_close(FIT.predict(newx), WANTED)


@pytest.mark.parametrize(
    "row",
    [
        X[4],
        X[4].tolist(),
        X[4:5],
        pd.Series(X[4]),
        FRAME.iloc[4],
        FRAME.assign(note="text").iloc[4, ::-1],
        FRAME.iloc[[4], ::-1],
        sp.csr_array(X[4:5]),
    ],
)
def test_predict_takes_a_single_row(row):
    assert_close(FIT.predict(row), WANTED[4:5])


def test_predict_takes_no_rows():
    assert FIT.predict(X[:0]).shape == (0, len(FIT.lambda_))


@pytest.mark.parametrize(
    ("newx", "message"),
    [
        (FRAME[["dose"]], r"lacks columns .*\['age', 'size'\]"),
        (FRAME.iloc[4].drop("dose"), r"lacks columns .*\['dose'\]"),
        (FRAME[["age", "age", "dose", "size"]], "names repeat"),
        (X[:, :2], "newx has 2 columns, but the fit has 3"),
        (None, "newx is missing"),
    ],
)
def test_predict_names_what_is_missing(newx, message):
    with pytest.raises(ValueError, match=message):
        FIT.predict(newx)


def test_a_fit_with_one_column_tells_a_row_from_a_column():
    fit = ep.glmnet(FRAME[["age"]], Y)
    wanted = fit.predict(X[:, :1])
    for column in (FRAME["age"], X[:, 0], pd.Series(X[:, 0])):
        assert_close(fit.predict(column), wanted)
    for row in (FRAME.iloc[4], FRAME["age"][4:5], X[4, 0]):
        assert_close(fit.predict(row), wanted[4:5])
    with pytest.raises(ValueError, match=r"lacks columns .*\['age'\]"):
        fit.predict(FRAME["dose"])


@pytest.mark.parametrize(
    ("name", "labelled", "plain"),
    [
        ("penalty_factor", {"size": 0, "age": 2}, [2, 1, 0]),
        ("penalty_factor", pd.Series({"size": 0, "dose": 1, "age": 2}), [2, 1, 0]),
        ("upper_limits", {"age": 0.3}, [0.3, np.inf, np.inf]),
        ("exclude", "dose", [1]),
        ("exclude", pd.Series({"size": False, "age": True, "dose": False}), [0]),
    ],
)
def test_arguments_for_columns(name, labelled, plain):
    assert_same_path(ep.glmnet(FRAME, Y, **{name: labelled}), ep.glmnet(X, Y, **{name: plain}))


OFFSET = np.random.default_rng(1).normal(size=(40, 3)) / 2
CODES = np.arange(40) % 3
RESPONSES = {
    "text": ("multinomial", np.array(["a", "b", "c"])[CODES], ["a", "b", "c"]),
    "numbers": ("multinomial", CODES + 1, [1, 2, 3]),
    "floats": ("multinomial", CODES + 1.0, [1, 2, 3]),
    "numbers as text": ("multinomial", CODES + 1.0, ["1", "2", "3"]),
    "counts": ("multinomial", pd.get_dummies(CODES).set_axis(list("zyx"), axis=1), list("zyx")),
    "responses": ("mgaussian", FRAME.set_axis(list("zyx"), axis=1) ** 2, list("zyx")),
    "two classes": ("binomial", np.array(["a", "b"])[CODES % 2], ["a", "b"]),
}


@pytest.mark.parametrize("case", RESPONSES)
def test_offsets_are_matched_to_classes_and_responses_by_name(case):
    family, y, labels = RESPONSES[case]
    offset = OFFSET[:, : len(labels)]
    shuffled = pd.DataFrame(offset, columns=labels)[[*labels[1:], labels[0]]]
    plain = ep.cv_glmnet(X, y, family, offset=offset, seed=1, nlambda=10)
    named = ep.cv_glmnet(X, y, family, offset=shuffled, seed=1, nlambda=10)
    assert_same_path(named.glmnet_fit, plain.glmnet_fit)
    assert_close(named.cvm, plain.cvm)
    wanted = plain.predict(X, newoffset=offset)
    assert_close(plain.predict(FRAME, newoffset=shuffled), wanted)
    assert_close(plain.predict(X, newoffset=pl.DataFrame(shuffled.rename(columns=str))), wanted)
    assert_close(plain.predict(X, newoffset=pd.DataFrame(offset)), wanted)
    if family != "binomial":
        assert_close(plain.predict(FRAME.iloc[[4]], newoffset=shuffled.iloc[4]), wanted[4:5])


def test_an_offset_named_for_only_some_classes_is_refused():
    offset = pd.DataFrame(OFFSET, columns=["b", "a", "d"])
    with pytest.raises(ValueError, match=r"needs one for each of \['a', 'b', 'c'\]"):
        ep.glmnet(X, RESPONSES["text"][1], "multinomial", offset=offset)


@pytest.mark.parametrize("wrap", [float, np.atleast_1d, lambda value: pd.Series([value], [4])])
def test_the_offset_of_a_single_row(wrap):
    fit = ep.glmnet(FRAME, Y, offset=OFFSET[:, 0])
    wanted = fit.predict(X, newoffset=OFFSET[:, 0])[4:5]
    for row in (X[4], FRAME.iloc[4], FRAME.iloc[[4]]):
        assert_close(fit.predict(row, newoffset=wrap(OFFSET[4, 0])), wanted)


def test_the_rows_of_newoffset_must_be_those_of_newx():
    fit = ep.glmnet(FRAME, Y, offset=OFFSET[:, 0])
    with pytest.raises(ValueError, match="index of newoffset differs from that of newx"):
        fit.predict(FRAME, newoffset=pd.Series(OFFSET[:, 0])[::-1])
