"""Faults that are put into our side on purpose, which the judge must reject."""

from dataclasses import replace
from functools import cache

import judge as judging
import numpy as np
import observations
import pytest
from cases import TABLE, Case
from judge import judge

import enpath_py as ep
from enpath_py._fitting.likelihoods.poisson import Poisson

pytestmark = pytest.mark.live
SHUFFLES = 40


@cache
def excused_case():
    """Every copy of a column has the same claim on it, so rounding picks among them."""
    for seed in range(40):
        x = np.random.RandomState(seed).randn(40, 4)
        arguments = {"family": "binomial", "nlambda": 8, "foldid": np.arange(40) % 3 + 1}
        case = Case(np.c_[x, 3 * x], (x.sum(axis=1) > 0).astype(int), arguments)
        if judge(case, shuffles=SHUFFLES).name == "excused":
            return case
    pytest.fail("no case needed an excuse")


@pytest.mark.parametrize("field", ["coef", "link", "response", "cvsd", "nulldev"])
def test_an_excuse_for_one_field_does_not_cover_another(field, monkeypatch):
    def spoilt(*arguments):
        ours = observations.observe(*arguments)
        ours.fields[field] = 2 * ours.fields[field] + 1
        return ours

    case = excused_case()
    monkeypatch.setattr(judging, "observe", spoilt)
    outcome = judge(case, shuffles=SHUFFLES)
    assert (outcome.name, outcome.detail.split()[0]) == ("failed", field)


def test_a_fault_in_our_reader_does_not_reach_r(monkeypatch):
    case, read = TABLE["poisson/plain"](), Poisson.read
    assert judge(case).name == "matched"
    monkeypatch.setattr(Poisson, "read", lambda self, y, *rest: read(self, y[::-1], *rest))
    assert judge(case, shuffles=3).name == "failed"
    assert ep.compare(case.x, case.y, **case.arguments).verdict == "different"


def test_r_is_asked_before_both_refuse(monkeypatch):
    def refuse(*arguments):
        raise ValueError("valid input")

    case = TABLE["poisson/plain"]()
    assert judge(replace(case, y=-case.y)).name == "both refuse"
    monkeypatch.setattr(Poisson, "read", refuse)
    assert judge(case)[:2] == ("failed", "only we refuse")


@pytest.mark.parametrize("name", ["gaussian/plain", "multinomial/cv"])
def test_a_slightly_wrong_result_is_not_excused(name, monkeypatch):
    case, fit = TABLE[name](), Case.fit
    assert judge(case).name == "matched"
    monkeypatch.setattr(Case, "fit", lambda self, **more: fit(self, thresh=1e-8, **more))
    assert judge(case, shuffles=3).name == "failed"


def test_a_listed_difference_does_not_cover_a_wrong_curve(monkeypatch):
    def spoilt(*arguments):
        ours = observations.observe(*arguments)
        ours.fields["cvm"] = 1.001 * ours.fields["cvm"]
        return ours

    case = TABLE["gaussian/cv"]().changed(nlambda=2)
    assert judge(case).name == "listed"
    monkeypatch.setattr(judging, "observe", spoilt)
    assert judge(case, shuffles=3).name == "failed"


def test_a_stray_draw_is_noticed(monkeypatch):
    fit = Case.fit
    monkeypatch.setattr(Case, "fit", lambda self: (fit(self), ep.r.runif(1))[0])
    outcome = judge(TABLE["gaussian/cv"](), shuffles=3)
    assert (outcome.name, outcome.detail.split()[0]) == ("failed", "stream")
