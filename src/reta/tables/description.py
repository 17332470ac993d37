"""A first look at a table: how it was read, and what each column holds."""

from datetime import date, timedelta
from functools import cached_property
from itertools import groupby
from pathlib import PurePath

import polars as pl

from reta.data.profile import MOST_LEVELS, Kind, Profile, first_levels, profiles
from reta.data.source import Source
from reta.document import Block, Bullets, Document, Paragraph, Table
from reta.messages import _, current_language, language, ngettext, number, pgettext
from reta.reader.questions import Question
from reta.reader.reading import LeftOut, Reading
from reta.reader.remarks import shortened
from reta.tables.result import Result

_SHOWN = 4
_QUOTED_LINES = 12


class Description(Result):
    """What `describe` returns: a table's columns, and how its file was read."""

    def __init__(self, source: Source) -> None:
        self.rows, self._columns = profiles(source)
        self._reading, self._lang = source.reading, current_language()

    @cached_property
    def table(self) -> pl.DataFrame:
        """Dates count as days since 1970."""
        rows = [
            (name, kind, self.rows - found.present, *_numbers(found), len(found.levels) or None)
            for name, (kind, found) in self._columns.items()
        ]
        schema = {"column": str, "type": str, "missing": int}
        schema |= {"min": float, "mean": float, "max": float, "levels": int}
        return pl.DataFrame(rows, schema, orient="row")

    @property
    def questions(self) -> list[Question]:
        """What the reader noticed or could not settle, with the options that would answer it."""
        with language(self._lang):
            return self._reading.questions() if self._reading else []

    def how_read(self) -> Document:
        """What was decided about the file, and the lines left out of it."""
        if (reading := self._reading) is None:
            return Document([])
        with language(self._lang):
            header = [_("How it was read"), PurePath(reading.name).name]
            return Document([Table(header, reading.decisions(), "ll"), *_left_out(reading)])

    def document(self) -> Document:
        with language(self._lang):
            kinds = _kind_names()
            rows = [
                (name, kinds[kind], str(self.rows - found.present), _values(kind, found))
                for name, (kind, found) in self._columns.items()
            ]
            size = _("Rows: {rows}. Columns: {columns}.").format(rows=self.rows, columns=len(rows))
            header = [_("Column"), _("Type"), _("Missing"), _("Values")]
            blocks: list[Block] = [Paragraph(size), Table(header, rows, "llrl")]
            if (reading := self._reading) is not None:
                blocks += self.how_read().blocks
                notes = list(reading.notes())
                for name in self._columns:
                    notes += filter(None, [reading.problem(name), *reading.column_notes(name)])
                blocks += [Bullets(notes)] if notes else []
            return Document(blocks)


def _left_out(reading: Reading) -> list[Block]:
    """Each line that is not a row. Those past the ones quoted are given by number alone."""
    reasons = {
        "range": _("outside the range asked for"),
        "title": _("above the table"),
        "header": _("part of the header"),
        "comment": _("comment"),
        "total": _("sums up other rows"),
        "footer": _("below the table"),
    }
    several, rows = len(reading.paths) > 1, []
    for (file, why), same in groupby(reading.left_out, lambda lines: (lines.file, lines.why)):
        prefix, group = f"{PurePath(file).name}: " if several else "", list(same)
        for lines in group[:_QUOTED_LINES]:
            rows.append((prefix + _spans([lines]), reasons[why], shortened(lines.text)))
        if rest := group[_QUOTED_LINES:]:
            rows.append((prefix + _spans(rest), reasons[why], "..."))
    return [Table([_("Line left out"), _("Why"), _("Text")], rows, "lll")] if rows else []


def _spans(left_out: list[LeftOut]) -> str:
    spans: list[tuple[int, int | None]] = []
    for lines in left_out:
        follows = spans and spans[-1][1] == lines.first - 1
        spans.append((spans.pop()[0] if follows else lines.first, lines.last))
    return ", ".join(str(a) if a == b else f"{a}-{b or '...'}" for a, b in spans)


def _numbers(found: Profile) -> tuple[float | None, ...]:
    if found.low > found.high:
        return None, None, None
    return found.low, found.total / found.present, found.high


def _kind_names() -> dict[Kind, str]:
    return {
        "number": pgettext("type of column", "number"),
        "integer": pgettext("type of column", "integer"),
        "text": pgettext("type of column", "text"),
        "factor": pgettext("type of column", "factor"),
        "logical": pgettext("type of column", "logical"),
        "date": pgettext("type of column", "date"),
        "other": pgettext("type of column", "other"),
    }


def _values(kind: Kind, found: Profile) -> str:
    if count := len(found.levels):
        shown = [level[:30] for level in first_levels(kind, found, _SHOWN)]
        levels = ", ".join([*shown, "..."] if count > _SHOWN else shown)
        if count > MOST_LEVELS:
            return _("over {count} levels: {levels}").format(count=MOST_LEVELS, levels=levels)
        message = ngettext("{count} level: {levels}", "{count} levels: {levels}", count)
        return message.format(count=count, levels=levels)
    if found.low > found.high:
        return ""
    if kind == "date":
        first, last = (date(1970, 1, 1) + timedelta(end // 1) for end in (found.low, found.high))
        return _("{low} to {high}").format(low=first, high=last)
    ends = {"low": number(found.low, 7), "high": number(found.high, 7)}
    return _("{low} to {high}, mean {mean}").format(
        mean=number(found.total / found.present), **ends
    )
