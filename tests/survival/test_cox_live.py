"""Cox fits and tools against glmnet 5.0."""

import numpy as np
import pytest
import scipy.sparse as sp
from survival.cox_cases import (
    assert_close,
    assert_same_cv,
    assert_same_path,
    centred,
    r_fit,
    r_surv,
    random_case,
    random_folds,
    survival_data,
)

import enpath_py as ep
from enpath_py._exchange.bridge.values import call, from_r_value
from enpath_py.fit import parts_of

pytestmark = [pytest.mark.live, pytest.mark.filterwarnings("ignore::enpath_py.ConvergenceWarning")]


@pytest.mark.parametrize("seed", [*range(40), 184, 285])  # those two diverge part of the way
def test_random_paths(seed):
    x, y, options = random_case(seed)
    own_digits = ep.glmnet(x, y, "cox", reference="5.0", **options)
    theirs = from_r_value(r_fit("glmnet", x, y, options))
    assert_same_path(own_digits, theirs)
    assert own_digits.jerr == theirs["jerr"][0]
    theirs = from_r_value(r_fit("glmnet", centred(x, options.get("weights")), y, options))
    fit = ep.glmnet(x, y, "cox", **options)
    if not parts_of(fit).path.departs:
        assert_same_path(fit, theirs)
        return
    # R diverges or meets its cap. The default is the same until then, and carries on.
    assert seed in (27, 184, 285)
    assert fit.jerr == 0
    assert_close(fit.beta[:, :2], theirs["beta"][:, :2])
    assert (np.diff(fit.dev_ratio) > 0).all()


@pytest.mark.parametrize("seed", range(40, 64))
def test_random_cross_validation(seed):
    x, y, options = random_case(seed)
    options |= random_folds(seed, len(y))
    reference = "5.0" if seed % 2 else None
    for_r = x if reference else centred(x, options.get("weights"))
    theirs = from_r_value(r_fit("cv.glmnet", for_r, y, options))
    cv = ep.cv_glmnet(x, y, "cox", reference=reference, **options)
    assert_same_cv(cv, theirs, preval=reference is not None)


@pytest.mark.parametrize("shape", [(40, 30), (100, 400)])
@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_paths_that_reach_the_cap_on_risks(shape, ties):
    x, y = survival_data(5, *shape)
    x, options = centred(x), {"foldid": np.arange(len(y)) % 4 + 1, "cox_ties": ties, "maxit": 20000}
    cv = ep.cv_glmnet(x, y, "cox", reference="5.0", **options)
    assert cv.glmnet_fit.predict(x).max() > 30
    assert_same_cv(cv, from_r_value(r_fit("cv.glmnet", x, y, options)), preval=False)


@pytest.mark.parametrize("weights", [None, 1000.0])
def test_only_dense_x_drops_the_score_of_rows_without_curvature(weights):
    x, y = survival_data(2)
    # Events with ever less risk, so that some lie on each side of the floor.
    options = {"offset": np.zeros(80), "lambda_": np.array([0.1, 0.05])}
    options["offset"][np.flatnonzero(y[:, 1])[:24]] = np.linspace(-12, -26, 24)
    if weights:
        options["weights"] = np.full(80, weights)
    fits = []
    for held in (x, sp.csc_array(x)):
        fits.append(ep.glmnet(held, y, "cox", reference="5.0", **options))
        assert_same_path(fits[-1], from_r_value(r_fit("glmnet", held, y, options)))
    assert abs(fits[0].beta - fits[1].beta).max() > 1e-3


@pytest.mark.parametrize("measure", ["deviance", "C"])
@pytest.mark.parametrize("grouped", [True, False])
def test_a_fold_without_events(measure, grouped):
    x, y = survival_data(5, ties=True)
    foldid = np.where(y[:, 1] == 0, 4, np.arange(len(y)) % 3 + 1)
    options = {"foldid": foldid, "type_measure": measure, "grouped": grouped, "keep": True}
    cv = ep.cv_glmnet(x, y, "cox", reference="5.0", **options)
    assert_same_cv(cv, from_r_value(r_fit("cv.glmnet", x, y, options)))


@pytest.mark.parametrize("measure", ["deviance", "C"])
def test_small_folds_are_grouped(measure):
    x, y = survival_data(6)
    options = {"foldid": np.arange(80) % 16 + 1, "grouped": False, "type_measure": measure}
    theirs = from_r_value(r_fit("cv.glmnet", x, y, options))
    if measure == "deviance":
        with pytest.warns(UserWarning, match="grouped=True is enforced"):
            cv = ep.cv_glmnet(x, y, "cox", reference="5.0", **options)
    else:
        cv = ep.cv_glmnet(x, y, "cox", reference="5.0", **options)
    assert_same_cv(cv, theirs, preval=False)


