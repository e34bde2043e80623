import contextlib
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from ports.injections import SLIPS, Fit

import enpath_py as ep
from enpath_py._exchange.records.slips.design import design_slip
from enpath_py._inputs.matrix import Matrix

HERE = Path(__file__).parent
SHORT = {"nfolds": 3, "nlambda": 10}


def error_of(calls, function, *values, **named):
    with pytest.raises(ep.PortError) as caught, calls.follow():
        function(*values, **named)
    return caught.value


def rest_of_the_port(port, **named):
    classes = np.where(port.y > 5, "HIGH", "LOW")[port.test]
    ep.glmnet(port.x.iloc[port.test], classes, "binomial", nlambda=5, **named)
    ep.r.runif(1554)
    ep.cv_glmnet(port.x.to_numpy(), port.y, type_measure="mae", keep=True, **SHORT, **named)


def test_a_faithful_port_raises_nothing(calls, study):
    port = study()
    with calls.follow():
        cv = ep.cv_glmnet(port.x.iloc[port.train] * (1 + 1e-12), port.y[port.train], **SHORT)
        cv.coef(s=0.1, exact=True, x=port.x.iloc[port.train], y=port.y[port.train])
        rest_of_the_port(port)
        ep.glmnet(port.x, port.y, nlambda=5, weights=np.ones(90), penalty_factor=[2, 2, 2])


def test_an_old_release_needs_its_sampler_and_its_reference(study):
    calls = ep.read_record(HERE / "study_2_0_16.rds")
    port = study("Rounding")
    x, y, state = port.x.iloc[port.train], port.y[port.train], ep.r.get_state()
    error = error_of(calls, ep.cv_glmnet, x, y, **SHORT)
    assert (error.cause, error.cure) == ("reference", "Pass reference='2.0-16'.")
    error = error_of(calls, ep.cv_glmnet, x, y, **SHORT, seed=1, sample_kind="Rejection")
    assert (error.cause, "sample_kind='Rounding'" in error.cure) == ("stream", True)
    ep.r.set_state(state)
    with calls.follow():
        ep.cv_glmnet(x, y, **SHORT, reference="2.0-16")
        rest_of_the_port(port, reference="2.0-16")


# These need classes or a reference, which the first call lacks. Other tests have them.
@pytest.mark.parametrize("name", sorted(SLIPS.keys() - {"classes_reversed", "no_reference"}))
def test_each_slip_of_the_proof_gets_its_cause(calls, study, name):
    port, (cause, make) = study(), SLIPS[name]
    fit = Fit.of("cv_glmnet", port.x.iloc[port.train], port.y[port.train], SHORT)
    assert make(fit) is not False
    assert error_of(calls, getattr(ep, fit.function), fit.x, fit.y, **fit.named).cause == cause


@pytest.mark.parametrize(
    ("change", "cause", "words"),
    [
        (lambda x: x.sort_index(), "row order", "the same 90 rows as R's, in another order"),
        (lambda x: pd.concat([x, x.head(1) * np.nan]), "rows", "1 row with a missing value"),
        (
            lambda x: pd.get_dummies(x, columns=["home"], drop_first=True),
            "columns",
            "R has the integer codes of 'home' where you have 3 dummies",
        ),
        (lambda x: x.assign(one=1), "columns", "Yours include a constant"),
        (lambda x: x[["books", "age", "home"]], "column order", "x.iloc[:, [1, 0, 2]]"),
        (lambda x: x.assign(books=x.books / 100), "values", "'books' is R's divided by 100"),
        (lambda x: x.assign(age=np.log(x.age)), "values", "'age' is the log of R's"),
        (lambda x: x.assign(home=x.home - 1), "values", "codes count from 1"),
        (lambda x: x.assign(home=x.home % 4 + 1), "values", "levels in another order"),
        (lambda x: x.round(2), "values", "rounded to 2 decimal places"),
        (lambda x: x.assign(age=x.age.where(x.age > 40)), "values", "missing or infinite"),
        (lambda x: sp.csr_array(x * [1, 2, 1]), "values", "'books' is R's times 2"),
    ],
)
def test_a_slip_in_x_is_put_into_words(calls, study, change, cause, words):
    port = study()
    x = change(port.x.set_axis(np.random.default_rng(0).permutation(90)))
    error = error_of(calls[3:], ep.glmnet, x, port.y, nlambda=5)
    assert (error.cause, error.position) == (cause, 3)
    assert words in str(error)


def test_the_classes_are_the_other_way_round(calls, study):
    port = study()
    x, is_high = port.x.iloc[port.test], port.y[port.test] > 5
    error = error_of(calls[1:], ep.glmnet, x, is_high, "binomial", nlambda=5)
    assert (error.cause, "the other way round" in error.finding) == ("y", True)
    assert error.cure == "Pass pd.Categorical(y, categories=[True, False])."
    with calls[1:2].follow():
        ep.glmnet(x, pd.Categorical(is_high, categories=[True, False]), "binomial", nlambda=5)
    error = error_of(calls[1:], ep.glmnet, x, ~is_high, nlambda=5)
    assert (error.cause, error.cure) == ("arguments", "Pass family='binomial'.")


