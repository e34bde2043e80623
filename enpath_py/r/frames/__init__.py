"""Data frames as R sees them, shared by `model_matrix` and `make_x`."""
