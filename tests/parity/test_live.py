"""Against a live R: seeded random mixes, and that the recordings are what R gives."""

import pytest
from cases import TABLE, Case, mix
from judge import judge
from observations import mismatches
from recordings import answers_of_r, recorded

pytestmark = pytest.mark.live


@pytest.mark.parametrize("seed", range(200))
def test_random_mix(seed):
    outcome = judge(mix(seed))
    assert outcome.name != "failed", outcome


@pytest.mark.parametrize("name", TABLE)
def test_recording_is_current(name):
    case = TABLE[name]()
    fresh = answers_of_r(case)
    assert fresh.keys() == recorded(name).keys()
    assert not mismatches(case, fresh, recorded(name))


@pytest.mark.parametrize("name", ["gaussian/plain", "multinomial/cv"])
def test_a_wrong_result_is_not_excused(name, monkeypatch):
    case = TABLE[name]()
    assert judge(case).name == "matched"
    fit = Case.fit
    monkeypatch.setattr(Case, "fit", lambda self: fit(self, thresh=1e-8))
    monkeypatch.setattr("judge._MOST_SHUFFLES", 3)
    assert judge(case).name == "failed"
