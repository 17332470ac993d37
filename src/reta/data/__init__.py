"""A file or frame becomes a Source of typed batches."""
