"""The decisions of the reader that a user may take instead."""

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reta.messages import ReadError, _

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "": " "}
_RANGE = r"([A-Z]{0,3})([1-9][0-9]*)?:([A-Z]{0,3})([1-9][0-9]*)?"


class Area(NamedTuple):
    """Where the user says the table is. Lines count from 1; None and "" leave a side open."""

    top: int | None = None
    bottom: int | None = None
    left: str = ""
    right: str = ""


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
    range: where the table is, header included: cells such as "A3:F20", or lines such as "3:20".
    totals: "keep" for every row, or "drop" to leave out also those that only may be totals.
    not_na: numbers such as -999 that are real values, though they look like a missing-value code.
    _spelling: `Reading.spelling()` of another file, which settles what this one leaves open.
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
    range: str | None = None
    totals: str | None = None
    not_na: str | float | Sequence[str | float] | None = None
    _spelling: Mapping[str, Any] | None = field(default=None, repr=False, hash=False)

    def __post_init__(self) -> None:
        if isinstance(self.sep, str):
            object.__setattr__(self, "sep", _SEPARATOR_NAMES.get(self.sep.lower(), self.sep))
        for name in ("na", "not_na"):
            if (given := getattr(self, name)) is not None:
                words = given if isinstance(given, list | tuple | set) else [given]
                object.__setattr__(self, name, tuple(str(word).strip() for word in words) or None)
        if complaint := self._complaint():
            raise ReadError(complaint)

    @property
    def missing_words(self) -> tuple[str, ...]:
        own = map(str, self.na) if isinstance(self.na, tuple) else ()
        usual = (word for word in self.usual.get("na", ()) if not self.is_real(word))
        return tuple(dict.fromkeys([*own, *usual]))

    @property
    def usual(self) -> Mapping[str, Any]:
        """How the values of an earlier file were spelled, if this one is to be read like it."""
        return self._spelling or {}

    @property
    def real_numbers(self) -> tuple[str, ...]:
        own = map(str, self.not_na) if isinstance(self.not_na, tuple) else ()
        return tuple(dict.fromkeys([*own, *self.usual.get("not_na", ())]))

    def is_real(self, code: str | float) -> bool:
        """Whether the user has said that a number like -999 is a value."""
        return as_number(str(code)) in set(map(as_number, self.real_numbers)) - {None}

    @property
    def area(self) -> Area:
        if self.range is None:
            return Area(None if self.skip is None else self.skip + 1)
        found = re.fullmatch(_RANGE, re.sub(r"[\s$]", "", str(self.range)).upper())
        left, top, right, bottom = found.groups() if found else ("", None, "", None)
        return Area(int(top) if top else None, int(bottom) if bottom else None, left, right)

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
        if self.totals not in (None, "keep", "drop"):
            return _('totals must be "keep" or "drop", not {value!r}.').format(value=self.totals)
        if words := [word for word in self.real_numbers if as_number(word) is None]:
            return _("not_na must be a number, not {value!r}.").format(value=words[0])
        return self._range_complaint() if self.range is not None else None

    def _range_complaint(self) -> str | None:
        if self.skip is not None:
            return _("Give either range or skip, not both.")
        top, bottom, left, right = self.area
        backwards = (bottom and (top or 1) > bottom) or (
            right and (len(left), left) > (len(right), right)
        )
        if backwards or not any(self.area):
            return _(
                'range must be cells such as "A3:F20" or lines such as "3:20", not {value!r}.'
            ).format(value=self.range)
        return None


def as_number(word: str) -> float | None:
    """A code such as -999 or -9999,0, with either decimal mark."""
    try:
        return float(word.replace(",", "."))
    except ValueError:
        return None


def _is_encoding(name: str) -> bool:
    try:
        "".encode(codecs.lookup(name).name)
    except (LookupError, TypeError):
        return False
    return True
