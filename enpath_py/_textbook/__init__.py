"""`ElasticNet` and FISTA, the solvers that neither standardise x nor rescale y."""
