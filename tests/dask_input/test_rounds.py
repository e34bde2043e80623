import _thread
import signal
import threading
import time
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import workers
from dask_cases import FOLDID, ROWS, assert_close, assert_same_cv, assert_same_fit, data, lazy

import enpath_py as ep
from enpath_py._fitting.dask import holding, lockstep, questions, spread, summaries

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")

FAMILIES = {
    "binomial": {"family": "binomial"},
    "poisson": {"family": "poisson"},
    "multinomial": {"family": "multinomial"},
    "grouped": {"family": "multinomial", "type_multinomial": "grouped"},
    "probit": {"family": ep.families.binomial("probit")},
    "gamma": {"family": ep.families.Gamma("log")},
}
SHORT = {"nlambda": 6, "lambda_min_ratio": 0.05}
WEIGHTS = np.arange(ROWS) % 7 / 3


@pytest.fixture(autouse=True)
def several_tasks_and_tiles(monkeypatch):
    monkeypatch.setattr(holding, "_LEAST_TASK_ENTRIES", 3000)
    monkeypatch.setattr(questions, "_TILE_ENTRIES", 2100)
    with dask.config.set(scheduler="synchronous"):
        yield


def case(name, columns=7):
    x, y = data(columns=columns)
    if name in ("binomial", "probit"):
        y = y > 3
    elif name in ("multinomial", "grouped"):
        y = np.array(["low", "mid", "high"])[np.digitize(y, [2.5, 3.5])]
    elif name != "gaussian":
        y = np.exp(y / 3) if name == "gamma" else np.floor(np.exp(y / 3))
    return x, y, FAMILIES.get(name, {}) | SHORT


def offset_for(name):
    wave = np.sin(np.arange(3 * ROWS)).reshape(ROWS, 3) / 4
    return wave if name in ("multinomial", "grouped") else wave[:, 0]


def assert_cv_as_in_memory(x, y, **options):
    options.setdefault("foldid", FOLDID % 3)
    cv, expected = ep.cv_glmnet(lazy(x), lazy(y, 200), **options), ep.cv_glmnet(x, y, **options)
    assert_same_cv(cv, expected)
    return cv, expected


@pytest.mark.parametrize("name", FAMILIES)
def test_weights_offsets_and_a_large_mean_give_the_fit_in_memory(name):
    x, y, options = case(name)
    x[:, 1] += 1e6
    x[:, 3] = 0.1
    x[:, 4] = np.where(FOLDID % 3 == 2, x[:, 0], 0.7)  # constant when that fold is left out
    x[:, 5] = np.where(WEIGHTS == 0, x[:, 5], 0.3)  # constant where it counts
    assert_cv_as_in_memory(x, y, weights=WEIGHTS, offset=offset_for(name), **options)


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize(
    "options",
    [
        {"alpha": 0.3, "standardize": False, "intercept": False},
        {"penalty_factor": [1, 1, 0, 0, 1, 2, 1], "exclude": [4]},
        {"lower_limits": -0.2, "reference": "4.1-1"},
        {"lambda_": [0.05, 0.01], "reference": "4.0-2", "weights": WEIGHTS},
    ],
    ids=lambda options: "-".join(options),
)
def test_options_give_the_fit_in_memory(name, options):
    x, y, usual = case(name)
    options = usual | options
    assert_same_fit(ep.glmnet(lazy(x), y, **options), ep.glmnet(x, y, **options))


def test_relaxed_fits_and_alphas(monkeypatch):
    monkeypatch.setattr(lockstep, "MOST_AT_ONCE", 5)
    x, y, options = case("binomial")
    assert_cv_as_in_memory(x, y, relax=True, type_logistic="modified.Newton", **options)
    options |= {"alphas": [0, 1], "seed": 1, "nfolds": 3}
    found, expected = (ep.cv_alpha(each, y, **options) for each in (lazy(x), x))
    for alpha in (0, 1):
        assert_same_cv(found[alpha], expected[alpha])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("binomial", {"type_measure": "auc", "weights": WEIGHTS}),
        ("binomial", {"type_measure": "auc", "reference": "2.0-16", "seed": 1, "keep": True}),
        ("binomial", {"type_measure": "class", "grouped": False}),
        ("multinomial", {"type_measure": "mae", "keep": True}),
        ("gaussian", {"type_measure": "mae", "weights": WEIGHTS, "relax": True}),
        ("gaussian", {"grouped": False, "keep": True, "offset": offset_for("gaussian")}),
        ("gaussian", {"reference": "2.0-5", "offset": offset_for("gaussian")}),
    ],
)
def test_every_measure_is_that_in_memory(name, options, monkeypatch):
    monkeypatch.setattr(spread, "_GATHERED_ENTRIES", 3 * ROWS)
    x, y, usual = case(name)
    cv, expected = assert_cv_as_in_memory(x, y, **usual, **options)
    if "keep" in options:
        assert_close(cv.fit_preval, expected.fit_preval)


