"""The rule for an excuse, on answers that stand in for R's."""

import numpy as np
import pytest
import scipy.sparse as sp

from enpath_py._exchange.parity.fields import mismatches
from enpath_py._exchange.parity.reasons import Evidence
from enpath_py._exchange.parity.spread import unexcused

PATH = np.array([[1.0, 2.0, 3.0]])
THEIRS = {"beta": sp.csc_array(PATH), "lambda": PATH, "cvm": PATH, "npasses": 10}


def wrong(ours, *shuffled, y=None, **arguments):
    ours = THEIRS | ours
    evidence = Evidence(ours, THEIRS, mismatches(ours, THEIRS), arguments, y=y)
    return unexcused(evidence, evidence.found, (THEIRS | each for each in shuffled))


def test_a_field_is_held_to_its_own_spread():
    assert wrong({"cvm": PATH + 0.1}, {"cvm": PATH - 0.1}) == []
    assert wrong({"cvm": PATH + 0.1}, {"cvm": PATH - 0.06}, {"cvm": PATH + 0.05}) == []
    assert wrong({"cvm": PATH + 0.1}, {"cvm": PATH + 0.09}) == ["cvm"]
    assert wrong({"cvm": PATH + 0.1, "npasses": 11}, {"cvm": PATH + 5}) == ["npasses"]


def test_length_and_values_are_excused_apart():
    assert wrong({"cvm": PATH[:, :2]}, {"cvm": PATH[:, :2]}) == []
    assert wrong({"cvm": PATH[:, :2]}, {"cvm": PATH + 5}) == ["cvm"]
    assert wrong({"cvm": PATH + 0.1}, {"cvm": PATH[:, :2]}) == ["cvm"]


def test_a_count_is_excused_once_r_has_flipped_each_of_its_terms():
    def fields(*beta):
        return {
            "beta": sp.csc_array(np.c_[list(beta)]),
            "lambda": PATH,
            "df": np.array([[np.count_nonzero(beta)]]),
        }

    def wrong_count(ours, *shuffled):
        theirs = fields(1, 1e-17, 1e-17)
        return unexcused(Evidence(ours, theirs, {}, {}), ["df"], shuffled)

    one, other = fields(1, 0, 1e-17), fields(1, 1e-17, 0)
    assert wrong_count(fields(1, 0, 0), one, other) == []
    assert wrong_count(fields(1, 0, 0), one, one) == ["df"]
    assert wrong_count(fields(1, 0, 0) | {"df": np.zeros((1, 1))}, one, other) == ["df"]


def test_a_huge_first_lambda_hides_no_error_in_the_second():
    ours, theirs = (THEIRS | {"lambda": np.array([[9.9e35, last]])} for last in (1.0, 1.1))
    assert mismatches(ours, theirs)["lambda"].first_point == 1


def test_nan_neither_excuses_nor_is_excused():
    assert wrong({"cvm": PATH + 0.1}, {"cvm": PATH * np.nan}) == ["cvm"]
    assert wrong({"cvm": PATH * np.nan}, {"cvm": PATH + 5}) == ["cvm"]


@pytest.mark.parametrize(
    ("arguments", "is_excused"),
    [
        ({"reference": "4.0", "type_measure": "auc"}, False),
        ({"reference": "4.0-2", "type_measure": "auc"}, True),
        ({"reference": "2.0-16", "family": "cox", "y": [[5, 1], [5, 0]]}, False),
        ({"reference": "4.1-8", "family": "cox", "y": [[5, 1], [5, 0]]}, True),
        ({"reference": "4.1-8", "family": "cox", "y": [[300, 1], [300, 0]]}, False),
    ],
)
def test_shuffles_prove_nothing_where_a_release_follows_the_row_order(arguments, is_excused):
    assert (wrong({"cvm": PATH + 0.1}, {"cvm": PATH + 5}, **arguments) == []) == is_excused
