"""glmnet-rs at its defaults, which are glmnet's. Its solver has one thread."""

import glmnetrs  # type: ignore[import-not-found]
import scipy.sparse as sp

from ..job import Job, Timed


def prepare(job: Job) -> Timed:
    x = sp.csc_matrix(job.x) if sp.issparse(job.x) else job.x
    return Timed(lambda: glmnetrs.glmnet(x, job.y, **job.arguments), lambda fit: {"beta": fit.beta})