def test_classes_that_x_separates():
    """The family then holds its odds within limits, by a rule that depends on the steps before."""
    x, y, options = case("multinomial")
    x, y = x[:120, :3], y[:120]
    x[:, 2] += 9 * (y == "low")
    options["lambda_min_ratio"] = 1e-4
    assert_same_fit(ep.glmnet(lazy(x), y, **options), ep.glmnet(x, y, **options))


def test_products_too_large_for_memory_are_refused(monkeypatch):
    monkeypatch.setattr(holding, "MOST_ENTRIES", 100)
    x, y, options = case("binomial")
    with pytest.raises(ValueError, match="cross products of up to 7 variables in 11 fit"):
        ep.cv_glmnet(lazy(x), y, **options)


def test_leaving_one_out():
    x, y = data(24)
    with pytest.warns(UserWarning, match="grouped=False is enforced"):
        assert_cv_as_in_memory(x, y, foldid=np.arange(24), **SHORT)


def test_a_frame_with_labels_and_counts():
    x, y, options = case("multinomial")
    table = pd.DataFrame(x, columns=list("abcdefg")).assign(y=y, fold=FOLDID, no=1, yes=FOLDID % 3)
    table["g"] = table.g > 0

    def fit(table, y, **changes):
        table = table[table.a > -1]
        return ep.cv_glmnet(table[list("abcg")], table[y], foldid=table.fold, **options | changes)

    frame = dd.from_pandas(table, npartitions=6)
    assert_same_cv(fit(frame, "y"), fit(table, "y"))
    assert_same_cv(*(fit(each, ["no", "yes"], family="binomial") for each in (frame, table)))
    with pytest.raises(ValueError, match="the index of y differs from that of x"):
        ep.glmnet(frame[["a", "b"]], table.y[::-1], **options)


@pytest.mark.parametrize(
    "form",
    [
        lambda x: lazy(x).rechunk((400, 3)),
        lambda x: lazy(x.astype("i1")).rechunk(((0, 1, 500, 0, 399), 7)),
        lambda x: lazy(x).map_blocks(sp.csr_matrix),
    ],
    ids=["tiles", "empty-blocks", "sparse"],
)
def test_blocks_of_any_form(form):
    x, y, options = case("binomial")
    x = np.round(4 * x)
    assert_same_fit(ep.glmnet(form(x), lazy(y, 77), **options), ep.glmnet(x, y, **options))


def test_there_is_about_a_round_for_each_newton_step_of_the_slowest_fold(monkeypatch):
    steps, terms = Counter(), summaries.Sums.terms

    def counted(self, at):
        steps[self] += 1
        return terms(self, at)

    monkeypatch.setattr(summaries.Sums, "terms", counted)
    x, y, options = case("binomial", columns=40)
    options["nlambda"] = 20
    cv, _ = assert_cv_as_in_memory(x, y, **options)
    assert len(steps) == 4
    assert max(steps.values()) < cv.glmnet_fit.rounds <= max(steps.values()) + 4
    assert ep.glmnet(x, y, **options).rounds is None


def test_data_that_fits_is_read_once_and_other_data_must_not_change(monkeypatch):
    x, y, options = case("binomial")
    reads = []

    def read(block):
        reads.append(len(block))
        return block if len(reads) < 20 else block[::-1]

    fickle = lazy(x).map_blocks(read, meta=x[:0], name="fickle")
    expected = ep.glmnet(x, y, **options)
    assert_same_fit(ep.glmnet(fickle, y, **options), expected)
    assert len(reads) == fickle.numblocks[0]
    monkeypatch.setattr(holding, "_memory", lambda client: 0)
    assert_same_fit(ep.glmnet(lazy(x), y, **options), expected)
    with pytest.raises(ValueError, match="x has changed since it was first read"):
        ep.glmnet(fickle, y, **options)


