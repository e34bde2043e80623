import pickle

import numpy as np
import pandas as pd
import pytest
import workers

import enpath_py as ep
from enpath_py._core.design import Design
from enpath_py._exchange.bridge.values import call, from_r_value
from enpath_py.fit import parts_of


def data(family="gaussian", rows=90, columns=8):
    rng = np.random.default_rng(rows + columns)
    x = rng.normal(size=(rows, columns))
    signal = x[:, 0] - 0.6 * x[:, 1] + 0.2 * x[:, 2] + rng.normal(size=rows)
    return x, {
        "gaussian": signal,
        "binomial": (signal > 0).astype(int),
        "poisson": rng.poisson(np.exp(signal / 2)),
        "multinomial": np.digitize(signal, [-0.7, 0.7]),
        "mgaussian": np.column_stack([signal, x[:, 3] + rng.normal(size=rows)]),
    }[family]


def screen(x, y):
    return [int(np.abs(x.T @ y).argmin())]


CASES = {
    "gaussian": {},
    "weighted": {"weights": np.arange(90) % 4, "offset": np.arange(90) / 90, "nfolds": 4},
    "relaxed": {"relax": True, "nfolds": 4, "nlambda": 20},
    "kept": {"keep": True, "type_measure": "mae", "grouped": False, "exclude": screen},
    "auc": {"family": "binomial", "type_measure": "auc", "nfolds": 5},
    "poisson": {"family": "poisson", "alignment": "fraction"},
    "multinomial": {"family": "multinomial", "nfolds": 3, "nlambda": 20},
    "mgaussian": {"family": "mgaussian", "lambda_": [0.5, 0.2, 0.1, 0.01]},
}
ALPHAS = [0.5, 0, 1]


def assert_identical(cv, expected):
    def fields(each):
        curves = [each, *(each.relaxed.statlist.values() if each.relaxed else ())]
        fit = each.glmnet_fit
        return [
            [(curve.to_frame().to_numpy(), curve.index_min, curve.index_1se) for curve in curves],
            (
                each.foldid,
                each.fit_preval,
                fit.npasses,
                fit.a0,
                parts_of(fit).path.models.coefficients,
            ),
            parts_of(fit).origin.arguments["alpha"],
        ]

    np.testing.assert_equal(fields(cv), fields(expected))


@pytest.mark.parametrize("options", CASES.values(), ids=CASES)
def test_each_result_is_that_of_cv_glmnet(options):
    x, y = data(options.get("family", "gaussian"))
    repeats = ep.repeat_cv(x, y, seeds=[5, -2, 11], **options)
    for seed in (5, -2, 11):
        assert_identical(repeats[seed], ep.cv_glmnet(x, y, seed=seed, **options))
    search = ep.cv_alpha(x, y, alphas=ALPHAS, seed=3, **options)
    for alpha in ALPHAS:
        assert_identical(search[alpha], ep.cv_glmnet(x, y, alpha=alpha, seed=3, **options))


@pytest.mark.parametrize("shape", [(1500, 60), (60, 900)])
@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_shared_caches_and_threads_change_no_bit(family, shape):
    x, y = data(family, *shape)
    options = {"family": family, "nfolds": 3, "nlambda": 30}
    repeats = ep.repeat_cv(x, y, seeds=3, n_jobs=4, **options)
    assert_identical(repeats[3], ep.cv_glmnet(x, y, seed=3, n_jobs=1, **options))
    search = ep.cv_alpha(x, y, alphas=ALPHAS, seed=1, n_jobs=4, **options)
    for alpha in ALPHAS:
        alone = ep.cv_glmnet(x, y, alpha=alpha, seed=1, n_jobs=1, **options)
        assert_identical(search[alpha], alone)


def test_designs_and_the_full_fit_are_shared(monkeypatch):
    made, original = [], Design.__init__
    monkeypatch.setattr(Design, "__init__", lambda *given: made.append(original(*given)))
    repeats = ep.repeat_cv(*data(), seeds=4, nfolds=5)
    assert len(made) == 1 + 4 * 5
    assert all(cv.glmnet_fit is repeats.glmnet_fit for cv in repeats.fits)
    made.clear()
    ep.cv_alpha(*data(), nfolds=5)
    assert len(made) == 1 + 5


@pytest.mark.parametrize("case", ["gaussian", "relaxed", "multinomial"])
def test_frequencies_count_the_nonzero_coefficients(case):
    x, y = data(CASES[case].get("family", "gaussian"))
    repeats = ep.repeat_cv(pd.DataFrame(x, columns=list("abcdefgh")), y, seeds=12, **CASES[case])
    for rule in ("lambda_min", "lambda_1se"):
        tables = [cv.coef(rule) for cv in repeats.fits]
        tables = [pd.DataFrame(each).iloc[1:].ne(0).any(axis=1) for each in tables]
        pd.testing.assert_series_equal(repeats.frequency[rule], sum(tables) / 12, check_names=False)
        assert repeats.to_frame()[rule].tolist() == getattr(repeats, rule).tolist()
        assert repeats.spread().loc[rule, "median"] == np.median(getattr(repeats, rule))
    assert not repeats.frequency.isin([0, 1]).all(axis=None)


