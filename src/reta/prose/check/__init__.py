"""The verdicts on a model's assumptions, in sentences."""
