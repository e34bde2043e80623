"""Against a live R: seeded random mixes, and that the recordings are what R gives."""

import pytest
from cases import SOURCES
from judge import judge
from recordings import answers_of_r, cases_of, recorded

from enpath_py._exchange.parity.fields import mismatches

pytestmark = pytest.mark.live
DRAWS = {"simulated": 150, "real": 50, "large": 3}


@pytest.mark.parametrize(
    ("source", "seed"), [(source, seed) for source, count in DRAWS.items() for seed in range(count)]
)
def test_random_mix(source, seed):
    outcome = judge(SOURCES[source](seed))
    assert outcome.name != "failed", outcome


@pytest.mark.parametrize("seed", [17676, 22026])
def test_a_family_object_refits_from_r_s_glm_of_the_intercept(seed):
    assert judge(SOURCES["simulated"](seed), shuffles=0).name == "matched"


@pytest.mark.parametrize("name", [name for name in cases_of("5.0") if "large" not in name][::3])
def test_recording_is_current(name):
    case = cases_of("5.0")[name]()
    fresh = answers_of_r("5.0", case)
    assert fresh.keys() == recorded(name).keys()
    assert not mismatches(fresh, recorded(name), case.x)