@pytest.mark.parametrize("seed", range(4))
def test_relaxed_cross_validation(seed):
    x, y = survival_data(seed, ties=True, late=seed == 1)
    options = {"foldid": np.arange(80) % 4 + 1, "relax": True, "nlambda": 15}
    options |= [{}, {"cox_ties": "efron"}, {"strata": np.arange(80) % 3}, {"type_measure": "C"}][
        seed
    ]
    theirs = from_r_value(r_fit("cv.glmnet", centred(x), y, options))
    cv = ep.cv_glmnet(x, y, "cox", **options)
    assert_close(cv.glmnet_fit.relaxed.beta, theirs["glmnet.fit"]["relaxed"]["beta"])
    curves = zip(cv.relaxed.statlist.values(), theirs["relaxed"]["statlist"].values(), strict=True)
    for ours, curve in curves:
        assert_close(ours.cvm, curve["cvm"])
    for name in ("lambda_min", "lambda_1se", "gamma_min", "gamma_1se"):
        assert_close(getattr(cv.relaxed, name), theirs["relaxed"][name.replace("_", ".")])


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_refits_that_fail_are_the_empty_model(ties):
    x, y = survival_data(2, 40, 60, ties=True)
    options = {"maxit": 3000, "cox_ties": ties, "relax": True, "nlambda": 20}
    theirs = from_r_value(r_fit("glmnet", centred(x), y, options))["relaxed"]
    with pytest.warns(ep.ConvergenceWarning, match="its coefficients are 0"):
        refits = ep.glmnet(centred(x), y, "cox", reference="5.0", **options).relaxed
    assert refits.dev_ratio[-1] == 0
    assert_close(refits.beta, theirs["beta"])
    assert_close(refits.dev_ratio, theirs["dev.ratio"])
    assert_close(refits.df, theirs["df"])


def rows_and_extras(seed):
    rng = np.random.default_rng(seed)
    x, y = survival_data(seed, ties=seed % 3 > 0, late=seed % 2 == 1)
    y[:, -2] *= 1 + 1e-11 * rng.integers(0, 2, 80) * (seed % 3 == 2)  # ties, but for rounding
    extras = {
        "weights": rng.uniform(0.3, 3, 80),
        "offset": rng.normal(size=80),
        "strata": rng.integers(1, 4, 80),
    }
    return x, y, {name: value for name, value in extras.items() if rng.random() < 0.5}


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("new", [False, True])
def test_survfit(seed, new):
    x, y, data = rows_and_extras(seed)
    theirs = r_fit("glmnet", x, y, data)
    fit = ep.glmnet(x, y, "cox", reference="5.0", **data)
    options = data | {"s": 0.03} | ({"ctype": 1} if seed % 4 == 0 else {})
    if new:
        options["newx"] = x[:4] + 0.5
        options |= {f"new{name}": data[name][:4] for name in ("offset", "strata") if name in data}
    curves = fit.survfit(x, y, **options)
    surv = r_surv(y, options.pop("strata", None))
    code = "function(...) do.call(survival::survfit, list(...))"
    theirs = from_r_value(call(code, theirs, x=x, y=surv, **options))
    for name in ("time", "n_risk", "n_event", "n_censor", "cumhaz", "surv"):
        assert getattr(curves, name).shape == theirs[name.replace("_", ".")].shape
        assert_close(getattr(curves, name), theirs[name.replace("_", ".")])
    np.testing.assert_array_equal(curves.strata, theirs.get("strata"))


@pytest.mark.parametrize("seed", range(24))
def test_deviance_gradient_and_concordance(seed):
    x, y, data = rows_and_extras(seed)
    strata, weights = data.pop("strata", None), data.get("weights", np.ones(80))
    surv, pred = r_surv(y, strata), np.round(x[:, :3] / 2, 1)
    for ties in ("breslow", "efron"):
        for std in (True, False):
            ours = {"cox_ties": ties, "std_weights": std, "strata": strata}
            named = {"cox.ties": ties, "std.weights": std}
            theirs = call("coxnet.deviance", pred, surv, **data, **named)
            assert_close(ep.coxnet_deviance(pred, y, **data, **ours), from_r_value(theirs))
            theirs = call("coxgrad", pred[:, 0], surv, weights, **named, **{"diag.hessian": True})
            gradient, diagonal = ep.coxgrad(pred[:, 0], y, weights, diag_hessian=True, **ours)
            assert_close(gradient, from_r_value(theirs))
            assert_close(diagonal, from_r_value(call("attr", theirs, "diag_hessian")))
    theirs = [from_r_value(call("Cindex", column, surv, weights)) for column in pred.T]
    assert_close(ep.c_index(pred, y, weights), theirs)
