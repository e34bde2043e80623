"""The workings of the solvers that neither standardise x nor rescale y."""
