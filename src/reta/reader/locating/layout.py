"""Where the table starts among titles and headers, in a text file or a sheet alike."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from reta.messages import ReadError, _
from reta.reader.locating import header as headers
from reta.reader.locating.rows import Kinds, Record
from reta.reader.options import ReadOptions
from reta.reader.remarks import Remark, remark

HEAD_ROWS = 200


@dataclass(frozen=True)
class Layout:
    columns: dict[str, int]  # each column's position among the fields of a line
    width: int  # a value past this many fields is one too many
    fields: int  # how many fields a usual line has, with any empty ones at its end
    kinds: Kinds
    skip: int  # lines above the header
    start: int  # the first line below the header
    header: bool
    titles: tuple[str, ...]
    duplicates: tuple[str, ...]
    notes: tuple[Remark, ...]

    @cached_property
    def last(self) -> int:
        """The position of the last column."""
        return max(self.columns.values())

    def is_short(self, row: Record) -> bool:
        return len(row.cells) <= self.last


def find_layout(rows: list[Record], file: str, options: ReadOptions, sep: str | None) -> Layout:
    """The layout of the table that `rows`, the first of a file, begin."""
    rows = [row for row in rows if row.filled and not _is_drawn(row, sep)]
    plain = [r for r in dropwhile(lambda row: row.is_comment, rows) if not r.is_aside(sep)]
    if not plain:
        raise ReadError(_("There is no table in {file}.").format(file=file))
    width, kinds = _shape(plain)
    at = 0 if options.skip is not None else _first_row(plain, width, kinds)
    stack, body = _header_and_body(rows, plain, at, width, kinds, options)
    notes = []
    if not stack and options.header is None:
        notes.append(remark("no header", file=file, line=body[0].line))
    is_free = options.skip is None and options.header is None
    while stack and len(body) > 1 and headers.is_second_header(body[0], kinds):
        if is_free and headers.has_better_names(body[0], stack[-1], kinds):
            stack = [body.pop(0)]
        else:
            notes.append(remark("units", body.pop(0).quote(file)))
    top = stack[-1].line if stack else body[0].line
    if stack and len(body) > 1 and headers.is_index_name(body[0], stack, kinds):
        stack.append(body.pop(0))
    if stack and not body:
        raise ReadError(_("{file} has a header but no rows of data.").format(file=file))
    data = [row for row in body if row.tally(kinds)[0]] or body
    fields = Counter(len(row.cells) for row in data).most_common(1)[0][0]
    names = (
        headers.names_of(stack)
        if stack
        else [""] * (fields if sep else max(r.extent for r in body))
    )
    row_names = bool(stack) and _has_row_names(names, data, sep)
    names = [""] * row_names + names
    counts = bool(stack) and not names[0] and _counts_rows(data)
    used = [
        (at, name)
        for at, name in enumerate(names)
        if name or (any(row.cell(at) for row in data) and not (at == 0 and (row_names or counts)))
    ]
    if _has_labels_once(data, used[0][0]):
        notes.append(remark("labels once", file=file))
    repeated = Counter(name for _at, name in used if name)
    return Layout(
        columns=_unique(used),
        width=len(names),
        fields=max(fields, used[-1][0] + 1),
        kinds=kinds,
        skip=top - 1,
        start=body[0].line,
        header=bool(stack),
        titles=tuple(" ".join(row.filled) for row in rows if row.line < top),
        duplicates=tuple(name for name, times in repeated.items() if times > 1),
        notes=tuple(notes),
    )


def _header_and_body(
    rows: list[Record], plain: list[Record], at: int, width: int, kinds: Kinds, options: ReadOptions
) -> tuple[list[Record], list[Record]]:
    """The tiers of the header at `plain[at]`, and what is below. `rows` has the comments too."""
    if options.header is False:
        return [], plain[at:]
    stack, body = [plain[at]], plain[at + 1 :]
    named = options.header or headers.is_header(plain[at], body, kinds)
    if not named or (options.header and rows[0].is_comment and options.skip is not None):
        commented = headers.commented_header(rows, plain[at], width)
        if commented or not named:
            return commented, plain[at:]
    while options.skip is None and len(body) > 1 and headers.is_lower_tier(stack, body, kinds):
        stack.append(body.pop(0))
    for upper in reversed(plain[:at]):
        if not headers.is_upper_tier(upper, stack):
            break
        stack.insert(0, upper)
    return stack, body


def _is_drawn(row: Record, sep: str | None) -> bool:
    """Whether it is a ruled line, a code fence or Excel's sep= line."""
    pattern = r"[-=:+]+" if sep == "|" else r"[-=:+]{3,}"
    return all(re.fullmatch(pattern + r"|```\w*|(?i:sep)=.?", cell) for cell in row.filled)


