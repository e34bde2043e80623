"""Files that R writes now, with all that real ones hold."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from r_answers import FITS, assert_answers
from result_examples import assert_same

import enpath_py as ep
from enpath_py._exchange.bridge.values import call, from_r_value

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def script():
    return call(
        """function(path) {
            sys.source(path, script <- new.env())
            script$data <- script$make_data()
            script$fits <- script$make_fits(script$data)
            script
        }""",
        str(Path(__file__).with_name("fits.R")),
    )


@pytest.mark.parametrize("name", FITS)
def test_from_a_file_and_from_the_session(name, script, tmp_path):
    fit, path = call("function(s, name) s$fits[[name]]", script, name), tmp_path / "fit.rds"
    call("saveRDS", fit, str(path))
    said = from_r_value(call("function(s, fit) s$answers(fit, s$data)", script, fit))
    if name == "own":
        del said["response"]
    data = from_r_value(script["data"])
    assert_answers(ep.read_rds(path), said, data["x"], data["o"])
    assert_same(ep.from_r(fit), ep.read_rds(path))


def test_theta_and_a_power_are_not_rounded(script, tmp_path):
    call("saveRDS", script["fits"], str(tmp_path / "fits.rds"))
    assert ep.read_rds(tmp_path / "fits.rds", "negative_binomial").family.spec()["theta"] == 7 / 3
    assert ep.read_rds(tmp_path / "fits.rds", "power").family.spec()["power"] == 1 / 3


@pytest.mark.parametrize("writer", ["saveRDS", "save"])
@pytest.mark.parametrize("options", [{"ascii": True}, {"version": 2}, {"compress": "bzip2"}])
def test_each_way_of_writing(writer, options, script, tmp_path):
    fit = call("function(s) s$fits$cv_gamma", script)
    code = f"function(fit, path, ...) {writer}(fit, file = path, ...)"
    call(code, fit, str(tmp_path / "fit"), **options)
    assert_same(ep.read_rds(tmp_path / "fit"), ep.from_r(fit), 1e-15)  # text has 16 digits


def test_a_whole_workspace(script, tmp_path):
    call(
        """function(s, path) {
            all <- list2env(setNames(as.list(1:1500), paste0("v", 1:1500)))
            evalq({
                frame <- data.frame(a = 1:3, b = factor(c("u", NA, "v")), c = Sys.Date())
                linear <- lm(mpg ~ wt, mtcars)
                others <- list(as.raw(1:5), 1i, 1:1e9, sum, `if`, paste, mean, quote(a[, 1]),
                               as.environment("package:stats"), new("externalptr"), NA_character_,
                               expression(a), sort(c(2, 1)), as.character(1:5), getClass("matrix"),
                               compiler::cmpfun(function(a, ...) a ~ b + pi))
            }, all)
            all$z <- s$fits$probit
            save(list = ls(all), envir = all, file = path)
        }""",
        script,
        str(tmp_path / "all.RData"),
    )
    wanted = ep.from_r(call("function(s) s$fits$probit", script))
    assert_same(ep.read_rds(tmp_path / "all.RData"), wanted)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("lm(mpg ~ wt, mtcars)", "class 'lm'"),
        ("1:3", "an R vector"),
        ("NULL", "null"),
        ("mean", "an R function"),
        ("structure(list(finalModel = fit), class = 'train')", "class 'train'"),
        ("structure(list(), class = c('elnet', 'glmnet'))", "cannot be read as a glmnet fit"),
        ("{ fit$beta@i[1] <- 40L; fit }", "cannot be read as a glmnet fit"),
        ("{ fit$a0 <- fit$a0[-1]; fit }", "cannot be read as a glmnet fit"),
    ],
)
def test_other_objects(code, message, script, tmp_path):
    other = call(f"function(s) {{ fit <- s$fits$gaussian; {code} }}", script)
    call("saveRDS", other, str(tmp_path / "other.rds"))
    for read in (lambda: ep.read_rds(tmp_path / "other.rds"), lambda: ep.from_r(other)):
        with pytest.raises(ValueError, match=message):
            read()


@pytest.mark.parametrize(
    "code",
    [
        "do.call(glmnet, list(x, y, alpha = 0.5, penalty.factor = c(1, 2, 1, Inf)))",
        "glmnet(x, y, lambda = c(50, 40))",
        "glmnet(x, y, lambda = c(0.5, 0.5, 0.1, 0))",
        "glmnet(x, y, nlambda = 4, alpha = 0)",
        "glmnet(x[, 1:2], y, lambda = c(0.3, 0.01), intercept = FALSE)",
        "glmnet(x, cbind(counts, w), 'binomial', nlambda = 4)",
        "glmnet(x, cbind(counts, w, 1), 'multinomial', lambda = 0.01)",
        "glmnet(x, unname(responses), 'mgaussian', lambda = 0.01)",
        "glmnet(x, stratifySurv(survival::Surv(times[, 1], times[, 2]), w), 'cox', nlambda = 4,"
        " cox.ties = 'efron')",
        "relax.glmnet(do.call(glmnet, list(x, y, nlambda = 4)), x = x, y = y)",
        "bigGlm(x, y)",
        "glmnet(x, three, 'multinomial', lambda = c(100, 50))",
        "glmnet(x, responses, 'mgaussian', lambda = c(100, 50))",
        "glmnet(x[, 1:2], y, gaussian(), lambda = c(100, 50))",
        *(
            "{ fit <- glmnet(x[, 1:2], y, lambda = c(0.2, 0.1)); "
            f"fit$beta <- {beta}; rownames(fit$beta) <- c('a', 'b'); fit }}"
            for beta in (
                "Matrix::Diagonal(2, c(3, 4))",
                "Matrix::Diagonal(2)",
                "Matrix::sparseMatrix(c(1, 1), 1:2, x = c(3, 4), symmetric = TRUE)",
                "Matrix::diagN2U(Matrix::sparseMatrix(c(1, 1, 2), c(1, 2, 2), x = c(1, 4, 1),"
                " triangular = TRUE))",
                "as.matrix(fit$beta)",
            )
        ),
        "{ fit <- glmnet(x, y, nlambda = 4); fit$call <- NULL; fit }",
    ],
)
def test_less_usual_fits(code, script, tmp_path):
    fit = call(f"function(s) with(s$data, {code})", script)
    call("saveRDS", fit, str(tmp_path / "fit.rds"))
    read = ep.read_rds(tmp_path / "fit.rds")
    x = from_r_value(script["data"])["x"][:, : read.dim[0]]
    wanted = from_r_value(call("predict", fit, x))
    np.testing.assert_allclose(read.predict(x, read.lambda_), wanted, rtol=1e-12, atol=1e-13)
    assert_same(ep.from_r(fit), read)


@pytest.mark.parametrize(
    ("code", "again"),
    [
        (
            "cv.glmnet(x, y, weights = w, alp = 0.5, intercept = 0, foldid = folds)",
            {"weights": "w"},
        ),
        ("cv.glmnet(x, y, offset = o, lambda = 10^seq(0, -2, -1), nfolds = 3)", {"offset": "o"}),
        ("(function(...) glmnet(x, y, ...))(alpha = 0.2, type.gaussian = 'naive')", {}),
        ("glmnet(x, y, control = list(thresh = 1e-3))", {}),
        ("glmnet(x, y, family = quasi(variance = 'constant'), alpha = 10^-1)", {}),
    ],
)
def test_exact_refits_follow_the_call(code, again, script):
    fit, data = call(f"function(s) with(s$data, {code})", script), from_r_value(script["data"])
    rows = {name: data[held] for name, held in {"x": "x", "y": "y", **again}.items()}
    wanted = from_r_value(call("coef", fit, s=0.05, exact=True, **rows)).toarray().ravel()
    np.testing.assert_allclose(ep.from_r(fit).coef(0.05, exact=True, **rows), wanted, atol=1e-10)
    if again:
        with pytest.raises(ValueError, match=f"pass {next(iter(again))}= again"):
            ep.from_r(fit).coef(0.05, exact=True, x=data["x"], y=data["y"])


@pytest.mark.parametrize("in_call", [True, False])
def test_strata_are_asked_for_once_they_are_known(in_call, script):
    stratified = "stratifySurv(survival::Surv(times[, 1], times[, 2]), w)"
    fitting = f"glmnet(x, {stratified if in_call else 'y'}, 'cox', nlambda = 4)"
    in_r = call(f"function(s) with(s$data, {{ y <- {stratified}; {fitting} }})", script)
    data = from_r_value(script["data"])
    fit = ep.from_r(in_r, **{} if in_call else {"strata": data["w"]})
    with pytest.raises(ValueError, match="pass strata= again"):
        fit.survfit(data["x"], data["times"], s=0.1)
    assert len(fit.audit(data["x"], data["times"], strata=data["w"])) == 4


def test_numbers_are_spelt_as_r_spells_them(script):
    code = "{ colnames(x) <- c(0.3, 1 / 3, 1e5, 2); glmnet(x, 1e5 * (y > 0), 'binomial') }"
    fit = ep.from_r(call(f"function(s) with(s$data, {code})", script))
    assert fit.feature_names == ["0.3", "0.333333333333333", "1e+05", "2"]
    assert fit.classnames == [0, 100000]
    assert list(call("function(fit) fit$classnames", ep.to_r(fit))) == ["0", "1e+05"]


def test_fits_among_long_formulas_and_within_other_objects(script, tmp_path):
    call(
        """function(s, path) {
            long <- call("~", quote(y), Reduce(
                function(left, name) call("+", left, as.name(name)), paste0("x", 1:20000), 1))
            m <- list(fit = s$fits$cox, list(s$fits$cv_gamma))
            e <- list2env(list(f = s$fits$mgaussian), parent = emptyenv())
            odd <- do.call(glmnet::glmnet, list(s$data$x, s$data$y))
            odd$call$alpha <- long[[3]]
            save(long, m, e, odd, file = path)
        }""",
        script,
        str(path := tmp_path / "all.RData"),
    )
    table = ep.list_rds(path)
    assert table.to_numpy().tolist() == [
        ["m$fit", "glmnet", "cox", 50, 4],
        ["m[[2]][[1]]", "cv.glmnet", "Gamma", 50, 4],
        ["e$f", "glmnet", "mgaussian", 50, 4],
        ["odd", "glmnet", "gaussian", 50, 4],
    ]
    assert [type(ep.read_rds(path, name)).__name__ for name in table["name"]] == [
        *("GlmnetFit", "CvFit", "GlmnetFit", "GlmnetFit")
    ]


def test_a_caret_model_in_a_workspace(tmp_path):
    if not call("requireNamespace", "caret", quietly=True)[0]:
        pytest.skip("R lacks caret")
    wanted = call(
        """function(path) {
            m <- caret::train(
                mpg ~ wt + hp + qsec, mtcars, method = "glmnet", preProcess = c("center", "scale"),
                tuneGrid = data.frame(alpha = 0.5, lambda = 0.3),
                trControl = caret::trainControl("none"))
            save(m, file = path)
            cbind(predict(m, mtcars), as.matrix(mtcars[c("qsec", "hp", "wt")]))
        }""",
        str(path := tmp_path / "all.RData"),
    )
    table = pd.DataFrame(from_r_value(wanted), columns=["said", "qsec", "hp", "wt"])
    np.testing.assert_allclose(ep.read_rds(path).predict(table), table["said"], rtol=1e-12)
    with pytest.raises(ValueError, match="predict wrongly from raw data"):
        ep.read_rds(path, "m$finalModel")
