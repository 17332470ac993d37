"""Where the bytes come from, and which format they are in."""

import io
import os
import re
import stat
import sys
import textwrap
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import IO, NamedTuple, cast

from xxhash import xxh3_64

from reta.messages import ReadError, _
from reta.reader.opening import inputs
from reta.reader.opening.paths import TABLE_ENDINGS, paths_named
from reta.threads import require_polars_threads

Where = str | os.PathLike[str] | IO[bytes]

# Real tables shrink to about a tenth. One that claims far more could fill the memory.
_MOST_PACKING, _HARMLESS_BYTES = 100, 100_000_000
_SAMPLES, _SAMPLE_BYTES = 16, 16_384

# A format is known by its first bytes, because endings lie: many a ".xls" is text.
_PACKINGS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh[1-9]1AY", "lzma": rb"\xfd7zXZ"}
_FORMATS = {
    "zip": rb"PK\x03\x04",
    "xls": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\x00-\x1f]",
    "arrow": rb"ARROW1\x00|\xff\xff\xff\xff",
    "spss": rb"\$FL[23]",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}",
    "LFS": rb"version https://git-lfs",
    "HTML": rb"(?is)(\xef\xbb\xbf)?\s*(<!--|(<\?xml.*)?<(!doctype html|html|table|head|meta)\b)",
    "XML": rb"(\xef\xbb\xbf)?<\?xml",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"',
    "PDF": rb"%PDF-",
    "RData": rb"RD[XA][23]\n|X\n\x00\x00\x00",
}
_URL = re.compile(r"(?i)https?://")
_WORKBOOKS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}


class _Version(NamedTuple):
    """What tells whether a file has been edited. Times are in nanoseconds."""

    modified: int
    touched: int  # the ctime, which also moves with a backup, a new link or a change of mode
    digest: int


