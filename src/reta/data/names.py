"""Find the column that a typed name means."""

from collections.abc import Sequence

from reta.data.collation import folded
from reta.messages import DataError, _, listing, nearest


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


def find_column(name: str, names: Sequence[str]) -> str:
    """The exact name, else the only one that differs by case, accents or outer spaces."""
    if name in names:
        return name
    key = folded(name)
    alike = [other for other in names if folded(other) == key]
    if len(alike) == 1:
        return alike[0]
    if alike:
        message = _("{name} could be any of the columns {columns}. Type the one you mean exactly.")
        raise DataError(message.format(name=quoted(name), columns=listing(map(quoted, alike))))
    longer = [other for other in names if len(key) > 2 and folded(other).startswith(key)]
    if guess := (longer[0] if longer else nearest(name, names)):
        message = _("There is no column {name}. Did you mean {guess}?")
        raise DataError(message.format(name=quoted(name), guess=quoted(guess)))
    message = _("There is no column {name}. The columns are {columns}.")
    raise DataError(message.format(name=quoted(name), columns=listing(map(quoted, names), 20)))
