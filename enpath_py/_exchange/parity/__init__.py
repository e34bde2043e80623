"""Judging one of our results against R's. Nothing here needs R."""
