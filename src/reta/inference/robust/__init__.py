"""Covariances that allow unequal spread, clusters or serial correlation."""
