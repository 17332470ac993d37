"""The linear, power, exponential and polynomial forms in one variable."""
