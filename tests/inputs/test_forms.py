"""Data as people hold it gives the result of a clean float64 array, and is not changed."""

import copy
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from every_family import FAMILIES, assert_close, assert_same_path, coefficients, problem

import enpath_py as ep

RNG = np.random.default_rng(3)
X = (RNG.random((48, 4)) < 0.5).astype(float)  # every dtype holds these exactly
Y = X @ [3, -2, 1, 0] + RNG.integers(2, 6, 48)
EVENT = (Y + RNG.normal(size=48) > 4.5).astype(float)
WEIGHTS = RNG.integers(1, 4, 48).astype(float)
FOLDS = np.arange(48.0) % 4 + 1
NAMES = list("abcd")


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape)


def field_of_records(array):
    records = np.zeros(array.shape, [("value", "f8"), ("tag", "i4")])
    records["value"] = array
    return records["value"]


def frame(array):
    return pd.DataFrame(array, columns=NAMES)


def scrambled(array, kind, index_type):
    """Each entry is split in two, with a stored zero too, and nothing is in order."""
    whole = kind(array)
    parts = [
        RNG.permutation(np.repeat(row, 3)) for row in np.split(whole.indices, whole.indptr[1:-1])
    ]
    values = np.zeros(3 * whole.nnz)
    for start, row in zip(3 * whole.indptr, parts, strict=False):
        values[start + np.argsort(row, kind="stable")] = np.tile([1.5, 0, -0.5], len(row) // 3)
    result = kind((values, np.concatenate(parts), 3 * whole.indptr), shape=array.shape)
    result.indices, result.indptr = (
        result.indices.astype(index_type),
        result.indptr.astype(index_type),
    )
    return result


def stale_flags(array):
    result = scrambled(array, sp.csc_array, np.int32)
    result.has_canonical_format = True
    return result


ANY_SHAPE = {
    "list": np.ndarray.tolist,
    "tuple": lambda a: tuple(a),
    **{
        dtype: lambda a, dtype=dtype: a.astype(dtype)
        for dtype in ("i1", "u8", "f2", "f4", "longdouble", ">f8", ">i4", "O")
    },
    "decimal": np.frompyfunc(Decimal, 1, 1),
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 3, axis=-1)[..., ::3],
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "read-only": read_only,
    "unaligned": unaligned,
    "field of records": field_of_records,
    "nothing masked": lambda a: np.ma.array(a, mask=False),
}
MATRICES = {
    **ANY_SHAPE,
    "bool": lambda a: a.astype(bool),
    "np.matrix": lambda a: a.view(np.matrix),
    "records": lambda a: np.rec.fromarrays(a.T, names=NAMES),
    "structured": lambda a: np.array([*map(tuple, a)], [(name, ">i4") for name in NAMES]),
    **{
        f"pandas {dtype}": lambda a, dtype=dtype: frame(a).astype(dtype)
        for dtype in ("f8", "Int64", "Float32", "boolean", "double[pyarrow]", "bool[pyarrow]", "O")
    },
    "pandas mixed": lambda a: frame(a).astype({"a": bool, "b": "Int8", "c": "f4"}),
    "pandas sparse": lambda a: frame(a).astype(pd.SparseDtype(float, 0)),
    "pandas partly sparse": lambda a: frame(a).astype({"b": pd.SparseDtype(int, 1)}),
    "polars": lambda a: pl.DataFrame(a, NAMES).cast({"a": pl.Boolean, "b": pl.Int8}),
    "arrow": lambda a: pa.table(frame(a)),
    "arrow with a stored index": lambda a: pa.table(frame(a).set_axis(RNG.permutation(len(a)))),
    **{
        kind: lambda a, kind=kind: sp.coo_array(a).asformat(kind)
        for kind in ("csc", "csr", "coo", "lil", "dok", "bsr", "dia")
    },
    "csr_matrix of bool": lambda a: sp.csr_matrix(a.astype(bool)),
    "scrambled csc": lambda a: scrambled(a, sp.csc_array, np.int32),
    "scrambled csc, 64-bit": lambda a: scrambled(a, sp.csc_matrix, np.int64),
    "scrambled csr, 64-bit": lambda a: scrambled(a, sp.csr_array, np.int64),
    "scrambled coo": lambda a: scrambled(a, sp.csr_array, np.int64).tocoo(),
    "stale flags": stale_flags,
}
VECTORS = {
    **ANY_SHAPE,
    "column": lambda a: a[:, None],
    "nested list": lambda a: a[:, None].tolist(),
    "sparse column": lambda a: sp.csc_array(a[:, None]),
    "Series": pd.Series,
    "Index": pd.Index,
    "DataFrame": pd.DataFrame,
    "nullable": lambda a: pd.Series(a, dtype="Int64"),
    "pandas array": lambda a: pd.array(a, dtype="Float64"),
    "Arrow-backed": lambda a: pd.Series(a, dtype="double[pyarrow]"),
    "polars": pl.Series,
    "polars frame": lambda a: pl.DataFrame({"y": a}),
    "arrow": pa.array,
    "arrow chunks": lambda a: pa.chunked_array([a[:7], a[7:]]),
}


