"""Files of format version 1, which every release must open whole. Never write them again.

Each is what `ep.save` made of the example of its name.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from result_examples import PATHS, X, assert_same, example

import enpath_py as ep
from enpath_py._exchange.saving import _KINDS

FILES = {path.stem: path for path in sorted(Path(__file__).with_name("version_1").glob("*.npz"))}


def header(name):
    with np.load(FILES[name]) as file:
        return json.loads(file["header"].tobytes())


def test_there_is_one_of_each_kind():
    assert {header(name)["kind"] for name in FILES} == set(_KINDS) - {"train"}
    assert {header(name)["version"] for name in FILES} == {1}


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"elastic_net"}))
def test_it_is_the_result_that_the_same_call_gives_today(name):
    # FISTA is only held to its own tolerance, and glmnet's paths to R's digits.
    tolerance = 1e-6 if name.startswith("regression") else 1e-9
    assert_same(ep.load(FILES[name]), example(name), tolerance)


@pytest.mark.parametrize("name", sorted(FILES.keys() & PATHS.keys()))
def test_its_options_serve_a_refit(name):
    y, by_row, _ = PATHS[name]
    asked = {"s": 0.05, "exact": True, "x": X, "y": y, **by_row}
    assert_same(ep.load(FILES[name]).coef(**asked), example(name).coef(**asked), 1e-9)


def test_elastic_net():
    model, saved = ep.load(FILES["elastic_net"]), header("elastic_net")["result"]["fit"]
    assert repr(model) == repr(example("elastic_net"))
    assert_same(model.predict(X.iloc[:, ::-1]), example("elastic_net").predict(X), 1e-6)
    for name in ("duality_gap", "duality_gap_tolerance", "iterations", "objective"):
        assert model.summary()[name] == saved[name]
