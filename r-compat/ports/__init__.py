"""R scripts on public data, their ports, and slips to put into those: the proof of `follow`."""
