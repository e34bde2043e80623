"""The parts of cross-validation: folds, scoring one fold, and the summary over them."""
