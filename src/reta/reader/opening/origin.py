"""Where the bytes come from, and which format they are in."""

import glob
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import IO

from reta.messages import ReadError, _, nearest

Where = str | os.PathLike[str] | IO[bytes]
TIMEOUT_SECONDS = 30.0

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
    "HTML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|table|head|meta)\b",
    "XML": rb"(\xef\xbb\xbf)?<\?xml",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"',
    "PDF": rb"%PDF-",
    "RData": rb"RD[XA][23]\n|X\n\x00\x00\x00",
}
_WORKBOOKS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
_TABLE_ENDINGS = re.compile(
    r"(?i)\.(csv|tsv|tab|txt|dat|parquet|pq|arrow|feather|ipc|xls[xmb]?|ods|z?sav|dta|sas7bdat|xpt)"
    r"(\.(gz|bz2|xz))?$"
)


@dataclass(frozen=True)
class Origin:
    """One file on disk, or the bytes of something that can be read only once."""

    name: str
    content: Path | bytes
    size: int
    modified: tuple[int, int] | None = None
    format: str = "text"
    packing: str | None = None

    @property
    def path(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else None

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
                yield file, stored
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
        if isinstance(self.content, Path):
            try:
                now = _on_disk(self.content)
            except ReadError:
                now = None
            if now is None or (now.size, now.modified) != (self.size, self.modified):
                message = _(
                    "{file} has changed since reta first read it, so the answer would mix two"
                    " versions of the data. Fit the model again."
                )
                raise ReadError(message.format(file=self.name))

    def damaged(self) -> ReadError:
        message = _(
            "{file} is damaged, cut short or locked with a password. Save or download it again."
        )
        return ReadError(message.format(file=self.name))


def origins(where: Where) -> list[Origin]:
    """Everything that `where` names, in a fixed order."""
    if not isinstance(where, str | os.PathLike):
        found = [_in_memory(name_of(where), where.read())]
    elif where == "-":
        found = [_in_memory(name_of(where), sys.stdin.buffer.read())]
    elif isinstance(where, str) and re.match(r"(?i)https?://", where):
        found = [_in_memory(where, _download(where))]
    else:
        found = [_on_disk(path) for path in _paths(os.fspath(where))]
    return [_identified(origin) for origin in found]


def name_of(where: Where) -> str:
    if isinstance(where, str | os.PathLike):
        return "<stdin>" if where == "-" else os.fspath(where)
    name = getattr(where, "name", None)
    return name if isinstance(name, str) else "<data>"


def _in_memory(name: str, content: bytes | str) -> Origin:
    content = content.encode() if isinstance(content, str) else content
    return Origin(name, content, len(content))


def _on_disk(path: Path) -> Origin:
    try:
        status = path.stat()
        if not path.is_file():  # a pipe, as the shell's <(...) gives
            return _in_memory(str(path), path.read_bytes())
    except OSError as error:
        raise _unreadable(str(path), error) from None
    modified = (status.st_mtime_ns, status.st_ctime_ns)
    return Origin(str(path), path.absolute(), status.st_size, modified)


def _unreadable(name: str, error: OSError) -> ReadError:
    message = _("{file} cannot be opened ({reason}). If another program has it open, close it.")
    return ReadError(message.format(file=name, reason=error.strerror))


def _paths(name: str) -> list[Path]:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on "~x.csv")
    if name and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name too long)
        # Hidden files, Excel's "~$" locks and Spark's "_SUCCESS" are not data.
        paths = [p for p in path.iterdir() if _TABLE_ENDINGS.search(p.name) and p.is_file()]
        if paths := [p for p in paths if not p.name.startswith((".", "~$", "_"))]:
            return sorted(paths, key=_natural)
        raise ReadError(_("The folder {folder} has no data files.").format(folder=name))
    if name and os.path.exists(path):  # noqa: PTH110
        return [path]
    matches = map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207 (may be absolute)
    if paths := [p for p in matches if p.is_file()]:
        return sorted(paths, key=_natural)
    beside = (Path(p).name for p in glob.glob(glob.escape(str(path.parent)) + "/*"))  # noqa: PTH207
    if guess := nearest(path.name, filter(_TABLE_ENDINGS.search, beside)):
        message = _("There is no file {file}. Did you mean {guess}?")
        raise ReadError(message.format(file=name, guess=path.parent / guess))
    message = _("There is no file {file}. The current folder is {folder}.")
    raise ReadError(message.format(file=name, folder=Path.cwd()))


def _natural(path: Path) -> list[str]:
    """A sort key that puts part2 before part10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)), str(path)]


def _download(url: str) -> bytes:
    from http.client import HTTPException
    from urllib.parse import quote
    from urllib.request import Request, urlopen

    try:
        request = Request(quote(url, safe="%/:=&?~#+!$,;'@()*[]"), headers={"User-Agent": "reta"})
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            return bytes(response.read())
    except (OSError, HTTPException, ValueError) as error:
        message = _("{url} could not be downloaded ({reason}). Check the address and the network.")
        raise ReadError(message.format(url=url, reason=error)) from None


def _identified(origin: Origin) -> Origin:
    with origin.opened() as (file, _stored):
        start = file.read(512)
    if not start:
        raise ReadError(_("{file} is empty.").format(file=origin.name))
    packing = next((name for name, sign in _PACKINGS.items() if re.match(sign, start)), None)
    if packing and not origin.packing:
        return _identified(replace(origin, packing=packing))
    kind = next((name for name, sign in _FORMATS.items() if re.match(sign, start)), "text")
    if kind == "zip":
        return _identified_zip(origin)
    if kind[0].isupper():
        message = _(
            "{file} holds {format}, which reta does not read. Save the table as CSV or xlsx, or"
            " give the address of the raw file."
        )
        raise ReadError(message.format(file=origin.name, format=kind))
    return replace(origin, format=kind)


def _identified_zip(origin: Origin) -> Origin:
    from zipfile import BadZipFile, ZipFile

    content = origin.whole()
    try:
        with ZipFile(io.BytesIO(content) if isinstance(content, bytes) else content) as archive:
            names = archive.namelist()
    except BadZipFile:
        raise origin.damaged() from None
    if kind := next((kind for name, kind in _WORKBOOKS.items() if name in names), None):
        return replace(origin, format=kind)
    if origin.packing or len(_members(names)) != 1:
        message = _("{file} is an archive, but not of one table. Unpack it and name the file.")
        raise ReadError(message.format(file=origin.name))
    return _identified(replace(origin, packing="zip"))


def _members(names: list[str]) -> list[str]:
    return [name for name in names if _TABLE_ENDINGS.search(name) and "__MACOSX" not in name]
