"""From a file as someone saved it to a typed table."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import polars as pl

from reta.data.files.options import ReadOptions

__all__ = ["FileStream", "ReadOptions", "Reading", "Table", "open_files", "read_table"]


@dataclass(frozen=True)
class Reading:
    name: str
    format: str
    options: ReadOptions
    rows: int | None = None
    encoding: str | None = None
    sep: str | None = None
    dec: str | None = None
    thousands: str | None = None
    skip: int = 0
    header: bool = True
    sheet: str | None = None
    missing_words: tuple[str, ...] = ()

    def decisions(self) -> list[tuple[str, str]]:
        return []

    def notes(self) -> list[str]:
        return []

    def column_notes(self, name: str) -> list[str]:
        return []

    def problem(self, name: str) -> str | None:
        return None

    def line(self, row: int) -> int:
        return row + 2


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame
    reading: Reading


@dataclass
class FileStream:
    schema: dict[str, pl.DataType]
    reading: Reading

    def frames(self, columns: Sequence[str]) -> Iterator[tuple[pl.DataFrame, float]]:
        yield read_table(self.reading.name, self.reading.options).frame.select(columns), 1.0


def read_table(
    path: str | os.PathLike[str] | IO[bytes], options: ReadOptions = ReadOptions()
) -> Table:
    """A table with a header on its first line, in UTF-8."""
    data = Path(path).read_bytes() if isinstance(path, str | os.PathLike) else path.read()
    sep = options.sep or (";" if b";" in data[:200] else ",")
    dec = options.dec or ("," if sep == ";" else ".")
    frame = pl.read_csv(
        data, separator=sep, decimal_comma=dec == ",", null_values="NA", infer_schema_length=None
    )
    return Table(frame, Reading(str(path), "text", options, frame.height, "utf-8", sep, dec))


def open_files(
    path: str | os.PathLike[str],
    options: ReadOptions = ReadOptions(),
    columns: Callable[[str], bool] | None = None,
) -> Table | FileStream:
    return read_table(path, options)
