"""Let polars split text in which no line has too many fields, a comment or a stray quote."""

import re
from collections import Counter
from mmap import mmap
from pathlib import Path

import numpy as np
import polars as pl

from reta.reader.locating.blocks import count, positions
from reta.reader.locating.figures import Flags, Ints
from reta.reader.locating.grid import ColumnHints, Piece
from reta.reader.locating.layout import Layout
from reta.reader.spelling import COMMENT

Text = bytes | mmap
_GLANCE = 1 << 16
_SHORT_CHUNK = 500  # rows. A wide table comes in so many that they cost more than their values.


def split_regular(
    data: Text,
    line: int,
    layout: Layout,
    sep: str,
    pads: bool,
    hints: ColumnHints,
    path: Path | None = None,
) -> Piece | None:
    """The rows that start on `line`, or None if the text is not so regular.

    With a `path`, `data` is that whole file, which polars then reads without a copy.
    """
    skip = line - 1 if path else 0
    # polars would keep the quotes after a space, and take these first bytes for zlib's.
    if data.find(f'{sep} "'.encode(), 0, _GLANCE) >= 0 or data[:2] == b"x^":
        return None
    dec, schema = _schema(data, layout, hints)
    last, spare = layout.last, range(layout.width, layout.fields)
    wanted = sorted({last, *spare, *(layout.columns[name] for name in hints)})
    # Looking for NA slows polars by a fifth, which a whole file is worth a gamble on.
    null = "NA" if (data.find(b"NA", 0, _GLANCE) if path else data.find(b"N")) >= 0 else None
    try:
        frame = pl.read_csv(
            path or bytes(data),
            has_header=False,
            skip_lines=skip,
            separator=sep,
            schema=schema,
            columns=wanted if len(wanted) < len(schema) else None,
            decimal_comma=dec == ",",
            null_values=null,
            glob=False,
        )
    except (pl.exceptions.PolarsError, OSError):
        return None
    if frame.height < _SHORT_CHUNK * frame.n_chunks():
        frame = frame.rechunk()
    if any(frame[str(at)].count() for at in spare):
        return None
    start = 0
    for _line in range(skip):
        start = data.find(b"\n", start) + 1
    # A comment may have the usual fields, but not a number in the first.
    at = data.find(b"#", start) if schema["0"] == pl.String else -1
    if at >= 0 and re.compile(f"(?m)^{COMMENT}".encode()).search(data, at):
        return None
    body, lines, short = memoryview(data)[start:], np.arange(line, line + frame.height), []
    if not _is_even(data, start, frame, sep, layout.fields, str(last)):
        fields, ends, lines = _records(body, sep)
        lines, blank = line + lines, _are_blank(body, ends, sep, np.ones(len(ends), np.bool_))
        is_odd = (fields > layout.fields) | (fields <= (min(last, 1) if pads else last))
        if len(fields) != frame.height or np.any(is_odd & ~blank):
            return None
        short = lines[(fields <= last) & ~blank].tolist()
    else:
        blank = _empty_rows(frame)
        if blank.any() and (null or frame.width < layout.fields):  # the frame does not show all
            blank = _are_blank(body, _line_ends(body), sep, blank)
    if blank.any():
        frame, lines = frame.filter(pl.Series(~blank)), lines[~blank]
    cells = frame[[str(layout.columns[name]) for name in hints]]
    cells.columns = list(hints)
    return Piece(cells, lines, short=short)


def _schema(data: Text, layout: Layout, hints: ColumnHints) -> tuple[str, dict[str, pl.DataType]]:
    marks = Counter(hint[1] for hint in hints.values() if hint and hint[1])
    dec = max(marks, key=marks.__getitem__, default=".")
    # With a decimal comma polars still takes a point as one, and 1.234 may be a thousand.
    point = data.find(b".") if dec == "," else -1
    is_risky = point >= 0 and re.compile(rb"\.[0-9]").search(data, point)
    schema: dict[str, pl.DataType] = dict.fromkeys(map(str, range(layout.fields)), pl.String())
    for name, hint in hints.items():
        if hint and (hint[0] == pl.Int64 or (hint[1] == dec and not is_risky)):
            schema[str(layout.columns[name])] = hint[0]
    return dec, schema


def _is_even(data: Text, start: int, frame: pl.DataFrame, sep: str, fields: int, last: str) -> bool:
    """A cheap proof that each row is one line with the usual fields.

    polars pads short lines and, when it skips columns, trims long ones. But no line is short if
    the last column has no gaps, none is long if all columns were read, and given either of these
    a count of the separators settles the other.
    """
    none_short, none_long = not frame[last].has_nulls(), frame.width == fields
    texts = [frame.to_series(at) for at, dtype in enumerate(frame.dtypes) if dtype == pl.String]
    body = memoryview(data)[start:]
    quoted = (bool(texts) or not none_long) and data.find(b'"', start) >= 0
    if quoted and count(body, "\n") + (body[-1] != ord("\n")) != frame.height:
        return False
    if none_short == none_long:
        return none_short
    inner = sum(text.str.count_matches(sep, literal=True).sum() for text in texts) if quoted else 0
    return count(body, sep) - inner == frame.height * (fields - 1)


def _empty_rows(frame: pl.DataFrame) -> Flags:
    """Whether each row has no value, or nothing if no row is so."""
    is_empty = pl.Series([True])
    for at in np.argsort([dtype == pl.String for dtype in frame.dtypes], kind="stable").tolist():
        if (column := frame.to_series(at)).dtype == pl.String:
            is_empty &= (column.str.strip_chars(" ") == "").fill_null(True)
        else:
            is_empty &= column.is_null()
        if not is_empty.any():
            return np.zeros(0, np.bool_)
    return is_empty.to_numpy()


def _line_ends(data: memoryview) -> Ints:
    feeds = positions(data, "\n")
    return feeds if data[-1] == ord("\n") else np.append(feeds, len(data))


def _records(data: memoryview, sep: str) -> tuple[Ints, Ints, Ints]:
    """Of each record: its number of fields, where it ends, and its first line from 0."""
    feeds, seps, quotes = _line_ends(data), positions(data, sep), positions(data, '"')
    closing = np.arange(len(feeds))
    if len(quotes):
        closing = closing[np.searchsorted(quotes, feeds) % 2 == 0]
        seps = seps[np.searchsorted(quotes, seps) % 2 == 0]
    ends = feeds[closing]
    fields = np.diff(np.searchsorted(seps, ends), prepend=0) + 1
    return fields, ends, np.concatenate(([0], closing[:-1] + 1))


def _are_blank(data: memoryview, ends: Ints, sep: str, may_be: Flags) -> Flags:
    """Whether each record has no value. All advance a byte at a time, until they meet one."""
    codes, filler = np.frombuffer(data, np.uint8), list(f'{sep} "\r'.encode())
    at, going = np.concatenate(([0], ends + 1))[:-1], np.flatnonzero(may_be)
    while len(going := going[at[going] < ends[going]]):
        going = going[np.isin(codes[at[going]], filler)]
        at[going] += 1
    return np.asarray(at == ends)
