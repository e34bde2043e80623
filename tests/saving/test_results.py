"""A loaded result is the result that was saved."""

import datetime as dt
import pickle
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from result_examples import COUNTS, FOLDS, MAKERS, PATHS, TWO, X, Y, assert_same, example

import enpath_py as ep
from enpath_py._exchange.saving.paths import _OPTIONS
from enpath_py._fitting.arguments import GLMNET


@pytest.fixture
def reload(tmp_path):
    def through_a_file(result, **options):
        write = ep.save if isinstance(result, list) else type(result).save
        write(result, tmp_path / "result.npz")
        return ep.load(tmp_path / "result.npz", **options)

    return through_a_file


@pytest.mark.parametrize("name", MAKERS)
def test_every_public_value_survives_saving_and_pickling(name, reload):
    result = example(name)
    loaded = reload(result)
    for copy in (loaded, reload(loaded), *pickle.loads(pickle.dumps([result, loaded]))):
        assert_same(copy, result)
        assert repr(copy) == repr(result)


@pytest.mark.parametrize("name", PATHS)
def test_a_loaded_path_predicts_and_refits_to_the_last_bit(name, reload):
    y, by_row, _ = PATHS[name]
    fit = example(name)
    s, shuffled = fit.lambda_[2:4].mean(), X[X.columns[::-1]]
    uses = [
        lambda fit: fit.coef(),
        lambda fit: fit.audit(X, y, s=s, **by_row),
        lambda fit: fit.predict(shuffled, s, "response", newoffset=by_row.get("offset")),
        lambda fit: fit.coef(s, exact=True, x=X, y=y, **by_row),
        lambda fit: ep.relax_glmnet(fit, X, y, **by_row).coef(s, gamma=0.3),
    ]
    for use in uses:
        assert_same(use(reload(fit)), use(fit))


@pytest.mark.parametrize("name", ["gaussian", "cv_relaxed", "survfit_rows", "cv_alpha"])
def test_a_loaded_result_draws_the_same_plot(name, reload):
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    def pixels(result):
        canvas = FigureCanvasAgg(Figure(dpi=40))
        result.plot(ax=canvas.figure.subplots())
        return canvas.print_to_buffer()

    assert pixels(reload(example(name))) == pixels(example(name)) != pixels(example("binomial"))


def test_repeats_still_share_their_path(reload):
    first, second = reload(example("repeat_cv")).fits
    assert first.glmnet_fit is second.glmnet_fit


def test_a_loaded_elastic_net_needs_its_rows_to_resample(reload):
    loaded = reload(example("elastic_net"))
    with pytest.raises(ValueError, match="holds no rows"):
        loaded.bootstrap(2)
    assert_same(loaded.fit(X, Y).bootstrap(2, seed=1), example("elastic_net").bootstrap(2, seed=1))


def test_a_loaded_fit_still_asks_for_its_weights(reload):
    with pytest.raises(ValueError, match="weights=, offset="):
        reload(example("options")).coef(0.1234, exact=True, x=X, y=Y)


_PARIS = ZoneInfo("Europe/Paris")
NAMES = [
    [0, 5, -1, 2**70],
    [1.5, float("inf"), "1.5", True],
    ["array", "", "\ud800\0", b"\xff"],
    [("a", 1), ("a", (2, None)), (), None],
    [dt.date(2020, 1, 2), dt.datetime(2020, 1, 2, 3, tzinfo=_PARIS), dt.time(3), dt.timedelta(1.5)],
    [pd.Timestamp("2020-03-01", tz=_PARIS), pd.Timedelta(5), pd.Period("2020Q1"), pd.NaT],
    [pd.Interval(0, 1.5), Decimal("0.10"), pd.NA, float("nan")],
]


@pytest.mark.parametrize("names", NAMES, ids=range(len(NAMES)))
def test_column_names_keep_their_types(names, reload):
    x = X.set_axis(pd.Index(names, dtype=object, tupleize_cols=False), axis=1)
    loaded = reload(ep.glmnet(x, Y, nlambda=3))
    assert_same(loaded.feature_names, names)
    assert repr(loaded.feature_names) == repr(names)


