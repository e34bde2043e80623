import subprocess
from pathlib import Path

import pytest
from ports import proof

import enpath_py as ep
from enpath_py._exchange.records.running import RECORDER

pytestmark = pytest.mark.live
HERE = Path(__file__).parent
START = "set.seed(1); x <- matrix(rnorm(20000), 2000); y <- rnorm(2000)\n"


def run(script, *args, cwd=None):
    return subprocess.run(["Rscript", script, *args], cwd=cwd, capture_output=True, timeout=120)


def test_recording_changes_nothing_and_every_call_replays(tmp_path):
    assert run(HERE / "awkward.R", tmp_path / "plain.rds").returncode == 0
    with pytest.warns(UserWarning, match="parallel workers"):
        calls = ep.record(HERE / "awkward.R", tmp_path / "calls.rds", args=[tmp_path / "seen.rds"])
    same = (
        "x <- lapply(c('plain.rds', 'seen.rds'), readRDS); q(status = !identical(x[[1]], x[[2]]))"
    )
    assert run("-e", same, cwd=tmp_path).returncode == 0
    verdicts = calls.replay()["verdict"]
    assert len(calls) == 17
    assert verdicts[verdicts != "same"].to_dict() == {4: "skipped", 5: "skipped"}
    assert "number of observations" in calls[4].error
    assert "alpha" in calls[6].warnings[0]
    assert calls[7].text == "glmnet(x = `<matrix>`, y = `<numeric>`)"
    assert [call.position for call in calls if call.package == "glmnet"] == [9]
    assert calls[16].ignored == ("never_evaluated",)


def test_two_lines_store_a_matrix_once_and_keep_the_calls_before_a_crash(tmp_path):
    (tmp_path / "script.R").write_text(
        f"library(glmnet); source({RECORDER.as_posix()!r}); record_glmnet('calls.rds')\n{START}"
        "setwd('..'); for (i in 1:50) glmnet(x + 0, y, lambda = i / 100)\n"
        "tools::pskill(Sys.getpid(), tools::SIGTERM); Sys.sleep(60)"
    )
    assert run("script.R", cwd=tmp_path).returncode != 0
    assert len(ep.read_record(tmp_path / "calls.rds")) == 50
    assert (tmp_path / "calls.rds").stat().st_size < 2 * 20000 * 8


def test_a_script_that_fails_keeps_its_profile_and_its_calls(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(".Rprofile").write_text("mixing <- 0.25")
    Path("script.R").write_text(f"{START}fit <- glmnet::glmnet(x, y, alpha = mixing); stop('late')")
    with pytest.raises(RuntimeError, match=r"(?s)after 1 call.*late"):
        ep.record("script.R", "calls.rds")
    assert ep.read_record("calls.rds")[0].arguments["alpha"] == 0.25
    with pytest.raises(RuntimeError, match="is not a record, so it is not overwritten"):
        ep.record("calls.rds", "script.R")
    with pytest.raises(ValueError, match="would overwrite the script"):
        ep.record("script.R", tmp_path / "script.R")


def test_a_script_of_the_proof(tmp_path):
    calls, fits = proof.record("hitters", tmp_path), proof.Fits()
    assert set(calls.replay()["verdict"]) == {"same"}
    assert proof.follow("hitters", calls, fits) is None
    for slip, cause, error in proof.injected("hitters", calls, fits.count):
        assert error.cause == cause, slip
