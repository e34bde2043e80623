"""Gaussian fits to Dask data that need not fit in memory."""
