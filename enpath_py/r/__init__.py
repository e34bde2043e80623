"""The functions of base R that surround a glmnet fit, with R's results."""

from .stream import Stream, shared_stream

set_seed = shared_stream().set_seed
sample = shared_stream().sample
runif = shared_stream().runif
rnorm = shared_stream().rnorm

__all__ = ["Stream", "rnorm", "runif", "sample", "set_seed"]
