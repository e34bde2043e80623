"""At a tight tolerance, every solver reaches the optimum of the documented objective."""

import numpy as np
import pytest
from cases import TABLE, Case
from optimality import Objective

from enpath_py._exchange.parity.fields import fields_of

# Rounding can keep a family object from meeting so small an epsnr.
pytestmark = pytest.mark.filterwarnings("ignore:reweighting did not converge")
SETS = ("plain", "sparse", "ridge", "weighted", "raw", "factors", "limits", "wide")
TIGHT = {"thresh": 1e-22, "maxit": 10**7, "control": {"epsnr": 1e-16, "mxitnr": 200, "prec": 1e-15}}


def worst_violation(case, **changes):
    """As a share of the null gradient. The first point is left out: ridge only labels it."""
    fields, objective = fields_of(case.fit(**changes)), Objective(case)
    worst = max(objective.violation(fields, point) for point in range(1, fields["points"]))
    return worst / (fields["lambda"][0, 0] * max(objective.alpha, 1e-3))


NAMES = [name for name in TABLE if name.split("/")[1] in SETS]


@pytest.mark.parametrize("name", NAMES)
def test_kkt_conditions(name):
    assert worst_violation(TABLE[name](), **TIGHT) < 1e-6


def test_centred_cox_meets_them_too():
    case = TABLE["cox/weighted"]()
    shifted = Case(case.x + 1000, case.y, case.arguments | {"reference": None})
    assert worst_violation(shifted, **TIGHT) < 1e-6


@pytest.mark.parametrize("name", ["gaussian/plain", "binomial/plain", "cox/plain"])
def test_the_judge_notices_a_loose_fit(name):
    assert worst_violation(TABLE[name](), thresh=1e-4) > 1e-5


def test_tightening_lowers_the_objective():
    case = TABLE["poisson/weighted"]()
    loose, tight = (fields_of(case.fit(thresh=thresh)) for thresh in (1e-3, 1e-14))
    points = range(1, min(loose["points"], tight["points"]))
    gains = [Objective(case).value(loose, at) - Objective(case).value(tight, at) for at in points]
    assert np.min(gains) > -1e-13
    assert np.max(gains) > 1e-9
