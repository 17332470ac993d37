"""The section on the data: how it was read, what it holds, and which rows were left out."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import PurePath
from urllib.parse import urlsplit

from reta.data.source import Source
from reta.design.request import HIDDEN
from reta.document import Block, Bullets, Code, Paragraph, Table, Text, fill, tables
from reta.fit import Fit
from reta.formula.syntax import Name, columns_of
from reta.messages import _, listing, ngettext
from reta.prose.check.verdict import sentences
from reta.reader.reading import Reading
from reta.report.omissions import Tally, omissions
from reta.tables.description import Description


def origin(fit: Fit, columns: Sequence[str]) -> list[Block]:
    """Where the table came from, and what `columns` hold."""
    table, reading = _columns(fit.source, columns), fit.source.reading
    if reading is None:
        return [Paragraph(_("The data were given as a table in memory.")), table]
    decisions = "; ".join(f"{label.lower()}: {value}" for label, value in reading.decisions())
    message = _("The data come from {file} ({decisions}).")
    said = fill(message, file=Code(_short(reading.name)), decisions=decisions)
    notes = [*reading.notes(), *(note for name in columns for note in reading.column_notes(name))]
    remarks = [Bullets([_without_folders(note, reading) for note in notes])] if notes else []
    return [Paragraph(said), *remarks, table]


def _short(name: str) -> str:
    """A report is handed in, so it names no folder, and no password or token of an address."""
    if "://" in name:
        address = urlsplit(name)
        return PurePath(address.path).name or address.hostname or ""
    return PurePath(name).name or name


def _without_folders(note: str, reading: Reading) -> str:
    files = [name for _row, name in reading.places.files] if reading.places else []
    for name in (*files, reading.name):
        note = note.replace(name, _short(name))
    return note


def _columns(source: Source, columns: Sequence[str]) -> Table:
    narrowed = copy(source)
    narrowed.names = tuple(name for name in source.names if name in columns and name not in HIDDEN)
    table = tables(Description(narrowed))[0]
    return replace(table, caption=_("The columns used, before any observation is left out"))


def rows_used(fit: Fit) -> list[Block]:
    found, request = omissions(fit), fit.design.request
    counts = fit.solution.counts
    total = counts.rows + counts.missing + found.outside.count
    said: list[Text] = [_usage(fit.nobs, total)]
    if request.weights == Name("(weights)"):
        said.append(_("Each observation has a weight, given apart from the table."))
    elif request.weights is not None:
        said.append(
            fill(
                _("Each observation has the weight {weights}."), weights=Code(str(request.weights))
            )
        )
    reasons: list[tuple[Text, Tally]] = [(_outside(fit), found.outside)]
    reasons += [
        (fill(_("No value in {column}"), column=Code(name)), tally)
        for name, tally in found.missing.items()
    ]
    reasons += [
        (_("A term has no value"), found.undefined),
        (_("Weight of zero"), found.weightless),
    ]
    rows = [[reason, str(tally.count), _numbers(tally)] for reason, tally in reasons if tally.count]
    if not rows:
        return [Paragraph(sentences(*said))]
    notes = [_("Observations are numbered from 1, not counting the header.")]
    if sum(tally.count for _reason, tally in reasons) > total - fit.nobs:
        notes.append(_("An observation that lacks several values is counted under each."))
    header = [_("Why it was left out"), _("Observations"), _("Which")]
    return [Paragraph(sentences(*said)), Table(header, rows, "lrl", note=" ".join(notes))]


def _usage(used: int, total: int) -> str:
    if used == total:
        message = ngettext(
            "The fit uses the {total} observation.", "The fit uses all {total} observations.", total
        )
    else:
        message = _("The fit uses {used} of the {total} observations.")
    return message.format(used=used, total=total)


def _outside(fit: Fit) -> Text:
    subset = fit.design.request.subset
    if subset is None or subset == Name("(subset)") or not columns_of(subset):
        return _("Left out by choice")
    return fill(_("Does not meet {condition}"), condition=Code(str(subset)))


def _numbers(tally: Tally) -> str:
    if tally.count == len(tally.first):
        return listing(tally.first, tally.count)
    items = ", ".join(map(str, tally.first))
    return _("{items} and {count} more").format(items=items, count=tally.count - len(tally.first))
