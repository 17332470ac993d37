"""The methods that compare adjusted means and slopes."""

from reta.model.numbers import ModelNumbers


class ModelMeans(ModelNumbers):
    """The methods of a `Model` that compare adjusted means and slopes."""
