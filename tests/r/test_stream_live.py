"""Each call gives R's bits and leaves the stream where R leaves it."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from enpath_py._exchange.bridge.values import call, from_r_value
from enpath_py.r import Stream

pytestmark = pytest.mark.live

DRAW_IN_R = """function(seed, kind, name, ...) {
    on.exit(RNGkind(sample.kind = "Rejection"))
    suppressWarnings(set.seed(seed, sample.kind = kind))
    list(do.call(name, list(...)), .Random.seed + 0)
}"""

both_kinds = pytest.mark.parametrize("kind", ["Rejection", "Rounding"])


def check(name, *arguments, seed=1, kind="Rejection"):
    drawn, state = from_r_value(call(DRAW_IN_R, seed, kind, name, *arguments))
    stream = Stream(seed, kind)
    assert_array_equal(getattr(stream, name)(*arguments), drawn)
    assert_array_equal(stream.get_state(), state)


@both_kinds
def test_carrying_on_from_the_state_of_r(kind):
    state = from_r_value(call(DRAW_IN_R, 7, kind, "runif", 1000))[1]
    stream, whole = Stream(), Stream(7, kind)
    stream.set_state(state)
    whole.runif(1000)
    assert_array_equal(stream.sample(1000), whole.sample(1000))


@pytest.mark.parametrize("seed", [0, 42, -1, -12345, 2**31 - 1, 1 - 2**31, 7.9, -7.9])
def test_seeds(seed):
    check("runif", 700, seed=seed)


@pytest.mark.parametrize(
    "case",
    [
        ("runif", 1000, -0.3, 7.1),
        ("runif", 11, [0, 1, 2], [2, 3.3]),
        ("runif", 3, 2, 2),
        ("runif", [5, 5, 5]),
        ("runif", 0),
        ("rnorm", 500_000),
        ("rnorm", 1000.7, 0.1, 3.3),
        ("rnorm", 11, [0, 1, 2], [0.7, 0]),
        ("rnorm", 2, np.arange(6).reshape(2, 3)),
        ("rnorm", [4], 1, 0),
        ("rexp", 500_000),
        ("rexp", 1000, [0.3, 7, 1e-9]),
    ],
)
def test_continuous_draws(case):
    check(*case)


@both_kinds
@pytest.mark.parametrize(
    "arguments",
    [
        *[(n,) for n in (1, 2, 263, 32768, 32769, 65536, 65537)],
        *[(n, 5000) for n in (10**7, 10**7 + 1, 2**31 - 1, 2**31, 2**32, 2**32 + 1, 4.5e15)],
        (263, 131.5),
        (10, 0),
        (1, 5, True),
        (1000, 5000, True),
        (3e9, 100, True),
        (np.arange(12.0).reshape(3, 4), 7),
    ],
)
def test_equal_probabilities(arguments, kind):
    check("sample", *arguments, kind=kind)


@both_kinds
@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("n", [1, 2, 7, 200, 201, 260, 3000])
def test_given_probabilities(n, replace, kind):
    rng = np.random.default_rng(n)
    ties = np.append(rng.integers(0, 4, n - 1), 1)
    for seed, prob in enumerate([rng.random(n), rng.random(n) ** 8, np.ones(n), ties]):
        for size in (1, 3 * n if replace else np.count_nonzero(prob)):
            check("sample", n, size, replace, prob, seed=seed, kind=kind)


@pytest.mark.parametrize("prob", [0, 1e-9, 0.001, 0.03, 0.3, 0.5, 0.7, 0.999, 1])
@pytest.mark.parametrize("size", [0, 1, 7, 59, 60, 100, 200, 1000, 10**5, 10**7, 2**31 - 2])
def test_binomial(size, prob):
    check("rbinom", 20_000, size, prob)


def test_binomial_with_recycled_parameters():
    rng = np.random.default_rng(0)
    check("rbinom", 10**6, np.floor(10 ** rng.uniform(0, 6, 1001)), rng.random(997))


@pytest.mark.parametrize("classes", [2, 3, 9])
def test_classes(classes):
    rng = np.random.default_rng(classes)
    p = rng.random((2000, classes)) * (rng.random((2000, classes)) < 0.7)
    p = p[p.any(axis=1)]
    check("rmult", p)
    check("rmult", np.asfortranarray(p / p.sum(axis=1, keepdims=True)))


@pytest.mark.parametrize(
    "mean", [0, 1e-9, 0.5, 1, 3, 9, 9.999, 10, 10.5, 14, 37.2, 1e3, 1e6, 3e9, 1e15, 1e18]
)
def test_poisson(mean):
    check("rpois", 100_000, mean)


def test_poisson_with_recycled_means():
    rng = np.random.default_rng(0)
    means = np.append(10 ** rng.uniform(-2, 3, 1000), 0)
    check("rpois", 10**6, np.repeat(means, rng.integers(1, 4, 1001)))
