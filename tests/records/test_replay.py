import gzip
import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import enpath_py as ep
from enpath_py.__main__ import main

HERE = Path(__file__).parent


def test_a_record_has_the_arguments_state_and_result_of_each_call(calls, study):
    port = study()
    first, second, third, fourth = calls
    assert [call.function for call in calls] == ["cv.glmnet", "glmnet", "cv.glmnet", "glmnet"]
    assert first.text == "cv.glmnet(x[train, ], y[train], nfolds = 3, nlambda = 10)"
    assert (first.version, first.kind[0]) == ("5.0", "Mersenne-Twister")
    np.testing.assert_allclose(first.arguments["x"], port.x.iloc[port.train], rtol=1e-14)
    np.testing.assert_array_equal(first.state, ep.r.get_state())
    ours = ep.cv_glmnet(**first.arguments)
    np.testing.assert_array_equal(first.state_after, ep.r.get_state())
    np.testing.assert_array_equal(first.folds, ours.foldid)
    np.testing.assert_allclose(first.result.cvm, ours.cvm, rtol=1e-9)
    assert second.arguments["family"] == "binomial"
    assert third.arguments["type_measure"] == "mae"
    assert fourth.ignored == ("standardise",)
    assert third.arguments["x"] is fourth.arguments["x"]


@pytest.mark.parametrize("name", ["study", "study_2_0_16", "tuned"])
def test_replay_gives_r_s_digits_and_leaves_the_stream_alone(name):
    ep.r.set_seed(5)
    before = ep.r.get_state()
    table = ep.read_record(HERE / f"{name}.rds").replay()
    assert set(table["verdict"]) == {"same"}
    assert (table[["seconds", "r_seconds"]] > 0).all(axis=None)
    np.testing.assert_array_equal(ep.r.get_state(), before)


def test_replay_can_fail(calls):
    wrong = replace(calls[3], arguments=calls[3].arguments | {"alpha": 0.9})
    refused = replace(calls[3], arguments=calls[3].arguments | {"nlambda": -1})
    table = ep.Record([wrong, refused]).replay()
    assert table["verdict"].tolist() == ["different", "different"]
    assert "No listed difference accounts for" in table["reason"].iloc[0]
    assert "We refuse" in table["reason"].iloc[1]


@pytest.mark.parametrize("position", range(4))
def test_code_makes_the_fit(calls, position):
    names = {}
    exec(calls[position].code(), names)
    ours, theirs = names["fit"], calls[position].result
    np.testing.assert_allclose(ours.coef(s=0.05), theirs.coef(s=0.05), rtol=1e-9)
    np.testing.assert_allclose(getattr(ours, "cvm", 0), getattr(theirs, "cvm", 0), rtol=1e-9)


def test_code_keeps_the_script_s_names_as_text(calls):
    odd = "x\nraise SystemExit\r\x0cassert False"
    exec(replace(calls[3], text=odd, ignored=(odd,)).code(), {})


def test_a_record_can_be_pickled(calls):
    assert set(pickle.loads(pickle.dumps(calls[2:])).replay().index) == {2, 3}


def test_a_damaged_record_gets_a_clear_error(tmp_path):
    whole, path = (HERE / "study.rds").read_bytes(), tmp_path / "calls.rds"
    plain = gzip.decompress(whole)
    for damaged in (b"", whole[:-40], plain[:-40], plain.replace(b"numbers", b"numberz")):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match=rf"{re.escape(str(path))} is damaged"):
            ep.read_record(path)
    for start, message in (
        (b"enpath_py record 9", "later"),
        (b"some other content", "not a record"),
    ):
        path.write_bytes(plain.replace(b"enpath_py record 1", start))
        with pytest.raises(ValueError, match=message):
            ep.read_record(path)


def test_the_command_s_status_serves_in_ci(tmp_path, capsys):
    assert main(["replay", str(HERE / "study.rds")]) == 0
    assert capsys.readouterr().out.endswith("4 same\n")
    plain = gzip.decompress((HERE / "study.rds").read_bytes())
    (tmp_path / "other.rds").write_bytes(b"\x03mse".join(plain.rsplit(b"\x03mae", 1)))
    assert main(["replay", str(tmp_path / "other.rds")]) == 1
    (tmp_path / "empty.rds").write_bytes(plain[: plain.index(b"record 1") + 8])
    assert main(["replay", str(tmp_path / "empty.rds")]) == 1
    assert main(["replay", str(tmp_path / "absent.rds")]) == 2
    assert main(["record", str(HERE / "study.R"), "calls.rds", "--rscript", "no-such-r"]) == 2
    assert "no-such-r was not found" in capsys.readouterr().err


def test_the_command_writes_the_recorder_but_over_no_file(tmp_path):
    assert main(["recorder", str(tmp_path / "record.R")]) == 0
    assert "record_glmnet <- " in (tmp_path / "record.R").read_text()
    assert main(["recorder", str(tmp_path / "record.R")]) == 2
