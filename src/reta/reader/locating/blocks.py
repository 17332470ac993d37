"""A text file as blocks of whole records in UTF-8, a bounded number of bytes at a time."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reta.messages import ReadError, _
from reta.reader.opening.origin import Origin

BLOCK_BYTES = 8 << 20
# The first block shows what the columns hold. The last holds any notes below the table.
EDGE_BYTES = 32 << 10
LONGEST_RECORD = 64 << 20

_NARROW, _WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_16_le", "utf_16_be"]
_FILLER = b',;|\t "\r\n'


@dataclass(frozen=True)
class TextBlock:
    """Whole lines of a text file, in UTF-8."""

    data: bytes
    line: int  # of its first byte, from 1
    last: bool
    done: float  # the fraction of the file read so far
    encoding: str | None  # None while there has been nothing but ASCII


def blocks(
    origin: Origin, encoding: str | None, skip: int, bottom: int | None = None, fields: int = 0
) -> Iterator[TextBlock]:
    """The lines after the first `skip`, down to `bottom`. The last block may be empty."""
    held, line, found, unread = b"", skip + 1, encoding, bottom
    for chunk, done, found in _chunks(origin, encoding, fields):
        if unread is not None:
            if unread <= 0:
                break
            ends = positions(chunk, "\n") if chunk else np.zeros(0, np.int64)
            chunk = chunk[: ends[unread - 1] + 1] if len(ends) >= unread else chunk
            unread -= len(ends)
        start = 0
        while skip and (end := chunk.find(b"\n", start) + 1):
            start, skip = end, skip - 1
        if skip:
            continue
        chunk = chunk[start:]
        if len(chunk) < 4 * EDGE_BYTES or len(held) > 4 * EDGE_BYTES:
            held, chunk = b"", held + chunk
        is_small = not held and done == 1 and len(chunk) < 2 * EDGE_BYTES
        if cut := 0 if is_small and count(chunk, "\n") < 200 else _cut(held, chunk):
            data, held = b"".join((held, memoryview(chunk)[:cut])), chunk[cut:]
            yield TextBlock(data, line, False, done, found)
            line += count(data, "\n")
        else:
            held += chunk
            if len(held) > LONGEST_RECORD:
                message = _("Line {line} of {file} never ends. Look for a quote left open.")
                raise ReadError(message.format(line=line, file=origin.name))
    held = held[: held.find(b"\n", len(held.rstrip(_FILLER))) + 1 or None]
    yield TextBlock(held, line, True, 1.0, found)


def count(data: bytes | memoryview, character: str) -> int:
    """`bytes.count`, eight times as fast and without holding the interpreter lock."""
    return sum(int(np.count_nonzero(found)) for _at, found in _compared(data, character))


def positions(data: bytes | memoryview, character: str) -> NDArray[np.int64]:
    return np.concatenate([at + np.flatnonzero(found) for at, found in _compared(data, character)])


def _compared(data: bytes | memoryview, character: str) -> Iterator[tuple[int, NDArray[np.bool_]]]:
    codes, step = np.frombuffer(data, np.uint8), 1 << 19  # small enough to stay in the cache
    return ((at, codes[at : at + step] == ord(character)) for at in range(0, len(codes), step))


def decoded(block: TextBlock, name: str) -> str:
    try:
        return block.data.decode()
    except UnicodeDecodeError as error:
        message = _(
            "Line {line} of {file} is not valid {encoding} text. Give the right encoding, such as"
            ' encoding="latin-1", or save the file again as UTF-8.'
        )
        line = block.line + block.data.count(b"\n", 0, error.start)
        raise ReadError(message.format(line=line, file=name, encoding=block.encoding)) from None


def _cut(held: bytes, chunk: bytes) -> int:
    """The end of a record in `chunk` that leaves the edge behind it, or 0 if there is none."""
    end = len(chunk)
    if not chunk[-64:].strip(_FILLER):
        end = len(chunk.rstrip(_FILLER))  # a sheet may export a million empty rows below its Total
    if end < 1.25 * EDGE_BYTES:
        return 0
    first = cut = chunk.rfind(b"\n", 0, end - EDGE_BYTES) + 1
    if b'"' not in held and b'"' not in chunk:
        return cut
    quotes = count(held, '"') + count(memoryview(chunk)[:cut], '"')
    while quotes % 2 and cut:
        if first - cut > EDGE_BYTES // 2:
            return first  # no field is this long: the odd quote is a stray, as in 5" nails
        start = chunk.rfind(b"\n", 0, cut - 1) + 1
        quotes, cut = quotes - chunk.count(b'"', start, cut), start
    return cut


def _chunks(
    origin: Origin, encoding: str | None, fields: int
) -> Iterator[tuple[bytes, float, str | None]]:
    """Pieces of UTF-8 that end anywhere, in which every line ends with a line feed."""
    # Each column of each block has a fixed cost, so the blocks of a wide table are larger.
    sizes = EDGE_BYTES * (2 + fields // 250), BLOCK_BYTES * (1 + fields // 2000)
    decoder, first, old_mac, waiting = None, True, False, b""
    with origin.opened() as (file, stored):
        while chunk := file.read(sizes[0] if first else sizes[1]):
            origin.check_unchanged()
            # ASCII reads the same in each encoding, so the question waits for the first accent.
            if encoding is None and (not chunk.isascii() or (first and b"\0" in chunk)):
                chunk += file.readline(EDGE_BYTES)
                encoding = _encoding(origin.name, chunk, first)
            if encoding and codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
                decoder = decoder or codecs.getincrementaldecoder(encoding)("surrogateescape")
                try:  # a bad byte stays invalid in UTF-8, so that `decoded` finds its line
                    chunk = decoder.decode(chunk).encode(errors="surrogatepass")
                except UnicodeError:
                    raise origin.damaged() from None
            if first:
                chunk = chunk.removeprefix(codecs.BOM_UTF8)
                old_mac = bool(re.search(rb"\r[^\n]|\A[^\n]*\r\Z", chunk))
            if old_mac:
                chunk, waiting = waiting + chunk, b"\r" * chunk.endswith(b"\r")
                chunk = re.sub(rb"\r\r\n|\r\n?", b"\n", chunk.removesuffix(waiting))
            first = False
            yield chunk, stored.tell() / origin.size, encoding
        origin.check_unchanged()
        if decoder and decoder.getstate()[0]:
            raise origin.damaged()


def _encoding(name: str, chunk: bytes, first: bool) -> str:
    from charset_normalizer import from_bytes

    # Any even number of bytes is valid UTF-16, but there each digit and mark has a zero byte.
    is_wide = first and 8 * chunk.rstrip(b"\0").count(0) > len(chunk)
    sample = chunk[: len(chunk) // 2 * 2] if is_wide else chunk
    matches = from_bytes(sample, cp_isolation=_WIDE if is_wide else _NARROW, threshold=5)
    # Text that is valid as UTF-8 is hardly ever anything else.
    if found := sorted(matches, key=lambda match: "utf_8" not in match.could_be_from_charset):
        return codecs.lookup(found[0].encoding).name
    raise ReadError(_("{file} is not text, nor a format that reta reads.").format(file=name))
