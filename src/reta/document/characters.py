"""Characters that no format can be handed as they are."""

import re
import unicodedata
from functools import lru_cache

# Controls drive terminals and are illegal in XML, direction overrides reorder the text around
# them, and the lone surrogates of an undecodable file name cannot be encoded.
_UNPRINTABLE = "[\0-\b\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def printable(text: str) -> str:
    """`text` with its lines kept and each unprintable character spelt out, as in `\\x1b`."""
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """Printable text in which line breaks and tabs have become spaces."""
    return text if text.isprintable() else printable(re.sub(r"[\t\n\r]+", " ", text))


@lru_cache(maxsize=4096)  # a table measures each of its cells several times
def width(text: str) -> int:
    """The terminal columns `text` takes: none for an accent, two for an ideograph."""
    if text.isascii():
        return len(text)
    letters = (letter for letter in text if not unicodedata.combining(letter))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in letters)


def padded(text: str, columns: int, align: str = "l") -> str:
    """`text` filled with spaces to `columns`, aligned `l`eft, `c`entre or `r`ight."""
    spare = columns - width(text)
    before = {"l": 0, "c": spare // 2, "r": spare}[align]
    return " " * before + text + " " * (spare - before)


def breakable(text: str) -> list[str]:
    """`text` cut where a long name may break: after `_`, `.`, `:` or `/`, or else anywhere.

    No word of either language is long enough to be cut.
    """
    parts = [""]
    for index, run in enumerate(re.split(r"(\S{19,})", text)):
        words = re.split(r"(?<=[_.:/])(?=[^\W\d_])", run) if index % 2 else [run]
        if index % 2:
            words = [cut for w in words for cut in (re.findall(".{1,12}", w) if w[26:] else [w])]
        parts[-1:] = [parts[-1] + words[0], *words[1:]]
    return parts
