"""The order in which R sorts text in a Brazilian or US locale, the same on every machine.

This is the Unicode Collation Algorithm for Latin text: letters decide first, then accents, then
case with lower case first. Spaces and punctuation count, and come before digits and letters.
"""

import unicodedata

_SYMBOLS = "\t\n\r _-–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%‰•`´¨^¯°©®+±÷×<=>¬|¦~−≤≥¤¢$£¥€"
# Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot above,
# stroke, cedilla, ogonek, macron.
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"
_UNDECOMPOSED = {"ø": "o\u0338", "ł": "l\u0338", "đ": "d\u0338", "æ": "a\u0304e", "œ": "o\u0304e"}


def _weights(character: str) -> tuple[list[int], list[int], list[int]]:
    if character in _SYMBOLS:
        return [_SYMBOLS.index(character)], [0], [0]
    lower = character.casefold()
    variant = unicodedata.decomposition(character).startswith("<")  # such as º and ²
    case = 2 if character.isupper() else 1 if variant or lower != character else 0
    letters, accents, cases = [], [], []
    for part in _UNDECOMPOSED.get(lower) or unicodedata.normalize("NFKD", lower):
        if unicodedata.combining(part):
            accents.append(1 + _ACCENTS.index(part) if part in _ACCENTS else ord(part))
            cases.append(0)
        else:
            rank = ord(part) + (2**22 if part.isalnum() else len(_SYMBOLS))
            letters.append(_SYMBOLS.index(part) if part in _SYMBOLS else rank)
            accents.append(0)
            cases.append(case)
    return letters, accents, cases


class _Strength(dict[int, str]):
    """For `str.translate`: a character's letters, accents or cases, as text that sorts alike."""

    def __init__(self, level: int) -> None:
        self._level = level

    def __missing__(self, code: int) -> str:
        weights = _weights(chr(code))[self._level]
        self[code] = "".join(chr(weight >> 12) + chr(weight & 4095) for weight in weights)
        return self[code]


_STRENGTHS = [*map(_Strength, range(3))]


def collation_key(text: str) -> tuple[str, ...]:
    return *map(text.translate, _STRENGTHS), text


def folded(text: str) -> str:
    """`text` without case, accents or outer spaces: what two spellings of one name share."""
    parts = unicodedata.normalize("NFKD", text.strip().casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))
