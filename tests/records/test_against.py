import re
from pathlib import Path

import numpy as np
import pytest

import enpath_py as ep

OLD = ep.read_record(Path(__file__).with_name("study_2_0_16.rds"))


def test_the_reference_and_the_sampler_that_reproduce_a_fit_are_found():
    call = OLD[2]
    state = np.r_[10403, call.state[1:]]  # with the later sampler
    ep.r.set_state(state)
    report = ep.compare(cv=True, against=call.result, **call.arguments)
    assert (report.verdict, report.default.verdict) == ("same", "different")
    assert report.reference.startswith("2.0-1")
    first, last = re.search(r"glmnet 2.0-(\d+) to 2.0-(\d+)", report.notes[0]).groups()
    assert 5 < int(first) <= 16 <= int(last) < 18
    assert "sample_kind='Rounding'" in report.notes[0]
    np.testing.assert_array_equal(ep.r.get_state(), state)
    assert not ep.compare(cv=True, against=call.result, reference="5.0", **call.arguments)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda x, y: {"x": x[1:], "y": y[1:]}, "The rows differ first: R fitted 90"),
        (lambda x, y: {"x": x[["age", "books"]]}, "Only R has 'home'"),
        (lambda x, y: {"x": x[["books", "age", "home"]]}, "The column order differs first"),
        (lambda x, y: {"y": y * 2}, "The null deviance differs first"),
        (lambda x, y: {"x": x.assign(age=np.log(x.age))}, "lambda max differs first"),
        (lambda x, y: {"alpha": 0.5}, "R has alpha=1.0, and you have 0.5"),
        (lambda x, y: {"type_measure": "mse"}, "the measure differs first"),
        (lambda x, y: {"seed": 3}, "the folds differ first"),
    ],
)
def test_what_differs_first_is_named(calls, change, words):
    given = calls[2].arguments
    ep.r.set_state(calls[2].state)
    report = ep.compare(cv=True, against=calls[2].result, **given | change(given["x"], given["y"]))
    assert report.verdict == "different"
    assert words in report.notes[-1]


def test_against_must_be_a_fit_of_the_same_kind(calls):
    with pytest.raises(TypeError, match="against must be a fit"):
        ep.compare(against="cv.rds", **calls[3].arguments)
    with pytest.raises(ValueError, match="leave out cv=True"):
        ep.compare(cv=True, against=calls[3].result, **calls[3].arguments)
