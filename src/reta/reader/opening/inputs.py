"""The files that this process has read as data, which no output may replace.

A filtered copy of a frame does not know where it came from, so the record belongs to the process.
A file is known by its path, so that it stays protected when its owner edits it, and by its
identity, so that it stays protected under another name.

A table that reta itself wrote may be read back and written again, until something is computed
from it.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_Identity = tuple[int, int, int, int]
_read: set[str | _Identity] = set()
_written: set[_Identity] = set()


def _identity(status: os.stat_result) -> _Identity:
    """The size and time are part of it, as the number of a deleted file is given to another."""
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _spelling(path: Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def record_read(status: os.stat_result, path: Path | None = None) -> None:
    _read.add(_identity(status))
    if path is not None:
        _read.add(_spelling(path))


def record_analysed(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            record_read(status := path.stat(), path)
            _written.discard(_identity(status))


def record_written(path: Path) -> None:
    _read.discard(_spelling(path))
    _written.add(_identity(path.stat()))


def is_input(path: Path) -> bool:
    identity = _identity(path.stat())
    return identity not in _written and (identity in _read or _spelling(path) in _read)
