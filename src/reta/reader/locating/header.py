"""Tell the rows that name the columns from the rows of data."""

import re
from collections import Counter
from itertools import count, pairwise

from reta.reader.locating.rows import Kinds, Record
from reta.reader.spelling import ALWAYS_MISSING, kind_of, tidy_name

_UNIT = (
    r"[(\[].*[)\]]|%|R\$|US\$|[°º][CF]|[kmcµ]?(?:g|m[²³23]?|[lLs])|h|min|anos|dias"
    r"|[A-Za-zµ$]{1,4}/[A-Za-z²³]{1,4}"
)
_YEAR = r"(?:18|19|20)\d\d"


def is_header(row: Record, below: list[Record], kinds: Kinds) -> bool:
    if not kinds:
        return True
    if row.tally(kinds)[0]:
        named = any(not word[0].isdigit() for word in row.strays(kinds))  # "2a" is a typo
        return named or is_series(row, below, kinds)
    # Na and Nd may name columns, though they are missing values below. Row numbers have no name.
    cells = [row.cell(at) for at in kinds]
    return cells == [""] or any(re.search(r"\w", c) and c not in ALWAYS_MISSING for c in cells)


def is_series(row: Record, below: list[Record], kinds: Kinds) -> bool:
    """Whether the numbers of a row name columns: years, or doses above measurements."""
    places = [at for at in kinds if row.kinds[at : at + 1] == ["number"]]
    cells = [row.cells[at].removesuffix("%") for at in places]
    if not cells or not all(cell.isdecimal() and len(cell) <= 4 for cell in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    under = [other.cell(at) for other in below[:20] for at in places if kind_of(other.cell(at))]
    over_labels = not row.cells[0] and any(other.cells[0] for other in below[:20])
    labelled = row.kinds[0] == "word" or over_labels
    if all(re.fullmatch(_YEAR, cell) for cell in cells):
        alike = sum(cell.isdecimal() and 1000 <= int(cell) <= 4000 for cell in under)
        in_order = steps <= {1, -1, 0} and len(set(cells)) > 1
        return (labelled or len(cells) > 1) and (2 * alike < len(under) or (labelled and in_order))
    decimals = 2 * sum(not cell.lstrip("-").isdecimal() for cell in under) > len(under)
    if steps == {1} and int(cells[0]) <= 1:
        return decimals or over_labels or len(cells) > 3
    return decimals and labelled and len(cells) > 2 and min(steps) > 0


def commented_header(rows: list[Record], first: Record, width: int) -> list[Record]:
    """The header that NumPy and gnuplot write as a comment, or one whose first name is "#"."""
    for row in [row for row in rows if row.line < first.line][-1:]:
        name, rest = row.cells[0].lstrip("# "), list(row.cells[1:])
        name = row.cells[0] if re.match(r"(?:de|of) ", name) else name
        for cells in ([name or "#", *rest], rest if not name else []):
            if row.is_comment and width <= Record(row.line, cells).extent <= len(first.cells):
                return [Record(row.line, cells)]
    return []


def is_lower_tier(stack: list[Record], body: list[Record], kinds: Kinds) -> bool:
    """Whether the first row of `body` has names that the header lacks or repeats."""
    upper, row = stack[-1], body[0]
    fitting, other = row.tally(kinds)
    places = [at for at, cell in enumerate(row.cells) if cell and (at or at in kinds)]
    above = [upper.cell(at) for at in places]
    if row.kinds[0] == "word" and row.cells[0] == upper.cells[0]:  # as SIDRA stacks its headers
        return bool(other) or (fitting > 0 and (not all(above) or is_series(row, body[1:], kinds)))
    if len(row.cells) > len(body[1].cells):
        return False
    if _is_under_stub(row, body, kinds) and not body[1].tally(kinds)[0] and not body[1].cells[0]:
        return True
    if fitting:
        one_short = len(upper.cells) == len(row.cells) - 1
        return not all(above) and not one_short and is_series(row, body[1:], kinds)
    incomplete = not all(above) or len(set(above)) < len(above) or upper.tally(kinds)[0] > 0
    return 2 * other > len(kinds) and incomplete and not _is_units(row, kinds)


def is_upper_tier(row: Record, stack: list[Record]) -> bool:
    """Whether a row above the header has the names that the header lacks or repeats."""
    names = names_of(stack)[: stack[-1].extent]
    lacking = not all(names) or len(set(names)) < len(names)
    labels = (len(row.filled) > 1 or not row.cells[0]) and not row.filled[0].endswith(":")
    spans = len(row.cells) >= len(names) or row.cells[0] == stack[0].cells[0]
    return lacking and labels and spans and row.line + 1 == stack[0].line


def _stub(kinds: Kinds) -> int:
    """The position of the column of labels, which may come after one of codes."""
    return next(at for at in count() if at not in kinds)


def _is_under_stub(row: Record, body: list[Record], kinds: Kinds) -> bool:
    """Whether it has only years or words, and lacks the label that the rows of data have."""
    cells = zip(row.cells, row.kinds, strict=True)
    names = all(kind == "word" or re.fullmatch(_YEAR, cell) for cell, kind in cells if cell)
    data = [other for other in body[1:] if other.tally(kinds)[0]][:5]
    stub = _stub(kinds)
    is_labelled = all(other.cell(stub) for other in data)
    return names and is_labelled and not any(row.cells[: stub + 1])


def is_second_header(body: list[Record], kinds: Kinds) -> bool:
    """Whether the first row below a full header has units, a period or other names.

    An observation with no number has the same word throughout, such as "absent", or "<0.01".
    """
    row = body[0]
    words = row.strays(kinds)
    if len(row.filled) == 1 and any(row.tally(kinds)) and _is_under_stub(row, body, kinds):
        return True
    if kinds and not any(row.kinds) and "" in row.cells[_stub(kinds) :][:1]:  # dashes for units
        return True
    if "number" in row.kinds or "date" in row.kinds or not words:
        return False
    is_named = len(set(words)) > 1 and not any(re.match(r"[<>]? ?\d", word) for word in words)
    return is_named or _is_units(row, kinds)


def has_better_names(row: Record, header: Record, kinds: Kinds) -> bool:
    """Of two rows that could each be the header, the longer is a title or a description."""
    same_shape = len(row.filled) == len(header.filled) == len(set(row.filled))
    shorter = len("".join(row.cells)) < len("".join(header.cells))
    return same_shape and (shorter or " = " in header.text) and not _is_units(row, kinds)


def is_index_name(row: Record, stack: list[Record], kinds: Kinds) -> bool:
    """Below a header of several rows, pandas gives the name of the index a row of its own."""
    is_tall = row.line > stack[-1].line + 1 or len(stack) > 1
    is_unnamed = 0 in kinds or not any(tier.cells[0] for tier in stack)
    return is_tall and is_unnamed and row.extent == 1 and row.kinds[0] == "word"


def _is_units(row: Record, kinds: Kinds) -> bool:
    words = row.strays(kinds)
    return 2 * sum(bool(re.fullmatch(_UNIT, word)) for word in words) > len(words)


def names_of(stack: list[Record]) -> list[str]:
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
