"""Where titles and legends end, judged by the shape that most rows of data have."""

import re
from collections import Counter

from reta.reader.locating import header as headers
from reta.reader.locating.rows import Kinds, Record

_CAPTION = r"(?i)(?:tab(?:ela|le)|quadro|exerc[ií](?:cio|se)|ex[ae]mpl[eo]|problema?) [\d.]+"
_LINKING_WORDS = frozenset(["de", "do", "da", "em", "para", "of", "the", "in", "for", "from"])


def is_drawn(row: Record, sep: str | None) -> bool:
    """Whether it is a ruled line, a code fence or Excel's sep= line."""
    pattern = r"[-=:+]+" if sep == "|" else r"[-=:+]{3,}"
    return all(re.fullmatch(pattern + r"|```\w*|(?i:sep)=.?", cell) for cell in row.filled)


def shape(rows: list[Record]) -> tuple[int, int, Kinds]:
    """Of a usual row of data: its extent, its number of cells, and which are numbers or dates."""
    wide = [row for row in rows if len(row.filled) > 1]
    numeric = [row for row in rows if "number" in row.kinds or "date" in row.kinds]
    data = [row for row in numeric if len(row.filled) > 1] or numeric or wide or rows
    # Between blanks, a title with a year in it is as wide as its words.
    data = [row for row in data if _LINKING_WORDS.isdisjoint(row.cells)] or data
    extents = Counter(row.extent for row in data)
    width = max(extents, key=lambda extent: (extents[extent] * min(extent, 4), extent))
    length = Counter(len(row.cells) for row in data if row.extent == width).most_common(1)[0][0]
    data = [row for row in data if len(row.cells) == length]
    kinds = {}
    for at, column in enumerate(zip(*(row.kinds for row in data), strict=True)):
        votes = Counter(filter(None, column))
        kind = "number" if votes["number"] >= votes["date"] else "date"
        if votes[kind] >= max(votes["word"], 1):
            kinds[at] = kind
    return width, length, kinds


def first_row(rows: list[Record], width: int, kinds: Kinds, ruled: set[int]) -> int:
    """The top of the header or else the first row of data. The lines `ruled` are only drawn."""

    def is_label(row: Record) -> bool:
        is_caption = row.filled[0].endswith(":") or bool(re.fullmatch(_CAPTION, row.text))
        return is_caption and len(row.filled) <= 2 and row.kinds[-1] != "word"

    def names_all(at: int) -> bool:
        row = rows[at]
        above = rows[at - 1]
        is_named = above.extent == row.extent and above.tally(kinds) == (0, len(kinds))
        is_named &= len(kinds) > 1 or above.line + 1 in ruled
        is_apart = row.line > above.line + 1 and not is_named
        is_series = is_apart and headers.is_series(row, rows[at + 1 :], kinds)
        return row.extent >= width and (is_series or row.tally(kinds) == (0, len(kinds)))

    if width == 1 or max(len(row.filled) for row in rows) == 1:
        return max(next((at for at, row in enumerate(rows) if row.tally(kinds)[0]), 0) - 1, 0)
    wide = (at for at, row in enumerate(rows) if len(row.filled) > 1 and row.extent >= width)
    at = next((at for at in wide if not is_label(rows[at])), 0)
    # Titles and details of an export ("Author, Ana") may be as wide as the table. They give
    # themselves away by an empty line below them, or by being cut into more fields.
    complete = (n for n, row in enumerate(rows) if row.extent == width and not row.tally(kinds)[1])
    first_full = next(complete, 0)
    reach = max(at + 12, first_full + 1)
    for below in reversed(range(at + 1, min(len(rows) - 1, reach))):
        header, titles = rows[below], rows[at:below]
        if kinds and names_all(below):
            apart = header.line > titles[-1].line + 1
            data = [row for row in titles if row.tally(kinds) == (len(kinds), 0)]
            if (apart and len(data) < min(3, len(rows) - below)) or all(
                len(row.cells) != len(header.cells) == len(rows[below + 1].cells) for row in titles
            ):
                return below
    # Lines of every length, and then a fresh start, are a legend.
    for below in range(first_full - 1, at + 2, -1):
        is_prose = len({len(row.cells) for row in rows[at:below]}) > 2
        if rows[below].line > rows[below - 1].line + 1 and len(rows[below].filled) > 1 and is_prose:
            return below
    if headers.is_header(rows[at], rows[at + 1 :], kinds):
        return at
    # A header may be narrower than its rows, and the first rows may have gaps.
    for above in range(at - 1, -1, -1):
        row = rows[above]
        spans = len(row.filled) > 1 or (width == 2 and (not row.cells[0] or row.quoted))
        if spans and not row.tally(kinds)[0] and row.tally(kinds)[1]:
            return above
        if row.tally(kinds)[0] and not is_label(row):
            if headers.is_header(row, rows[at:], kinds):
                return above
            at = above
    return at
