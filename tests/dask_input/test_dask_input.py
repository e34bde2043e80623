import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import workers
from dask_cases import FOLDID, ROWS, assert_close, assert_same_cv, assert_same_fit, data, lazy

import enpath_py as ep
from enpath_py._exchange.bridge.values import call, from_r_value
from enpath_py._fitting.dask import tasks

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")


def assert_as_in_memory(x, y, **options):
    assert_same_fit(ep.glmnet(lazy(x), lazy(y), **options), ep.glmnet(x, y, **options))
    options["foldid"] = np.arange(len(x)) % 5 + 1
    assert_same_cv(ep.cv_glmnet(lazy(x), y, **options), ep.cv_glmnet(x, y, **options))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"alpha": 0.3, "standardize": False},
        {"intercept": False},
        {"weights": np.arange(ROWS) % 7, "offset": np.sin(np.arange(ROWS))},
        {"weights": np.arange(ROWS) > 400},
        {"penalty_factor": [0, 1, 2, 1, 1, 1, 1], "lower_limits": -0.2, "exclude": [4]},
        {"type_gaussian": "naive", "lambda_": [0.5, 0.1, 0]},
        {"relax": True, "nlambda": 15},
    ],
    ids=lambda options: "-".join(options),
)
def test_options_give_the_fit_in_memory(options):
    assert_as_in_memory(*data(), **options)


@pytest.mark.parametrize("shape", [(20, 40), (44, 40), (50, 40), (230, 40), (30, 1)])
def test_the_rows_of_the_data_decide_the_last_lambda(shape):
    x, y = data(shape[0], 40)
    assert_as_in_memory(x[:, : shape[1]], y, nlambda=30)


def test_a_block_is_read_in_slabs(monkeypatch):
    monkeypatch.setattr(tasks, "_SLAB_ENTRIES", 1)
    assert_as_in_memory(*data())


@pytest.mark.parametrize(("mean", "scale"), [(1e6, 1), (1e11, 1), (0, 1e100), (0, 1e-100)])
def test_large_means_and_scales_cost_no_digits(mean, scale):
    x, y = data()
    x[:, 0] = mean + scale * x[:, 0]
    centred = x.copy()
    centred[:, 0] -= mean
    cv, expected = (ep.cv_glmnet(each, y, foldid=FOLDID) for each in (lazy(x), centred))
    assert cv.glmnet_fit.npasses == expected.glmnet_fit.npasses
    assert_close(cv.cvm, expected.cvm)
    assert_close(cv.coef().iloc[1:], expected.coef().iloc[1:])
    assert_close(cv.coef().iloc[0], expected.coef().iloc[0] - mean * expected.coef().iloc[1])


@pytest.mark.parametrize("options", [{}, {"intercept": False, "standardize": False}])
def test_constant_columns_are_found_exactly(options):
    x, y = data()
    weights = np.arange(ROWS) % 11 / 3
    x[:, 3] = 0.1
    x[:, 4] = np.where(FOLDID == 2, x[:, 0], 0.7)  # constant when fold 2 is left out
    x[:, 5] = np.where(weights == 0, x[:, 5], 0.3)  # constant where it counts
    x[:, 6] = np.arange(ROWS) == 18
    assert_as_in_memory(x, y, weights=weights, **options)
    assert not ep.glmnet(lazy(x), y, weights=weights, **options).beta.toarray()[3].any()


def test_a_nearly_perfect_fit_keeps_its_errors():
    x, y = data()
    y = x[:, 0] - x[:, 1] + 1e-5 * np.sin(y)
    options = {"lambda_": [1e-5, 1e-6, 0], "thresh": 1e-22, "foldid": FOLDID}
    assert_close(ep.cv_glmnet(lazy(x), y, **options).cvm, ep.cv_glmnet(x, y, **options).cvm)


def test_collinear_columns_give_the_same_ridge():
    x, y = data()
    x[:, 4:] = np.eye(3)[np.arange(ROWS) % 3]
    assert_as_in_memory(x, y, alpha=0)


