"""From a file as someone saved it to a typed table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from reta.messages import ReadError, _
from reta.reader.columns.codes import Extremes
from reta.reader.columns.written import WrittenFiles
from reta.reader.locating.delimited import text_grid
from reta.reader.locating.grid import Grid
from reta.reader.locating.sheets import sheet_grid
from reta.reader.locating.sideways import sideways_grid
from reta.reader.opening import stored, workbook
from reta.reader.opening.origin import Origin, Where, name_of, origins
from reta.reader.opening.stored import StoredFiles
from reta.reader.options import ReadOptions
from reta.reader.questions import UnsettledFile
from reta.reader.reading import FileTable, Reading

# Files that would take more memory than this are read a piece at a time, on every pass.
STREAM_BYTES = 300_000_000
_DEFAULTS = ReadOptions()


@dataclass
class FileStream:
    """Files too large to hold. After a whole pass, `reading` tells of all their rows."""

    schema: dict[str, pl.DataType]
    reading: Reading
    files: WrittenFiles | StoredFiles
    settled: frozenset[str]  # the type of another column is a guess until it is asked for
    _searched: set[str] = field(default_factory=set)  # for missing-value codes

    def frames(self, columns: Sequence[str]) -> Iterator[tuple[pl.DataFrame, float]]:
        """The rows in order, in at least one frame, each with the fraction read so far."""
        columns = columns or self.files.names[:1]
        if unsettled := [name for name in columns if name not in self.settled]:
            types = self.files.schema(unsettled)
            reading = self.files.reading(unsettled)
            for name in unsettled:
                if reading.problem(name) and not self.reading.problem(name):
                    raise ReadError(reading.problem(name))
                self.schema[name] = types[name]
            self.settled |= set(unsettled)
        types = {name: self.schema[name] for name in columns}
        extremes = Extremes({name: types[name] for name in columns if name not in self._searched})
        for frame, done in self.files.frames(types):
            extremes.add(frame)
            yield frame, done
        self.reading = self.files.reading(self.files.names)
        for problem in extremes.problems(self.reading).values():
            raise UnsettledFile.of(problem)
        self._searched |= set(columns)


def read_table(path: Where, options: ReadOptions = _DEFAULTS) -> FileTable:
    """All of a file, glob, folder, URL, file object, or "-" for standard input."""
    files = _opened(name_of(path), origins(path), options)
    return _table(files, files.names)


def open_files(
    path: Where, options: ReadOptions = _DEFAULTS, columns: Callable[[str], bool] | None = None
) -> FileTable | FileStream:
    """The columns whose names `columns` accepts: in memory if they fit, else as a stream."""
    found = origins(path)
    files = _opened(name_of(path), found, options)
    names = list(filter(columns, files.names))
    if isinstance(files, StoredFiles):
        size = 8 * len(names) * sum(files.heights)
    else:
        size = int(sum(origin.unpacked_size for origin in found) * files.growth(names))
    if size > STREAM_BYTES and all(o.format in ("text", "parquet", "arrow") for o in found):
        return _stream(files, names)
    # With no column at all, a frame would not know its number of rows.
    return _table(files, names or files.names[:1])


def stream_files(path: Where, options: ReadOptions, columns: Callable[[str], bool]) -> FileStream:
    """As `open_files`, but a stream whatever the size."""
    files = _opened(name_of(path), origins(path), options)
    return _stream(files, list(filter(columns, files.names)))


def _table(files: WrittenFiles | StoredFiles, names: Sequence[str]) -> FileTable:
    table = files.table(names)
    extremes = Extremes(table.frame.schema)
    extremes.add(table.frame)
    problems = extremes.problems(table.reading) | table.reading.problems
    return replace(table, reading=replace(table.reading, problems=problems))


def _stream(files: WrittenFiles | StoredFiles, names: list[str]) -> FileStream:
    return FileStream(files.schema(names), files.reading(files.names), files, frozenset(names))


def _opened(name: str, found: list[Origin], options: ReadOptions) -> WrittenFiles | StoredFiles:
    typed = [origin for origin in found if origin.format in stored.FORMATS]
    if len(typed) == len(found):
        return StoredFiles(name, found, options)
    if typed:
        message = _("{name} mixes formats. Name the files of one, as in *.csv or *.parquet.")
        raise ReadError(message.format(name=name))
    grids: list[Grid] = [
        sheet_grid(origin, options)
        if origin.format in workbook.FORMATS
        else sideways_grid(origin, options) or text_grid(origin, options)
        for origin in found
    ]
    return WrittenFiles(name, grids, options)
