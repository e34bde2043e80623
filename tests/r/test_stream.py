import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from enpath_py import r
from enpath_py.r.stream import Stream, shared_stream


def test_known_answers():
    r.set_seed(1)
    assert_allclose(r.runif(1), 0.26550866, atol=5e-9)
    r.set_seed(1)
    folds = shared_stream().sample(np.arange(32) % 10 + 1)
    assert folds[:10].tolist() == [5, 4, 7, 1, 2, 3, 1, 4, 8, 9]
    assert_allclose(Stream(1).rnorm(3), [-0.6264538, 0.1836433, -0.8356286], atol=5e-8)
    assert Stream(1, "Rounding").sample(10).tolist() == [3, 4, 5, 7, 2, 8, 9, 6, 10, 1]


def test_sample_kind_holds_until_it_is_given_again():
    stream = Stream(5, "Rounding")
    stream.set_seed(1)
    assert_array_equal(stream.sample(10), Stream(1, "Rounding").sample(10))
    stream.set_seed(1, sample_kind="Rejection")
    assert_array_equal(stream.sample(10), Stream(1).sample(10))


def test_set_seed_takes_the_arguments_of_r():
    stream = Stream(5, "Rounding")
    stream.set_seed(1, kind="Mersenne", normal_kind="Inversion", sample_kind="default")
    assert_array_equal(stream.get_state(), Stream(1).get_state())
    for other in ({"kind": "L'Ecuyer-CMRG"}, {"normal_kind": "Box"}):
        with pytest.raises(ValueError, match="not available"):
            stream.set_seed(2, sample_kind="Rounding", **other)
    assert_array_equal(stream.get_state(), Stream(1).get_state())


@pytest.mark.parametrize("hold", [np.array, np.ndarray.tolist, pd.Series, np.float64])
def test_a_state_carries_its_sampler(hold):
    source, copy = Stream(1, "Rounding"), Stream(2)
    source.runif(700)
    copy.set_state(hold(source.get_state()))
    assert copy.sample_kind == "Rounding"
    assert_array_equal(copy.sample(1000), source.sample(1000))


def test_a_state_may_hold_the_word_that_r_shows_as_na():
    state, stream = Stream(1).get_state().tolist(), Stream()
    state[9] = None
    stream.set_state(state)
    assert stream.get_state()[9] == -(2**31)


@pytest.mark.parametrize("hold", [list, tuple, np.array, pd.Series, pd.Index, pd.Categorical])
def test_any_sequence_gives_the_same_items(hold):
    assert list(Stream(1).sample(hold(list("abcde")))) == list("adceb")


@pytest.mark.parametrize(("library", "column"), [("polars", "Series"), ("pyarrow", "array")])
def test_other_columns_give_the_same_items(library, column):
    items = getattr(pytest.importorskip(library), column)(list("abcde"))
    assert list(Stream(1).sample(items)) == list("adceb")


def test_forms_of_x():
    assert Stream(1).sample(range(10, 0, -2)).tolist() == [10, 4, 6, 2, 8]
    assert Stream(1).sample(np.int8(5), 2.5).tolist() == [1, 4]
    assert Stream(1).sample([7]).tolist() == [7]
    assert len(Stream(1).sample([])) == 0
    labelled = Stream(1).sample(pd.Series([1, 2, 3], index=[9, 8, 7]))
    assert (labelled + labelled.index == 10).all()


def test_arguments_do_not_change():
    mean, prob = np.arange(4.0), np.arange(1.0, 5)
    Stream(1).rnorm(4, mean)
    Stream(1).sample(mean, prob=prob)
    assert (mean.tolist(), prob.tolist()) == ([0, 1, 2, 3], [1, 2, 3, 4])