@pytest.mark.parametrize(("case", "best"), [("gaussian", "idxmin"), ("auc", "idxmax")])
def test_the_best_alpha_predicts(case, best):
    x, y = data(CASES[case].get("family", "gaussian"))
    search = ep.cv_alpha(x, y, alphas=np.linspace(0, 1, 11), seed=1, **CASES[case])
    assert search.best_alpha == getattr(search.to_frame()["cvm_min"], best)()
    alone = ep.cv_glmnet(x, y, alpha=search.best_alpha, foldid=search.foldid, **CASES[case])
    assert search.coef().equals(alone.coef())
    np.testing.assert_array_equal(
        search.predict(x, "lambda.min", "response"), alone.predict(x, "lambda.min", "response")
    )
    assert search[0.3] is search.fits[3]
    with pytest.raises(KeyError):
        search[0.35]


def test_only_cv_alpha_draws_from_the_shared_stream():
    ep.r.set_seed(4)
    expected = ep.cv_glmnet(*data()).foldid, ep.r.runif(1)
    ep.r.set_seed(4)
    ep.repeat_cv(*data(), seeds=2, relax=True)
    np.testing.assert_equal((ep.cv_alpha(*data(), alphas=ALPHAS).foldid, ep.r.runif(1)), expected)


def test_results_print_and_pickle():
    x, y = data()
    frame = pd.DataFrame(x, columns=["<b>", *"bcdefgh"])
    repeats, search = ep.repeat_cv(frame, y, seeds=5), ep.cv_alpha(frame, y, alphas=ALPHAS)
    assert "over 5 seed" in str(repeats)
    assert "\n<b> " in repr(repeats)
    assert "<th>&lt;b&gt;</th>" in repeats._repr_html_()
    assert f"best at alpha = {search.best_alpha:g}" in repr(search)
    assert "lambda_1se" in search._repr_html_()
    for result in (repeats, search):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
    assert "No seed selects" in str(ep.repeat_cv(x, y, seeds=2, lambda_=[100, 50]))
    assert "more, in .frequency" in str(ep.repeat_cv(*data(columns=30), seeds=2, alpha=0))


def test_plots_show_the_results():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    left, right, below = figure.subplots(3)
    x, y = data()
    repeats = ep.repeat_cv(pd.DataFrame(x, columns=[r"$\bad{$", *"bcdefgh"]), y, seeds=10)
    repeats.plot(ax=[left, right], top=3)
    np.testing.assert_array_equal(left.lines[0].get_xdata(), np.unique(-np.log(repeats.lambda_min)))
    assert left.lines[0].get_ydata().sum() == pytest.approx(1)
    names = [label.get_text() for label in right.get_yticklabels()]
    assert names[0] == r"$\bad{$"
    shown = repeats.frequency.loc[names].to_numpy().T.ravel()
    np.testing.assert_array_equal([bar.get_width() for bar in right.patches], shown)
    search = ep.cv_alpha(x, y, alphas=ALPHAS)
    search.plot(ax=below)
    for line, alpha in zip(below.lines, sorted(ALPHAS), strict=False):
        np.testing.assert_array_equal(line.get_ydata(), search[alpha].cvm)
    figure.draw_without_rendering()


def test_progress_counts_seeds_and_folds(capsys):
    ep.repeat_cv(*data(), seeds=3, progress=True)
    assert "0/3" in capsys.readouterr().err
    ep.cv_alpha(*data(), nfolds=4, progress=True)
    assert "0/4" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("function", "options", "error", "message"),
    [
        ("repeat_cv", {"seeds": []}, ValueError, "seeds must hold from 1"),
        ("repeat_cv", {"seeds": range(10**9)}, ValueError, "to 100,000 seeds"),
        ("repeat_cv", {"seeds": 0}, ValueError, "seeds must be"),
        ("repeat_cv", {"seeds": [1, 2, 1]}, ValueError, "1 more than once"),
        ("repeat_cv", {"seeds": [1.5]}, ValueError, "whole number"),
        ("repeat_cv", {"seed": 1}, TypeError, "takes no seed"),
        ("repeat_cv", {"foldid": np.arange(90) % 3}, TypeError, "takes no foldid"),
        ("repeat_cv", {"nfold": 3}, TypeError, "did you mean 'nfolds'"),
        ("cv_alpha", {"alpha": [0, 1]}, TypeError, "alphas="),
        ("cv_alpha", {"alphas": [0, 2]}, ValueError, "between 0 and 1"),
        ("cv_alpha", {"alphas": [1, 1]}, ValueError, "1 more than once"),
        ("cv_alpha", {"alphas": []}, ValueError, "alphas must be"),
        ("cv_glmnet", {"executor": "dask"}, TypeError, "executor must be"),
    ],
)
def test_bad_arguments_are_named(function, options, error, message):
    with pytest.raises(error, match=message):
        getattr(ep, function)(*data(), **options)


