"""The functions of R that surround a glmnet fit, with R's results."""

from .design import data_matrix, model_matrix
from .splits import initial_split, rest, sample_split, vfold_cv
from .standardize import scale, scaling
from .stream import Stream, shared_stream

set_seed = shared_stream().set_seed
get_state = shared_stream().get_state
set_state = shared_stream().set_state
sample = shared_stream().sample
runif = shared_stream().runif
rnorm = shared_stream().rnorm
rexp = shared_stream().rexp
rpois = shared_stream().rpois
rbinom = shared_stream().rbinom
rmult = shared_stream().rmult

__all__ = [
    "Stream",
    "data_matrix",
    "get_state",
    "initial_split",
    "model_matrix",
    "rbinom",
    "rest",
    "rexp",
    "rmult",
    "rnorm",
    "rpois",
    "runif",
    "sample",
    "sample_split",
    "scale",
    "scaling",
    "set_seed",
    "set_state",
    "vfold_cv",
]
