"""How a script gets at the data: from the user's file, from values it lists, or from a copy."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from reta.data.convert import cut, store
from reta.data.examples.bundled import example_path
from reta.data.memory import MemorySource
from reta.data.opening import source_of
from reta.data.source import Source
from reta.document.output import expanded, is_live
from reta.fit import Fit
from reta.messages import RetaError, pgettext
from reta.reader.reading import Reading
from reta.report.scripts.rows import GIVEN_SUBSET, left_out

_MOST_LISTED = 9000  # characters: two pages of values in each language


@dataclass(frozen=True)
class Dataset:
    """The columns that some models use, and where a script in `folder` finds them."""

    source: Source
    columns: tuple[str, ...]
    variable: str  # what the scripts call it
    copy: str  # the name of a plain CSV file of these columns, for when nothing else serves
    folder: Path
    is_live: bool  # whether the report itself runs the code

    @cached_property
    def reading(self) -> Reading | None:
        """That of a file which, read again, gives these columns."""
        reading = self.source.reading
        if reading is None or not set(self.columns) <= set(reading.names):
            return None
        can_be_found = reading.paths or _is_public(reading.name) or _is_upload(reading.name)
        return reading if can_be_found and self._is_unchanged(reading) else None

    def _is_unchanged(self, reading: Reading) -> bool:
        """A frame may have been edited since it was read, and so may its file."""
        if not reading.paths or not isinstance(self.source, MemorySource):
            return True  # a URL is downloaded once, and a stream checks its files on every pass
        where = _location(reading)
        try:
            again = source_of(where, given_options(reading), set(self.columns).__contains__)
            return _holds(again, self.source, self.columns)
        except RetaError:
            return False

    @property
    def example(self) -> str | None:
        paths = self.reading.paths if self.reading else ()
        is_bundled = len(paths) == 1 and paths[0].parent == example_path("crabs").parent
        return paths[0].stem if is_bundled else None

    @cached_property
    def path(self) -> str | None:
        """The file from the report's folder; by its name alone if the way there is private."""
        if self.reading is None or self.example:
            return None
        if not self.reading.paths:
            return self.reading.name
        file = _location(self.reading)
        real = file.parent.resolve() / file.name
        if real.anchor != self.folder.anchor:
            return real.as_posix() if self.is_live else file.name
        common = Path(os.path.commonpath([real.parent, self.folder]))
        is_private = common == common.parent or common in expanded("~").resolve().parents
        if is_private and not self.is_live:
            return file.name
        way = Path(os.path.relpath(real, self.folder)).as_posix()
        return f"./{way}" if way.startswith(("~", "-")) else way

    @cached_property
    def listed(self) -> pl.DataFrame | None:
        """The values, if they are few enough to be written in the code."""
        rows = self.source.nrows
        if rows is None or 3 * rows * len(self.columns) > _MOST_LISTED:
            return None
        frame = pl.concat(self.frames())
        size = sum(len(repr(column.to_list())) for column in frame)
        return frame if size <= _MOST_LISTED else None

    @property
    def needs_copy(self) -> bool:
        """Whether even Python must read the copy."""
        return self.reading is None and self.listed is None

    def frames(self) -> Iterator[pl.DataFrame]:
        for frame in self.source.frames(self.columns):
            yield pl.DataFrame([_writable(frame[name]) for name in self.columns])

    @cached_property
    def types(self) -> dict[str, pl.DataType]:
        """Those of `frames`."""
        empty = (pl.Series(name, dtype=self.source.dtype(name)) for name in self.columns)
        return {column.name: _writable(column).dtype for column in empty}

    def write_copy(self, file: IO[bytes]) -> None:
        for count, frame in enumerate(self.frames()):
            frame.write_csv(file, include_header=not count)


def datasets_of(fits: Sequence[Fit], also: Sequence[str], report: Path) -> list[Dataset]:
    """One for each fit. Those fitted to the same data share theirs. `also` are more columns."""
    sources: list[Source] = []
    places = []
    for fit in fits:
        alike = (at for at, source in enumerate(sources) if _serves(source, fit))
        places.append(next(alike, len(sources)))
        if places[-1] == len(sources):
            sources.append(fit.source)
    found, word = [], pgettext("variable", "data")
    stem, folder = re.sub(r"[^\w-]+", "-", report.stem), report.parent.resolve()
    for at, source in enumerate(sources):
        own = [fit for fit, place in zip(fits, places, strict=True) if place == at]
        used = {name for fit in own for name in (*fit.design.columns, *also)}
        if all(left_out(fit) for fit in own if GIVEN_SUBSET in fit.design.columns):
            used.discard(GIVEN_SUBSET)
        columns = tuple(name for name in source.names if name in used)
        variable = f"{word}{at + 1}" if len(sources) > 1 else word
        copy = f"{stem}-{variable}.csv"
        found.append(Dataset(source, columns, variable, copy, folder, is_live(report)))
    return [found[place] for place in places]


def given_options(reading: Reading) -> dict[str, Any]:
    return {key: value for key, value in asdict(reading.options).items() if value is not None}


def _location(reading: Reading) -> Path:
    """The file, or the folder or pattern of several, whatever the working folder is by now."""
    first, typed = reading.paths[0], expanded(reading.name)
    if len(reading.paths) == 1 or typed.is_absolute():
        return first if len(reading.paths) == 1 else typed
    depth = len(Path(reading.file(0)).parts)
    return Path(*first.parts[:-depth]) / typed


def _is_public(name: str) -> bool:
    """Whether this is an address with no room for a password or a token."""
    return bool(re.fullmatch(r"(?i)https?://[^/@?#]+/[^?#]*", name))


def _is_upload(name: str) -> bool:
    """Whether this is the bare name of a file whose contents were given in its place."""
    return bool(re.fullmatch(r"[^<>/\\:]+\.\w+", name))


def _serves(source: Source, fit: Fit) -> bool:
    own = fit.source
    if source is own:
        return True
    if source.names != own.names:
        return False
    if isinstance(source, MemorySource) and isinstance(own, MemorySource):
        return _holds(source, own, fit.design.columns)
    a, b = source.reading, own.reading
    return bool(a and b and a.paths and (a.paths, a.options) == (b.paths, b.options))


def _holds(source: Source, other: Source, columns: Sequence[str]) -> bool:
    return set(columns) <= set(source.names) and source.collect(columns).equals(
        other.collect(columns)
    )


def _writable(column: pl.Series) -> pl.Series:
    """The same values to a model, in one of the few types that code and CSV files spell."""
    kind = column.dtype
    if kind in (pl.Boolean, pl.Date, pl.Int64) or isinstance(kind, pl.Enum):
        return column
    if kind == pl.String or isinstance(kind, pl.Categorical):
        return column.cast(pl.String)
    numbers = np.asarray(cut(store(column.name, column), 0, len(column)))  # times are in days
    return pl.Series(column.name, numbers, pl.Float64, nan_to_null=True)
