"""The functions of R that surround a glmnet fit, with R's results."""

from .design import model_matrix
from .standardize import scale, scaling
from .stream import Stream, shared_stream

set_seed = shared_stream().set_seed
sample = shared_stream().sample
runif = shared_stream().runif
rnorm = shared_stream().rnorm
rbinom = shared_stream().rbinom
rmult = shared_stream().rmult

__all__ = [
    "Stream",
    "model_matrix",
    "rbinom",
    "rmult",
    "rnorm",
    "runif",
    "sample",
    "scale",
    "scaling",
    "set_seed",
]