def _shape(rows: list[Record]) -> tuple[int, Kinds]:
    """How far a usual row of data extends, and which of its cells are numbers or dates."""
    wide = [row for row in rows if len(row.filled) > 1]
    numeric = [row for row in rows if "number" in row.kinds or "date" in row.kinds]
    data = [row for row in numeric if len(row.filled) > 1] or numeric or wide or rows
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
    return width, kinds


def _first_row(rows: list[Record], width: int, kinds: Kinds) -> int:
    """The top of the header or, when there is none, the first row of data."""

    def is_label(row: Record) -> bool:
        return row.filled[0].endswith(":") and len(row.filled) <= 2 and row.kinds[-1] != "word"

    def names_all(row: Record) -> bool:
        return row.extent >= width and row.tally(kinds) == (0, len(kinds))

    if width == 1 or max(len(row.filled) for row in rows) == 1:
        return max(next((at for at, row in enumerate(rows) if row.tally(kinds)[0]), 0) - 1, 0)
    wide = (at for at, row in enumerate(rows) if len(row.filled) > 1 and row.extent >= width)
    at = next((at for at in wide if not is_label(rows[at])), 0)
    # Titles and details of an export ("Author, Ana") may be as wide as the table. They give
    # themselves away by an empty line below them, or by being cut into more fields.
    for below in range(at + 1, min(len(rows) - 1, at + 12)):
        header, titles = rows[below], rows[at:below]
        if kinds and names_all(header):
            apart = header.line > titles[-1].line + 1
            data = [row for row in titles if row.tally(kinds) == (len(kinds), 0)]
            if (apart and len(data) < min(3, len(rows) - below)) or all(
                len(row.cells) != len(header.cells) == len(rows[below + 1].cells) for row in titles
            ):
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


def _has_row_names(names: list[str], data: list[Record], sep: str | None) -> bool:
    """R's write.table gives the rows names, and the header no field for them."""
    if not all(len(row.cells) == len(names) + 1 for row in data[:5]):
        return False
    if not any(row.cells[-1] for row in data) or len({r.cells[0] for r in data}) < len(data):
        return False
    # Between commas, an unquoted extra field is more likely half of a decimal.
    return sep != "," or data[0].quoted


def _has_labels_once(data: list[Record], at: int) -> bool:
    """Whether each group is named on its first row alone, which is how merged cells are saved."""
    labels = [row.cell(at) for row in data if row.cell(at)]
    opens = data[0].kinds[at : at + 1] == ["word"]
    return opens and 1 < len(set(labels)) == len(labels) <= len(data) / 2


def _counts_rows(data: list[Record]) -> bool:
    """Whether the first column is the row number that R and pandas write under no name."""
    cells = [row.cells[0] for row in data]
    return any(cells == [str(n) for n in range(first, first + len(cells))] for first in (0, 1))


def _unique(used: list[tuple[int, str]]) -> dict[str, int]:
    taken = {name for _at, name in used}
    columns: dict[str, int] = {}
    for number, (at, given) in enumerate(used, 1):
        name, copy = given or f"V{number}", 0
        while name in columns or (name != given and name in taken):
            copy += 1
            name = f"{given or f'V{number}'}.{copy}"
        columns[name] = at
    return columns
