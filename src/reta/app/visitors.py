"""Each visitor's tables. A change makes a new version, so every address keeps its meaning."""

import asyncio
import os
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from reta.app.limits import MB, MOST_VERSIONS, MOST_VISITORS, AppLimits, PageError
from reta.messages import _

_IN_MEMORY = 100_000  # bytes of each visitor's files


@dataclass(frozen=True)
class VisitorTable:
    """A file, an example or a textbook's sums, with all that the visitor has said about it.

    `name` is only ever shown. `file` is a key to a `FileStore`.
    """

    name: str
    file: str = ""
    size: int = 0
    is_typed: bool = False  # or pasted, so the visitor has no such file
    example: str = ""
    sums: Mapping[str, str] = field(default_factory=dict)
    variables: tuple[str, ...] = ()  # those that the sums are of
    reading: Mapping[str, Any] = field(default_factory=dict)
    corrections: tuple[tuple[int, str, str], ...] = ()  # row from 0, column, text
    categories: frozenset[str] = frozenset()
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    @property
    def origin(self) -> str:
        """What all the versions of a table share."""
        return str(self.file or self.example or self.sums)


class FileStore:
    """Files kept in one temporary file with no name, which goes however the process ends."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._lock, self._places = threading.Lock(), dict[str, tuple[int, int]]()

    def add(self, content: IO[bytes]) -> str:
        with self._lock:
            start = self._file.seek(0, os.SEEK_END)
            shutil.copyfileobj(content, self._file)
            self._places[key := secrets.token_hex(8)] = start, self._file.tell() - start
        return key

    def read(self, key: str) -> bytes:
        with self._lock:
            start, size = self._places.get(key, (0, 0))
            if not size:
                return b""
            self._file.seek(start)
            return self._file.read(size)

    def close(self) -> None:
        with self._lock:
            self._places.clear()
            self._file.close()


class Visitor:
    """One browser: its tables by key, and the last address at which it saw each."""

    def __init__(self, limits: AppLimits) -> None:
        self.files, self.seen, self.stored = FileStore(), time.time(), 0
        self.tables: dict[str, VisitorTable] = {}
        self.recent: dict[str, tuple[str, str]] = {}
        self.turn = asyncio.Semaphore(limits.at_once)

    def add(self, table: VisitorTable) -> str:
        if len(self.tables) >= MOST_VERSIONS:
            del self.tables[next(iter(self.tables))]
        self.tables[key := secrets.token_hex(6)] = table
        return key

    def visit(self, table: VisitorTable, address: str) -> None:
        self.recent.pop(table.origin, None)
        self.recent = dict([*self.recent.items(), (table.origin, (table.name, address))][-5:])


class Visitors:
    """Everyone who has brought data. `folder` holds each report while it is being written."""

    def __init__(self, limits: AppLimits) -> None:
        self.limits, self.folder = limits, Path(tempfile.mkdtemp(prefix="reta-app-"))
        self._known: dict[str, Visitor] = {}

    def close(self) -> None:
        for name in list(self._known):
            self.forget(name)
        shutil.rmtree(self.folder, ignore_errors=True)

    def find(self, name: str) -> Visitor | None:
        if visitor := self._known.get(name):
            visitor.seen = time.time()
        return visitor

    def admit(self, name: str) -> Visitor:
        if name not in self._known:
            if len(self._known) >= MOST_VISITORS:
                message = _("The page already has {count} visitors, which is all it can take.")
                raise PageError(message.format(count=MOST_VISITORS), status=503)
            self._known[name] = Visitor(self.limits)
        return self._known[name]

    def forget(self, name: str) -> None:
        if visitor := self._known.pop(name, None):
            visitor.files.close()

    def forget_idle(self) -> None:
        for name, visitor in list(self._known.items()):
            if self.limits.idle is not None and time.time() - visitor.seen > self.limits.idle:
                self.forget(name)

    async def store(self, visitor: Visitor, content: IO[bytes], size: int) -> str:
        if visitor.stored + size > self.limits.stored:
            message = _(
                "Your files together would pass {size} MB. Erase your data, at the foot of this"
                " page, and bring this one again."
            )
            raise PageError(message.format(size=self.limits.stored // MB), status=413)
        if sum(each.stored for each in self._known.values()) + size > 10 * self.limits.stored:
            raise PageError(_("The page has no room for more files now."), status=507)
        visitor.stored += size
        try:
            return await asyncio.to_thread(visitor.files.add, content)
        except OSError:
            raise PageError(_("The page has no room for more files now."), status=507) from None
