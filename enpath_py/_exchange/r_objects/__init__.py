"""R's fitted objects as plain Python data, and their mapping to and from our results."""