def test_errors_name_their_cause_and_leave_no_thread():
    x, y, options = case("binomial")
    threads = threading.active_count()
    with pytest.raises(ValueError, match="with fold 2 left out, class True of y has 0 row"):
        ep.cv_glmnet(lazy(x), y & (FOLDID == 2), foldid=FOLDID, **options)
    x[712, 2] = np.nan
    with pytest.raises(ValueError, match=r"x has a missing value .* at row 712, column 2"):
        ep.glmnet(lazy(x), y, **options)
    assert threading.active_count() == threads


def test_a_bar_counts_the_points(capsys):
    x, y, options = case("binomial")
    ep.cv_glmnet(lazy(x), y, progress=True, **options)
    assert "/6" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["binomial", "multinomial"])
def test_predictions_are_lazy(name):
    x, y, options = case(name)
    table, offset = pd.DataFrame(x, np.arange(ROWS) * 2, list("abcdefg")), offset_for(name)
    frame = dd.from_pandas(table.iloc[:, ::-1], npartitions=3)
    fit, with_offset = (ep.glmnet(table, y, offset=each, **options) for each in (None, offset))
    unread = lazy(x).map_blocks(lambda block: pytest.fail("x was computed"), meta=x[:0])
    assert fit.predict(unread).shape == fit.predict(x).shape
    for each, rows in [(fit, {}), (with_offset, {"newoffset": offset})]:
        for s, kind in [(None, "link"), (0.02, "response"), (0.02, "class")]:
            expected = each.predict(x, s, kind, **rows)
            np.testing.assert_array_equal(each.predict(lazy(x), s, kind, **rows), expected)
            if expected.ndim < 3:
                found = each.predict(frame, s, kind, **rows).compute()
                np.testing.assert_array_equal(found, expected)
                assert found.index.equals(table.index)
    found = with_offset.predict(lazy(x)[lazy(x[:, 0] < 99)], newoffset=lazy(offset, 77))
    np.testing.assert_array_equal(found, with_offset.predict(x, newoffset=offset))
    np.testing.assert_array_equal(
        fit.predict(lazy(x)[lazy(x[:, 0] > 0)]), fit.predict(x[x[:, 0] > 0])
    )
    with pytest.raises(ValueError, match="lacks columns"):
        fit.predict(frame[["a", "b"]])


def test_a_killed_worker_changes_nothing_and_ctrl_c_leaves_nothing(tmp_path, monkeypatch):
    x, y, options = case("binomial")
    options |= {"foldid": FOLDID, "nlambda": 4}
    answer, kill = holding.HeldData.answer, workers.KillOnce(tmp_path)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it

    def at_round_three(action):
        def disturbed(self, asked):
            if self.rounds == 3:
                action()
            return answer(self, asked)

        monkeypatch.setattr(holding.HeldData, "answer", disturbed)

    def keys_left():
        deadline = time.monotonic() + 10
        while (keys := client.who_has()) and time.monotonic() < deadline:
            time.sleep(0.05)
        return keys

    with workers.local_cluster() as client:
        calm = ep.cv_glmnet(lazy(x), lazy(y), executor=client, **options)
        assert not keys_left()

        def kill_a_holder():
            holders = max(client.who_has().values(), key=len)
            client.submit(kill, 0, workers=holders[:1], allow_other_workers=True).result()

        at_round_three(kill_a_holder)
        shaken = ep.cv_glmnet(lazy(x), lazy(y), executor=client, **options)
        at_round_three(threading.Timer(0.005, _thread.interrupt_main).start)
        with pytest.raises(KeyboardInterrupt) as caught:
            ep.cv_glmnet(lazy(x), lazy(y), executor=client, **options)
        assert caught.traceback  # still held, as a notebook would hold it
        assert not keys_left()

        submit = client._graph_to_futures

        def submit_and_interrupt(*arguments, **keywords):
            futures = submit(*arguments, **keywords)
            assert futures
            raise KeyboardInterrupt

        at_round_three(
            lambda: monkeypatch.setattr(client, "_graph_to_futures", submit_and_interrupt)
        )
        with pytest.raises(KeyboardInterrupt) as caught:
            ep.cv_glmnet(lazy(x), lazy(y), executor=client, **options)
        assert not keys_left()
    assert kill.flag.exists()
    assert shaken.to_frame().equals(calm.to_frame())
    assert_same_cv(calm, ep.cv_glmnet(x, y, **options))
