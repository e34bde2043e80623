"""Large fits read rounded columns, where that changes no digit that parity looks at."""

import numpy as np
import pytest
import rounding_campaign as campaign

import enpath_py as ep
from enpath_py.fit import parts_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("seed", range(1, 6))
def test_each_family_agrees_with_float64(seed):
    _, outcome, apart, _ = campaign.judge(seed)
    assert outcome == "rounded"
    assert 0 < apart < 1e-9


def logistic(strength=1.0):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(8000, 60))
    return x, strength * x[:, 0] + rng.logistic(size=8000) > 0


def precision_of(x, y, **options):
    call = {"family": "binomial", "nlambda": 20, **options}
    ours, exact = (campaign.fitted(x, y, call, each)[0] for each in (True, False))
    assert ours.precision == "rounded" or campaign.distance(ours, exact) == 0
    return ours.precision


def test_it_falls_back_where_rounding_could_show():
    x, y = logistic()
    assert precision_of(x, y) == "rounded"
    assert precision_of(*logistic(strength=50)) == "refitted"
    assert precision_of(x, y, thresh=1e-12) == "float64"
    assert precision_of(x, y, lambda_=ep.glmnet(x, y, "binomial").lambda_[:3]) == "refitted"
    x[0, 0] = 1e7  # the other rows of this column keep too few bits
    assert precision_of(x, y, weights=np.arange(8000) > 0, family="poisson") == "refitted"


def test_threads_change_no_bit():
    x, y = logistic()
    one, four = (ep.cv_glmnet(x, y, "binomial", nlambda=20, seed=1, n_jobs=n) for n in (1, 4))
    assert parts_of(one.glmnet_fit).path.precision == "rounded"
    assert (one.cvm == four.cvm).all()
    assert (one.glmnet_fit.coef() == four.glmnet_fit.coef()).all(axis=None)
