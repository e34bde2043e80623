"""parsnip fits and workflows that R makes now, whole and butchered."""

from pathlib import Path

import numpy as np
import pytest
from tidy_answers import as_read_from_csv, assert_as_in_r, frame_of

import enpath_py as ep
from enpath_py._exchange.bridge.values import call, from_r_value
from enpath_py._exchange.r_files.files import read_file
from enpath_py._exchange.r_objects.choosing import open_model

pytestmark = pytest.mark.live


def require(package):
    if not call("requireNamespace", package, quietly=True)[0]:
        pytest.skip(f"R lacks {package}")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    require("workflows")
    path = tmp_path_factory.mktemp("tidymodels") / "said.rds"
    script = call(
        """function(source, path) {
            sys.source(source, s <- new.env(parent = globalenv()))
            s$tables <- s$make_tables()
            s$models <- s$make_models(s$tables$train)
            asked <- s$tables[-1]
            saveRDS(list(tables = asked, answers = lapply(s$models, s$answers, asked)), path)
            s
        }""",
        str(Path(__file__).with_name("tidymodels.R")),
        str(path),
    )
    return script, read_file(path)


@pytest.mark.parametrize("prepare", ["base::identity", "butcher::butcher"])
def test_we_predict_as_r_does(prepare, made, tmp_path):
    require(prepare.partition(":")[0])
    script, said = made
    code = f"function(s, path) saveRDS(lapply(s$models, {prepare}), path, compress = FALSE)"
    call(code, script, str(tmp_path / "models.rds"))
    models = read_file(tmp_path / "models.rds")
    for name, answers in said["answers"].items():
        if name == "w_pca":
            continue
        model = open_model(models, name, {}, "it")
        for table, answer in answers.items():
            frame = frame_of(said["tables"][table])
            assert_as_in_r(model, frame, answer)
            assert_as_in_r(model, as_read_from_csv(frame), answer)


def test_counts_are_predicted_as_means(made):
    """The engine comes from poissonreg, so this puts a Poisson fit in parsnip's wrapper."""
    model, wanted = call(
        """function(s) {
            model <- s$models$xy
            model$spec <- parsnip::poisson_reg(penalty = 0.05)
            model$spec$args$penalty <- 0.05
            x <- as.matrix(s$tables$train[c("Weight", "Horsepower")])
            model$fit <- glmnet::glmnet(x, s$tables$train$Passengers, "poisson")
            list(model, cbind(x, predict(model$fit, x, s = 0.05, type = "response")))
        }""",
        made[0],
    )
    weight, power, means = from_r_value(wanted).T
    ours = ep.from_r(model).predict({"Horsepower": power, "Weight": weight})
    np.testing.assert_allclose(ours, means, rtol=1e-12)
