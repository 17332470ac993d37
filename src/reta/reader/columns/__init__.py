"""The third stage: the type of each column, and its cells as values."""