@pytest.mark.parametrize(
    "y",
    [
        Y > 0,
        (Y > 0).astype(np.int8),
        (Y > 0) / 2,
        pd.Categorical(TWO, ["yes", "no"]),
        pd.Series(TWO, dtype="string"),
        pd.cut(Y, [-9, 0, 9]),
        np.where(Y > 0, np.datetime64("2020-01-01"), np.datetime64("2021-01-01")),
    ],
    ids=range(7),
)
def test_classes_keep_their_types(y, reload):
    cv = ep.cv_glmnet(X, y, "binomial", nlambda=3, foldid=np.array(list("abcd"), object)[FOLDS - 1])
    loaded = reload(cv)
    assert_same(loaded, cv)
    assert_same(loaded.predict(X, type="class"), cv.predict(X, type="class"))


def test_a_name_that_cannot_be_stored_is_refused(tmp_path):
    fit = ep.glmnet(X.set_axis([frozenset("a"), 1, 2, 3], axis=1), Y, nlambda=3)
    with pytest.raises(TypeError, match="frozenset"):
        fit.save(tmp_path / "fit.npz")
    assert not list(tmp_path.iterdir())


def test_options_in_other_types_and_a_screening_function(reload):
    x = sp.csr_array(X.to_numpy())
    options = {"alpha": Fraction(1, 2), "intercept": np.False_, "maxit": 1e4, "dfmax": np.inf}
    fit = ep.glmnet(x, Y, lambda_=[0.1, 0.5], exclude=lambda x: [1], **options)
    for copy in (reload(fit), pickle.loads(pickle.dumps(fit))):
        assert_same(copy.coef(0.2, exact=True, x=x, y=Y), fit.coef(0.2, exact=True, x=x, y=Y))


def test_every_option_that_shapes_a_fit_is_saved():
    over_rows, in_control = {"weights", "offset", "strata"}, {"thresh", "maxit", "dfmax", "pmax"}
    left_out = {"family", "trace_it", "n_jobs", "progress", *over_rows, *in_control}
    assert GLMNET.keys() - left_out == set(_OPTIONS)


def test_a_fit_to_dask_data(reload):
    import dask.array as da

    fit = ep.cv_glmnet(da.from_array(X.to_numpy(), chunks=(20, 4)), Y, nlambda=5, foldid=FOLDS)
    assert_same(reload(fit), fit)


def test_a_path_with_no_variables(reload):
    fit = ep.glmnet(X, Y, lambda_=100)
    assert_same(reload(fit).predict(X), fit.predict(X))


class Overdispersed:
    def __init__(self, theta):
        inner = ep.families.negative_binomial(theta)
        for name in ("linkfun", "linkinv", "mu_eta", "variance", "dev_resids"):
            setattr(self, name, getattr(inner, name))


def test_a_family_of_ones_own_is_asked_for_when_needed(reload):
    cv = ep.cv_glmnet(X, COUNTS, Overdispersed(2), nlambda=4, foldid=FOLDS)
    without = reload(cv)
    assert_same(without.predict(X), cv.predict(X))
    assert "Overdispersed (not loaded)" in repr(without)
    exact = {"s": 0.05, "type": "response", "exact": True, "x": X, "y": COUNTS}
    for options in ({"type": "response"}, exact):
        with pytest.raises(ValueError, match=r"Overdispersed.*family="):
            without.predict(X, **options)
    whole = reload(without, family=Overdispersed(2))
    assert_same(whole.predict(X, **exact), cv.predict(X, **exact))
    with pytest.raises(ValueError, match="link or variance differs"):
        reload(without, family=Overdispersed(3))
    with pytest.raises(ValueError, match="only for a fit that was made with a family of your own"):
        reload(example("probit"), family=Overdispersed(2))


def test_other_things_are_refused(tmp_path):
    with pytest.raises(TypeError, match=r"GlmnetFit.*not str"):
        ep.save("fit.npz", example("gaussian"))
    with pytest.raises(TypeError, match="give each result a file"):
        ep.save([example("gaussian")], tmp_path / "fits.npz")
