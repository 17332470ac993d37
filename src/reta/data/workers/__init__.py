"""Data that the workers of a Dask cluster hold or read."""
