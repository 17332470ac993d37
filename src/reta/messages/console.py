"""Standard output that cannot take every character, as on Windows, or that has no room left."""

import codecs
import errno
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reta.messages.language import _
from reta.messages.problems import RetaError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SPELL_OUT = "reta.spell-out"  # the name of an error handler for encoding
_SIGNS = {
    "−": "-",
    "≈": "~",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "√": "sqrt",
    "∞": "inf",
    "→": "->",
    "Σ": "Sum",
    "∑": "Sum",
    "×": "x",
    "·": "*",
    "⋅": "*",
    "✓": "+",
    "…": "...",
    "⋯": "...",
    "⋮": ":",
    "ᵀ": "'",
    "⁻": "^-",
    "²": "^2",
    "³": "^3",
    "\u0302": "^",
    "\u0304": "_bar",
    "ŷ": "y^",
    "ȳ": "y_bar",
    "─": "-",
    "╌": "-",
    "│": "|",
    "•": "*",
    "±": "+/-",
    "–": "-",
    "—": "-",
    "∂": "d",
    "′": "'",
    "⇒": "=>",
    "⋱": "...",
    "∣": "|",
    "═": "=",
    "∈": "in",
    "\u2060": "",
}


def _spelled(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        return name.split()[-1].lower()
    if "SQUARE BRACKET" in name:
        return "[" if name.startswith("LEFT") else "]"
    plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore")
    return (plain or character.encode("ascii", "backslashreplace")).decode()


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_spelled, error.object[error.start : error.end])), error.end


codecs.register_error(SPELL_OUT, _spell_out)


def printable(text: str, encoding: str | None) -> str:
    """`text`, with what `encoding` lacks spelled out: β becomes beta."""
    return text.encode(encoding, SPELL_OUT).decode(encoding) if encoding else text


@contextmanager
def explaining_full_disk() -> Iterator[None]:
    """For a whole command, whose standard output and temporary files need room too."""
    try:
        try:
            yield
        finally:
            if sys.stdout is not None:
                sys.stdout.flush()
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        with suppress(OSError):  # or Python tries to flush it again at exit, and complains
            sys.stdout.close()
        message = _("The output is incomplete, because the disk is full. Free some space.")
        raise RetaError(message) from error