def test_r_ignored_a_misspelt_argument(calls, study):
    port = study()
    error = error_of(calls[3:], ep.glmnet, port.x, port.y, nlambda=5, standardize=False)
    assert (error.cause, error.finding[:23]) == ("arguments", "R ignored `standardise`")


def test_the_cure_steps_over_another_learner_s_draws(calls, study):
    port = study()
    ep.r.set_state(calls[0].state_after)
    error = error_of(calls[2:], ep.cv_glmnet, port.x, port.y, type_measure="mae", **SHORT)
    assert error.finding == "R drew 1,554 more numbers before this call."
    assert "ep.r.set_state(calls[2].state)" in error.cure
    ep.r.set_state(calls[2].state)
    with calls[2:3].follow():
        ep.cv_glmnet(port.x, port.y, type_measure="mae", **SHORT)


def test_a_fresh_seed_is_named(calls, study):
    port = study()
    fresh = ep.Record([replace(calls[2], state=ep.r.Stream(-77).get_state())])
    error = error_of(fresh, ep.cv_glmnet, port.x, port.y, type_measure="mae", **SHORT)
    assert error.cure == "Put ep.r.set_seed(-77) just before this call."


def test_the_stream_does_not_matter_to_a_call_that_draws_nothing(calls, study):
    port = study()
    ep.r.set_seed(3)
    with calls[2:].follow():
        ep.cv_glmnet(port.x, port.y, type_measure="mae", foldid=calls[2].folds, nlambda=10)
        ep.glmnet(port.x, port.y, nlambda=5)


def test_equal_inputs_with_another_result(calls, study):
    port = study()
    record = ep.Record([replace(calls[3], result=ep.glmnet(port.x, port.y, nlambda=5, alpha=0.9))])
    assert error_of(record, ep.glmnet, port.x, port.y, nlambda=5).cause == "result"


def test_calls_left_over_and_calls_too_many(calls, study):
    port = study()
    with pytest.warns(UserWarning, match=r"3 recorded calls left over.*calls\[1\]"), calls.follow():
        ep.cv_glmnet(port.x.iloc[port.train], port.y[port.train], **SHORT)
    assert error_of(calls[4:], ep.glmnet, port.x, port.y).cause == "function"


def test_an_error_that_the_port_swallows_is_raised_at_the_end(calls, study):
    def careless():
        with contextlib.suppress(Exception):
            ep.glmnet(port.x, port.y)

    port = study()
    error = error_of(calls, careless)
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
    ep.glmnet(port.x, port.y)  # nothing follows it now


def test_cv_alpha_stands_for_a_loop(calls, study):
    port = study()
    x, y = port.x.iloc[port.train], port.y[port.train]
    with calls[:1].follow():
        ep.cv_alpha(x, y, alphas=[1], **SHORT)
    assert error_of(calls, ep.cv_alpha, x, y, alphas=[0.5], **SHORT).cause == "arguments"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, None),
        ({"pre_process": None}, "arguments"),
        ({"tr_control": ep.caret.train_control("cv", 4)}, "arguments"),
        ({"tune_grid": {"alpha": 1, "lambda": [0.01, 0.3]}}, "arguments"),
        ({"metric": "Kappa"}, "arguments"),
        ({"dtype": float}, "y"),
        ({"draws": 2}, "stream"),
    ],
)
def test_caret_s_train_follows_a_recorded_train(changes, cause):
    calls, changes = ep.read_record(HERE / "tuned.rds"), dict(changes)
    ep.r.set_seed(1)
    frame = pd.DataFrame({name: ep.r.rnorm(60) for name in "abc"})
    frame["y"] = (
        (frame["a"] + ep.r.rnorm(60) > 0).astype(int).astype(changes.pop("dtype", "category"))
    )
    ep.r.runif(changes.pop("draws", 0))
    named = {"tr_control": ep.caret.train_control("cv", 3), "pre_process": "scale"}
    named |= {"tune_grid": {"alpha": 1, "lambda": [0.01, 0.2]}, **changes}
    if cause is not None:
        assert error_of(calls, ep.caret.train, "y ~ .", frame, **named).cause == cause
        return
    with calls.follow():
        ep.caret.train("y ~ .", frame, **named)
    error = error_of(calls, ep.cv_alpha, frame[["a", "b", "c"]], frame["y"], "binomial")
    assert (error.cause, error.cure) == ("function", "Use ep.caret.train.")


def test_a_huge_sparse_matrix_is_matched_by_its_stored_entries():
    """Dense, it would take 3 GB, and it has 4e8 pairs of rows."""
    size, rng = 20_000, np.random.default_rng(0)
    x = sp.csr_array((rng.random(4 * size), rng.integers(size, size=(2, 4 * size))), (size, size))
    rows, columns = rng.permutation(size), rng.permutation(size)
    for cause, ours in (("row order", x[rows][:, columns]), ("column order", x[:, columns])):
        assert design_slip(Matrix(x.tocsc()), Matrix(ours.tocsc())).cause == cause
