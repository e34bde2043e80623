import random

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from enpath_py._exchange.bridge.values import call, from_r_value
from enpath_py._inputs.collation import sort_levels
from enpath_py.r import data_matrix, model_matrix
from enpath_py.r.formula.encoding import Encoding
from enpath_py.r.frames.spelling import as_character

pytestmark = pytest.mark.live

MODEL_MATRIX = """function(formula, data, new = NULL) suppressWarnings({
    frame <- model.frame(as.formula(formula), data)
    terms <- terms(frame)
    if (!is.null(new)) {
        levels <- .getXlevels(terms, frame)
        terms <- delete.response(terms)
        frame <- model.frame(terms, new, xlev = levels)
    }
    x <- model.matrix(terms, frame)
    list(x, as.character(colnames(x)), as.integer(rownames(frame)) - 1L)
})"""


@pytest.fixture(autouse=True, scope="module")
def english_collation():
    call("icuSetCollate", locale="en_US")
    yield
    call("icuSetCollate", locale="default")


def make_data(seed=0, n=60):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "x": rng.normal(size=n),
            "y": rng.random(n) + 1,
            "z": rng.uniform(1, 9, n),
            "k": rng.integers(1, 4, n),
            "a": pd.Categorical(rng.choice(["q", "p", "r"], n), ["r", "p", "none", "q"]),
            "b": rng.choice(["b", "A", "a", "B c"], n),
            "l": rng.random(n) < 0.5,
            "o": pd.Categorical(rng.choice(list("lmh"), n), list("lmh"), ordered=True),
            "gaps": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n)),
            "Sepal.Width": rng.random(n),
            "two words": rng.choice(["u", "v"], n),
        }
    )
    data.loc[3, "a"] = data.loc[5, "b"] = None
    return data


DATA = make_data()


def assert_same(ours, theirs):
    values, names, rows = from_r_value(theirs)
    assert list(ours.columns) == list(names)
    assert_array_equal(ours.index, rows)
    assert_allclose(ours.to_numpy(float), values.reshape(ours.shape), rtol=1e-12, atol=1e-12)


def check(formula, data=DATA, sparse=False):
    assert_same(model_matrix(formula, data, sparse), call(MODEL_MATRIX, formula, data))


FORMULAS = """
y ~ .
~ .
y ~ . - x - gaps
y ~ .^2
y ~ (. - a)^3 - 1
y ~ .:z
y ~ z:a + . * l
log(y) + z ~ .
y ~ 1
y ~ 0
y ~ 0 + a + b
y ~ -1 + l + o
y ~ x - 0
y ~ z - (x - 1)
y ~ a:b
y ~ a:b:l - 1
y ~ x:a + b - 1
y ~ z:x + a:z
y ~ b:a + a
y ~ a * o * x
y ~ a/b/x
y ~ (a + l)/z
y ~ (z + x) %in% (a + l)
y ~ y * a
b ~ b * a - 1
y ~ x + offset(log(z)) + a:offset(gaps)
y ~ `two words` * Sepal.Width + log(`Sepal.Width`) + `x`
y ~ I(x^2) + I(x**3) + I(-x^2) + I(2^-x*3) + I(z^x^2) + I((x+z)/2-1) + I(x*-z)
y ~ I(z*1e5) + I(z*1e-4+.001+2L+123456.0) + I(z%%2) + I(z%/%2) + I(-k%%2) + I(pi*x)
y ~ I(x>0) * I(gaps<0 | l) + I(!l & gaps>0) + (z >= 3) + I(!z > 2)
y ~ I(b=='a') + I(a != "p") + I(b %in% c("a", 'B c')) + I(k %in% 2:3) + I(o > "l") + I(k == "2")
y ~ x > 0
y ~ k %% 2 + z %/% 2 * a + I(l + !l + 1) + I(2^-x^2) + I(k %in% -1:2)
y ~ log(z) + log(z, 2) + log(z, base=3) + log10(z) + log2(z) + log1p(z) + sqrt(z) + exp(x)
y ~ log(x) + abs(x) + sign(x) + floor(z) + ceiling(z) + round(z) + trunc(x) + sin(x):cos(x)
y ~ log(k - 1) + expm1(x) + tan(x) + tanh(x) + pmax(x, 0) + pmin(x, z, gaps)
y ~ factor(k) * as.factor(b) + factor(a) + as.factor(a) + factor(l) + factor(o)
y ~ factor(k/3) + factor(k*1e5) + factor(k*100000L) + factor(round(x))
y ~ factor(k, levels=c(3,1)) + factor(b, labels=1:4) + factor(k, 1:3, c("u","v","u"))
y ~ ordered(k) + factor(k, ordered=TRUE):x + factor(o, ordered=F) + ordered(round(z))
y ~ factor(ifelse(l, 1L, 100000L)) + factor(k*100000L)
y ~ relevel(a, ref="q") + relevel(factor(k), 2)
y ~ as.numeric(a) + as.integer(z) + as.character(k) + as.numeric(as.character(factor(k + 7)))
y ~ ifelse(x>0, "up", "Down") + ifelse(gaps>0, z, 0) + ifelse(z>2, l, NA) + is.na(gaps)
y ~ poly(x, 3) * a + poly(z, 1) + poly(z, degree=2, raw=T):poly(x, 2)
y ~ poly(z + 1e6, 6) + poly(gaps, 2, raw=TRUE) + poly(k)
y ~ scale(x) + scale(gaps):l + scale(z, scale=FALSE) + scale(z, 2, 3) + I(scale(x)^2)
y ~ I((x - mean(x))/sd(x)) + I(z - median(gaps, na.rm=TRUE)) + I((z - min(z))/max(z))
cbind(k, gaps) ~ cbind(x, w = z, log(z))
""".strip().splitlines()


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("formula", FORMULAS)
def test_formula(formula, sparse):
    check(formula, sparse=sparse)


