"""Linear regression with R's answers."""
