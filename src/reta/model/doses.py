"""The methods that describe the response to a dose."""

from reta.model.numbers import ModelNumbers


class ModelDoses(ModelNumbers):
    """The methods of a `Model` that describe the response to a dose."""
