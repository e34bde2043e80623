"""Results that go to, or come from, somewhere else: files, R and records of R scripts."""
