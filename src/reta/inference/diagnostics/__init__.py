"""Tests of a model's assumptions, and trials of the remedies."""
