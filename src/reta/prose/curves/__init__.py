"""Curves in words: their interpretation, verdicts and worked steps."""
