"""Column names with spaces or symbols, typed as they are: `Nota final ~ Horas de estudo`.

R wants such a name in backticks, which a shell takes for a command. Here they are put in for the
user, and only into text that means nothing without them.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from reta.data.collation import folded
from reta.formula.calls import check_functions
from reta.formula.parser import parse_expression, parse_formula
from reta.formula.syntax import DOT, columns_of
from reta.messages import FormulaError, quoted

_WORD = r"[\w.\u0300-\u036f]+"
_PIECE = re.compile(rf"{_WORD}|\S")
_QUOTED = re.compile(r"""`(?:[^`\\]|\\.)+`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_WORDS = re.compile(rf"{_WORD}(?:\s+{_WORD})+")
_PYTHON_OPERATORS = ("and", "or", "not", "in")
_CONSTANTS = (DOT.name, "pi", "t", "f")


@lru_cache(64)
def with_backticks(text: str, names: tuple[str, ...]) -> str:
    """A formula or an expression, with each of the columns `names` in backticks if it needs them.

    Case, accents and the width of spaces do not count. Where names overlap, the longest is taken.
    """
    known = {*map(folded, names)}

    def has_meaning(some: str) -> bool:
        try:
            sides = parse_formula(some) if "~" in some else [parse_expression(some)]
            check_functions(*filter(None, sides))
        except FormulaError:
            return False
        used = map(folded, columns_of(*filter(None, sides)))
        return all(name in known or name in _CONSTANTS for name in used)

    if has_meaning(text):
        return text
    odd = [name for name in names if quoted(name) != name and any(map(str.isalnum, name))]
    return _quoting(text, odd, known, has_meaning)


def mentions(text: str, column: str) -> bool:
    """Whether `text` may name this column, for use before it can be parsed."""
    return "".join(_key(column)) in "".join(_key(text))


def has_dot(text: str) -> bool:
    return DOT.name in _key(text)


@lru_cache(256)
def _key(text: str) -> tuple[str, ...]:
    return tuple(map(folded, _PIECE.findall(text)))


def _quoting(text: str, odd: list[str], known: set[str], has_meaning: Callable[[str], bool]) -> str:
    by_key: dict[tuple[str, ...], list[str]] = {}
    for name in odd:
        by_key.setdefault(_key(name), []).append(name)
    sizes = sorted({*map(len, by_key)}, reverse=True)
    pieces = list(_PIECE.finditer(text))
    keys, written, done = [folded(piece[0]) for piece in pieces], "", 0
    for place, piece in enumerate(pieces):
        start = piece.start()
        if start < done:
            continue
        found = ""
        for size in (size for size in sizes if place + size <= len(pieces)):
            end = pieces[place + size - 1].end()
            alike = by_key.get(tuple(keys[place : place + size]))
            if alike and not has_meaning(typed := text[start:end]):
                found = quoted(alike[0] if len(alike) == 1 else typed)
                break
        if not found and (literal := _QUOTED.match(text, start)):
            found, end = literal[0], literal.end()
        words = _WORDS.match(text, start)
        if words and not (found and end >= words.end()) and _is_misspelt(words[0], known):
            found, end = quoted(words[0]), words.end()
        if found:
            written, done = written + text[done:start] + found, end
    return written + text[done:]


def _is_misspelt(text: str, known: set[str]) -> bool:
    """Whether these words are one name, to be looked for whole, and not a missing operator."""
    from difflib import get_close_matches

    words = folded(text).split()
    if all(word in known for word in words):
        return False
    are_unknown = not any(word in known or word in _PYTHON_OPERATORS for word in words)
    return are_unknown or bool(get_close_matches(folded(text), known, 1, 0.8))
