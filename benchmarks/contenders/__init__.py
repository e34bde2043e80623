"""One module for each Python contender. Each is imported only in its own environment."""
