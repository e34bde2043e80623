"""The fitting functions that users call."""
