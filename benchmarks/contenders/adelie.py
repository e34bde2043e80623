"""adelie on R's penalties, at its default tolerances, on all cores."""

from collections.abc import Callable
from typing import Any

import adelie as ad  # type: ignore[import-not-found]
import numpy as np
import scipy.sparse as sp

from ..exchange import Arrays
from ..job import Job, Timed
from .standardising import gram_pays, standardise


def _model(family: str, y: np.ndarray) -> Any:
    if family == "cox":
        time, status = np.ascontiguousarray(y.T)
        return ad.glm.cox(np.zeros(len(y)), time, status, tie_method="breslow")
    return getattr(ad.glm, "multigaussian" if family == "mgaussian" else family)(y)


def cross_validation(job: Job, standardised: Callable[[], Any]) -> Timed:
    """On its own folds and penalties, as many as R's. As in R, all the rows are fitted too."""
    path = {
        "min_ratio": job.arguments["lambda_min_ratio"],
        "lmda_path_size": job.arguments["nlambda"],
        "early_exit": False,
        "n_threads": job.threads,
        "progress_bar": False,
    }

    def call() -> Any:
        z, model = standardised(), _model(job.arguments["family"], job.y)
        folds = int(job.arguments["foldid"].max())
        return ad.cv_grpnet(z, model, n_folds=folds, seed=0, **path), ad.grpnet(z, model, **path)

    return Timed(call, lambda _: {})


def prepare(job: Job) -> Timed:
    if job.task == "cv":
        return cross_validation(job, lambda: standardise(job.x, column_major=True).z)
    family = job.arguments["family"]
    n, p = job.x.shape
    responses = job.y.shape[1] if family == "mgaussian" else 1
    use_gram = family == "gaussian" and gram_pays(job.x)

    def call() -> Arrays:
        design = standardise(job.x, column_major=not use_gram)
        z = design.z
        y_sd = job.y.std() if family == "gaussian" else 1.0  # glmnet's ridge term assumes 1
        y = job.y / y_sd
        settings = {
            "alpha": max(job.arguments["alpha"], 1e-12),  # gaussian_cov fails at exactly 0
            "penalty": np.ones(p),
            # adelie averages its loss over the responses
            "lmda_path": np.array(job.r_lambda) / (y_sd * responses),
            "early_exit": False,
            "n_threads": job.threads,
            "progress_bar": False,
        }
        if use_gram:
            state = ad.gaussian_cov((z.T @ z).T / n, y @ z / n, **settings)
            intercept = y.mean()
        else:
            if sp.issparse(z):
                # The intercept takes up the means, which spares adelie its lazy centring.
                z = ad.matrix.sparse(z, n_threads=job.threads)
                design = design._replace(mean=np.zeros(p))
            state = ad.grpnet(z, _model(family, y), intercept=family != "cox", **settings)
            intercept = state.intercepts.T
        beta = state.betas.toarray().reshape(-1, p, responses).T
        return design.restore(y_sd * beta, y_sd * intercept)

    return Timed(call, lambda fields: fields)
