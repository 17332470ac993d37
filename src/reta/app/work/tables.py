"""A visitor's table, read by the library from bytes and never from a name."""

import io
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any

import polars as pl

import reta
from reta.app.limits import MOST_COLUMNS, PageError
from reta.app.visitors import VisitorTable
from reta.messages import _, current_language

_OF_VALUES = ("dec", "thousands", "na", "not_na", "dash", "dates")
_KEPT_CELLS = 2_000_000  # beside the table in use


@dataclass(frozen=True)
class TableSupply:
    """How a worker gets the bytes of its job's file, and how large a table it takes."""

    content: Callable[[], bytes]
    most_cells: int


@dataclass
class ReadTable:
    """The rows with their corrections, and the rows as the file gave them."""

    frame: pl.DataFrame
    original: pl.DataFrame
    corrected_file: bytes = b""
    reread: pl.DataFrame | None = None  # what the reader made of `corrected_file`
    _descriptions: dict[tuple[str, bool], Any] = field(default_factory=dict)
    _counts: dict[str, int] = field(default_factory=dict)

    def description(self, of_file: bool = False) -> Any:
        frame = self.original if of_file or self.reread is None else self.reread
        key = current_language(), frame is self.original
        if key not in self._descriptions:
            self._descriptions[key] = reta.describe(frame)
        return self._descriptions[key]

    @property
    def questions(self) -> list[Any]:
        """Those on the file, and those on the columns as they now are."""
        return [
            *(each for each in self.description(of_file=True).questions if each.column is None),
            *(each for each in self.description().questions if each.column is not None),
        ]

    @cached_property
    def numbers(self) -> list[str]:
        return [name for name, kind in self.frame.schema.items() if kind.is_numeric()]

    def count_of_levels(self, name: str) -> int:
        if name not in self._counts:
            self._counts[name] = self.frame[name].n_unique()
        return self._counts[name]


_kept: dict[str, tuple[float, ReadTable]] = {}


def reading_key(table: VisitorTable) -> str:
    return repr((table.origin, table.reading, table.corrections))


def read(table: VisitorTable, supply: TableSupply) -> ReadTable:
    key = reading_key(table)
    found = _kept.pop(key, (0, None))[1]
    while len(_kept) > 100 or sum(_cells(each.frame) for _t, each in _kept.values()) > _KEPT_CELLS:
        del _kept[next(iter(_kept))]
    if found is None:
        frame = _of_file(table, supply)
        if frame.width > MOST_COLUMNS or _cells(frame) > supply.most_cells:
            message = _(
                "The table has {rows} rows and {columns} columns. The page takes up to {most}"
                " columns and {cells} million cells."
            )
            sizes = {"rows": frame.height, "columns": frame.width, "most": MOST_COLUMNS}
            raise PageError(message.format(cells=f"{supply.most_cells / 1e6:g}", **sizes))
        found = _corrected(frame, table) if table.corrections else ReadTable(frame, frame)
    _kept[key] = time.monotonic(), found
    return found


def forget_tables(unused_for: float) -> None:
    for key, (used, _table) in list(_kept.items()):
        if time.monotonic() - used > unused_for:
            del _kept[key]


def _cells(frame: pl.DataFrame) -> int:
    return frame.height * frame.width


def _of_file(table: VisitorTable, supply: TableSupply) -> pl.DataFrame:
    if table.example and not table.reading:
        return reta.example(table.example)
    content = reta.example_path(table.example).read_bytes() if table.example else supply.content()
    return _of_bytes(content, "" if table.is_typed or table.example else table.name, table.reading)


def _of_bytes(content: bytes, name: str, options: Mapping[str, Any]) -> pl.DataFrame:
    file = io.BytesIO(content)
    if name:
        file.name = name
    return reta.read(file, **options)


def corrected_name(table: VisitorTable) -> str:
    return _("{name}-corrected.csv").format(name=PurePath(table.name).stem)


def decimal_mark(frame: pl.DataFrame, table: VisitorTable) -> str:
    """The one that the file has, as far as it still shows in columns that were left as text."""
    if said := table.reading.get("dec") or {".": ",", ",": "."}.get(
        table.reading.get("thousands", "")
    ):
        return str(said)
    texts = (column.head(1000) for column in frame if column.dtype == pl.String)
    return "," if any(text.str.contains(r"^-?[\d.]+,\d+$").any() for text in texts) else "."


def _corrected(frame: pl.DataFrame, table: VisitorTable) -> ReadTable:
    """The table is written as text, corrected, and read again.

    So a column becomes numbers once its last typo is gone, a new typo is noticed like any other,
    and the report's code has a file to read.
    """
    mark, height = decimal_mark(frame, table), max(row for row, *_rest in table.corrections) + 1
    padded = pl.concat([frame, frame.clear(max(height - frame.height, 0))])
    columns = {column.name: as_text(column, mark, is_for_reader=True) for column in padded}
    for row, name, text in table.corrections:
        if name in columns:
            columns[name] = columns[name].scatter(row, text or None)
    content = pl.DataFrame(columns).write_csv(separator=";", null_value="NA").encode()
    options = {name: table.reading[name] for name in _OF_VALUES if name in table.reading}
    options |= {"sep": ";", "header": True, "totals": "keep"}
    reread = _of_bytes(content, "" if table.is_typed else corrected_name(table), options)
    if reread.shape != padded.shape:
        raise PageError(_("This table cannot be corrected here. Correct it in the spreadsheet."))
    changed = {name for _row, name, _text in table.corrections}
    restored = []
    for old, new in zip(padded, reread, strict=True):
        if old.name not in changed and old.dtype != new.dtype and not old.dtype.is_numeric():
            restored.append(old)
        elif isinstance(old.dtype, pl.Enum) and new.dtype == pl.String:
            levels = dict.fromkeys([*old.dtype.categories, *new.drop_nulls().unique().sort()])
            restored.append(new.cast(pl.Enum(list(levels))))
    return ReadTable(reread.with_columns(restored) if restored else reread, frame, content, reread)


def as_text(column: pl.Series, mark: str, is_for_reader: bool = False) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
        values = [None if value is None else str(value) for value in column]
        return pl.Series(column.name, values, pl.String)
    text = column.cast(pl.String)
    if not column.dtype.is_numeric():
        return text
    text = text.str.replace(r"\.0$", "")
    if is_for_reader:  # 1.234 could be a whole number, and 1.2340 cannot
        text = text.str.replace(r"(\.\d{3})$", "${1}0")
    return text.str.replace(".", mark, literal=True)
