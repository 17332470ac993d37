"""What the reader has to say, kept as facts and put into words only when asked."""

import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from reta.messages import _, listing

_NAMES_OPTION = r"\w=|\b(?:option|opção|subset|dash)\b"


class Cell(NamedTuple):
    """A value that a message can point at."""

    file: str
    line: int
    value: str


@dataclass(frozen=True)
class Remark:
    """A sentence by its key, and the facts that fill it."""

    key: str
    facts: dict[str, Any]
    advice: "Remark | None" = None

    def then(self, advice: "Remark") -> "Remark":
        return replace(self, advice=advice)

    def __str__(self) -> str:
        said = self._filled(_sentences()[self.key])
        return f"{said} {self.advice}" if self.advice else said

    def without_options(self) -> str:
        """For someone who writes no code: only the sentences that name no option."""
        sentences = re.split(r"(?<=\.) (?=[A-ZÀ-Ú])", _sentences()[self.key])
        plain = (each for each in sentences if not re.search(_NAMES_OPTION, each))
        return self._filled(" ".join(plain))

    def _filled(self, template: str) -> str:
        facts = {
            name: listing(f'"{item}"' for item in fact) if isinstance(fact, list) else fact
            for name, fact in self.facts.items()
        }
        return template.format(**facts)


def remark(key: str, cell: Cell | None = None, **facts: Any) -> Remark:
    where = cell._replace(value=shortened(cell.value))._asdict() if cell else {}
    return Remark(key, where | facts)


def shortened(text: str) -> str:
    text = " ".join("".join(c for c in text if c.isprintable() or c.isspace()).split())
    return text if len(text) <= 60 else text[:57] + "..."


