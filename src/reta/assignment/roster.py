"""The students of a class, from a list as people save it.

The reader of data is no help here: it tells a header, a footer and a missing value by the numbers
around them, and would lose the first name of a plain list and the zeros of 00123.
"""

import csv
import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import polars as pl

from reta.data.collation import folded
from reta.data.opening import source_of
from reta.messages import DataError, _, listing, warn
from reta.reader.locating.blocks import blocks, decoded
from reta.reader.opening import workbook
from reta.reader.opening.cells import STORED
from reta.reader.opening.origin import origins

MOST_STUDENTS = 2000
_STEM_LETTERS = 40
_PLACE = r"0?\d\d?\.?"  # in the list, which changes when someone joins the class

_PERSON = r"(?:alun[oa]s?|estudantes?|discentes?|participantes?|students?)"
_OF_PERSON = rf"(?: (?:d[oae] )?{_PERSON})?"
# What a column may be called, without case, accents or punctuation.
_HEADINGS = {
    "name": rf"nomes?(?: completo| civil)?{_OF_PERSON}|{_PERSON}|primeiro nome"
    r"|nome e sobrenome|(?:students? (?:s )?)?(?:full |first |given )?names?",
    "surname": r"sobrenome|ultimo nome|surname|(?:last|family) name",
    "id": r"(?:(?:n|no|num|numero|cod|codigo) (?:de |da )?)?(?:matricula|matr?|ra|r a|dre|usp|nusp"
    rf"|grr|registro(?: academico)?|identificacao|inscricao|cartao|prontuario|id){_OF_PERSON}"
    r"|student (?:id|number|no)|id number|registration(?: number)?",
    "number": rf"(?:n|no|num|numero|number|cod|codigo){_OF_PERSON}",
    "email": r"(?:endereco de )?e ?mail(?: address)?",
}
_Rows = list[list[str]]


@dataclass(frozen=True)
class Student:
    """Someone in the class. The number, if any, is what the institution knows them by."""

    name: str
    number: str = ""
    place: int = 0  # as the list numbers its lines, which only orders namesakes

    @property
    def identity(self) -> str:
        """All that the student's data depend on. A spreadsheet drops the zeros before a number."""
        return f"number {self.number.lstrip('0').casefold()}" if self.number else self.name

    @property
    def label(self) -> str:
        return " · ".join(filter(None, [self.name, self.number]))

    @property
    def stem(self) -> str:
        """A name for files on any system. Its ending tells Ana from ANA, and CON from a device."""
        words = "-".join(re.findall(r"[^\W_]+", self.name or self.number))[:_STEM_LETTERS]
        return f"{words.rstrip('-')}-{sha256(self.identity.encode()).hexdigest()[:6]}".lstrip("-")


def students_of(given: Any) -> list[Student]:
    """`given` is a file, a table, a list of names, or how many students to number."""
    if type(given) is int:
        _check_count(given)
        return [Student("", str(place)) for place in range(1, given + 1)]
    is_list = (
        isinstance(given, list | tuple | set | range | pl.Series) or getattr(given, "ndim", 0) == 1
    )
    if is_list and any(isinstance(each, list | tuple) for each in given):
        return _told_apart(_listed(_filled([c] if isinstance(c, str) else c for c in given)))
    if is_list and not any(isinstance(each, dict) for each in given):
        names = filter(None, map(_tidy, given))
        return _told_apart([Student("", n) if n.isdecimal() else Student(n) for n in names])
    is_file = isinstance(given, str | os.PathLike) or hasattr(type(given), "read")
    tables = _tables_in(given) if is_file else [_table_of(given)]
    return _told_apart([student for rows in tables for student in _listed(rows)])


def _check_count(count: int) -> None:
    if not 0 < count <= MOST_STUDENTS:
        message = _("The class has {count} students, and must have from 1 to {limit}.")
        raise DataError(message.format(count=count, limit=MOST_STUDENTS))


def _tidy(cell: object) -> str:
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    words = unicodedata.normalize("NFC", str(cell).removeprefix(STORED)).split()
    unseen = ("Cc", "Cf", "Cs")
    kept = "".join(each for each in " ".join(words) if unicodedata.category(each) not in unseen)
    return kept.strip()


def _filled(rows: Iterable[Iterable[object]]) -> _Rows:
    return [cells for row in rows if any(cells := [_tidy(cell) for cell in row])]


def _table_of(data: Any) -> _Rows:
    frame = source_of(data).collect()
    if frame.width == 1 and not _heading(frame.columns[0]):
        return _filled(frame.rows())
    return _filled([frame.columns, *frame.rows()])


def _tables_in(where: Any) -> Iterable[_Rows]:
    for origin in origins(where):
        if origin.format in workbook.FORMATS:
            book = workbook.Workbook(origin)
            sheets = {name: _filled(book.sheet(name).cells.rows()) for name in book.visible()}
            titled = [name for name in sheets if _header_of(sheets[name]) is not None]
            for name in (titled or list(sheets))[:1]:
                if len(sheets) > 1:
                    message = _('The students are those of the sheet "{sheet}" of {file} alone.')
                    warn(message.format(sheet=name, file=origin.name))
                yield sheets[name]
        elif origin.format == "text":
            yield _split("".join(decoded(each, origin.name) for each in blocks(origin, None, 0)))
        else:
            yield _table_of(where)
            return


def _split(text: str) -> _Rows:
    """A table, or else one name a line, which may hold a comma, as "Silva, Ana" does."""
    separator = max("\t;,", key=lambda mark: text.count(mark) * (1 if mark == "," else 3))
    lines = list(io.StringIO(text, newline=None))
    try:
        rows = _filled(next(csv.reader([line], delimiter=separator)) for line in lines)
        if _is_table(rows, separator):
            return _filled(csv.reader(lines, delimiter=separator, strict=True))
    except csv.Error as error:
        message = _("The list of students cannot be read. Look for a stray quotation mark in it.")
        raise DataError(message) from error
    names = (line.strip().strip(separator) for line in lines)
    return _filled([re.sub(r'^"(.*)"$', r"\1", name).replace('""', '"')] for name in names)


