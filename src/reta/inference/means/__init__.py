"""Adjusted means and slopes, and the procedures that compare them."""
