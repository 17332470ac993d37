"""Numbers, names and lists as they appear inside a sentence."""

import math
from collections.abc import Iterable

from reta.messages.language import _, current_language


def localized(digits: str) -> str:
    """Give an already formatted number the decimal mark of the current language."""
    return digits.replace(".", ",") if current_language() == "pt" else digits


def number(value: float, digits: int = 4) -> str:
    """`value` to `digits` significant digits, keeping every digit of its whole part."""
    if math.isnan(value):
        return "NA"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:.0f}"
    return localized(f"{value + 0.0:.{digits}g}")


def listing(items: Iterable[object], most: int = 8) -> str:
    """`a, b and c`, cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most:
        shown = ", ".join(words[:most])
        return _("{items} and {count} more").format(items=shown, count=len(words) - most)
    if len(words) < 2:
        return "".join(words)
    return _("{items} and {last}").format(items=", ".join(words[:-1]), last=words[-1])


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice a person most likely meant by `word`, if any is close."""
    import difflib

    folded = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold(), folded, n=1, cutoff=0.5)
    return folded[close[0]] if close else None


def quoted(name: str) -> str:
    """`name` as it must be typed in a formula: in backticks unless R would take it bare."""
    plain = name.replace(".", "a").replace("_", "a").isalnum()
    starts_well = name[:1].isalpha() or (name[:1] == "." and not name[1:2].isdigit())
    if plain and starts_well and name not in _RESERVED:
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


_RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
    | {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"}
)
