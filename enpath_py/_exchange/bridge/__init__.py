"""Cross-checks against a live R, through rpy2."""
