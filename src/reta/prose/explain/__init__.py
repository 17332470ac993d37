"""What a linear model means, in sentences."""
