"""scikit-learn's enet_path on R's penalties, at its default tolerance, with BLAS on all cores."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import enet_path  # type: ignore[import-untyped, unused-ignore]

from ..exchange import Arrays
from ..job import Job, Timed
from .standardising import gram_pays, standardise


def prepare(job: Job) -> Timed:
    def call() -> Arrays:
        use_gram = gram_pays(job.x)
        design = standardise(job.x, column_major=not use_gram)
        z = design.z
        y_mean, y_sd = job.y.mean(), job.y.std()  # glmnet's ridge term assumes a scaled y
        y = (job.y - y_mean) / y_sd
        method: dict[str, Any] = {"precompute": False}
        if use_gram:
            method = {"precompute": z.T @ z, "Xy": y @ z}
        elif sp.issparse(z):  # how ElasticNet has the solver centre sparse columns
            method |= {"X_offset": design.mean / design.sd, "X_scale": np.ones_like(design.sd)}
        _, beta, _ = enet_path(
            z,
            y,
            l1_ratio=job.arguments["alpha"],
            alphas=np.array(job.r_lambda) / y_sd,
            copy_X=False,
            check_input=False,
            **method,
        )
        return design.restore(y_sd * beta[None], y_mean)

    return Timed(call, lambda fields: fields)
