"""Against caret's recorded answers. `Rscript cases.R recording.rds` makes them again."""

import pickle

import caret_cases
import pytest

import enpath_py as ep
from enpath_py._exchange.r_files.files import read_file

RECORDING = read_file(caret_cases.HERE / "recording.rds")
CASES = dict(RECORDING["trained"].items())


@pytest.mark.parametrize("check", [caret_cases.check_train, caret_cases.check_reading])
@pytest.mark.parametrize("name", CASES)
def test_a_model_is_carets_even_after_saving_and_pickling(name, check, tmp_path):
    model = check(CASES[name])
    model.save(tmp_path / "model.npz")
    for again in (ep.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        caret_cases.assert_as_r(again, CASES[name])
        assert {k: v.tolist() for k, v in again.index.items()} == {
            k: v.tolist() for k, v in model.index.items()
        }


def test_splits_are_carets():
    cases = [case for case in RECORDING["splits"].value if case["next_draw"].kind != "null"]
    assert len(cases) > 15
    for case in cases:
        caret_cases.check_split(case)


def test_read_rds_opens_a_train_object_and_not_its_bare_final_model():
    path, name = caret_cases.HERE / "recording.rds", "trained$scaled$model"
    new = caret_cases.python(CASES["scaled"]["new"]).head(3)
    predicted = ep.read_rds(path, name).predict(new)
    assert predicted.round(6).tolist() == [22.772214, 21.95397, 25.086672]
    with pytest.raises(ValueError, match="predict"):
        ep.read_rds(path, f"{name}$finalModel")


def test_the_check_can_fail():
    case = CASES["scaled"]
    with pytest.raises(AssertionError, match="results RMSE"):
        caret_cases.assert_as_r(caret_cases.retrain(case, standardize=False), case)


def test_the_recording_holds_no_function():
    waiting = [RECORDING]
    while waiting:
        item = waiting.pop()
        assert item.kind != "other" or item.classes  # a sparse matrix has a class
        waiting += [*item.attributes.values(), *(each for _, each in item.items())]
