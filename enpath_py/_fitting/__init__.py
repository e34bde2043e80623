"""From checked arguments to fitted paths and their cross-validation."""
