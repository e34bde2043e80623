"""Files from R, read without it. fits.R makes the fixtures."""

import bz2
import gzip
import lzma
import pickle
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from r_answers import FITS, assert_answers
from result_examples import assert_same

import enpath_py as ep
from enpath_py._exchange.r_files import files
from enpath_py._exchange.r_objects.reading import read_result
from enpath_py._exchange.r_objects.tree import node

FIXTURES = Path(__file__).with_name("fixtures")
CURRENT = FIXTURES / "glmnet-5.0.RData"


@cache
def held(path=CURRENT):
    return files.read_file(path)


def data(name):
    return held()["data"][name].array()


@pytest.mark.parametrize("version", ["4.1", "5.0"])
@pytest.mark.parametrize("name", FITS)
def test_we_answer_as_r_did(name, version, tmp_path):
    path = FIXTURES / f"glmnet-{version}.RData"
    result = ep.read_rds(path, name)
    said = {question: item.array() for question, item in held(path)["answers"][name].items()}
    if name == "own":
        del said["response"]
    assert_answers(result, said, data("x"), data("o"))
    result.save(tmp_path / "fit.npz")
    for copy in (ep.load(tmp_path / "fit.npz"), pickle.loads(pickle.dumps(result))):
        assert_same(copy, result)
        assert repr(copy) == repr(result)


@pytest.mark.parametrize(
    ("name", "y", "options"),
    [
        ("cv_binomial", "two", {"family": "binomial", "type_measure": "auc", "nlambda": 6}),
        ("cv_multinomial", "three", {"family": "multinomial", "nlambda": 4, "keep": True}),
        ("cv_relaxed", "y", {"nlambda": 6, "relax": True, "gamma": [0, 1 / 3, 1], "keep": True}),
    ],
)
def test_it_is_the_result_that_we_would_have_fitted(name, y, options):
    x = pd.DataFrame(data("x"), columns=["a", "b", "größe", "d e"])
    y = data(y).astype(int) if y == "three" else data(y)
    ours, theirs = ep.cv_glmnet(x, y, foldid=data("folds"), **options), ep.read_rds(CURRENT, name)
    if not options.get("keep"):
        ours.foldid = None
    assert_same(theirs, ours, 1e-9)


def test_names_and_classes():
    assert ep.read_rds(CURRENT, "logical").classnames == [False, True]
    assert ep.read_rds(CURRENT, "mgaussian").classnames == ["u", "v"]
    assert set(ep.read_rds(CURRENT, "multinomial").predict(data("x"), 0, "class")) == {0, 10, 20}
    frame = pd.DataFrame(data("x"), columns=["a", "b", "größe", "d e"])
    named, unnamed = ep.read_rds(CURRENT, "gaussian"), ep.read_rds(CURRENT, "single")
    assert_same(named.predict(frame.iloc[:, ::-1]), named.predict(data("x")))
    assert_same(unnamed.predict(frame), unnamed.predict(data("x")))
    numbered = frame.set_axis(["V1", "V2", "V3", "V4"], axis=1)
    assert_same(unnamed.predict(numbered.iloc[:, ::-1]), unnamed.predict(data("x")))
    with pytest.raises(ValueError, match=r"lacks columns that the fit has: \['V4'\]"):
        unnamed.predict(numbered.rename(columns={"V4": "y"}))


@pytest.mark.parametrize("name", ["literal", "cv_gaussian"])
def test_arguments_spelt_out_in_the_call_serve_an_exact_refit(name):
    refitted = ep.read_rds(CURRENT, name).coef(0.05, exact=True, x=data("x"), y=data("y"))
    np.testing.assert_allclose(refitted, held()["exact"][name].array(), atol=1e-12)


def test_arguments_that_r_did_not_keep_are_asked_for(tmp_path):
    rows = {"exact": True, "x": data("x"), "y": data("y")}
    again = {"weights": data("w"), "penalty_factor": [1, 2, 1, 0.5]}
    ep.read_rds(CURRENT, "variables").save(tmp_path / "fit.npz")
    with pytest.raises(ValueError, match="did not keep the value of alpha"):
        ep.load(tmp_path / "fit.npz").coef(0.05, **rows, **again)
    fit = ep.read_rds(CURRENT, "variables", alpha=0.3)
    with pytest.raises(ValueError, match="weights=, penalty_factor="):
        fit.coef(0.05, **rows)
    ours = ep.glmnet(data("x"), data("y"), alpha=0.3, nlambda=6, **again)
    np.testing.assert_allclose(fit.coef(0.05, **rows, **again), ours.coef(0.05, **rows, **again))
    with pytest.raises(ValueError, match="with the given alpha: alpha must be between"):
        ep.read_rds(CURRENT, "variables", alpha=2)
    with pytest.raises(TypeError, match="did you mean 'alpha'"):
        ep.read_rds(CURRENT, "variables", alhpa=2)


