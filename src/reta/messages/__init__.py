"""Errors, warnings, and the words and number formats of both languages."""

from reta.messages.language import _, current_language, language, ngettext, pgettext
from reta.messages.problems import (
    DataError,
    FormulaError,
    ModelError,
    ReadError,
    RetaError,
    RetaWarning,
    warn,
)
from reta.messages.wording import listing, localized, nearest, number, quoted

__all__ = [
    "DataError",
    "FormulaError",
    "ModelError",
    "ReadError",
    "RetaError",
    "RetaWarning",
    "_",
    "current_language",
    "language",
    "listing",
    "localized",
    "nearest",
    "ngettext",
    "number",
    "pgettext",
    "quoted",
    "warn",
]
