"""What reta raises and warns."""

import sys
import warnings


class RetaError(Exception):
    """A problem the user can fix. The message names the cause and the cure."""


class ReadError(RetaError):
    """A file cannot be read as a table."""


class FormulaError(RetaError):
    """A formula cannot be understood."""


class DataError(RetaError):
    """The data cannot be used as the formula asks."""


class ModelError(RetaError):
    """The fitted model cannot answer what was asked of it."""


class RetaWarning(UserWarning):
    """The result stands, but there is something about it the user should know."""


def warn(message: str) -> None:
    """Raise a RetaWarning that points at the user's line, not at reta's."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("reta.", "functools")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RetaWarning, stacklevel=level)