def test_family_objects_keep_every_digit():
    families = ep.families
    assert ep.read_rds(CURRENT, "negative_binomial").family == families.negative_binomial(7 / 3)
    assert ep.read_rds(CURRENT, "power").family == families.quasi(families.power(1 / 3), "mu")


def test_r_keeps_no_labels_with_a_binomial_family_object():
    fit, x = ep.read_rds(CURRENT, "probit"), data("x")
    classes = fit.predict(x, 0.01, "class")
    assert classes.tolist() == (fit.predict(x, 0.01) > 0).astype(int).tolist()
    errors = fit.predict(x, 0.01, "response") - (data("y") > 0)
    assessed = ep.assess_glmnet(fit, x, data("y") > 0, s=0.01)
    assert assessed["mse"] == pytest.approx(np.mean(errors**2))
    with pytest.raises(ValueError, match=r"the fit's classes are \[0, 1\]"):
        ep.assess_glmnet(fit, x, data("two"))


def test_a_family_that_we_lack_is_asked_for():
    with pytest.raises(ValueError, match=r"Mine with link log.*family="):
        ep.read_rds(CURRENT, "own").predict(data("x"), type="response")
    fit = ep.read_rds(CURRENT, "own", family=ep.families.poisson())
    said = {"response": held()["answers"]["own"]["response"].array()}
    assert_answers(fit, said, data("x"), None)
    with pytest.raises(ValueError, match="its family is 'gaussian'"):
        ep.read_rds(CURRENT, "gaussian", family="poisson")


@pytest.mark.parametrize(
    ("path", "name", "message"),
    [
        (CURRENT, None, "has several fits; pass name= as one of .*'cox'"),
        (CURRENT, "data", "'data' is an R list"),
        (CURRENT, "absent", "there is no 'absent'"),
        (FIXTURES / "cv.rds", "cv", "holds a single fit"),
    ],
)
def test_choosing_an_object(path, name, message):
    with pytest.raises(ValueError, match=message):
        ep.read_rds(path, name)


_PLAIN = gzip.decompress((FIXTURES / "cv.rds").read_bytes())


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_each_compression_whole_and_cut_short(compress, tmp_path):
    path, content = tmp_path / "fit", compress(_PLAIN)
    path.write_bytes(content)
    assert_same(ep.read_rds(path), ep.read_rds(CURRENT, "cv_binomial"))
    for length in (*range(0, len(content), 97), len(content) - 1):
        path.write_bytes(content[:length])
        with pytest.raises(ValueError, match="is damaged"):
            ep.read_rds(path)


def test_changed_bytes_give_a_usable_fit_or_a_value_error(tmp_path):
    path, rng, refused = tmp_path / "fit.rds", np.random.default_rng(0), 0
    for at, byte in rng.integers([len(_PLAIN), 256], size=(200, 2)).tolist():
        path.write_bytes(_PLAIN[:at] + bytes([byte]) + _PLAIN[at + 1 :])
        try:
            result = ep.read_rds(path)
        except ValueError:
            refused += 1
        else:
            assert result.predict(data("x")).shape == (50,)
    assert refused > 50


def test_big_glm_up_to_4_1_2_counts_a_column_too_many():
    fit = held()["single"]
    old, damaged = (
        node({**dict(fit.items()), "dim": [width, 1]}, {"class": fit.classes}) for width in (5, 6)
    )
    assert_same(read_result(old, {}, "it"), ep.read_rds(CURRENT, "single"))
    with pytest.raises(ValueError, match="does not have a row for each column"):
        read_result(damaged, {}, "it")


def test_the_tools_work_on_a_fit_from_r():
    x, y = data("x"), data("times")
    theirs, ours = ep.read_rds(CURRENT, "cox"), ep.glmnet(x, y, "cox", nlambda=6, reference="5.0")
    assert_same(theirs.survfit(x, y, s=0.1), ours.survfit(x, y, s=0.1), 1e-9)
    assert len(ep.read_rds(CURRENT, "literal").audit(x, data("y"))) == 6
    with pytest.raises(ValueError, match=r"stated in read_rds.*penalty_factor="):
        ep.read_rds(CURRENT, "variables", alpha=0.3).audit(x, data("y"), weights=data("w"))
