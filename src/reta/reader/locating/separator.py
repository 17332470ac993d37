"""Ask `csv.Sniffer` for the separator, showing it the table and not the prose around it."""

import csv
import re
from collections import Counter

from reta.reader.spelling import COMMENT

_MARKS = "\t;|,"  # in order of preference: the later a mark, the likelier it is to be in a value
_QUOTED = r'"(?<![^\s;|,]")(?:[^"]|"")*"'
_COMMA_NUMBER = r"(?<!\S)[-+−]?(?:[\d.]+,\d+(?:[eE][-+]?\d+)?|\d{1,3}(?:,\d{3})+(?:\.\d+)?)%?(?!\S)"


def separator(text: str) -> str | None:
    """The mark between fields: " " for runs of blanks, None for a table of one column."""
    if told := re.match(r'"?sep=(.)', text, re.IGNORECASE):
        return told[1] if told[1].isascii() else None
    sniffer = csv.Sniffer()
    sniffer.preferred = [*_MARKS, " "]
    try:
        return sniffer.sniff(_typical_row(text), _MARKS + " ").delimiter
    except csv.Error:
        return None


def _typical_row(text: str) -> str:
    """A row of the commonest shape, with an x for each value and any marks inside it."""
    text = re.sub(rf"\n{COMMENT}.*", "\n", "\n" + text)[1:]
    text = re.sub(_QUOTED, lambda field: "0" if re.match(r'"-?\d[^ ]*"', field[0]) else "x", text)
    lines = [re.sub("  +", " ", line).strip(" \r") for line in text.split("\n", 150)[:150]]
    if not (lines := [line for line in lines if line.strip(_MARKS + " -=+")]):
        return ""
    # Lines vote with their fields and their share of digits, so a few rows outweigh a preamble.
    shares = [1 + 100 * len(re.findall(r"\d", line[:500])) // len(line[:500]) for line in lines]
    shapes, votes = list(map(_shape, lines)), Counter[tuple[str, int]]()
    for shape, share in zip(shapes, shares, strict=True):
        votes[shape] += share * min(shape[1], 3)
    at = max(range(len(lines)), key=lambda at: (votes[shapes[at]], shares[at]))
    # A mark that only values hold, as in red;blue, is missing from some line up to the header.
    row, marks, top = lines[at], set(_MARKS), at
    while top and (kept := marks & _shared_marks(lines[top - 1], row)):
        marks, top = kept, top - 1
    # Commas are decimal marks if the header has none, or the values have blanks between them.
    is_spaced = " " in row or (top and "," not in lines[top - 1])
    if is_spaced and re.search(_COMMA_NUMBER, lines[top]):
        row = re.sub(_COMMA_NUMBER, "0", re.sub(r"R?\$ ", "", row))
    return re.sub(f"[^ {''.join(marks)}]+", "x", row)


def _shared_marks(line: str, row: str) -> set[str]:
    is_prose = ", " in line and ", " not in row
    commas = "," * (line.count(",") == row.count(",") and not is_prose)
    return {mark for mark in _MARKS[:-1] + commas if mark in line and mark in row}


def _shape(line: str) -> tuple[str, int]:
    """The likeliest mark of a line, and how many fields that makes."""
    mark = next((mark for mark in _MARKS if mark in line), " ")
    return mark, line.count(mark) + 1
