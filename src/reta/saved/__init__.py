"""The file of a saved model. docs/saved-models.md describes each field."""
