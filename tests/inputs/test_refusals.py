"""Bad input is an error that names the cause and the place."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from every_family import FAMILIES, problem

import enpath_py as ep

X, Y, _ = problem("gaussian", 30, 3)
FRAME = pd.DataFrame(X, columns=["age", "dose", "size"])
CLASSES = np.arange(30) % 2
FOLDS = np.arange(30) % 3 + 1
TAKERS_OF_X = {
    "glmnet": lambda x: ep.glmnet(x, Y),
    "cv_glmnet": lambda x: ep.cv_glmnet(x, Y, foldid=FOLDS),
    "enpath": lambda x: ep.enpath(x, Y),
    "predict": lambda x: ep.glmnet(X, Y).predict(x),
}
FITTERS = [ep.glmnet, ep.cv_glmnet, ep.enpath]


def spoilt(array, value, at=(7, 1), dtype=None):
    result = np.array(array, dtype)
    result[at] = value
    return result


def with_dose(values):
    return FRAME.assign(dose=values)


def tampered(kind, part, at, value):
    matrix = sp.coo_array(X).asformat(kind)
    getattr(matrix, part)[at] = value
    return matrix


MASKED = np.ma.array(X, mask=spoilt(np.zeros(X.shape, bool), True))
WITH_NONE = spoilt(CLASSES, None, 7, object).tolist()
BY_POSITION, BY_NAME = "missing .* row 7, column 1", "missing .* row 7, column 'dose'"
TEXT = "column 'dose' .*model_matrix"
INVALID = "not a valid sparse matrix"
BAD_X = {
    "NaN": (spoilt(X, np.nan), BY_POSITION),
    "NaN, column-major": (np.asfortranarray(spoilt(X, np.nan)), BY_POSITION),
    "NaN in the first row": (spoilt(X, np.nan, (0, 0)), "row 0, column 0"),
    "None": (spoilt(X, None, dtype=object).tolist(), BY_POSITION),
    "masked": (MASKED, BY_POSITION),
    "list of masked rows": (list(MASKED), BY_POSITION),
    "sparse NaN": (sp.csr_array(spoilt(X, np.nan)), BY_POSITION),
    "infinity": (spoilt(X, -np.inf), "infinite .* row 7, column 1"),
    "all infinite": (spoilt(X, np.inf, np.s_[:, 1]), "infinite .* row 0, column 1"),
    "sparse infinity": (sp.csc_array(spoilt(X, np.inf)), "infinite .* row 7, column 1"),
    "pandas NA": (with_dose(pd.array(WITH_NONE, "Int64")), BY_NAME),
    "Arrow-backed null": (with_dose(pd.array(WITH_NONE, "int64[pyarrow]")), BY_NAME),
    "polars null": (pl.DataFrame({"a": Y, "dose": WITH_NONE, "c": Y}), BY_NAME),
    "Arrow null": (pa.table({"a": Y, "dose": WITH_NONE, "c": Y}), BY_NAME),
    "sparse column of NaN": (
        with_dose(pd.arrays.SparseArray(spoilt(Y, np.nan, 7))),
        "column 'dose' .* missing .* row 7",
    ),
    "text": (with_dose("low"), TEXT),
    "numbers as text": (with_dose(Y.astype(str)), TEXT),
    "categories": (with_dose(pd.Categorical(CLASSES)), TEXT),
    "dates": (with_dose(pd.Timestamp(0)), TEXT),
    "polars text": (pl.DataFrame({"a": Y, "dose": ["low"] * 30, "c": Y}), TEXT),
    "Arrow dictionary": (pa.table(with_dose(pd.Categorical(CLASSES))), TEXT),
    "Arrow-backed dictionary": (
        with_dose(pd.arrays.ArrowExtensionArray(pa.array(CLASSES).dictionary_encode())),
        TEXT,
    ),
    "text in a list": (spoilt(X, "n/a", dtype=object).tolist(), "'n/a' at row 7, column 1"),
    "array of text": (X.astype(str), "text.*model_matrix"),
    "complex": (X + 1j, "complex"),
    "huge integer": (spoilt(X, 10**400, dtype=object), "too large"),
    "ragged": ([[1, 2, 3], [1, 2]] * 15, "rectangular"),
    "three dimensions": (X[:, :, None], "two-dimensional"),
    "lazy": (pl.DataFrame(X).lazy(), "collect"),
    "row past the end": (tampered("csc", "indices", 3, 30), INVALID),
    "negative row": (tampered("csc", "indices", 3, -1), INVALID),
    "column past the end": (tampered("csr", "indices", 3, 10**9), INVALID),
    "pointer past the end": (tampered("csc", "indptr", -1, 10**9), INVALID),
    "pointers that fall": (tampered("csr", "indptr", 3, 10**9), INVALID),
    "pointers that end at 0": (tampered("csr", "indptr", -1, 0), INVALID),
    "coo row past the end": (tampered("coo", "row", 3, 10**9), INVALID),
    "bsr block past the end": (tampered("bsr", "indices", 3, 10**8), INVALID),
    "lil column past the end": (tampered("lil", "rows", 3, [0, 1, 10**9]), INVALID),
}


@pytest.mark.parametrize("taker", TAKERS_OF_X)
@pytest.mark.parametrize("case", BAD_X)
def test_bad_x(case, taker):
    x, message = BAD_X[case]
    with pytest.raises(TypeError if case == "lazy" else ValueError, match=message):
        TAKERS_OF_X[taker](x)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("storage", [np.array, sp.csc_array])
def test_missing_values_are_found_even_where_they_would_not_count(family, storage):
    x, y, options = problem(family)
    ignored = {"weights": spoilt(np.ones(60), 0, 7), "exclude": [1]}
    with pytest.raises(ValueError, match=BY_POSITION):
        ep.glmnet(storage(spoilt(x, np.nan)), y, **options, **ignored)
    with pytest.raises(ValueError, match=r"y has a missing .* 7"):
        ep.glmnet(storage(x), spoilt(y, np.nan, 7, float), **options, **ignored)


@pytest.mark.parametrize("fitter", FITTERS)
@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (X, spoilt(Y, np.inf, 7), "y has an infinite value at position 7"),
        (X, MASKED[:, 1], "y has a missing .* position 7"),
        (X, Y[1:], "y has length 29, but x has 30 rows"),
        (X, X, "y must be one column"),
        (X, np.full(30, 0.1), "y is constant"),
        (X, Y * 1e200, "y is too large"),
        (X, Y * 1e-160, "y is too small"),
        (X * 1e200, Y, "too large or too small"),
        (X * 1e-200, Y, "too large or too small"),
        (X, ["a", "b"] * 15, "y must hold numbers"),
        (X[:1], Y[:1], "at least 2 rows"),
        (X[:, :0], Y, "1 column"),
        (X[:, 0], Y, "reshape"),
        (np.ones((30, 3)), Y, "constant"),
        (FRAME, pd.Series(Y)[::-1], r"index of y differs from that of x at row 0 \(29 against 0"),
        (FRAME, pd.Series(Y, pd.array(spoilt(range(30), None, 7, object), "Int64")), "at row 7"),
    ],
)
def test_bad_data(fitter, x, y, message):
    with pytest.raises(ValueError, match=message):
        fitter(x, y)


@pytest.mark.parametrize("name", ["weights", "offset", "foldid"])
def test_row_labels_must_agree(name):
    swapped = {name: pd.Series(FOLDS, spoilt(range(30), [8, 7], [7, 8]))}
    with pytest.raises(ValueError, match=f"index of {name} differs from that of x at row 7"):
        ep.cv_glmnet(FRAME, Y, **swapped)
    with pytest.raises(
        ValueError, match=f"index of (y|{name}) differs from that of (y|{name}) at row 7"
    ):
        ep.cv_glmnet(X, pd.Series(Y), **swapped)


def survival(time=None, status=1):
    return np.column_stack(
        np.broadcast_arrays(np.arange(1.0, 31) if time is None else time, status)
    )


@pytest.mark.parametrize("fitter", [ep.glmnet, ep.cv_glmnet])
@pytest.mark.parametrize(
    ("family", "y", "message"),
    [
        ("binomial", np.ones(30), "only one class"),
        ("binomial", FOLDS, "two classes, but y has 3.*multinomial"),
        ("binomial", spoilt(np.zeros(30), 1, 7), "class 1.0 of y has 1 row"),
        ("binomial", WITH_NONE, "missing .* row 7"),
        ("binomial", spoilt(["a", "b"] * 15, np.nan, 7, object).tolist(), "missing .* row 7"),
        ("binomial", pd.Categorical(WITH_NONE), "missing .* row 7"),
        ("binomial", np.ma.array(CLASSES, mask=MASKED.mask[:, 1]), "missing .* row 7"),
        ("binomial", spoilt(np.ones((30, 2)), -1), "negative.* row 7, column 1"),
        ("binomial", np.zeros((30, 2)), "weight"),
        ("multinomial", pd.Categorical(FOLDS, [1, 2, 3, 4]), "class 4 .*unused categories"),
        ("multinomial", Y, "1 row"),
        ("poisson", spoilt(FOLDS, -1, 7), "negative.* position 7"),
        ("poisson", np.zeros(30), "constant"),
        ("mgaussian", np.ones((30, 2)), "constant"),
        ("cox", survival(status=0), "event"),
        ("cox", survival(spoilt(FOLDS, -1, 7)), "7"),
        ("cox", np.column_stack([spoilt(np.zeros(30), 8, 7), survival()]), "start.* 7"),
    ],
)
def test_impossible_responses(fitter, family, y, message):
    with pytest.raises(ValueError, match=message):
        fitter(X, y, family)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": spoilt(FOLDS, -1, 7)}, "weights must not be negative.* position 7"),
        ({"weights": np.zeros(30)}, "weights must have a positive"),
        ({"weights": np.full(30, 1e308)}, "finite sum"),
        ({"weights": FOLDS[:3]}, "weights has length 3"),
        ({"offset": Y[:15]}, "offset has length 15"),
        ({"alpha": 1.5}, "alpha must be between 0 and 1"),
        ({"alpha": np.nan}, "alpha"),
        ({"nlambda": 0}, "nlambda"),
        ({"nlambda": 2.5}, "whole number"),
        ({"lambda_": [1, -1]}, "lambda_ must not be negative"),
        ({"lambda_": []}, "lambda_"),
        ({"lambda_min_ratio": 1}, "lambda_min_ratio"),
        ({"thresh": 0}, "thresh"),
        ({"penalty_factor": [1, 1]}, "penalty_factor has length 2"),
        ({"penalty_factor": [0, 0, 0]}, "at least one must be positive"),
        ({"penalty_factor": {"weight": 0}}, "'weight', but x has no column"),
        ({"lower_limits": 1}, "lower_limits must be at most 0"),
        ({"exclude": [3]}, "from 0 to 2"),
        ({"exclude": [0, 1, 2]}, "excluded"),
        ({"family": "logistic"}, "'binomial'"),
        ({"foldid": CLASSES}, "at least 3 folds"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        ep.cv_glmnet(FRAME, Y, **arguments)


@pytest.mark.parametrize("arguments", [{"alpha": "1"}, {"standardize": "FALSE"}, {"control": 3}])
def test_arguments_of_the_wrong_type(arguments):
    with pytest.raises(TypeError, match=next(iter(arguments))):
        ep.glmnet(X, Y, **arguments)


@pytest.mark.parametrize(
    ("function", "theirs", "ours"),
    [
        (ep.glmnet, "lambda.min.ratio", "lambda_min_ratio"),
        (ep.glmnet, "lambda", "lambda_"),
        (ep.glmnet, "lam", "lambda_"),
        (ep.glmnet, "penalty.factor", "penalty_factor"),
        (ep.glmnet, "standardise", "standardize"),
        (ep.glmnet, "weight", "weights"),
        (ep.glmnet, "sample_weight", "weights"),
        (ep.glmnet, "l1_ratio", "alpha"),
        (ep.glmnet, "tol", "thresh"),
        (ep.cv_glmnet, "nfold", "nfolds"),
        (ep.cv_glmnet, "type.measure", "type_measure"),
        (ep.cv_glmnet, "lambda.min.ratio", "lambda_min_ratio"),
        (ep.enpath, "lambda", "lambda_"),
        (ep.enpath, "nlambda", "nlam"),
        (ep.enpath, "lambda.min.ratio", "lmr"),
        (ep.enpath, "foldid", "fold"),
        (ep.enpath, "family", "fam"),
        (ep.glmnet(X, Y).predict, "newdata", "newx"),
        (ep.glmnet(X, Y).predict, "new.offset", "newoffset"),
        (ep.glmnet(X, Y).coef, "lambda_", "s"),
    ],
)
def test_other_spellings_get_a_suggestion(function, theirs, ours):
    data = (X, Y) if function in FITTERS else ()
    with pytest.raises(TypeError, match=f"no argument '{theirs}'; did you mean '{ours}'"):
        function(*data, **{theirs: 1})