def _sentences() -> dict[str, str]:
    return {
        # Why a file cannot be read.
        "long line": _(
            "Line {line} of {file} has {found} fields where the table has {expected}: {value}."
            " Look for a decimal comma or a separator inside a value, and put that value in quotes."
        ),
        "short line": _(
            "Line {line} of {file} has only {found} of the table's {expected} fields: {value}."
            " The file may be cut short. If a value is missing, write NA in its place."
        ),
        "one short line": _(
            "Line {line} of {file} is the only one with fewer than the table's {expected} fields."
            " The file may be cut short. If a value is missing, write NA in its place."
        ),
        "lone text": _(
            'Line {line} of {file} ("{value}") is not a row of the table, yet more rows follow.'
            " Delete that line, unless another table starts there."
        ),
        "ends above": _('If the table ends above that line, use range="{range}".'),
        "starts below": _('If the table starts on line {line}, use range="{range}".'),
        "two tables": _(
            'Line {line} of {file} ("{value}") looks like a row of data, but a header follows on'
            ' line {header}. Use range="{upper}" for the upper table, or range="{lower}" for the'
            " lower one."
        ),
        "workings": _(
            'From line {line} of {file} ("{value}") on, the rows are unlike those above. If the'
            ' table ends before it, use range="{range}". If they are observations, use'
            ' totals="keep".'
        ),
        "maybe total": _(
            'Line {line} of {file} ("{value}") may sum up other rows, but the numbers do not settle'
            ' it. Use totals="drop" to leave it out, or totals="keep" if it is an observation.'
        ),
        "total or end": _(
            'Line {line} of {file} ("{value}") seems to sum up other rows, yet more rows follow. If'
            ' the table ends before it, use range="{range}". Otherwise use totals="drop" to leave'
            ' out such rows alone, or totals="keep" if they are observations.'
        ),
        "late total": _(
            'Line {line} of {file} ("{value}") sums up other rows, which showed only after it had'
            ' been read. Use totals="drop" to leave it out, or totals="keep".'
        ),
        # About the file.
        "short lines": _(
            "Some lines of {file}, from line {line} on, have fewer than the table's {expected}"
            " fields. Their last columns were read as missing."
        ),
        "labels once": _(
            "In {file}, most rows are empty in {names}, and were read as missing there. If each"
            " label stands for the rows below it, as in merged cells, repeat it in those rows."
        ),
        "merged": _(
            "{file} has merged cells in {names}, first on line {line}. Only the first cell of each"
            " has the value, and the others were read as missing. Unmerge them and repeat the"
            " value."
        ),
        "hidden": _(
            "The table in {file} has hidden or filtered rows ({count}, first on line {line}). They"
            " were read like the others. To leave them out, delete them or use subset."
        ),
        "beside": _(
            "The table in {file} was read from columns {left} to {right}, and the cells beside it"
            " were left out. To read other columns, use the option range."
        ),
        "row above": _(
            'Line {line} of {file} ("{value}") looks like a row of data, but it is above the header'
            " on line {header}, so it was left out. To say where the table is, use the"
            " option range."
        ),
        "total": _('Line {line} of {file} ("{value}") sums up other rows, so it was left out.'),
        "totals": _(
            "{count} lines of {file} sum up other rows, so they were left out. The first is line"
            ' {line} ("{value}"). To keep them, use totals="keep".'
        ),
        "named total": _(
            'Line {line} of {file} ("{value}") is named like a total, but it is not the sum of the'
            ' other rows, so it was kept. If it is no observation, use totals="drop".'
        ),
        "units": _(
            'Line {line} of {file} ("{value}") was taken as part of the header, not as data.'
        ),
        "footer": _(
            'The table in {file} ends before line {line} ("{value}"). The rest was left out.'
        ),
        "sideways": _(
            "{file} has a variable on each line, so it was turned upright. To keep its lines as"
            " the observations, use header=True or header=False."
        ),
        "no header": _(
            "{file} has no header, so its columns are named V1, V2 and so on. If line {line} does"
            " name them, use header=True."
        ),
        "sheets": _(
            'Sheet "{sheet}" of {file} was read. To read another, use the option sheet: {others}.'
        ),
        # About a column that a model uses.
        "dashes": _(
            'In column {name}, "-" was read as missing (first on line {line} of {file}). IBGE and'
            ' DATASUS use it for zero: if this file does, use dash="zero".'
        ),
        "legend": _(
            'In column {name}, "-" was read as zero, as the legend of the file says. To read it as'
            ' missing, use dash="missing".'
        ),
        "declared": _(
            "In column {name}, {value} was read as missing, as the file says. If it is a real"
            " number, use not_na={value}."
        ),
        "none": _('In column {name}, "{value}" was read as missing.'),
        "percent": _("Column {name} is in percentage points: 12% was read as 12."),
        "alike": _(
            "Column {name} has levels that differ only by letter case, accents, spaces or a final"
            " stop, and they count as different levels: {levels}."
        ),
        "total level": _(
            'Column {name} has the level "{level}". If those rows add up the others, leave them out'
            " with subset."
        ),
        "mixed levels": _(
            "Column {name} mixes numbers with {words}, so it was read as categories. If it holds"
            " numbers, give those words in the option na."
        ),
        "labels": _(
            "Column {name} was read as numbers, though some of its values have labels: {labels}."
            " If those mean a missing value, give their numbers in the option na."
        ),
        "month first": _(
            'The dates in column {name} were read month first, as "{value}" on line {line} of'
            " {file} requires."
        ),
        # Why a model must not use a column.
        "typo": _(
            'Column {name} holds numbers, but line {line} of {file} has "{value}". Correct it or,'
            ' if it means a missing value, use na="{value}".'
        ),
        "code": _(
            "Column {name} has {value} (line {line} of {file}), far from its other values. If it"
            " stands for a missing value, use na={value}. If it is a real number, use"
            " not_na={value}."
        ),
        "none or zero": _(
            'In column {name}, "{value}" may mean zero or a missing value.'
            ' Write 0 in its place, or use na="{value}".'
        ),
        "half dates": _(
            'Column {name} has both dates and text such as "{value}" (line {line} of {file}). A'
            " spreadsheet leaves this when it swaps the day and the month wherever it can, so the"
            " other dates are probably wrong. Import the column again with the right date order."
        ),
        "mixed durations": _(
            'Column {name} holds durations, but line {line} of {file} has "{value}". Write all'
            " its cells the same way."
        ),
        "bad date": _(
            'Column {name} holds dates, but line {line} of {file} has "{value}". Correct it or, if'
            ' it means a missing value, use na="{value}".'
        ),
        "other mark": _(
            'Column {name} has the decimal mark "{dec}", but line {line} of {file} has "{value}".'
            " Write all its numbers the same way."
        ),
        "open number": _(
            'In column {name}, "{value}" (line {line} of {file}) may be a decimal or the whole'
            ' number {whole}, and the file does not settle which. Use dec="{mark}" for the first or'
            ' thousands="{mark}" for the second.'
        ),
        "other file": _(
            'In column {name}, "{value}" (line {line} of {file}) would be read one way in that file'
            " alone and another way with the other files. Write the numbers the same way in all of"
            " them, or give the option dec."
        ),
        "open mark": _(
            'Column {name} has the decimal mark "{dec}", but "{value}" (line {line} of {file}) may'
            " be a mistyped decimal or the whole number {whole}. Correct it, or use"
            ' thousands="{mark}".'
        ),
        "open date": _(
            'In column {name}, "{value}" (line {line} of {file}) may have the day or the month'
            ' first, and the file does not settle which. Use dates="dmy" or dates="mdy".'
        ),
        "short year": _(
            'In column {name}, the date "{value}" (line {line} of {file}) does not give its'
            " century. Write the years with four digits."
        ),
        "measure": _(
            'Column {name} holds numbers with a unit or suffix, such as "{value}" on line {line} of'
            " {file}. Leave only the numbers in its cells."
        ),
        "share": _(
            'Column {name} mixes percentages with numbers such as "{value}", which may be a'
            " proportion or a percentage. Write all its numbers the same way."
        ),
        "duplicate": _(
            "{file} has more than one column named {name}. Rename them in the file, so that it is"
            " clear which one is meant."
        ),
        "too late": _(
            'In column {name}, "{value}" (line {line} of {file}) does not fit how the earlier rows'
            " were read. Correct it, or settle the reading with dec, dates, dash or na."
        ),
    }