def contents(value):
    """Everything that a caller could see change."""
    if sp.issparse(value) and value.format in ("csc", "csr"):
        return [(a.dtype, a.tobytes()) for a in (value.data, value.indices, value.indptr)]
    if sp.issparse(value) and value.format == "coo":
        return [(a.dtype, a.tobytes()) for a in (value.data, value.row, value.col)]
    return (
        value.toarray().tobytes() if sp.issparse(value) else pickle.dumps(np.array(value).tolist())
    )


def results(x, y, event, weights, offset, folds):
    fit = ep.glmnet(x, y, weights=weights, offset=offset, nlambda=8)
    cv = ep.cv_glmnet(x, event, "binomial", foldid=folds, nlambda=8, lambda_min_ratio=0.05)
    strict = ep.enpath(x, y, fold=folds, nlam=8)
    predicted = fit.predict(x, newoffset=offset), cv.predict(x, "lambda.min", "response")
    return [fit.lambda_, coefficients(fit), cv.cvm, strict.beta, strict.cvm, *predicted]


CLEAN = (X, Y, EVENT, WEIGHTS, WEIGHTS[::-1].copy(), FOLDS)


def check(*given):
    before = [contents(value) for value in given]
    for found, wanted in zip(results(*given), results(*CLEAN), strict=True):
        assert_close(found, wanted, 1e-12)
    assert [contents(value) for value in given] == before


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("form", MATRICES)
def test_forms_of_x(form):
    check(MATRICES[form](X), *CLEAN[1:])


@pytest.mark.parametrize("form", VECTORS)
def test_forms_of_y_weights_offset_and_folds(form):
    check(X, *map(VECTORS[form], CLEAN[1:]))


@pytest.mark.parametrize("order", "CF")
def test_memory_mapped_files(tmp_path, order):
    for at, array in enumerate(CLEAN):
        np.save(tmp_path / f"{at}.npy", np.asarray(array, order=order))
    check(*(np.load(tmp_path / f"{at}.npy", mmap_mode="r") for at in range(len(CLEAN))))


def test_repeated_sparse_entries_do_not_overflow_their_dtype():
    rows, columns = np.tile(np.nonzero(X), 2)
    for value, total in [(np.int8(100), 200), (True, 1)]:
        twice = sp.coo_array((np.full(len(rows), value), (rows, columns)), shape=X.shape)
        assert_same_path(ep.glmnet(twice, Y), ep.glmnet(total * X, Y))