@dataclass(frozen=True)
class Origin:
    """One file on disk, or the bytes of something that can be read only once."""

    name: str
    content: Path | bytes
    size: int
    version: _Version | None = None
    format: str = "text"
    packing: str | None = None
    packing_ratio: float = 1.0  # judged from the start of the file

    @property
    def path(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else None

    @property
    def unpacked_size(self) -> int:
        return int(self.size * self.packing_ratio)

    @contextmanager
    def opened(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The unpacked bytes, and the stored ones, whose position tells the progress."""
        try:
            with ExitStack() as stack:
                content = self.content
                stored = io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")
                file: IO[bytes] = stack.enter_context(stored)
                if self.packing == "zip":
                    from zipfile import ZipFile

                    archive = stack.enter_context(ZipFile(stored))
                    file = stack.enter_context(archive.open(_members(archive.namelist())[0]))
                elif self.packing:
                    file = stack.enter_context(import_module(self.packing).open(stored))
                yield cast(IO[bytes], _Unpacking(self, file)) if self.packing else file, stored
        except Exception as error:
            if isinstance(error, OSError) and error.errno:
                raise _unreadable(self.name, error) from None
            packers = ("zipfile", "_lzma")  # named, so that they need not be imported
            broken = isinstance(error, OSError | EOFError | zlib.error | RuntimeError)
            if self.packing and (broken or type(error).__module__ in packers):
                raise self.damaged() from error
            raise

    def whole(self) -> Path | bytes:
        """What a library that reads a whole file can be given."""
        if not self.packing:
            return self.content
        with self.opened() as (file, _stored):
            return file.read()

    def check_unchanged(self) -> None:
        if self.path is None or self.version is None:
            return
        with suppress(OSError):
            now, (modified, touched, digest) = self.path.stat(), self.version
            if (now.st_size, now.st_mtime_ns) == (self.size, modified) and (
                now.st_ctime_ns == touched or _sample_digest(self.path) == digest
            ):
                return
        message = _(
            "{file} has changed since reta first read it, so the answer would mix two"
            " versions of the data. Fit the model again."
        )
        raise ReadError(message.format(file=self.name))

    def check_unpacked(self, size: int) -> None:
        if size > max(_HARMLESS_BYTES, _MOST_PACKING * self.size):
            message = _(
                "{file} unpacks to more than {ratio} times its size, which could fill the memory."
                " If it is a real table, unpack it or save it as CSV, and name that file."
            )
            raise ReadError(message.format(file=self.name, ratio=_MOST_PACKING))

    def damaged(self) -> ReadError:
        message = _(
            "{file} is damaged, cut short or locked with a password. Save or download it again."
        )
        return ReadError(message.format(file=self.name))


class _Unpacking(io.BufferedIOBase):
    """A compressed file that stops once it has given more bytes than a real table would."""

    def __init__(self, origin: Origin, file: IO[bytes]) -> None:
        self._origin, self._file, self._given = origin, file, 0

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return b"".join(iter(lambda: self.read(1 << 22), b""))
        chunk = self._file.read(size)
        self._given += len(chunk)
        self._origin.check_unpacked(self._given)
        return chunk


def _packed(origin: Origin, packing: str) -> Origin:
    """`origin` with its packing, and the ratio over its first megabyte."""
    origin, unpacked = replace(origin, packing=packing), 0
    with origin.opened() as (file, stored):
        while chunk := file.read(1 << 20):
            unpacked += len(chunk)
            ratio = unpacked / stored.tell()
            if unpacked > _HARMLESS_BYTES / 4 or 1 << 20 < stored.tell() < origin.size:
                origin.check_unpacked(int(ratio * origin.size))
                break
    return replace(origin, packing_ratio=ratio if unpacked else 0)


def origins(where: Where) -> list[Origin]:
    """Everything that `where` names, in a fixed order."""
    require_polars_threads()
    if not isinstance(where, str | os.PathLike):
        found = [_of_file_object(name_of(where), where)]
    elif _is_pasted(where):
        found = [_in_memory(name_of(where), textwrap.dedent(str(where)))]
    elif where == "-":
        found = [_of_file_object(name_of(where), sys.stdin.buffer)]
    elif isinstance(where, str) and _URL.match(where):
        from reta.reader.opening.download import download

        found = [_in_memory(where, download(where))]
    else:
        found = [_on_disk(path) for path in paths_named(os.fspath(where))]
    return [_identified(origin) for origin in found]


def _is_pasted(where: Where) -> bool:
    """Text of several lines is the table itself. A name that only ends in a line break is not."""
    return isinstance(where, str) and "\n" in where.strip()


def name_of(where: Where) -> str:
    if isinstance(where, str | os.PathLike) and not _is_pasted(where):
        return "<stdin>" if where == "-" else os.fspath(where)
    name = getattr(where, "name", None)
    return name if isinstance(name, str) else "<data>"


def _in_memory(name: str, content: bytes | str) -> Origin:
    content = content.encode() if isinstance(content, str) else content
    return Origin(name, content, len(content))


def _of_file_object(name: str, file: IO[bytes]) -> Origin:
    with suppress(OSError, AttributeError, ValueError):  # it may have no file behind it
        if stat.S_ISREG((status := os.fstat(file.fileno())).st_mode):
            inputs.record_read(status)
    return _in_memory(name, file.read())


def _on_disk(path: Path) -> Origin:
    try:
        status = path.stat()
        if not path.is_file():  # a pipe, as the shell's <(...) gives
            return _in_memory(str(path), path.read_bytes())
        version = _Version(status.st_mtime_ns, status.st_ctime_ns, _sample_digest(path))
    except OSError as error:
        raise _unreadable(str(path), error) from None
    inputs.record_read(status, path)
    return Origin(str(path), path.absolute(), status.st_size, version)


def _sample_digest(path: Path) -> int:
    """Of all of a small file, and of evenly spaced pieces of a large one."""
    digest, size = xxh3_64(), path.stat().st_size
    with path.open("rb") as file:
        for start in range(0, size, max(size // _SAMPLES, _SAMPLE_BYTES)):
            file.seek(start)
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.intdigest()


def _unreadable(name: str, error: OSError) -> ReadError:
    message = _("{file} cannot be opened ({reason}). If another program has it open, close it.")
    return ReadError(message.format(file=name, reason=error.strerror))


def _identified(origin: Origin) -> Origin:
    with origin.opened() as (file, _stored):
        start = file.read(512)
    if not start:
        raise ReadError(_("{file} is empty.").format(file=origin.name))
    packing = next((name for name, sign in _PACKINGS.items() if re.match(sign, start)), None)
    if packing and not origin.packing:
        return _identified(_packed(origin, packing))
    kind = next((name for name, sign in _FORMATS.items() if re.match(sign, start)), "text")
    if kind == "zip":
        return _identified_zip(origin)
    if kind[0].isupper():
        raise ReadError(_not_a_table(origin, kind).format(file=origin.name, format=kind))
    return replace(origin, format=kind)


def _not_a_table(origin: Origin, kind: str) -> str:
    if kind == "LFS":
        return _(
            "{file} is a Git LFS pointer, which only stands in for the data. Run git lfs pull, or"
            " download the file itself from its page."
        )
    if kind == "HTML" and _URL.match(origin.name):
        return _(
            "{file} is a web page (HTML), not a data file. Give the address of the file itself, as"
            " in a Raw or Download link. If the site asks for a login, download the file first."
        )
    if kind == "HTML":
        return _(
            "{file} is a web page (HTML), not a data file. If it shows the table, open it in a"
            " spreadsheet and save it as xlsx. If not, download the raw file."
        )
    return _("{file} holds {format}, which reta does not read. Save the table as CSV or xlsx.")


def _identified_zip(origin: Origin) -> Origin:
    from zipfile import BadZipFile, ZipFile

    content = origin.whole()
    try:
        with ZipFile(io.BytesIO(content) if isinstance(content, bytes) else content) as archive:
            names, size = archive.namelist(), sum(each.file_size for each in archive.infolist())
    except BadZipFile:
        raise origin.damaged() from None
    if kind := next((kind for name, kind in _WORKBOOKS.items() if name in names), None):
        origin.check_unpacked(size)
        return replace(origin, format=kind)
    if origin.packing or len(_members(names)) != 1:
        message = _("{file} is an archive, but not of one table. Unpack it and name the file.")
        raise ReadError(message.format(file=origin.name))
    return _identified(_packed(origin, "zip"))


def _members(names: list[str]) -> list[str]:
    return [name for name in names if TABLE_ENDINGS.search(name) and "__MACOSX" not in name]
