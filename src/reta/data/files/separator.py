"""Ask `csv.Sniffer` for the separator, showing it the table and not the prose around it."""

import csv
import re
from collections import Counter

from reta.data.files.spelling import COMMENT

_MARKS = "\t;|,"  # in order of preference: the later a mark, the likelier it is to be in a value
_QUOTED = re.compile(r'(?<![^\s;|,])"(?:[^"]|"")*"')
_NUMBER = r"[-+−]?(?:R\$ ?)?\d[\d.,]*+%?"
_NUMBER_FIELD = re.compile(rf"(?:^|[{_MARKS}]) ?{_NUMBER} ?(?:$|[{_MARKS}])|^\d[\d.]*,|,-?[\d.]+,")
_VALUE = re.compile(r"[-+−]?\d[-+\d.,/:eE]*%?")
_COMMA_NUMBER = re.compile(
    r"(?<!\S)[-+−]?(?:[\d.]+,\d+(?:[eE][-+]?\d+)?|\d{1,3}(?:,\d{3})+(?:\.\d+)?)%?(?!\S)"
)


def separator(text: str) -> str | None:
    """The mark between fields: " " for runs of blanks, None for a table of one column."""
    if told := re.match(r'"?sep=(.)', text, re.IGNORECASE):
        return told[1] if told[1].isascii() else None
    sniffer = csv.Sniffer()
    sniffer.preferred = [*_MARKS, " "]
    # Only the marks are left, or an apostrophe in a name would pass for a quote.
    sample = re.sub(rf"[^{_MARKS} \n]+", "x", "\n".join(_header_and_row(text)))
    try:
        return sniffer.sniff(sample, _MARKS + " ").delimiter
    except csv.Error:
        return None


def _header_and_row(text: str) -> list[str]:
    """A typical row of the table, below its header if the two are cut alike."""
    text = re.sub(rf"\A(?:(?:{COMMENT}.*)?\n)+", "", text)
    text = _QUOTED.sub(lambda field: "0" if re.match(r'"-?\d[^ ]*"', field[0]) else "x", text)
    lines = [re.sub(" +", " ", line).strip(" \r") for line in text.split("\n", 150)[:150]]
    lines = [line for line in lines if line.strip(_MARKS + " ") and not re.match(COMMENT, line)]
    numeric = [at for at, line in enumerate(lines) if _has_numbers(line)]
    rows = numeric or range(len(lines))
    if not rows:
        return []
    shapes = {at: _shape(lines[at]) for at in rows}
    votes = Counter(shapes.values())
    # Each field has a vote, so that a few rows outweigh a long preamble.
    middle = rows[len(rows) // 2]
    at = max(rows, key=lambda at: (votes[shapes[at]] * min(shapes[at][1], 3), -abs(at - middle)))
    row = lines[at]
    above = [line for line in lines[:at] if not (numeric and _has_numbers(line))]
    for header in reversed(above[-3:]):
        if any(header.count(mark) == row.count(mark) > 0 for mark in _MARKS):
            return [header, row]
    if " " in row or (above and not any("," in line for line in above)):
        row = _COMMA_NUMBER.sub("0", row)
    return [re.sub(r"\$ ", "$", row)]


def _shape(line: str) -> tuple[str, int]:
    """The likeliest mark of a line, and how many fields that makes."""
    mark = next((mark for mark in _MARKS[:-1] if mark in line), ",")
    return mark, line.count(mark) + 1


def _has_numbers(line: str) -> bool:
    """Whether a line looks like data: a number stands as a field, or among only a few words."""
    if _NUMBER_FIELD.search(line) or _COMMA_NUMBER.search(line):
        return True
    words = line.split(" ")
    values = sum(bool(_VALUE.fullmatch(word)) for word in words)
    prose = sum(len(word) > 2 for word in words if not _VALUE.fullmatch(word))
    return values > 0 and prose <= max(values, 3)