@pytest.fixture(scope="module", params=["threads", "processes", "dask"])
def executor(request):
    with workers.executor(request.param) as made:
        yield made


@pytest.mark.parametrize("case", ["weighted", "relaxed", "auc", "strided", "sparse"])
def test_executors_change_no_bit(executor, case):
    options = CASES.get(case, {"nfolds": 3})
    x, y = data(options.get("family", "gaussian"), 2000 if case == "strided" else 90, 40)
    if case == "strided":  # which arrives in another layout
        x = np.asfortranarray(x)[:, ::2]
    elif case == "sparse":
        x = pytest.importorskip("scipy.sparse").csr_array(x * (x > 0))
    there, here = (ep.cv_glmnet(x, y, seed=1, executor=on, **options) for on in (executor, None))
    assert_identical(there, here)
    assert_identical(ep.repeat_cv(x, y, seeds=3, executor=executor, **options)[1], here)
    search = ep.cv_alpha(x, y, alphas=[0.5, 1], seed=1, executor=executor, **options)
    assert_identical(search[1], here)


def test_errors_and_warnings_come_back_from_workers(executor):
    x, y = data()
    with pytest.raises(ValueError, match=r"for seed 1, with fold \d+ left out, y is constant"):
        ep.repeat_cv(x, np.arange(90) == 7, seeds=4, executor=executor)
    with pytest.warns(ep.ConvergenceWarning) as caught:
        ep.cv_glmnet(x, y, pmax=3, executor=executor)
    assert any("left out" in str(each.message) for each in caught)


def test_a_killed_worker_changes_no_bit(tmp_path):
    x, y = data()
    calls = {"cv_glmnet": {"seed": 2}, "repeat_cv": {"seeds": 6}, "cv_alpha": {"seed": 2}}
    kill = workers.KillOnce(tmp_path)
    with workers.local_cluster() as client:
        for name, options in calls.items():
            there = getattr(ep, name)(x, y, exclude=kill, executor=client, **options)
            kill.flag.unlink()  # which fails unless a worker died
            assert there.to_frame().equals(getattr(ep, name)(x, y, **options).to_frame())


R_LOOP = """function(x, y, family, seeds, alphas, ...) mapply(function(seed, alpha) {
    set.seed(seed)
    cv <- cv.glmnet(x, y, family = family, alpha = alpha, ...)
    chosen <- if (is.null(cv$relaxed)) cv else cv$relaxed
    selected <- function(s) as.numeric(as.numeric(coef(cv, s = s))[-1] != 0)
    list(cvm = cv$cvm, cvsd = cv$cvsd, lambda_min = chosen$lambda.min,
         lambda_1se = chosen$lambda.1se, at_min = selected("lambda.min"),
         at_1se = selected("lambda.1se"))
}, seeds, alphas, SIMPLIFY = FALSE)"""


@pytest.mark.live
@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("gaussian", {}),
        ("binomial", {}),
        ("poisson", {"nfolds": 5}),
        ("gaussian", CASES["relaxed"]),
    ],
)
def test_the_loops_in_r_agree(family, options):
    x, y = data(family)
    repeats = ep.repeat_cv(x, y, family, seeds=6, **options)
    by_seed = from_r_value(call(R_LOOP, x, y, family, repeats.seeds, 1, **options))
    search = ep.cv_alpha(x, y, family, alphas=ALPHAS, seed=9, **options)
    by_alpha = from_r_value(call(R_LOOP, x, y, family, 9, ALPHAS, **options))
    for result, loop in ((repeats, by_seed), (search, by_alpha)):
        for cv, theirs in zip(result.fits, loop, strict=True):
            np.testing.assert_allclose(cv.cvm, theirs["cvm"], rtol=1e-9)
            np.testing.assert_allclose(cv.cvsd, theirs["cvsd"], rtol=1e-9)
        for rule in ("lambda_min", "lambda_1se"):
            expected = [theirs[rule][0] for theirs in loop]
            np.testing.assert_allclose(result.to_frame()[rule], expected, rtol=1e-9)
    for rule in ("min", "1se"):
        expected = np.mean([theirs[f"at_{rule}"] for theirs in by_seed], axis=0)
        np.testing.assert_array_equal(repeats.frequency[f"lambda_{rule}"], expected)