@pytest.mark.parametrize(
    "form",
    [
        lambda x: da.from_array(x, (400, 3)),
        lambda x: da.from_array(x.astype("f4"), ((0, 1, 500, 0, 399), 7)),
        lambda x: lazy(x.astype(int)),
        lambda x: lazy(x).map_blocks(sp.csr_matrix),
        lambda x: lazy(np.vstack([x, x]))[lazy(np.arange(2 * ROWS) >= ROWS)],
    ],
    ids=["tiles", "empty-blocks", "integers", "sparse", "unknown-sizes"],
)
def test_blocks_of_any_form_line_up(form):
    x, y = data()
    x = np.round(4 * x)
    rows = {"weights": 1 + np.cos(y), "offset": np.sin(y), "foldid": FOLDID}
    cut = {name: lazy(value, 100 + 90 * at) for at, (name, value) in enumerate(rows.items())}
    assert_same_cv(ep.cv_glmnet(form(x), lazy(y[:, None], 77), **cut), ep.cv_glmnet(x, y, **rows))


def frame():
    x, y = data()
    table = pd.DataFrame(x, columns=list("abcdefg")).assign(y=y, g=lambda each: each.g > 0)
    return table.assign(
        f=pd.array(FOLDID**2 % 7 + (y > 3), "Int64"), site=np.array(list("vWxyz"))[FOLDID - 1]
    )


def test_a_filtered_frame_keeps_its_names_and_labels():
    def fit(table):
        table = table[table.a > -1]
        options = {"foldid": table.site, "penalty_factor": {"c": 0}, "type_measure": "deviance"}
        return ep.cv_glmnet(table[list("abcdefg")], table.y, **options)

    cv, expected = fit(dd.from_pandas(frame(), npartitions=6)), fit(frame())
    assert_same_cv(cv, expected)
    assert_close(cv.predict(frame().iloc[:5, ::-1]), expected.predict(frame().iloc[:5]))


def test_files_are_read_whatever_their_columns_are_called(tmp_path):
    table = frame().rename(columns={"a": "chunks"})
    dd.from_pandas(table, npartitions=4).to_csv(tmp_path / "part-*.csv", index=False)
    read, names = dd.read_csv(tmp_path / "part-*.csv"), ["chunks", "b", "c"]
    expected = ep.cv_glmnet(table[names], table.y, seed=1)
    for y in (read.y, read[["y"]], table.y.to_numpy()):
        assert_same_cv(ep.cv_glmnet(read[names], y, seed=1), expected)


def test_default_folds_come_from_the_stream():
    x, y = data()
    results = []
    for each in (lazy(x), x):
        ep.r.set_seed(3)
        results.append((ep.cv_glmnet(each, y), ep.r.runif(1)))
    assert_same_cv(results[0][0], results[1][0])
    assert results[0][1] == results[1][1]
    found, expected = (ep.cv_alpha(each, y, alphas=[0.2, 1], seed=1) for each in (lazy(x), x))
    assert_same_cv(found[0.2], expected[0.2])


def test_the_result_is_an_ordinary_fit(tmp_path):
    x, y = data()
    weights = np.arange(ROWS) % 3
    ep.glmnet(lazy(x), lazy(y), weights=lazy(weights)).save(tmp_path / "fit")
    found, expected = (
        fit.coef(0.0123, exact=True, x=x, y=y, weights=weights)
        for fit in (ep.load(tmp_path / "fit"), ep.glmnet(x, y, weights=weights))
    )
    assert_close(found, expected)


def test_each_block_is_computed_once_and_left_unchanged():
    x, y = data()
    x.flags.writeable = False
    seen = []
    watched = lazy(x).map_blocks(lambda block: seen.append(len(block)) or block, meta=x[:0])
    ep.cv_glmnet(watched, watched[:, 0] + lazy(y), weights=watched[:, 1] ** 2)
    assert sorted(seen) == sorted(watched.chunks[0])


def never_computed(shape=(ROWS, 7)):
    return da.from_delayed(dask.delayed(pytest.fail)("x was computed"), shape, float)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "cox"}, "family='cox' needs the data in memory"),
        ({"family": "mgaussian"}, "needs the data in memory"),
        ({"exclude": lambda x: []}, "exclude as a function"),
        ({"alpha": 2}, "alpha must be"),
        ({"strata": FOLDID}, "strata is only for"),
        ({"weights": np.ones(5)}, "weights has length 5, but x has 900 rows"),
        ({"offset": da.ones(5)}, "offset has length 5, but x has 900 rows"),
    ],
)
def test_refusals_come_before_any_data_is_read(options, message):
    with pytest.raises(ValueError, match=message):
        ep.cv_glmnet(never_computed(), data()[1], **options)


def test_moments_too_large_for_memory_are_refused():
    with pytest.raises(ValueError, match="limit for Dask data is 2 GiB"):
        ep.glmnet(never_computed((10**6, 10**5)), da.ones(10**6))


