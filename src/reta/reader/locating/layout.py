"""Where the table starts among titles and headers, in a text file or a sheet alike."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise

from reta.messages import ReadError, _
from reta.reader.locating import header as headers
from reta.reader.locating.rows import Kinds, Record
from reta.reader.locating.titles import first_row, is_drawn, shape
from reta.reader.options import Area, ReadOptions
from reta.reader.questions import UnsettledFile
from reta.reader.reading import LeftOut
from reta.reader.remarks import Remark, remark

HEAD_ROWS = 200
_OLD_INDEX = re.compile(r"Unnamed: 0(?:\.\d+)*$")  # what pandas saved, read back and saved again


class TableInDoubt(UnsettledFile):
    """There is a table, but the user must say which lines are its own."""


@dataclass(frozen=True)
class Layout:
    """Where a table starts, and what its columns are called."""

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
    area: Area  # from the top of the header; the bottom is known only if the user gave it
    first_full: tuple[int, int]  # the line of any names right above the first full row, and its own
    left_out: tuple[LeftOut, ...]
    unnamed: tuple[str, ...]
    index: tuple[str, ...]  # the columns that number or name the rows

    @cached_property
    def last(self) -> int:
        """The position of the last column."""
        return max(self.columns.values())

    def is_short(self, row: Record) -> bool:
        return len(row.cells) <= self.last

    def range_to(self, line: int) -> str:
        return f"{self.area.left}{self.area.top}:{self.area.right}{line}"

    def advice(self, line: int) -> Remark:
        """The range that leaves out a line which does not fit."""
        if line > self.first_full[1]:
            return remark("ends above", range=self.range_to(line - 1))
        top = self.first_full[0]
        return remark("starts below", line=top, range=f"{self.area.left}{top}:{self.area.right}")


def find_layout(
    rows: list[Record],
    file: str,
    options: ReadOptions,
    sep: str | None,
    letters: Sequence[str] = (),
) -> Layout:
    """The layout of the table that `rows`, the first of a file, begin. A sheet has `letters`."""
    every = [row for row in rows if row.filled]
    ruled = {row.line for row in every if is_drawn(row, sep)}
    rows = [row for row in every if row.line not in ruled]
    below_comments = list(dropwhile(lambda row: row.is_comment, rows))
    if not (plain := [row for row in below_comments if not row.is_aside(sep)]):
        raise ReadError(_("There is no table in {file}.").format(file=file))
    width, length, kinds = shape(plain)
    plain = [r for r in below_comments if not r.is_aside(sep) or r.is_complete(kinds, length)]
    if sep == " " and (named := [r for r in plain if r.cell(1) != "=" or r.tally(kinds)[0]]):
        plain = named  # "Y = income" is a legend, though it may have a word for each column
    at = 0 if options.area.top else first_row(plain, width, kinds, ruled)
    stack, body = _header_and_body(rows, plain, at, width, kinds, options)
    is_free = options.area.top is None and options.header is None
    if is_free and sep == " " and stack and body:
        # Nothing shows which columns too few words stand over. R's header lacks only the first.
        lacking = width - stack[-1].extent - (body[0].line == stack[-1].line + 1)
        stack = [] if lacking > 0 and width == len(kinds) else stack
    notes = []
    if not stack and options.header is None:
        notes.append(remark("no header", file=file, line=body[0].line))
    while stack and len(body) > 1 and headers.is_second_header(body, kinds):
        if is_free and headers.has_better_names(body[0], stack[-1], kinds):
            stack = [body.pop(0)]
        else:
            notes.append(remark("units", body.pop(0).quote(file)))
    names_line = stack[-1].line if stack else body[0].line
    if stack and len(body) > 1 and headers.is_index_name(body[0], stack, kinds):
        stack.append(body.pop(0))
    if stack and not body:
        raise ReadError(_("{file} has a header but no rows of data.").format(file=file))
    top = (stack or body)[0].line
    notes += _on_rows_above([row for row in plain if row.line < top], kinds, length, top, file)
    data = [row for row in body if row.tally(kinds)[0]] or body
    fields = Counter(len(row.cells) for row in data).most_common(1)[0][0]
    names = headers.names_of(stack) if stack else [""] * (fields if sep else len(letters))
    row_names = bool(stack) and _has_row_names(names, data, sep)
    names = [""] * row_names + names
    is_unnamed = bool(stack) and len(names) > 1 and names[0] in ("", "Unnamed: 0")
    first = 1 if row_names or (is_unnamed and _numbers_rows(data, sep)) else 0
    used = [
        (at, name)
        for at, name in enumerate(names)
        if at >= first and (name or any(row.cell(at) for row in data))
    ]
    columns = _unique(used)
    if once := [name for name, at in columns.items() if _has_labels_once(data, at)]:
        notes.append(remark("labels once", file=file, names=once))
    repeated = Counter(name for _at, name in used if name)
    is_index = is_unnamed and used[0][0] == 0 and len({r.cells[0] for r in data}) == len(data)
    sides = (letters[0], letters[used[-1][0]]) if letters else options.area[2:]
    return Layout(
        columns=columns,
        width=len(names),
        fields=max(fields, used[-1][0] + 1),
        kinds=kinds,
        skip=names_line - 1,
        start=body[0].line,
        header=bool(stack),
        titles=tuple(row.text for row in rows if row.line < names_line),
        duplicates=tuple(name for name, times in repeated.items() if times > 1),
        notes=tuple(notes),
        area=Area(top, options.area.bottom, *sides),
        first_full=_first_full(body, kinds, length),
        left_out=_left_out_above(every, stack, body[0].line, file, options.area),
        unnamed=tuple(name for name, at in columns.items() if not names[at]),
        index=tuple(n for n, at in columns.items() if (is_index and not at) or _OLD_INDEX.match(n)),
    )


def _first_full(body: list[Record], kinds: Kinds, length: int) -> tuple[int, int]:
    at = next((at for at, row in enumerate(body) if row.is_complete(kinds, length)), 0)
    is_named = at and len(body[at - 1].cells) == length and not body[at - 1].tally(kinds)[0]
    return body[at - 1 if is_named else at].line, body[at].line


def _on_rows_above(
    titles: list[Record], kinds: Kinds, length: int, top: int, file: str
) -> list[Remark]:
    """What has all the numbers of an observation is not passed over in silence."""
    rows = [row for row in titles if row.tally(kinds) == (len(kinds), 0) and len(kinds) > 1]
    rows = [row for row in rows if row.is_complete(kinds, length)]
    if len(rows) > 1:
        headings = [row.line for row in titles if row.line < rows[0].line and len(row.filled) > 1]
        upper = f"{max(headings, default=rows[0].line)}:{rows[-1].line}"
        said = remark("two tables", rows[0].quote(file), header=top, upper=upper, lower=f"{top}:")
        raise TableInDoubt.of(said)
    return [remark("row above", row.quote(file), header=top) for row in rows]


def _left_out_above(
    rows: list[Record], stack: list[Record], start: int, file: str, area: Area
) -> tuple[LeftOut, ...]:
    header = {row.line for row in stack}
    top = min(header, default=start)
    lines = [
        LeftOut(file, row.line, row.line, "title" if row.line < top else "header", row.text)
        for row in rows
        if row.line < start and row.line not in header
    ]
    if area.top and area.top > 1:
        lines.append(LeftOut(file, 1, area.top - 1, "range"))
    if area.bottom:
        lines.append(LeftOut(file, area.bottom + 1, None, "range"))
    return tuple(lines)


def _header_and_body(
    rows: list[Record], plain: list[Record], at: int, width: int, kinds: Kinds, options: ReadOptions
) -> tuple[list[Record], list[Record]]:
    """The tiers of the header at `plain[at]`, and what is below. `rows` has the comments too."""
    if options.header is False:
        return [], plain[at:]
    stack, body = [plain[at]], plain[at + 1 :]
    named = options.header or headers.is_header(plain[at], body, kinds)
    if not named or (options.header and rows[0].is_comment and options.area.top):
        commented = headers.commented_header(rows, plain[at], width)
        if commented or not named:
            return commented, plain[at:]
    is_told = options.skip is not None or (options.range and options.header)
    while not is_told and len(body) > 1 and headers.is_lower_tier(stack, body, kinds):
        stack.append(body.pop(0))
    for upper in reversed(plain[:at]):
        if not headers.is_upper_tier(upper, stack):
            break
        stack.insert(0, upper)
    return stack, body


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
    if data[0].kinds[at : at + 1] != ["word"]:
        return False
    places = [n for n, row in enumerate(data) if row.cell(at)]
    labels = {data[n].cell(at) for n in places}
    gaps = [b - a for a, b in pairwise(places)]
    if len(labels) < 2 or len(places) > len(data) / 2 or 2 * gaps.count(1) > len(gaps):
        return False
    return len(set(gaps)) == 1 or len(labels) == len(places)


def _numbers_rows(data: list[Record], sep: str | None) -> bool:
    """Whether an unnamed first column is the row number of R or pandas, perhaps of some rows only.

    Years or doses in order, as down the side of a two-way table, are no such thing.
    """
    if not all(row.cells[0].isdecimal() for row in data):
        return False
    numbers = [int(row.cells[0]) for row in data]
    gaps = {b - a for a, b in pairwise(numbers)}
    if numbers[0] <= 1 and gaps <= {1}:
        return True
    is_series = len(gaps) == 1 or all(1800 < n < 2200 or n % 5 == 0 for n in numbers)
    return sep is not None and not is_series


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
