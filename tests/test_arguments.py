"""The table of arguments agrees with the signatures, and its hints lead to R's numbers."""

import inspect
import json

import numpy as np
import pytest

import enpath_py as ep
from enpath_py._fitting import arguments
from enpath_py._support.keywords import dotted

rng = np.random.default_rng(0)
X, Y = rng.normal(size=(40, 4)), rng.normal(size=40)


@pytest.mark.parametrize(
    ("function", "table"), [(ep.glmnet, arguments.GLMNET), (ep.cv_glmnet, arguments.TABLE)]
)
def test_the_signatures_spell_out_the_table(function, table):
    _, _, *parameters = inspect.signature(function).parameters.values()
    assert {each.name: each.default for each in parameters} == {
        name: entry.default for name, entry in table.items()
    }


@pytest.mark.live
@pytest.mark.parametrize(
    ("name", "ours"), [("glmnet", arguments.R_GLMNET), ("cv.glmnet", arguments.R_CV_GLMNET)]
)
def test_abbreviations_are_matched_against_r_s_own_parameters(name, ours):
    from enpath_py._exchange.bridge.values import call

    theirs = call("function(name) names(formals(getExportedValue('glmnet', name)))", name)
    assert {*map(dotted, ours[0]), "..."} == set(theirs)


@pytest.mark.parametrize(
    ("function", "written", "meant"),
    [
        (ep.cv_glmnet, "type", "type_measure"),
        (ep.repeat_cv, "type", "type_measure"),
        (ep.cv_alpha, "nfold", "nfolds"),
        (ep.cv_glmnet, "lam", "lambda_"),
        (ep.cv_glmnet, "lambda_min", "lambda_min_ratio"),
        (ep.glmnet, "penalty", "penalty_factor"),
        (ep.big_glm, "weight", "weights"),
    ],
)
def test_an_abbreviation_names_what_r_matches(function, written, meant):
    with pytest.raises(TypeError, match=f"did you mean '{meant}'. That is how R reads it"):
        function(X, Y, **{written: 1})


@pytest.mark.parametrize(
    "function", [ep.glmnet, ep.cv_glmnet, ep.big_glm, ep.repeat_cv, ep.cv_alpha]
)
@pytest.mark.parametrize("written", ["standardise", "threshold", "Alpha"])
def test_a_misspelling_says_that_r_ignores_it(function, written):
    with pytest.raises(TypeError, match=f"R would have ignored '{written}'.*leave it out"):
        function(X, Y, **{written: 1})


def test_r_ignores_lambda_in_coef_and_folds_in_glmnet():
    with pytest.raises(TypeError, match="R would have ignored 'lambda_'"):
        ep.cv_glmnet(X, Y).coef(lambda_="lambda.min")
    with pytest.raises(TypeError, match="R would have ignored 'nfolds'"):
        ep.glmnet(X, Y, nfolds=5)


def test_a_file_that_lacks_an_option_gets_its_default(tmp_path):
    fit, path = ep.glmnet(X, Y, alpha=0.5), tmp_path / "fit.npz"
    fit.save(path)
    with np.load(path) as file:
        members = dict(file)
    header = json.loads(members["header"].tobytes())
    del header["result"]["options"]["standardize"], header["result"]["options"]["cox_ties"]
    np.savez(path, **members | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    again = {"s": 0.0123, "exact": True, "x": X, "y": Y}
    assert ep.load(path).coef(**again).equals(fit.coef(**again))