@pytest.mark.filterwarnings("ignore::enpath_py.ConvergenceWarning")
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("storage", [np.array, np.asfortranarray, sp.csc_array])
def test_no_argument_is_changed_or_kept(family, storage):
    x, y, options = problem(family)
    channels = {"multinomial": 3, "grouped": 3, "mgaussian": 2}.get(family, 1)
    arrays = {
        "x": storage(x),
        "y": y,
        "weights": np.linspace(1, 2, 60),
        "offset": np.asfortranarray(x[:, :channels] / 10),
        "lambda_": np.array([0.05, 0.2, 0.1]),
        "penalty_factor": np.array([2, 1, -1, np.inf, 1]),
        "lower_limits": np.array([-0.3, -0.3, -np.inf, -1, -1]),
        "foldid": np.arange(60) % 3,
    }
    before = copy.deepcopy(arrays)
    cv = ep.cv_glmnet(**arrays, **options, keep=True)
    assert all(contents(arrays[name]) == contents(before[name]) for name in arrays)
    saved = pickle.dumps(cv)
    for name, array in arrays.items():
        (array.data if name == "x" and sp.issparse(array) else array)[...] = 0
    assert pickle.dumps(cv) == saved


WORDS = np.array(["no", "yes"])[EVENT.astype(int)]
BACKWARDS = pd.Categorical(np.array(["z", "a"])[EVENT.astype(int)], ["z", "a"])
IN_ORDER_OF_APPEARANCE = pa.DictionaryArray.from_arrays(
    1 - EVENT.astype(int), ["yes", "no", "unused"]
)
LABELS = {
    "bool": (EVENT == 1, [False, True]),
    "nullable bool": (pd.Series(EVENT == 1, dtype="boolean"), [False, True]),
    "signs": (2 * EVENT - 1, [-1, 1]),
    "text": (WORDS, ["no", "yes"]),
    "list of text": (WORDS.tolist(), ["no", "yes"]),
    "Arrow-backed text": (pd.Series(WORDS, dtype="string[pyarrow]"), ["no", "yes"]),
    "polars text": (pl.Series(WORDS), ["no", "yes"]),
    "mixed case, as R sorts it": (np.where(EVENT, "Yes", "no"), ["no", "Yes"]),
    "Chinese": (np.where(EVENT, "是", "否"), ["否", "是"]),
    "Categorical": (BACKWARDS, ["z", "a"]),
    "Series of categories": (pd.Series(BACKWARDS), ["z", "a"]),
    "polars Enum": (pl.Series(list(BACKWARDS), dtype=pl.Enum(["z", "a"])), ["z", "a"]),
    "ordered Arrow dictionary": (pa.array(BACKWARDS.as_ordered()), ["z", "a"]),
    "Arrow dictionary": (IN_ORDER_OF_APPEARANCE, ["no", "yes"]),
    "Arrow table of a dictionary": (pa.table({"y": IN_ORDER_OF_APPEARANCE}), ["no", "yes"]),
    "Arrow-backed dictionary": (
        pd.Series(pd.arrays.ArrowExtensionArray(IN_ORDER_OF_APPEARANCE)),
        ["no", "yes"],
    ),
    "counts": (pd.DataFrame({"miss": 1 - EVENT, "hit": EVENT}), ["miss", "hit"]),
}


@pytest.mark.parametrize("form", LABELS)
def test_class_labels(form):
    y, classes = LABELS[form]
    fit, clean = ep.glmnet(X, y, "binomial"), ep.glmnet(X, EVENT, "binomial")
    assert_same_path(fit, clean, 1e-12)
    assert fit.classnames == classes
    wanted = [classes[int(each)] for each in clean.predict(X, 0.01, "class")]
    assert fit.predict(X, 0.01, "class").tolist() == wanted


@pytest.mark.parametrize(
    "labels", [list("abcd"), list("春夏秋冬"), pd.date_range("2020", periods=4), [-5, 0, 7, 9.5]]
)
def test_any_labels_name_the_folds(labels):
    cv = ep.cv_glmnet(X, Y, foldid=pd.Series(list(labels) * 12))
    assert_close(cv.cvm, ep.cv_glmnet(X, Y, foldid=FOLDS).cvm, 1e-12)


@pytest.mark.parametrize("dtype", ["Int64", "int64[pyarrow]", "float64", "O"])
def test_equal_row_labels_of_another_dtype_agree(dtype):
    y = pd.Series(Y, pd.Index(range(48), dtype=dtype))
    assert_same_path(ep.glmnet(frame(X), y), ep.glmnet(X, Y))
