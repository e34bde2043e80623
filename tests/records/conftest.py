from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import enpath_py as ep

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def _usual_sampler():
    yield
    ep.r.set_seed(None, sample_kind="Rejection")


@pytest.fixture(scope="session")
def calls():
    return ep.read_record(HERE / "study.rds")


@pytest.fixture
def study():
    """The start of study.R, ported. It leaves the stream where R's first call found it."""

    def start(sample_kind="Rejection"):
        ep.r.set_seed(1, sample_kind=sample_kind)
        x = pd.DataFrame({"age": ep.r.rnorm(90, 50, 10), "books": 100 * ep.r.runif(90)})
        x["home"] = ep.r.sample(4, 90, replace=True)
        y = x["age"].to_numpy() / 10 + ep.r.rnorm(90)
        train = ep.r.sample(90, 60) - 1
        return SimpleNamespace(x=x, y=y, train=train, test=ep.r.rest(train, 90))

    return start
