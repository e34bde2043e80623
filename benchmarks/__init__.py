"""Times enpath_py beside R's glmnet and its Python peers. Run `python -m benchmarks --help`."""