ATOMS = ["x", "z", "a", "b", "l", "o", "gaps", "`two words`", "factor(k)", "poly(z, 2)", "y"]


def random_terms(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(ATOMS)
    operator = rng.choice(["+", "+", "+", "-", ":", ":", "*", "/", "%in%", "^"])
    left = random_terms(rng, depth - 1)
    if operator == "^":
        return f"({left} + {rng.choice(ATOMS)})^{rng.choice([2, 3])}"
    if operator == "-":
        return f"({left} - {random_terms(rng, depth - 1)} + {rng.choice(ATOMS)})"
    return rng.choice(["{}", "({})"]).format(f"{left} {operator} {random_terms(rng, depth - 1)}")


@pytest.mark.parametrize("seed", range(300))
def test_random_formula(seed):
    rng = random.Random(seed)
    start, end = rng.choice(["", "", "0 + ", ". + "]), rng.choice(["", "", " - 1", " + . - k"])
    check(f"y ~ {start}{random_terms(rng, 3)}{end}")


@pytest.mark.parametrize("formula", ["y ~ .^2", "y ~ poly(x, 4):factor(k) + scale(z) * o - 1"])
@pytest.mark.parametrize("rows", [1, 8])
def test_new_data(formula, rows):
    new = make_data(seed=1).iloc[:rows, ::-1].assign(y=np.nan)
    ours = model_matrix(formula, DATA).encoding.transform(new)
    assert_same(ours, call(MODEL_MATRIX, formula, DATA, new))


WITH_CONTRASTS = """function(formula, data, contrasts, action) {
    frame <- model.frame(as.formula(formula), data, na.action = action)
    all <- function(f) contrasts(if (is.logical(f)) factor(f) else as.factor(f), contrasts = FALSE)
    factors <- Filter(Negate(is.numeric), frame)
    chosen <- lapply(factors, function(f) if (contrasts == "one_hot") all(f) else contrasts)
    x <- model.matrix(terms(frame), frame, contrasts.arg = chosen)
    list(x, as.character(colnames(x)), as.integer(rownames(frame)) - 1L)
}"""


@pytest.mark.parametrize("keep_missing", [False, True])
@pytest.mark.parametrize("formula", ["y ~ .", "y ~ a * o * gaps - 1", "~ l/b + factor(k):x + a:o"])
@pytest.mark.parametrize(
    "contrasts",
    ["contr.treatment", "contr.sum", "contr.helmert", "contr.poly", "contr.SAS", "one_hot"],
)
def test_contrasts(contrasts, formula, keep_missing):
    action = "na.pass" if keep_missing else "na.omit"
    theirs = call(WITH_CONTRASTS, formula, DATA, contrasts, action)
    for sparse in (False, True):
        assert_same(Encoding.train(formula, DATA, sparse, contrasts, keep_missing), theirs)


def test_an_encoding_from_what_r_stores():
    formula = "y ~ poly(x, 3) * a + scale(z) + I(scale(z)^2) + factor(k) + o + l + `two words`"
    stored = """function(formula, data) {
        frame <- model.frame(as.formula(formula), data)
        terms <- terms(frame)
        list(as.list(attr(terms, "dataClasses")), .getXlevels(terms, frame),
            attr(terms, "predvars")[[3]]$coefs, as.list(attr(terms, "predvars")[[5]])[-(1:2)])
    }"""
    classes, levels, poly, scale = from_r_value(call(stored, formula, DATA))
    encoding = Encoding.stored(
        formula,
        classes={name: found[0] for name, found in classes.items()},
        levels=levels,
        learnt={"poly(x, 3)": poly, "scale(z)": scale},
    )
    new = make_data(seed=1).iloc[:9]
    assert_same(encoding.transform(new), call(MODEL_MATRIX, formula, DATA, new))


def test_data_matrix():
    assert_array_equal(data_matrix(DATA), from_r_value(call("data.matrix", DATA)))


def test_text_levels_come_from_the_complete_rows():
    data = pd.DataFrame({"y": [1, 2, 3, None], "g": list("bcba")})
    check("y ~ g + factor(g)", data)


def test_polynomials_agree_up_to_the_degree_that_is_refused():
    data = pd.DataFrame({"x": np.random.default_rng(0).exponential(size=200)})
    for formula in ("~ poly(x, {})", "~ ordered(k %% {})"):
        data["k"] = data.index
        for degree in range(2, 40):
            try:
                ours = model_matrix(formula.format(degree), data)
            except ValueError:
                break
            theirs = from_r_value(call(MODEL_MATRIX, formula.format(degree), data))[0]
            assert_allclose(ours, theirs, rtol=0, atol=1e-9)
        assert 8 < degree < 39


def test_text_sorts_as_in_an_english_locale():
    rng = random.Random(0)
    alphabets = [
        "".join(map(chr, range(32, 127))),
        "aAeEéÉèêëáäÄåãæÆ -",
        "oOøØöőóœeEsSßšşcçČlłdđðþzż",
        "12²\u2013\u2019£€≤≥°±µm \xa0",
        "λπΩάиЙйёЖжz",
    ]
    for alphabet in alphabets:
        words = sorted({"".join(rng.choices(alphabet, k=rng.randint(0, 4))) for _ in range(3000)})
        assert sort_levels("words", words) == list(from_r_value(call("sort", words)))


def test_numbers_are_written_as_r_writes_them():
    rng = np.random.default_rng(0)
    digits, powers = rng.integers(1, 18, 3000), rng.integers(-20, 20, 3000)
    numbers = [float(f"{rng.normal():.{d}g}e{p}") for d, p in zip(digits, powers, strict=True)]
    numbers += [0.0, -0.0, 1e5, 1e15, 0.1 + 0.2, np.inf, -np.inf, 1e-300]
    assert list(map(as_character, numbers)) == list(from_r_value(call("as.character", numbers)))


@pytest.mark.parametrize(
    ("value", "in_r"),
    [
        *[(100000, "100000L"), (np.int8(-128), "-128L"), (2 * 10**9, "2000000000L")],
        *[(3 * 10**9, "3e9"), (np.uint64(2**53), "2^53"), (np.float32(0.5), "0.5")],
        *[(True, "TRUE"), (np.False_, "FALSE"), ("1.0", "'1.0'")],
    ],
)
def test_other_types_are_written_as_r_writes_them(value, in_r):
    assert [as_character(value)] == list(from_r_value(call(f"function() as.character({in_r})")))
