"""The ways a cell may be spelled. The patterns are for polars, unless compiled here."""

import re
import unicodedata
from enum import StrEnum, auto

import polars as pl

# Invisible characters that open the text of a cell whose type the workbook stores.
STORED = "\u2063"  # a true number, which no decimal convention can change
DURATION = "\u2064"  # a duration or a time of day, as a number of days

SPACES = " \u00a0\u202f\u2009"
BLANKS = SPACES + "\t\r\n\0\x1a\u200b\ufeff"
MINUSES = "−–"
CURRENCY = r"(?:R\$|US\$|[$€£])"

# "#" may also start a numbered label, a colour or a spreadsheet's error.
COMMENT = r"#(?!\d|[0-9A-Fa-f]{6}\b|N/[AD]|[A-ZÚ/0]+[!?])"

ZERO_AMOUNT = f"{CURRENCY}[{SPACES}]*-"  # as the accounting format of a spreadsheet shows it
DASHES = ("-", "–", "—", "−")
_ERRORS = "#N/D #N/A #DIV/0! #VALOR! #VALUE! #REF! #NUM! #NÚM! #NOME? #NAME? #NULO! #NULL!"
ALWAYS_MISSING = ("", "NA", "<NA>", *_ERRORS.split())
# Among words these may be levels, so they are missing only among numbers and dates. Lower case.
MISSING = (
    *("na", "nan", "n/a", "n.a.", "n/d", "nd", "n.d.", "s/d", "s/i", "null", "none", "nat", "\\n"),
    *(".", "..", "...", "…", "?", "*", "--", "---", "missing", "sem dados", "sem informação"),
    *(":", ": c", ": d", ": n", ": u", ": z"),  # Eurostat's, with its flags
)
LOGICALS = {"true": True, "false": False, "verdadeiro": True, "falso": False}
MONTHS = (
    *(
        "jan(?:eiro|uary)?",
        "fev(?:ereiro)?|feb(?:ruary)?",
        "mar(?:ço|ch)?",
        "abr(?:il)?|apr(?:il)?",
    ),
    *("maio?|may", "jun(?:ho|e)?", "jul(?:ho|y)?", "ago(?:sto)?|aug(?:ust)?"),
    *("set(?:embro)?|sep(?:tember)?", "out(?:ubro)?|oct(?:ober)?", "nov(?:embro|ember)?"),
    "dez(?:embro)?|dec(?:ember)?",
)


class Form(StrEnum):
    """A way of writing a cell."""

    MISSING = auto()
    DASH = auto()
    WHOLE = auto()
    LONG = auto()  # a whole number with more digits than a float keeps
    NUMBER = auto()  # one that says nothing of the decimal mark: 1e-3
    POINT = auto()  # 12.5
    COMMA = auto()  # 12,5
    POINT_OPEN = auto()  # 1.234, a decimal or a thousand
    COMMA_OPEN = auto()  # 1,234
    POINT_GROUPED = auto()  # 1,234.5
    COMMA_GROUPED = auto()  # 1.234,5
    DATE = auto()  # year first, or with the month's name
    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    DATE_OPEN = auto()  # 01/02/2024
    SHORT_YEAR = auto()  # 01/02/24
    DURATION = auto()
    LOGICAL = auto()
    MEASURE = auto()  # 72,5 kg
    WORD = auto()


def _decorated(digits: str) -> str:
    sign, gap = f"[-+{MINUSES}]", f"[{SPACES}]*"
    before = f"(?:{sign}?{CURRENCY}{gap}|{CURRENCY}{gap}{sign}{gap}|{sign})?"
    return f"{before}(?:{digits})(?:{gap}(?:%|{CURRENCY}))?"


_LEAD = "[1-9][0-9]{0,2}"
_WHOLE = f"(?:[0-9]+|{_LEAD}(?:[{SPACES}'’][0-9]{{3}})+)"
_POWER = "[eE][-+]?[0-9]+"


def _decimal(mark: str) -> str:
    return f"(?:{_WHOLE}[{mark}][0-9]*|[{mark}][0-9]+)(?:{_POWER})?"


