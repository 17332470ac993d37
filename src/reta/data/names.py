"""Find the column that a typed name means."""

from collections.abc import Sequence

from reta.data.collation import folded
from reta.messages import DataError, _, listing, nearest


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
        raise DataError(message.format(name=name, columns=listing(alike)))
    longer = [other for other in names if len(key) > 2 and folded(other).startswith(key)]
    if guess := (longer[0] if longer else nearest(name, names)):
        message = _("There is no column {name}. Did you mean {guess}?")
        raise DataError(message.format(name=name, guess=guess))
    message = _("There is no column {name}. The columns are {columns}.")
    raise DataError(message.format(name=name, columns=listing(names, 20)))
