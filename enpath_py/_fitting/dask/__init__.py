"""Fits to Dask data that need not fit in memory: gaussian by sketches, and others by rounds."""
