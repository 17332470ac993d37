"""One module for each result that prints as R does and holds a table."""
