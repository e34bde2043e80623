"""Tools that work on results."""
