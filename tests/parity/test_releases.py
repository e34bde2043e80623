"""`reference=` against each release's recorded answers, which needs no R."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import scipy.sparse as sp
from cases import release_table
from observations import observe
from recordings import recorded
from releases import RELEASES

from enpath_py._exchange.parity.fields import mismatches

NAMES = list(release_table(RELEASES[0]))


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", NAMES)
def test_a_reference_gives_its_recording(release, name):
    case, theirs = release_table(release)[name](), recorded(name, release)
    if "error" in theirs:
        with pytest.raises(ValueError, match=f"glmnet {release} did not have"):
            observe(case)
        return
    assert {"coef", "link", "response", "stream"} <= theirs.keys()
    ours = observe(case, theirs["s"]).fields
    assert theirs.keys() - {"s", "classes"} <= ours.keys()
    assert not mismatches(ours, theirs, case.x)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("grouped-ridge", {}),
        ("multinomial", {"intercept": True, "penalty_factor": [0, 1, 1, 1]}),
        ("multinomial", {"type_logistic": "modified.Newton"}),
        ("exact", {"type_logistic": "modified.Newton", "intercept": False}),
        ("poisson", {"offset": np.linspace(0, 1, 60), "lambda_": [0.1, 0.01]}),
    ],
)
def test_sparse_digits_that_we_cannot_give_are_refused(name, changes):
    case = release_table("4.1-2")[name]().changed(**changes)
    case = replace(case, x=sp.csc_array(case.x))
    with pytest.raises(ValueError, match=r"we cannot give glmnet 4\.1-2's digits"):
        observe(case)
    assert observe(case, reference="4.1-7").fields["points"] > 1


def test_the_recordings_tell_the_releases_apart():
    def differ(name, *pair):
        one, other = (recorded(name, release) for release in pair)
        if "error" in one or "error" in other:
            return ("error" in one) != ("error" in other)
        return bool(mismatches(one, other))

    alike = [pair for pair in pairwise(RELEASES) if not any(differ(name, *pair) for name in NAMES)]
    assert alike == [("4.1-1", "4.1-2"), ("4.1-7", "4.1-8")]
