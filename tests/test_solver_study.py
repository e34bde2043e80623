"""The start of the study that `python tests/solver_study.py` makes."""

from solver_study import judge, study, tables

import enpath_py as ep


def test_the_textbook_solvers_on_unscaled_tables():
    counts = study(25, seed=1)
    assert len(counts) == 6
    assert all(found == {"right": 25} for found in counts.values())


def test_the_judge_sees_a_miss_and_a_warning(monkeypatch):
    honest = ep.elastic_net_regression
    _, x, y = next(tables(seed=1))
    for options, wanted in [({"tol": 0.1}, "silent miss"), ({"max_iter": 1}, "warned or raised")]:
        monkeypatch.setattr(
            ep, "elastic_net_regression", lambda *given, _o=options, **_: honest(*given, **_o)
        )
        assert judge(x, y, 0.01, 0.5)["FISTA"] == wanted