def _is_table(rows: _Rows, separator: str) -> bool:
    if (start := _header_of(rows)) is not None:
        return len(rows[start]) > 1
    has_numbers = any(_kind(cell) != "name" for row in rows for cell in row if cell)
    return 2 * sum(len(row) > 1 for row in rows) > len(rows) and (separator != "," or has_numbers)


def _heading(cell: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"\(as?\)|/as?\b", "", folded(cell))))
    return next((kind for kind, names in _HEADINGS.items() if re.fullmatch(names, words)), None)


def _header_of(rows: _Rows) -> int | None:
    """The first of the rows that name the most columns. Titles may stand above it."""
    counts = []
    for row, below in zip(rows[:30], [*rows[1:], []], strict=False):
        kinds = set(map(_heading, row)) - {None}
        has_numbers = any(_kind(cell) != "name" for cell in below)
        counts.append(len(kinds) if "name" in kinds or has_numbers else 0)  # Ra may be a name
    return counts.index(max(counts)) if any(counts) else None


def _kind(cell: str) -> str:
    if re.fullmatch(r"\S+@\S+\.\w+", cell):
        return "email"
    return "number" if re.fullmatch(r"[A-Za-z]{0,4}\d[\d./-]*[A-Za-z]?", cell) else "name"


def _columns(rows: _Rows) -> tuple[dict[str, int], _Rows]:
    """Where each kind of column is, and the rows below the header."""
    start = _header_of(rows)
    body = rows if start is None else rows[start + 1 :]
    body = [row for row in body if start is None or not _is_headings(row, rows[start])]
    width = max(map(len, rows), default=0)
    body = [row + [""] * (width - len(row)) for row in body]
    cells = [[row[at] for row in body if row[at]] for at in range(width)]
    usual = {
        at: Counter(map(_kind, own)).most_common(1)[0][0] for at, own in enumerate(cells) if own
    }
    kinds = dict(usual) if start is None else dict(enumerate(map(_heading, rows[start])))
    found: dict[str, int] = {}
    for at, kind in kinds.items():
        if kind == "name" and usual.get(at) == "number":  # "Aluno" above their numbers
            kind = "number"
        if kind == "number" and not any(re.fullmatch(_PLACE, cell) for cell in cells[at]):
            kind = "id"
        if kind and cells[at]:
            found.setdefault(kind, at)
    texts = [at for at, kind in usual.items() if kind == "name" and at not in found.values()]
    if texts and (start is None or not found.keys() & {"name", "surname"}):
        if "name" in found or len(texts) > 1:
            message = _(
                "Cannot tell which column of the list of students has their names. Give it the"
                ' heading "Name", and that of their numbers, if any, the heading "Student ID".'
            )
            raise DataError(message)
        found["name"] = texts[0]
    return found, body


def _is_headings(row: list[str], header: list[str]) -> bool:
    """Whether the row repeats the header, as on each page of a printed list."""
    return row == header or all(_heading(cell) == "name" for cell in row if cell)


def _listed(rows: _Rows) -> list[Student]:
    columns, body = _columns(rows)
    is_named = "name" in columns or "surname" in columns
    kinds = ("id", "email") if is_named else ("id", "email", "number")
    numbers = [columns[kind] for kind in kinds if kind in columns]
    students, skipped = [], []
    for row in body:
        name = " ".join(row[columns[kind]] for kind in ("name", "surname") if kind in columns)
        name = re.sub(r"^\d{1,3}(?:[.)]| -) ", "", name.strip())
        place = re.match(r"\d{1,9}", row[columns["number"]]) if "number" in columns else None
        number = next((row[at] for at in numbers if row[at]), "")
        student = Student(name, number, int(place[0]) if place else 0)
        is_remark = not name and len(student.number.split()) != 1
        if is_remark or any(re.match(r"(?i)total(?:$|[ :])", c) for c in (name, student.number)):
            skipped.append(" ".join(filter(None, row)))
        else:
            students.append(student)
    if skipped:
        message = _("These lines of the list of students were not taken for students: {lines}.")
        warn(message.format(lines=listing(f'"{line}"' for line in skipped)))
    return students


def _told_apart(listed: Sequence[Student]) -> list[Student]:
    """Namesakes with no number are numbered in order. One number is one student."""
    _check_count(len(listed))
    found: dict[str, Student] = {}
    namesakes, taken = [], {student.identity for student in listed}
    kept: dict[int, Student] = {}
    for line, student in sorted(enumerate(listed), key=lambda pair: pair[1].place):
        other = found.get(student.identity)
        if other and student.number:
            if folded(other.name) == folded(student.name):
                continue
            message = _("{first} and {second} have the same number, {number}. Correct the list.")
            names = {"first": other.name, "second": student.name, "number": student.number}
            raise DataError(message.format(**names))
        if other:
            names_left = (f"{student.name} ({place})" for place in range(2, len(listed) + 2))
            student = replace(student, name=next(n for n in names_left if n not in taken))
            taken.add(student.name)
            namesakes.append(student.name)
        found[student.identity] = kept[line] = student
    if namesakes:
        message = _(
            "Students who share a name are told apart by their order in the list: {names}. Keep"
            ' that order, or give their numbers in a column "Student ID" before you hand out the'
            " sheets."
        )
        warn(message.format(names=listing(namesakes)))
    return [kept[line] for line in sorted(kept)]
