"""The calculation step by step, with the data's own numbers."""