def _grouped(group: str, mark: str) -> str:
    return f"{_LEAD}(?:[{group}][0-9]{{3}})+(?:[{mark}][0-9]*)?"


def number_pattern(dec: str | None, thousands: str | None) -> str:
    """Every number that may be written with these marks."""
    ways = [f"{_WHOLE}(?:{_POWER})?", "(?i:inf|infinity)"]
    if dec:
        ways += [_decimal(dec), _grouped(thousands, dec)] if thousands else [_decimal(dec)]
    return _decorated("|".join(ways))


TIME = (
    r"(?:[T ]+[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
    r"(?:Z| UTC| ?[-+][0-9]{2}(?::?[0-9]{2})?| [AP]M)?)?"
)
MONTH_GAP = r"(?: de |\.?[-/ ])"
_MONTH, _LATE_DAY, _YEAR = "(?:0?[1-9]|1[0-2])", "(?:1[3-9]|[23][0-9])", "[12][0-9]{3}"

# Tried in order: the first that matches the whole cell gives its form.
NUMBER_PATTERNS = {
    Form.LONG: "[-+]?[0-9]{16,}",
    Form.WHOLE: f"{_decorated(_WHOLE)}|{ZERO_AMOUNT}",
    Form.POINT_OPEN: _decorated(_LEAD + "[.][0-9]{3}"),
    Form.COMMA_OPEN: _decorated(_LEAD + ",[0-9]{3}"),
    Form.POINT: _decorated(_decimal(".")),
    Form.COMMA: _decorated(_decimal(",")),
    Form.NUMBER: number_pattern(None, None),
    Form.POINT_GROUPED: _decorated(_grouped(",", ".")),
    Form.COMMA_GROUPED: _decorated(_grouped(".", ",")),
}
DATE_PATTERNS = {
    Form.DATE: f"(?:{_YEAR}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}"
    f"|[0-9]{{1,2}}{MONTH_GAP}(?i:{'|'.join(MONTHS)}){MONTH_GAP}{_YEAR}){TIME}",
    Form.DAY_FIRST: f"{_LATE_DAY}[-/.]{_MONTH}[-/.]{_YEAR}{TIME}",
    Form.MONTH_FIRST: f"{_MONTH}[-/.]{_LATE_DAY}[-/.]{_YEAR}{TIME}",
    Form.DATE_OPEN: f"{_MONTH}[-/.]{_MONTH}[-/.]{_YEAR}{TIME}",
    Form.SHORT_YEAR: f"[0-9]{{1,2}}/[0-9]{{1,2}}/[0-9]{{2}}{TIME}",
}
MEASURE_PATTERN = "[-+]?[0-9]+(?:(?:[.,][0-9]+)+ ?| )[A-Za-zµ°º²³/]{1,5}|[-+]?[0-9]+(?:k?g|[ckm]?m)"

# Finding the table needs only the kind of a cell, so these are looser and quick to compile.
_NUMBER_LIKE = re.compile(
    rf"[-+{MINUSES}{STORED}{DURATION}]*(?:{CURRENCY}\s*-?)?[.,]?"
    rf"\d(?:[\d.,'’]++|\s\d\d\d)*+(?:{_POWER})?\s*(?:%|{CURRENCY})?"
    rf"|-?Inf|-inf|{ZERO_AMOUNT}"
)
_DATE_LIKE = re.compile(rf"\d{{1,4}}([-/])\d{{1,2}}\1\d{{1,4}}{TIME}")


def kind_of(cell: str) -> str | None:
    """ "number", "date" or "word"; None for a cell that could stand for a missing number."""
    if _NUMBER_LIKE.fullmatch(cell):
        return "number"
    if cell in ALWAYS_MISSING or cell in DASHES or cell.lower() in MISSING:
        return None
    return "date" if _DATE_LIKE.fullmatch(cell) else "word"


def tidy_name(cell: str) -> str:
    """A column's name on one line, as someone would type it."""
    return unicodedata.normalize(
        "NFC", " ".join(cell.replace(STORED, "").replace(DURATION, "").split())
    )


def matches(cells: pl.Expr, pattern: str) -> pl.Expr:
    return cells.str.contains(f"^(?:{pattern})$")
