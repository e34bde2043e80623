"""glmstar at its defaults, which are glmnet's. Its solver has one thread."""

from typing import Any

import glmnet  # type: ignore[import-not-found]
import pandas as pd

from ..exchange import Arrays
from ..job import Job, Timed

_ESTIMATORS = {
    "gaussian": glmnet.GaussNet,
    "binomial": glmnet.LogNet,
    "poisson": glmnet.FishNet,
    "multinomial": glmnet.MultiClassNet,
    "mgaussian": glmnet.MultiGaussNet,
    "cox": glmnet.CoxNet,
}


def _fields(fit: Any) -> Arrays:
    return {"beta": fit.coefs_.T.reshape(-1, len(fit.coefs_))}


def prepare(job: Job) -> Timed:
    family = job.arguments["family"]
    y = pd.DataFrame(job.y, columns=["event", "status"]) if family == "cox" else job.y
    return Timed(lambda: _ESTIMATORS[family](alpha=job.arguments["alpha"]).fit(job.x, y), _fields)
