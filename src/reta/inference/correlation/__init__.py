"""Pearson's and Spearman's correlations, and their tests."""