def test_threads_share_one_stream_without_losing_draws():
    r.set_seed(3)
    with ThreadPoolExecutor(4) as pool:
        drawn = np.concatenate(list(pool.map(r.runif, [5000] * 40)))
    assert_array_equal(np.sort(drawn), np.sort(Stream(3).runif(200_000)))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.parametrize(("seed", "distinct"), [(None, 3), (1, 1)])
def test_forked_children_repeat_each_other_only_after_a_seed(seed, distinct):
    script = f"""
import os, sys
from enpath_py import r
r.set_seed({seed})
for _ in range(3):
    if os.fork() == 0:
        print(r.runif(2), flush=True)
        os._exit(0)
    os.wait()
assert not {{"pandas", "scipy"}} & set(sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert len(set(output.splitlines())) == distinct


@pytest.mark.parametrize(
    ("method", "arguments", "error", "message"),
    [
        ("set_seed", (2**31,), ValueError, "seed must lie between"),
        ("set_seed", ("1",), TypeError, "seed must be a number"),
        ("set_seed", (1, "nearest"), ValueError, "sample_kind"),
        ("set_state", (42,), ValueError, "use set_seed"),
        ("set_state", ([10407, 1, 2, 3, 4, 5, 6],), ValueError, "Ecuyer-CMRG.* not available"),
        ("set_state", ([10203] + [1] * 625,), ValueError, "Box-Muller.* not available"),
        ("set_state", ([10403] + [1] * 624,), ValueError, "has 625 integers"),
        ("set_state", ([10403] + [1.5] * 625,), ValueError, "32-bit integers"),
        ("set_state", ([10403, 625] + [1] * 624,), ValueError, "not a state"),
        ("set_state", ([10403, 624] + [0] * 624,), ValueError, "not a state"),
        ("sample", (5, 6), ValueError, "replace=True"),
        ("sample", (5, -1), ValueError, "size"),
        ("sample", (2.5,), ValueError, "whole number"),
        ("sample", ([], 1, True), ValueError, "x is empty"),
        ("sample", ({1, 2},), TypeError, "not set"),
        ("sample", (pd.DataFrame({"a": [1]}),), TypeError, "iloc"),
        ("sample", (5, 2, "FALSE"), TypeError, "replace"),
        ("sample", (3, 2, False, [1, 0, 0]), ValueError, "positive prob"),
        ("sample", (3, 2, True, [1, 1]), ValueError, "prob has 2 values"),
        ("sample", (2, 2, True, [1, -1]), ValueError, "prob.*position 1"),
        ("sample", (2, 2, True, [0, 0]), ValueError, "positive, finite sum"),
        ("runif", (2, 1, 0), ValueError, "max must be at least min"),
        ("runif", (np.nan,), ValueError, "n must lie"),
        ("rnorm", (2, 0, -1), ValueError, "sd must not be negative"),
        ("rnorm", (2, [0, np.nan]), ValueError, "mean must be finite"),
        ("rbinom", (2, 1.5, 0.5), ValueError, "size must be a whole number"),
        ("rbinom", (2, 3e9, 0.5), ValueError, "size must be a whole number"),
        ("rbinom", (2, 1, [0.5, 1.1]), ValueError, "prob must lie.*position 1"),
        ("rexp", (2, [1, 0]), ValueError, "rate must be positive.*position 1"),
        ("rpois", (2, -1), ValueError, "lambda_ must lie between"),
        ("rpois", (2, 1e19), ValueError, "lambda_ must lie between"),
        ("rmult", ([0.5, 0.5],), ValueError, "p must be a matrix"),
        ("rmult", ([[1, 1], [2, -1]],), ValueError, "negative.*position 1"),
        ("rmult", ([[0, 0]],), ValueError, "be positive"),
        ("rnorm", (2, []), ValueError, "mean is empty"),
        ("rnorm", (2, "a"), TypeError, "mean must hold numbers"),
    ],
)
def test_bad_arguments(method, arguments, error, message):
    with pytest.raises(error, match=message):
        getattr(Stream(1), method)(*arguments)
