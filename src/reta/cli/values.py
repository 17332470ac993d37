"""Values typed on the command line, with the decimal mark of the current language."""

import re
from itertools import product

import click

from reta.cli.options import option
from reta.messages import _, current_language

_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_THOUSANDS = r"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+"
Value = int | float | str


def at_option(help: str) -> click.Option:
    """`--at x=1;2 --at g=a` as a dict of columns, with a row for every combination."""
    return option("--at", help=help, value=_("COLUMN=VALUES"), multiple=True, callback=_as_rows)


def numbers_option(*names: str, help: str) -> click.Option:
    """Numbers, in one option or several, as one list."""
    return option(*names, help=help, value=_("VALUES"), multiple=True, callback=_as_numbers)


def _as_rows(_context: object, _option: object, typed: tuple[str, ...]) -> dict[str, list[Value]]:
    columns: dict[str, list[str]] = {}
    for each in typed:
        name, _equals, text = each.partition("=")
        if not (name.strip() and (words := _words(text))):
            raise click.BadParameter(_("{value} must look like x=50.").format(value=each))
        columns.setdefault(name.strip(), []).extend(words)
    rows = list(product(*map(_column, columns.values())))
    return {name: [row[place] for row in rows] for place, name in enumerate(columns)}


def _as_numbers(_context: object, _option: object, typed: tuple[str, ...]) -> list[float]:
    words = [word for text in typed for word in _words(text)]
    if bad := [word for word in words if _number(word) is None]:
        raise click.BadParameter(_("{value} is not a number.").format(value=bad[0]))
    return [float(_number(word) or 0) for word in words]


def _words(text: str) -> list[str]:
    """Semicolons part values. With none, so do commas, unless they belong to a number or a name."""
    if ";" in text or _number(text.strip()) is not None:
        parts = text.split(";")
    elif re.fullmatch(r"[-+\d.,\seE]+", text):
        if current_language() == "pt" and re.search(r"\d,\d", text):
            message = _(
                "{value} can be read in more than one way. Part the values with semicolons."
            )
            raise click.BadParameter(message.format(value=text))
        parts = text.split(",")
    else:
        parts = re.split(r",(?! )", text)
    return [part.strip() for part in parts if part.strip()]


def _number(word: str) -> str | None:
    """`word` as Python writes it, if it is one number."""
    decimal, grouping = (",", ".") if current_language() == "pt" else (".", ",")
    whole, has_decimals, _rest = word.partition(decimal)
    if re.fullmatch(_THOUSANDS.format(mark=grouping), whole):
        if not has_decimals:
            message = _(
                "{value} can be read in more than one way. Write numbers with no thousands mark,"
                " and part several with semicolons."
            )
            raise click.BadParameter(message.format(value=word))
        word = word.replace(grouping, "")
    word = word.replace(decimal, ".")
    return word if re.fullmatch(_NUMBER, word) else None


def _column(words: list[str]) -> list[Value]:
    """Numbers if all are, but for codes such as 01, which stay text."""
    numbers = [each for each in map(_number, words) if each and not re.match(r"0\d", each)]
    if len(numbers) < len(words):
        return [_iso(word) for word in words]
    is_whole = all(re.fullmatch(r"[-+]?\d{1,18}", each) for each in numbers)
    return [int(each) if is_whole else float(each) for each in numbers]


def _iso(word: str) -> str:
    """A Brazilian date as ISO writes it. In English, 01/02 could be either month."""
    found = re.fullmatch(r"(\d\d?)/(\d\d?)/(\d{4})", word)
    if found is None or current_language() != "pt":
        return word
    return f"{found[3]}-{found[2]:0>2}-{found[1]:0>2}"
