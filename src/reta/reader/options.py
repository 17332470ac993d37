"""The decisions of the reader that a user may take instead."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from reta.messages import ReadError, _

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "": " "}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None leaves the decision to the reader.

    sep: the character between fields, "tab", or "space" for runs of blanks.
    dec: the decimal mark, "." or ",".
    thousands: the thousands mark, ".", ",", " " or "'"; "" when there is none.
    encoding: the name of the text's encoding.
    skip: how many lines come before the header.
    header: whether the first line of the table names the columns.
    sheet: a sheet's name, or its position counting from 1.
    na: further words that mean a missing value, in any column.
    dash: what a lone "-" means in a column of numbers, "zero" or "missing".
    dates: the order in dates such as 01/02/2024, "dmy" or "mdy".
    """

    sep: str | None = None
    dec: str | None = None
    thousands: str | None = None
    encoding: str | None = None
    skip: int | None = None
    header: bool | None = None
    sheet: str | int | None = None
    na: str | float | Sequence[str | float] | None = None
    dash: str | None = None
    dates: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.sep, str):
            object.__setattr__(self, "sep", _SEPARATOR_NAMES.get(self.sep.lower(), self.sep))
        if self.na is not None:
            words = self.na if isinstance(self.na, list | tuple | set) else [self.na]
            object.__setattr__(self, "na", tuple(str(word).strip() for word in words) or None)
        if complaint := self._complaint():
            raise ReadError(complaint)

    @property
    def missing_words(self) -> tuple[str, ...]:
        return tuple(map(str, self.na)) if isinstance(self.na, tuple) else ()

    def _complaint(self) -> str | None:
        sep = self.sep
        if sep is not None and not (
            isinstance(sep, str) and len(sep) == 1 and sep.isascii() and sep not in '"\r\n'
        ):
            return _(
                'sep must be one character such as ";", or "tab" or "space", not {value!r}.'
            ).format(value=sep)
        if self.dec not in (None, ".", ","):
            return _('dec must be "." or ",", not {value!r}.').format(value=self.dec)
        if self.thousands not in (None, "", ".", ",", " ", "'"):
            return _(
                'thousands must be ".", ",", a space, an apostrophe or "" for none, not {value!r}.'
            ).format(value=self.thousands)
        if self.dec is not None and self.dec == self.thousands:
            return _("dec and thousands cannot both be {value!r}.").format(value=self.dec)
        if self.encoding is not None and not _is_encoding(self.encoding):
            return _('Unknown encoding {value!r}. Usual ones are "utf-8" and "cp1252".').format(
                value=self.encoding
            )
        if self.skip is not None and not (type(self.skip) is int and self.skip >= 0):
            return _("skip must be a number of lines, 0 or more, not {value!r}.").format(
                value=self.skip
            )
        if not isinstance(self.header, bool | None):
            return _("header must be True or False, not {value!r}.").format(value=self.header)
        if not isinstance(self.sheet, str | None) and not (
            type(self.sheet) is int and self.sheet >= 1
        ):
            return _("sheet must be a name, or a position counting from 1, not {value!r}.").format(
                value=self.sheet
            )
        if self.dash not in (None, "zero", "missing"):
            return _('dash must be "zero" or "missing", not {value!r}.').format(value=self.dash)
        if self.dates not in (None, "dmy", "mdy"):
            return _('dates must be "dmy" or "mdy", not {value!r}.').format(value=self.dates)
        return None


def _is_encoding(name: str) -> bool:
    try:
        "".encode(codecs.lookup(name).name)
    except (LookupError, TypeError):
        return False
    return True
