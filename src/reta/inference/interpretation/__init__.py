"""The facts that explanations and worked steps put into words."""
