"""Against caret itself, with whole train objects."""

import caret_cases
import pytest

import enpath_py as ep
from enpath_py._exchange.bridge.session import rinterface
from enpath_py._exchange.r_objects.caret import read_train

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def corners(tmp_path_factory):
    if not rinterface().evalr('nzchar(system.file(package = "caret"))')[0]:
        pytest.skip("needs caret")
    return caret_cases.run_r(tmp_path_factory.mktemp("caret") / "corners.rds", "corners")


def test_unusual_cases(corners):
    for name, case in corners["trained"].items():
        assert case["raw"].kind != "null", f"R refused {name}"
        caret_cases.check_train(case, **({"reference": "5.0"} if name == "counts" else {}))
        caret_cases.check_reading(case)


def test_counts_are_scored_as_means_by_default(corners):
    case = corners["trained"]["counts"]
    ours, theirs = caret_cases.retrain(case).results, caret_cases.python(case["model"]["results"])
    largest = ours["lambda"] == ours["lambda"].max()
    caret_cases.assert_same_table(ours[largest], theirs[largest])
    assert (ours.RMSE[~largest] < theirs.RMSE[~largest]).all()


@pytest.mark.parametrize("name", ["boot632", "timeslice", "helmert", "corr", "matrix"])
def test_a_model_that_only_r_can_train_predicts(corners, name):
    case = corners["foreign"][name]
    assert case["raw"].kind != "null"
    caret_cases.assert_predicts(read_train(case["model"], {}, name), case)


@pytest.mark.parametrize("name", ["pca", "range", "ns", "predictionBounds", "cyl", "recipe"])
def test_what_cannot_be_done_is_named_even_after_saving(corners, name, tmp_path):
    case = corners["foreign"][name]
    read_train(case["model"], {}, "it").save(tmp_path / "model.npz")
    model = ep.load(tmp_path / "model.npz")
    assert len(model.coef()) == len(case["model"]["finalModel"]["xNames"].tolist()) + 1
    with pytest.raises(ValueError, match=rf"cannot predict here, as .*\b{name}\b"):
        model.predict(caret_cases.python(case["new"]))
