"""From a Fit to numbers, with no words."""
