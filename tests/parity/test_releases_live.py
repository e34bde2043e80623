"""`reference=` against old releases themselves, each run by its own Rscript."""

import os

import pytest
from cases import as_of, mix, release_table
from judge import judge
from recordings import answers_of_r, recorded
from releases import FOLDER_VARIABLE
from rscript import glmnet_in_r

from enpath_py._exchange.parity.fields import mismatches

LIVE = ("2.0-16", "4.0-2", "4.1-8", "4.1-10")
pytestmark = [
    pytest.mark.skipif(
        not os.environ.get(FOLDER_VARIABLE),
        reason=f"set {FOLDER_VARIABLE}, and run: python r-compat/releases.py {' '.join(LIVE)}",
    ),
    pytest.mark.parametrize("release", LIVE),
]


@pytest.mark.parametrize("seed", range(30))
def test_random_mix(release, seed):
    r = glmnet_in_r(release)
    outcome = judge(as_of(mix(seed), release, r.sample_kind, seed), r)
    assert outcome.name != "failed", outcome


def test_recordings_are_current(release):
    for name, build in release_table(release).items():
        fresh, kept = answers_of_r(release, build()), recorded(name, release)
        assert fresh.keys() == kept.keys()
        assert "error" in kept or not mismatches(fresh, kept), name
