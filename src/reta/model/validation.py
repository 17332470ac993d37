"""The methods that judge or invert its predictions."""

from reta.model.numbers import ModelNumbers


class ModelValidation(ModelNumbers):
    """The methods of a `Model` that judge or invert its predictions."""
