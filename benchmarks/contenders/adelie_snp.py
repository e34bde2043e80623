"""adelie's cross-validation on its own compressed format for genotypes, written off the clock."""

import adelie as ad  # type: ignore[import-not-found]
import numpy as np

from ..job import Job, Timed
from .adelie import cross_validation


def prepare(job: Job) -> Timed:
    file = ad.io.snp_unphased(f"{job.kept}/genotypes.snpdat")
    file.write(np.asfortranarray(job.x), n_threads=job.threads)
    x = ad.matrix.snp_unphased(file, n_threads=job.threads)
    return cross_validation(job, lambda: ad.matrix.standardize(x, n_threads=job.threads))