def test_nothing_else_computes_dask_data():
    x, y = data()
    for use in (
        lambda: ep.repeat_cv(never_computed(), y),
        lambda: ep.glmnet(x, y).coef(0.0123, exact=True, x=never_computed(), y=y),
        lambda: ep.assess_glmnet(ep.glmnet(x, y), never_computed(), y),
        lambda: ep.enpath(never_computed(), y),
    ):
        with pytest.raises(TypeError, match=r"x is Dask data.*in memory"):
            use()


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("c", np.nan, "x has a missing value .* at row 712, column 'c'"),
        ("f", pd.NA, "x has a missing value .* at row 712, column 'f'"),
        ("c", np.inf, "x has an infinite value at row 712, column 'c'"),
        ("y", np.nan, "y has a missing value .* at position 712"),
        ("w", -1, "weights must not be negative, but is -1 at position 712"),
        ("site", None, "from row 600, foldid has a missing value .* at row 112"),
    ],
)
def test_bad_entries_are_named(column, value, message):
    table = frame().assign(w=1)
    table.loc[712, column] = value
    table = dd.from_pandas(table, npartitions=3)
    with pytest.raises(ValueError, match=message):
        ep.cv_glmnet(table[list("abcdefg")], table.y, weights=table.w, foldid=table.site)


def test_other_bad_data_is_named():
    table, (x, y) = dd.from_pandas(frame(), npartitions=3), data()
    with pytest.raises(ValueError, match="column 'site' of x must hold numbers"):
        ep.glmnet(table, table.y)
    with pytest.raises(ValueError, match="the index of y differs from that of x"):
        ep.glmnet(table[["a", "b"]], frame().y[::-1])
    with pytest.raises(ValueError, match="y is constant"):
        ep.glmnet(lazy(x), np.full(ROWS, 0.1))
    with pytest.raises(ValueError, match="weights must have a positive"):
        ep.glmnet(lazy(x), y, weights=0 * y)
    with pytest.raises(ValueError, match="too large or too small"):
        ep.glmnet(lazy(x) * 1e-170, y)
    with pytest.raises(ValueError, match="another number of rows than was declared"):
        ep.glmnet(lazy(x).map_blocks(lambda block: block[1:]), y)


def test_a_cluster_gives_the_same_bits_even_if_a_worker_dies(tmp_path):
    x, y = data()
    kill = workers.KillOnce(tmp_path)
    fragile = lazy(x).map_blocks(lambda block: kill(block) or block, meta=x[:0])
    here = ep.cv_glmnet(lazy(x), y, seed=1)
    table = frame().assign(key=np.arange(ROWS) % 50)
    with workers.local_cluster() as client, dask.config.set(scheduler=client):
        there = ep.cv_glmnet(fragile, lazy(y), seed=1, executor=client)
        shuffled = dd.from_pandas(table, npartitions=5).shuffle("key", ignore_index=True)
        fit = ep.glmnet(shuffled[["a", "b"]], shuffled.y)
    assert kill.flag.exists()
    assert there.to_frame().equals(here.to_frame())
    assert there.coef().equals(here.coef())
    assert_same_fit(fit, ep.glmnet(table[["a", "b"]], table.y))


@pytest.mark.live
def test_compare_does_not_compute_dask_data():
    with pytest.raises(TypeError, match="x is Dask data"):
        ep.compare(never_computed(), data()[1])


@pytest.mark.live
def test_r_agrees():
    x, y = data(3000, 12)
    x[:, 1] += 1e6
    x[:, 5] = 2.5
    rows = {"weights": 1 + np.cos(y), "offset": np.sin(y), "alpha": 0.7}
    theirs = from_r_value(call("function(...) { set.seed(8); cv.glmnet(...) }", x, y, **rows))
    cv = ep.cv_glmnet(lazy(x), lazy(y), seed=8, **rows)
    fit, path = cv.glmnet_fit, theirs["glmnet.fit"]
    assert (fit.npasses, fit.nobs) == (path["npasses"][0], path["nobs"][0])
    assert_close(fit.beta.toarray(), path["beta"].toarray())
    assert_close(fit.a0, path["a0"])
    assert_close([fit.nulldev], path["nulldev"])
    for name in ("cvm", "cvsd", "lambda.min", "lambda.1se"):
        assert_close(np.atleast_1d(getattr(cv, name.replace(".", "_"))), theirs[name])
