"""A workbook of any format, and its sheets as text that keeps every digit of their numbers."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from reta.messages import RetaError
from reta.reader.opening.cells import Worksheet
from reta.reader.opening.origin import Origin

FORMATS = ("xlsx", "xlsb", "xls", "ods")
_MALFORMED = (LookupError, ValueError, OverflowError, EOFError, struct.error, zlib.error)


class _Format(Protocol):
    """What the module of each workbook format provides."""

    @property
    def is_visible(self) -> dict[str, bool]:
        """Each sheet in order, and whether it is shown."""

    def has_cells(self, name: str) -> bool: ...

    def sheet(self, name: str) -> Worksheet: ...


class Workbook:
    """An open workbook. `names` has all its sheets in order, and `sheet` reads one."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        with self._guarded():
            self._book = _opened(origin)
        self.names = list(self._book.is_visible)

    def visible(self) -> list[str]:
        """The names of the sheets that are neither hidden nor without cells."""
        with self._guarded():
            shown = (name for name in self.names if self._book.is_visible[name])
            return list(filter(self._book.has_cells, shown))

    def sheet(self, name: str) -> Worksheet:
        with self._guarded():
            return self._book.sheet(name)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # The parsers are named, so that those of other formats need not be imported.
            parsers = ("_fastexcel", "xlrd", "xml", "zipfile", "polars")
            is_malformed = isinstance(error, _MALFORMED) and not isinstance(error, RetaError)
            if is_malformed or type(error).__module__.startswith(parsers):
                raise self.origin.damaged() from error
            raise


def _opened(origin: Origin) -> _Format:
    with origin.opened() as (file, _stored):
        content = file.read()
    if origin.format == "xls":
        from reta.reader.opening.xls import XlsBook

        return XlsBook(content)
    if origin.format == "ods":
        from reta.reader.opening.ods import OdsBook

        return OdsBook(content)
    from reta.reader.opening.xlsx import XlsbBook, XlsxBook

    return XlsbBook(content) if origin.format == "xlsb" else XlsxBook(content)
