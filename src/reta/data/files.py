"""A file as a Source. The reader is slow to import, so that waits until a file is named."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from reta.data.memory import MemorySource
from reta.data.source import Source
from reta.messages import ReadError, _
from reta.messages.progress import Progress

if TYPE_CHECKING:
    from reta.reader.reading import FileTable

Wanted = Callable[[str], bool] | None
_SMALL_FILE = 2**22  # bytes that are read whole, whichever columns are wanted


def file_source(path: Any, options: Mapping[str, Any], wanted: Wanted) -> Source:
    from reta.reader.files import STREAM_BYTES, open_files, read_table
    from reta.reader.reading import FileTable

    chosen = read_options(options)
    if not isinstance(path, str | os.PathLike):
        opened: Any = read_table(path, chosen)
    else:
        file = Path(path)
        is_large = os.path.isfile(file) and file.stat().st_size > _SMALL_FILE  # noqa: PTH113
        stamp = _stamp(file) if is_large else None
        with Progress():
            opened = open_files(path, chosen, wanted if is_large else None)
    if not isinstance(opened, FileTable):
        from reta.data.stream import StreamSource

        # Parsing text is slow, and a model often needs only a few of a large file's columns.
        return StreamSource(opened, STREAM_BYTES if opened.reading.format == "text" else 0)
    frame, reading = opened.frame, opened.reading
    if frame.width < len(reading.names):
        return MemorySource(_FileColumns(file, stamp, opened), frame.height, reading, private=True)
    return MemorySource(frame, frame.height, reading, private=True)


def read_options(options: Mapping[str, Any]) -> Any:
    from reta.messages import listing
    from reta.reader.options import ReadOptions

    known = list(ReadOptions.__dataclass_fields__)
    if unknown := [name for name in options if name not in known]:
        known = [name for name in known if not name.startswith("_")]
        message = _("There is no option {option}. The options for reading a file are {options}.")
        raise ReadError(message.format(option=unknown[0], options=listing(known, len(known))))
    return ReadOptions(**options)


def _stamp(file: Path) -> tuple[int, int] | None:
    return (file.stat().st_size, file.stat().st_mtime_ns) if file.is_file() else None


class _FileColumns(Mapping[str, pl.Series]):
    """A file of which some columns have been read. The rest are read when one is first needed."""

    def __init__(self, file: Path, stamp: tuple[int, int] | None, table: "FileTable") -> None:
        self._file, self._stamp = file.resolve(), stamp
        self._frame, self._reading = table.frame, table.reading

    def __getitem__(self, name: str) -> pl.Series:
        if name not in self._frame.columns:
            from reta.reader.files import read_table

            if _stamp(self._file) != self._stamp:
                message = _("{file} has changed since the model was fitted. Fit the model again.")
                raise ReadError(message.format(file=self._reading.name))
            self._frame = read_table(self._file, self._reading.options).frame
        return self._frame[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._reading.names)

    def __len__(self) -> int:
        return len(self._reading.names)
