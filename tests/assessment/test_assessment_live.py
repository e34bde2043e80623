import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from every_family import FAMILIES, assert_close, coefficients, problem

import enpath_py as ep
from enpath_py._exchange.bridge.arguments import RCall, run_in_r
from enpath_py._exchange.bridge.values import call, from_r_value

pytestmark = pytest.mark.live


def case(family, **more):
    x, y, options = problem(family, rows=90, seed=4)
    if family == "cox":
        y[:, 0] = np.ceil(y[:, 0] * 5)
        options["reference"] = "5.0"
    return x, y, options | more


def assert_same_measures(ours, theirs):
    theirs = from_r_value(theirs)
    assert list(ours) == list(theirs)
    for name, values in theirs.items():
        assert_close(np.atleast_1d(ours[name]), values)


@pytest.mark.parametrize("extras", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
def test_assess(family, extras):
    x, y, options = case(family, nlambda=6)
    rng, more = np.random.default_rng(0), {}
    if extras:
        shape = {"multinomial": (90, 3), "grouped": (90, 3), "mgaussian": (90, 2)}.get(family, 90)
        options["offset"] = rng.uniform(0, 0.5, shape)
        more = {
            "weights": rng.uniform(0.5, 3, 90),
            "newoffset": rng.random(shape),
            "s": [0.1, 0.02],
        }
    in_r, newx = RCall.of(x, y, **options).run(), x + rng.normal(size=x.shape)
    theirs = call("assess.glmnet", in_r.value, newx, in_r.arguments["y"], **more)
    assert_same_measures(ep.assess_glmnet(ep.glmnet(x, y, **options), newx, y, **more), theirs)


@pytest.mark.parametrize("family", FAMILIES)
def test_assess_a_cv_result_and_its_held_out_links(family):
    x, y, options = case(family, nlambda=6, foldid=np.arange(90) % 3, keep=True)
    cv, in_r = ep.cv_glmnet(x, y, **options), RCall.of(x, y, True, **options).run()
    r_y, r_family = in_r.arguments["y"], in_r.arguments["family"]
    theirs = call("assess.glmnet", in_r.value, x, r_y)
    assert_same_measures(ep.assess_glmnet(cv, x, y), theirs)
    theirs = call("assess.glmnet", cv.fit_preval, newy=r_y, family=r_family)
    assert_same_measures(ep.assess_glmnet(cv.fit_preval, newy=y, family=options["family"]), theirs)


def test_assess_strata_and_intervals():
    x, y, options = case("cox", nlambda=5, strata=np.arange(90) % 2, cox_ties="efron")
    y = np.c_[np.floor(y[:, 0] / 3), y]
    in_r = RCall.of(x, y, **options).run()
    ours = ep.assess_glmnet(ep.glmnet(x, y, **options), x, y, strata=options["strata"])
    assert_same_measures(ours, call("assess.glmnet", in_r.value, x, in_r.arguments["y"]))


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_assess_counts(family):
    x, y, options = case(family, nlambda=5)
    counts = 2 * np.eye(y.max() + 1)[y] + (np.arange(90) % 3)[:, None]
    theirs = call("assess.glmnet", run_in_r(x, counts, **options), x, counts)
    assert_same_measures(ep.assess_glmnet(ep.glmnet(x, counts, **options), x, counts), theirs)


def test_assess_relaxed():
    x, y, options = case("binomial", nlambda=6, relax=True)
    theirs = call("assess.glmnet", run_in_r(x, y, **options), x, y, gamma=0.25)
    assert_same_measures(ep.assess_glmnet(ep.glmnet(x, y, **options), x, y, gamma=0.25), theirs)


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_confusion(family):
    x, y, options = case(family, lambda_=[0.1, 0.01])
    theirs = from_r_value(call("confusion.glmnet", run_in_r(x, y, **options), x, y))
    ours = ep.confusion_glmnet(ep.glmnet(x, y, **options), x, y)
    np.testing.assert_array_equal(ours, list(theirs.values()))


def test_roc():
    x, y, options = case("binomial", lambda_=[9, 0.1, 0.01])
    theirs = from_r_value(call("roc.glmnet", run_in_r(x, y, **options), x.round(), y))
    ours = ep.roc_glmnet(ep.glmnet(x, y, **options), x.round(), y)
    for curve, wanted in zip(ours, theirs.values(), strict=True):
        pd.testing.assert_frame_equal(curve, pd.DataFrame(wanted), rtol=1e-12)


def test_measures():
    theirs = from_r_value(call("glmnet.measures"))
    assert ep.glmnet_measures() == {family: names.tolist() for family, names in theirs.items()}


@pytest.mark.parametrize("path", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
def test_big_glm(family, path):
    x, y, options = case(family, weights=np.linspace(1, 2, 90), nlambda=10)
    x = x if path else sp.csc_array(x)
    arguments = {**RCall.of(x, y, **options).run().arguments, "path": path}
    if family != "cox":  # R's Cox solver gives no model when a limit binds at lambda 0
        options["upper_limits"] = arguments["upper.limits"] = 0.6
    theirs = call("function(arguments) suppressWarnings(do.call(bigGlm, arguments))", arguments)
    fit, theirs = ep.big_glm(x, y, path=path, **options), from_r_value(theirs)
    # The path is refitted from exactly lambda max, where rounding decides R's count of passes.
    assert path or fit.npasses == theirs["npasses"]
    betas = theirs["beta"].values() if isinstance(theirs["beta"], dict) else [theirs["beta"]]
    betas = [each.toarray() if sp.issparse(each) else each for each in betas]
    assert_close(coefficients(fit).ravel(), np.ravel(betas))
    assert_close(fit.dev_ratio, theirs["dev.ratio"][-1:])
