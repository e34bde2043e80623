import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import enpath_py as ep
from enpath_py._exchange.bridge import comparison, session
from enpath_py._exchange.bridge.arguments import RError, run_in_r
from enpath_py._exchange.bridge.fields import difference
from enpath_py._exchange.bridge.values import call, from_r_value

live = pytest.mark.live
rng = np.random.default_rng(0)
X = rng.normal(size=(90, 6))
Y = X[:, 0] - X[:, 1] + rng.normal(size=90)
FRAME = pd.DataFrame(X, columns=["a", "b c", "`); stop('x')#", "é", "<b>", "f"])
LABELS = np.array(["yes", "No", "maybe"])[np.digitize(Y, [-0.7, 0.7])]


def weakest(x, y):
    return np.argsort(np.abs(np.asarray(x).T @ np.asarray(y)))[:3]


CALLS = {
    "plain": (X, Y, {}),
    "lists": (X.tolist(), Y.tolist(), {"lambda_": [0.01, 0.5], "thresh": 1e-10}),
    "sparse": (sp.csr_array(X * (X > 0)), Y, {"alpha": 0.5, "weights": np.arange(90)}),
    "centred": (X - X.mean(axis=0), Y - Y.mean(), {}),
    "names": (FRAME, pd.Series(Y), {"penalty_factor": {"a": 0, "f": np.inf}, "exclude": ["é"]}),
    "limits": (FRAME, Y, {"lower_limits": {"b c": -0.2}, "upper_limits": 0.5}),
    "booleans": (X, Y > 0, {"family": "binomial", "offset": X[:, 2]}),
    "counts": (X, rng.integers(0, 4, (90, 2)), {"family": "binomial"}),
    "labels": (FRAME, LABELS, {"family": "multinomial", "nlambda": 20}),
    "responses": (X, FRAME.iloc[:, :2].add(Y, axis=0), {"family": "mgaussian", "intercept": False}),
    "function": (FRAME, Y, {"exclude": weakest}),
    "relax": (X, Y, {"relax": True, "maxp": 4}),
    "control": (X, Y, {"control": {"fdev": 0, "maxit": 10**12}, "dfmax": np.inf}),
}


@live
@pytest.mark.parametrize("cv", [False, True])
@pytest.mark.parametrize("name", CALLS)
def test_calls_agree(name, cv):
    x, y, arguments = CALLS[name]
    report = ep.compare(x, y, cv, **arguments, **({"nfolds": 4, "seed": 1} if cv else {}))
    assert report.verdict == "same", report
    assert report
    assert report.first_point is report.first_lambda is None
    assert ("cvm" in report.differences) == cv


@live
def test_fold_labels_and_kept_predictions():
    report = ep.compare(X, Y, cv=True, foldid=list("cab") * 30, keep=True, type_measure="mae")
    assert report.differences["fit_preval"].agrees
    assert from_r_value(report.r_fit)["foldid"][:3].tolist() == [3, 1, 2]


@live
def test_our_spellings_reach_r_as_its_own():
    spellings = {"family": "Binomial", "type_logistic": "modified_newton", "type_measure": "AUC"}
    assert ep.compare(X, Y > 0, True, nfolds=3, seed=1, nlambda=5, **spellings)
    assert ep.compare(X, Y, True, nfolds=3, seed=1, nlambda=5, relax=True, gamma=[1, 0.5, 0.5, 0])
    assert ep.compare(X + 3, np.c_[np.exp(Y), np.ones(90)], family="Cox", nlambda=5)


@live
def test_report_gives_versions_times_and_fields():
    report = ep.compare(X, Y)
    for text in (str(report), report._repr_html_()):
        for part in ("Same as R", "enpath_py", session.glmnet_version(), "beta", "npasses"):
            assert part in text
    assert min(report.seconds, report.r_seconds) > 0
    assert report.to_frame()["agrees"].all()


@live
def test_a_difference_is_found_and_placed(monkeypatch):
    def spoilt(x, y, family):
        fit = ep.glmnet(x, y, family)
        fit.beta.data[fit.beta.indptr[7] :] += 1e-6
        return fit

    monkeypatch.setattr(comparison, "glmnet", spoilt)
    report = ep.compare(X, Y)
    assert (report.verdict, report.first_point, bool(report)) == ("different", 7, False)
    assert report.first_lambda == report.fit.lambda_[7]
    assert report.differences["beta"].absolute == pytest.approx(1e-6)
    assert report.to_frame().query("not agrees").index.tolist() == ["beta"]
    assert "lambda number 8" in str(report)


@live
def test_known_faults_and_warnings_are_noted():
    report = ep.compare(X, Y, nlambda=2)
    assert report
    assert "1e36" in str(report)
    with pytest.warns(ep.ConvergenceWarning):
        assert "R warned" in str(ep.compare(X, Y, pmax=3))


@live
def test_refusal_by_r_is_an_error_and_leaves_its_settings_alone():
    with pytest.raises(RError, match="2 or more columns"):
        ep.compare(X[:, :1], Y, control={"fdev": 0.5})
    assert from_r_value(call("glmnet::glmnet.control"))["fdev"] == 1e-5


@live
def test_names_reach_r_as_text():
    names = call("function(fit) rownames(fit$beta)", run_in_r(FRAME, Y))
    assert from_r_value(names).tolist() == FRAME.columns.tolist()


def test_without_r_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "rpy2.rinterface", None)
    monkeypatch.setattr(session, "rinterface", session.rinterface.__wrapped__)
    monkeypatch.setattr(session, "r_function", session.r_function.__wrapped__)
    with pytest.raises(ImportError, match="r-glmnet"):
        ep.compare(X, Y)


def test_difference_of_paths():
    path = np.array([[4.0, 2.0, 1.0]])
    assert difference(path, path) == (0, 0, None)
    assert difference(path + [0, 0, 1], path) == (1, 0.25, 2)  # noqa: RUF005
    assert difference(path[:, :2], path) == (0, np.inf, 2)
    assert not difference(path * np.nan, path).agrees
    assert not difference(1001, 1000).agrees


@live
def test_reading_a_call_does_not_run_it():
    held = from_r_value(call("function() list(call = quote(stop('ran')), n = 1)"))
    assert held["n"] == 1


@live
@pytest.mark.parametrize("cv", [False, True])
def test_cox_uses_the_reference_of_the_r_at_hand(cv):
    y = pd.DataFrame({"status": np.arange(90) % 4 > 0, "time": np.ceil(np.exp(-Y / 2))})
    arguments = {"family": "cox", "cox_ties": "efron", "strata": list("ab") * 45, "nlambda": 10}
    assert ep.compare(X + 3, y, cv, **arguments, **({"foldid": list("abc") * 30} if cv else {}))


@live
@pytest.mark.parametrize(
    ("family", "y"),
    [
        (ep.families.binomial("probit"), np.where(Y > 0, "yes", "no")),
        (ep.families.negative_binomial(2.345678), np.round(np.exp(Y / 2))),
        (ep.families.gaussian, Y),
    ],
)
def test_family_objects(family, y):
    assert ep.compare(X, y, family=family, nlambda=8)


@live
def test_an_unstable_problem_is_called_so():
    # Every copy of a column has the same claim on it, so rounding picks among them.
    draws = (np.random.default_rng(seed).normal(size=(40, 4)) for seed in range(40))
    reports = (ep.compare(np.c_[x, 3 * x], x.sum(axis=1) > 0, family="binomial") for x in draws)
    report = next(report for report in reports if not report)
    assert report.verdict == "unstable"
    assert "differs from itself" in str(report)
