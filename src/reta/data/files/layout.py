"""Where the table starts among titles and headers, in a text file or a sheet alike."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise

from reta.data.files.options import ReadOptions
from reta.data.files.remarks import Cell, Remark, remark
from reta.data.files.spelling import ALWAYS_MISSING, kind_of, tidy_name
from reta.messages import ReadError, _

HEAD_ROWS = 200
_RULE = re.compile(r"(?i)[-=:+]{3,}|```\w*|sep=.?")
_UNIT = re.compile(r"[(\[].*[)\]]|%|R\$|US\$|[°º][CF]|[kmcµ]?(?:g|m[²³23]?|[lLs])|h|min|anos|dias")


@dataclass(frozen=True)
class Row:
    line: int
    cells: Sequence[str]
    quoted: bool = False  # whether its line starts with a quote

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def extent(self) -> int:
        """How many cells it has, not counting empty ones at its end."""
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1]), 0)

    @cached_property
    def kinds(self) -> list[str | None]:
        return list(map(kind_of, self.cells))

    @property
    def is_comment(self) -> bool:
        first = self.cells[0] if self.cells else ""
        return bool(re.match(r"#(?!\d|[0-9A-Fa-f]{6}$)", first)) and first not in ALWAYS_MISSING

    def is_aside(self, sep: str | None) -> bool:
        """Whether it is a comment even among rows of data, where "#" may start a value."""
        spaced = self.is_comment and re.match(r"#+(?: |$)", self.cells[0])
        return self.is_comment and (len(self.filled) == 1 or sep == " " or bool(spaced))

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""

    def tally(self, kinds: dict[int, str]) -> tuple[int, int]:
        """In the columns of numbers and dates: how many cells belong, and how many do not."""
        pairs = [(self.kinds[at], kind) for at, kind in kinds.items() if at < len(self.cells)]
        fitting = sum(own == kind for own, kind in pairs)
        return fitting, sum(own is not None for own, _kind in pairs) - fitting

    def quote(self, file: str) -> Cell:
        return Cell(file, self.line, " ".join(self.filled))


@dataclass(frozen=True)
class Layout:
    columns: dict[str, int]  # each column's position among the fields of a line
    width: int  # a value past this many fields is one too many
    fields: int  # how many fields a usual line has, with any empty ones at its end
    kinds: dict[int, str]  # the positions that hold numbers or dates
    skip: int  # lines above the header
    start: int  # the first line below the header
    header: bool
    titles: tuple[str, ...]
    duplicates: tuple[str, ...]
    notes: tuple[Remark, ...]


def find_layout(rows: list[Row], file: str, options: ReadOptions, sep: str | None) -> Layout:
    """The layout of the table that `rows`, the first of a file, begin."""
    rows = [row for row in rows if row.filled and not all(map(_RULE.fullmatch, row.filled))]
    plain = [r for r in dropwhile(lambda row: row.is_comment, rows) if not r.is_aside(sep)]
    if not plain:
        raise ReadError(_("There is no table in {file}.").format(file=file))
    width, kinds = _shape(plain)
    at = 0 if options.skip is not None else _first_row(plain, width, kinds)
    stack, body, notes = [plain[at]], plain[at + 1 :], []
    named = options.header if options.header is not None else _is_header(plain[at], body, kinds)
    if not named or (options.header and rows[0].is_comment and options.skip is not None):
        commented = _commented_header(rows, plain[at], width) if options.header is not False else []
        stack, body = commented or (stack if named else []), plain[at + (named and not commented) :]
        if not stack and options.header is None:
            notes.append(remark("no header", file=file, line=body[0].line))
    while stack and len(body) > 1 and options.skip is None and _continues(stack, body, kinds):
        stack.append(body.pop(0))
    for upper in plain[:at][::-1] if stack and named else ():
        if not _is_upper_tier(upper, stack):
            break
        stack.insert(0, upper)
    top = stack[-1].line if stack else body[0].line
    if stack and len(body) > 1 and _is_units(body[0], kinds):
        notes.append(remark("units", body.pop(0).quote(file)))
    if stack and not body:
        raise ReadError(_("{file} has a header but no rows of data.").format(file=file))
    data = [row for row in body if row.tally(kinds)[0]] or body
    fields = Counter(len(row.cells) for row in data).most_common(1)[0][0]
    names = _names(stack) if stack else [""] * (fields if sep else max(r.extent for r in body))
    row_names = bool(stack) and _has_row_names(names, data, sep)
    names = [""] * row_names + names
    counts = bool(stack) and not names[0] and _counts_rows(data)
    used = [
        (at, name)
        for at, name in enumerate(names)
        if name or (any(row.cell(at) for row in data) and not (at == 0 and (row_names or counts)))
    ]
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


def _shape(rows: list[Row]) -> tuple[int, dict[int, str]]:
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


def _first_row(rows: list[Row], width: int, kinds: dict[int, str]) -> int:
    """The top of the header or, when there is none, the first row of data."""

    def is_label(row: Row) -> bool:
        return row.filled[0].endswith(":") and len(row.filled) <= 2 and row.kinds[-1] != "word"

    def names_all(row: Row) -> bool:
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
    if _is_header(rows[at], rows[at + 1 :], kinds):
        return at
    # A header may be narrower than its rows, and the first rows may have gaps.
    for above in range(at - 1, -1, -1):
        row = rows[above]
        spans = len(row.filled) > 1 or (width == 2 and not row.cells[0])
        if spans and not row.tally(kinds)[0] and row.tally(kinds)[1]:
            return above
        if row.tally(kinds)[0] and not is_label(row):
            if _is_header(row, rows[at:], kinds):
                return above
            at = above
    return at


def _is_header(row: Row, below: list[Row], kinds: dict[int, str]) -> bool:
    fitting, other = row.tally(kinds)
    if not fitting:
        return bool(other) or len(row.filled) >= len(kinds)
    return bool(other) or _is_series(row, below, kinds)


def _is_series(row: Row, below: list[Row], kinds: dict[int, str]) -> bool:
    """Whether the numbers of a row name columns: years, or 1, 2, 3 above measurements."""
    places = [at for at in kinds if at < len(row.kinds) and row.kinds[at] == "number"]
    cells = [row.cells[at] for at in places]
    if not cells or not all(cell.isdecimal() and len(cell) <= 4 for cell in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    under = [other.cell(at) for other in below[:20] for at in places if kind_of(other.cell(at))]
    labelled = row.kinds[0] == "word" or not row.cells[0]

    def is_year(cell: str) -> bool:
        return bool(re.fullmatch(r"(18|19|20)\d\d", cell))

    if all(map(is_year, cells)) and 2 * sum(map(is_year, under)) < len(under):
        return labelled or len(cells) > 1
    decimals = 2 * sum(not cell.lstrip("-").isdecimal() for cell in under) > len(under)
    return steps == {1} and int(cells[0]) <= 1 and (decimals or (labelled and len(cells) > 2))


def _commented_header(rows: list[Row], first: Row, width: int) -> list[Row]:
    """The header that NumPy and gnuplot write as a comment, or one whose first name is "#"."""
    for row in [row for row in rows if row.line < first.line][-1:]:
        name, rest = row.cells[0].lstrip("# "), list(row.cells[1:])
        for cells in ([name or "#", *rest], rest if not name else []):
            if row.is_comment and width <= Row(row.line, cells).extent <= len(first.cells):
                return [Row(row.line, cells)]
    return []


def _continues(stack: list[Row], body: list[Row], kinds: dict[int, str]) -> bool:
    """Whether the first row of `body` is a lower tier of the header."""
    upper, row = stack[-1], body[0]
    fitting, other = row.tally(kinds)
    repeats = bool(row.cells[0]) and row.cells[0] == upper.cells[0] and row.kinds[0] == "word"
    if repeats or not kinds or len(row.cells) > len(body[1].cells):
        return repeats
    places = [at for at, cell in enumerate(row.cells) if cell and (at or at in kinds)]
    names = [upper.cell(at) for at in places]
    one_short = len(upper.cells) == len(row.cells) - 1
    incomplete = not all(names) or len(set(names)) < len(names) or upper.tally(kinds)[0] > 0
    if fitting:
        return not all(names) and not one_short and _is_series(row, body[1:], kinds)
    return 2 * other > len(kinds) and incomplete and not _is_units(row, kinds, known=True)


def _is_upper_tier(row: Row, stack: list[Row]) -> bool:
    """Whether a row above the header has the names that the header lacks or repeats."""
    names = _names(stack)[: stack[-1].extent]
    lacking = not all(names) or len(set(names)) < len(names)
    labels = len(row.filled) > 1 and not row.filled[0].endswith(":")
    return lacking and labels and row.line + 1 == stack[0].line and len(row.cells) >= len(names)


def _is_units(row: Row, kinds: dict[int, str], known: bool = False) -> bool:
    fitting, other = row.tally(kinds)
    if "number" in row.kinds or fitting or not other:
        return False
    cells = [row.cell(at) for at in kinds if row.cell(at)]
    if all(_UNIT.fullmatch(cell) for cell in cells):
        return True
    return not known and other > 1 and not any(cell[0].isdigit() for cell in cells)


def _names(stack: list[Row]) -> list[str]:
    """The lowest name of each column, with the tiers above it where that is not enough."""
    width = max(len(row.cells) for row in stack)
    names = [next(filter(None, (row.cell(at) for row in stack[::-1])), "") for at in range(width)]
    for tier in stack[-2::-1]:
        times, group = Counter(names), ""
        for at, name in enumerate(names):
            group = tier.cell(at) or group  # a merged cell is stored in its first column
            if name and times[name] > 1 and group != name:
                names[at] = f"{group} {name}"
    return list(map(tidy_name, names))


def _has_row_names(names: list[str], data: list[Row], sep: str | None) -> bool:
    """R's write.table gives the rows names, and the header no field for them."""
    if not all(len(row.cells) == len(names) + 1 for row in data[:5]):
        return False
    if not any(row.cells[-1] for row in data) or len({r.cells[0] for r in data}) < len(data):
        return False
    # Between commas, an unquoted extra field is more likely half of a decimal.
    return sep != "," or data[0].quoted


def _counts_rows(data: list[Row]) -> bool:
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
