"""The Python and the R that reproduce a report."""
