"""R's own functions on our fits. The other direction is tested beside read_rds."""

import numpy as np
import pytest
from result_examples import COUNTS, CROSS_VALIDATED, PATHS, X, Y, assert_same, example

import enpath_py as ep
from enpath_py._exchange.bridge.values import call, from_r_value

pytestmark = pytest.mark.live

NAMES = [*PATHS, *CROSS_VALIDATED]
ROWS = X.to_numpy()


def dense(value):
    parts = value.values() if isinstance(value, dict) else [value]
    return np.squeeze([part.toarray() if hasattr(part, "toarray") else part for part in parts])


@pytest.mark.parametrize("name", NAMES)
def test_r_predicts_as_we_do(name):
    result = example(name)
    in_r, is_cv = ep.to_r(result), isinstance(result, ep.CvFit)
    fit = result.glmnet_fit if is_cv else result
    options = {"newoffset": Y} if fit.offset else {}
    if fit.relaxed is not None and not is_cv:
        options["gamma"] = 0.3
    has_classes = fit.family in ("binomial", "multinomial")
    for s in ("lambda.min", "lambda.1se") if is_cv else ([0.2, 0.03], fit.lambda_[3]):
        for kind in ("link", "response", "coefficients", *["class"] * has_classes):
            ours = dense(result.predict(ROWS, s, kind, **options))
            theirs = dense(from_r_value(call("predict", in_r, ROWS, s=s, type=kind, **options)))
            if kind == "class":
                assert theirs.tolist() == ours.astype(str).tolist()
            else:
                np.testing.assert_allclose(theirs, ours, rtol=1e-12, atol=1e-13)


@pytest.mark.parametrize("name", NAMES)
def test_r_prints_plots_and_saves(name, tmp_path):
    result = example(name)
    in_r = ep.to_r(result)
    printed = from_r_value(call("function(fit) capture.output(print(fit))", in_r))
    assert printed[-1].split() == str(result).splitlines()[-1].split()
    picture = tmp_path / "plot.pdf"
    call("function(fit, to) { pdf(to); on.exit(dev.off()); plot(fit) }", in_r, str(picture))
    assert b"/Type /Page " in picture.read_bytes()
    call("saveRDS", in_r, str(tmp_path / "fit.rds"))
    assert_same(ep.read_rds(tmp_path / "fit.rds"), result)
    assert_same(ep.from_r(in_r), result)


@pytest.mark.parametrize("scale", [1e-7, 3e-3, 0.4, 7, 250, 1e6])
@pytest.mark.parametrize("relax", [False, True])
def test_r_prints_the_two_choices_with_our_digits(scale, relax):
    cv = ep.cv_glmnet(ROWS, (Y + 3 * ROWS[:, 0]) * scale, nlambda=12, relax=relax, seed=1)
    printed = from_r_value(call("function(fit) capture.output(print(fit))", ep.to_r(cv)))
    assert printed[-3:].tolist() == str(cv).splitlines()[-3:]


@pytest.mark.parametrize("name", PATHS)
def test_a_round_trip_keeps_what_a_refit_needs(name):
    y, by_row, _ = PATHS[name]
    fit, asked = example(name), {"s": 0.05, "exact": True, "x": X, "y": y, **by_row}
    assert_same(ep.from_r(ep.to_r(fit)).coef(**asked), fit.coef(**asked))


@pytest.mark.parametrize(
    "options",
    [
        {"alpha": 0.3, "standardize": False, "intercept": False, "control": {"fdev": 0}},
        {"family": ep.families.negative_binomial(2), "thresh": 1e-9, "lambda_": [0.5, 0.01]},
    ],
)
def test_r_refits_from_the_call(options):
    fit, asked = ep.glmnet(ROWS, COUNTS, **options), {"exact": True, "x": ROWS, "y": COUNTS}
    theirs = dense(from_r_value(call("coef", ep.to_r(fit), s=0.05, **asked)))
    np.testing.assert_allclose(theirs, fit.coef(0.05, **asked), atol=1e-10)


@pytest.mark.parametrize("family", ["gaussian", "multinomial"])
def test_the_object_is_laid_out_as_r_lays_it_out(family):
    y = PATHS[family][0]
    options = {"family": family, "nlambda": 5, "foldid": 1 + np.arange(60) % 3, "keep": True}
    differences = call(
        """function(ours, theirs) {
            theirs$call <- theirs$glmnet.fit$call <- ours$call <- ours$glmnet.fit$call <- NULL
            as.character(all.equal(ours, theirs))
        }""",
        ep.to_r(ep.cv_glmnet(ROWS, y, **options)),
        call("cv.glmnet", ROWS, y, **options),
    )
    assert "\n".join(differences) == "TRUE"


def test_rs_other_tools():
    cox, times = example("cox_4_1"), PATHS["cox_4_1"][0]
    surv = call(
        """function(fit, x, y)
            survival::survfit(fit, 0.1, x = x, y = survival::Surv(y[, 1], y[, 2]))$surv""",
        ep.to_r(cox),
        ROWS,
        times,
    )
    np.testing.assert_allclose(from_r_value(surv), cox.survfit(ROWS, times, s=0.1).surv)
    fit, y = example("binomial"), PATHS["binomial"][0]
    assessed = from_r_value(call("assess.glmnet", ep.to_r(fit), newx=ROWS, newy=y))
    np.testing.assert_allclose(assessed["auc"], ep.assess_glmnet(fit, ROWS, y)["auc"])
    assessed = from_r_value(
        call("assess.glmnet", ep.to_r(example("probit")), newx=ROWS, newy=y == "yes")
    )
    np.testing.assert_allclose(assessed["mse"], ep.assess_glmnet(example("probit"), ROWS, y)["mse"])
    np.testing.assert_allclose(from_r_value(call("deviance", ep.to_r(fit))), fit.deviance())


def test_names_stay_text():
    names = ['"); stop("', "`a`\n", "größe", 3]
    in_r = ep.to_r(ep.glmnet(X.set_axis(names, axis=1), Y, lambda_=100))
    assert list(call("function(fit) rownames(coef(fit))[-1]", in_r)) == [*map(str, names)]


def test_what_cannot_cross():
    class Own(ep.families.StandardFamily):
        pass

    own = Own(**vars(ep.families.poisson()))
    with pytest.raises(ValueError, match="only built-in families"):
        ep.to_r(ep.glmnet(X, COUNTS, own, nlambda=3))
    with pytest.raises(TypeError, match="EnpathResult"):
        ep.to_r(example("enpath"))
    with pytest.raises(TypeError, match="held by rpy2"):
        ep.from_r("fit.rds")


def test_rpy2s_high_level_objects_and_conversion_rules():
    from rpy2 import robjects
    from rpy2.robjects import numpy2ri

    in_r = robjects.r["identity"](ep.to_r(example("cv_relaxed")))
    with (robjects.default_converter + numpy2ri.converter).context():
        assert_same(ep.from_r(in_r), example("cv_relaxed"))
