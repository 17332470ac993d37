"""The record of how a file was read."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reta.messages import ReadError, _, listing, pgettext
from reta.reader.options import ReadOptions
from reta.reader.questions import Question, answers
from reta.reader.remarks import Remark

_FORMATS = {"parquet": "Parquet", "arrow": "Arrow", "spss": "SPSS", "stata": "Stata"}
_FORMATS |= {"sas": "SAS", "xport": "SAS"}


class LeftOut(NamedTuple):
    """Lines of a file that are neither empty, nor its header, nor rows of the table."""

    file: str
    first: int
    last: int | None  # None for the end of the file
    why: Literal["range", "title", "header", "comment", "total", "footer"]
    text: str = ""


@dataclass
class Places:
    """The file and line of each row, kept as runs of consecutive lines."""

    rows: int = 0
    files: list[tuple[int, str]] = field(default_factory=list)  # each with its first row
    runs: list[NDArray[np.int64]] = field(default_factory=list)  # first rows, and their lines

    def add(self, file: str, lines: NDArray[np.int64]) -> None:
        if not len(lines):
            return
        if not self.files or self.files[-1][1] != file:
            self.files.append((self.rows, file))
        unbroken = lines[-1] - lines[0] == len(lines) - 1
        starts = np.flatnonzero(np.diff(lines[: 1 if unbroken else None], prepend=-1) != 1)
        self.runs.append(np.stack([self.rows + starts, lines[starts]]))
        self.rows += len(lines)

    def file(self, row: int) -> str:
        return self.files[bisect_right(self.files, row, key=lambda entry: entry[0]) - 1][1]

    def line(self, row: int) -> int:
        rows, lines = self.runs[bisect_right(self.runs, row, key=lambda run: run[0, 0]) - 1]
        at = np.searchsorted(rows, row, side="right") - 1
        return int(lines[at] + row - rows[at])


@dataclass(frozen=True)
class Reading:
    """What the reader decided and noticed. Its sentences come in the current language.

    format is text, xlsx, xlsb, xls, ods, parquet, arrow, spss, stata, sas or xport. sep is " " for
    runs of blanks, and None for a single column. rows is None until a stream has been read through.
    """

    name: str
    format: str
    options: ReadOptions
    names: tuple[str, ...] = ()
    paths: tuple[Path, ...] = ()
    rows: int | None = None
    encoding: str | None = None
    sep: str | None = None
    dec: str | None = None
    thousands: str | None = None
    skip: int = 0
    header: bool = True
    sheet: str | None = None
    missing_words: tuple[str, ...] = ()
    dash_is_zero: bool = False
    left_out: tuple[LeftOut, ...] = field(default=(), repr=False)
    index_columns: tuple[str, ...] = ()  # they number or name the rows, so `y ~ .` omits them
    decimal_marks: dict[str, str] = field(default_factory=dict, repr=False)  # by column
    date_order: str | None = None
    declared_codes: tuple[str, ...] = ()  # those that the file itself says mean a missing value
    remarks: tuple[Remark, ...] = field(default=(), repr=False)
    column_remarks: dict[str, tuple[Remark, ...]] = field(default_factory=dict, repr=False)
    problems: dict[str, Remark] = field(default_factory=dict, repr=False)
    places: Places | None = field(default=None, repr=False, compare=False)

    @property
    def footer_lines(self) -> int:
        """How many totals, and lines of notes below the table, were left out."""
        return sum(lines.why in ("total", "footer") for lines in self.left_out)

    def decisions(self) -> list[tuple[str, str]]:
        """What was decided, as labels and values."""
        marks = {
            ",": _("comma"),
            ";": _("semicolon"),
            ".": pgettext("mark", "point"),
            "\t": _("tab"),
            " ": _("spaces"),
        }
        text = pgettext("format", "text")
        pairs = [
            (
                _("Format"),
                text if self.format == "text" else _FORMATS.get(self.format, self.format),
            ),
            (_("Files"), len(self.paths) if len(self.paths) > 1 else None),
            (_("Sheet"), self.sheet),
            (_("Range"), self.options.range),
            (_("Encoding"), self.encoding),
            (_("Separator"), marks.get(self.sep or "", self.sep)),
            (_("Decimal mark"), marks.get(self.dec or "")),
            (_("Thousands mark"), marks.get(self.thousands or "")),
            (_("Lines skipped above"), self.skip),
            (_("Lines of totals and notes left out"), self.footer_lines),
            (_("Header"), None if self.header else pgettext("header", "none")),
            (_("Read as missing"), listing(f'"{word}"' for word in self.missing_words)),
            (_("Read as zero"), '"-"' if self.dash_is_zero else None),
        ]
        return [(label, str(value)) for label, value in pairs if value]

    def spelling(self) -> dict[str, Any]:
        """How the values were written, as plain data, for the `_spelling` of another file."""
        options = self.options
        return {
            "sep": self.sep,
            "dec": self.dec if self.decimal_marks else options.dec,
            "thousands": self.thousands or options.thousands,
            "decimal_marks": dict(self.decimal_marks),
            "dates": self.date_order or options.dates,
            "dash": "zero" if self.dash_is_zero else options.dash,
            "na": [*options.missing_words, *self.declared_codes],
            "not_na": list(options.real_numbers),
        }

    def notes(self) -> list[str]:
        """What anyone who uses the file should know."""
        return list(map(str, self.remarks))

    def column_notes(self, name: str) -> list[str]:
        """What anyone who uses this column should know."""
        return list(map(str, self.column_remarks.get(name, ())))

    def problem(self, name: str) -> str | None:
        """Why a model must not use this column, if it must not."""
        return str(self.problems[name]) if name in self.problems else None

    def questions(self) -> list[Question]:
        """Every problem and note, with the options that would settle it."""
        found: list[tuple[str | None, Remark]] = [*self.problems.items()]
        found += [(None, remark) for remark in self.remarks]
        found += [(name, one) for name, own in self.column_remarks.items() for one in own]
        return [
            Question(r.without_options(), answers(r), name, self._row(r), at < len(self.problems))
            for at, (name, r) in enumerate(found)
        ]

    def _row(self, remark: Remark) -> int | None:
        """The row of data that a remark points at."""
        rows, line = range(self.rows or 0), remark.facts.get("line")
        if line is None or len(self.paths) > 1:
            return None
        row = bisect_left(rows, line, key=self.line)
        return row if row in rows and self.line(row) == line else None

    def line(self, row: int) -> int:
        """The line, from 1, of the row of data counted from 0."""
        return self.places.line(row) if self.places else self.skip + self.header + row + 1

    def file(self, row: int) -> str:
        """Which of the files holds the row of data counted from 0."""
        return self.places.file(row) if self.places else self.name


@dataclass(frozen=True)
class FileTable:
    """The typed columns of a file, and how they were read."""

    frame: pl.DataFrame
    reading: Reading


def check_same_columns(files: dict[str, list[str]]) -> None:
    (first, names), *others = files.items()
    for file, own in others:
        if odd := sorted(set(names) ^ set(own)):
            message = _("{first} and {file} do not have the same columns: they differ in {names}.")
            raise ReadError(message.format(first=first, file=file, names=listing(odd)))
