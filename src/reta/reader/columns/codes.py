"""Symbols and numbers that stand for a missing value: those a file declares, and obvious ones."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

import polars as pl

from reta.messages import quoted
from reta.reader.options import ReadOptions
from reta.reader.reading import Reading
from reta.reader.remarks import Cell, Remark, remark
from reta.reader.spelling import STORED

_DASH_IS_ZERO = (
    r"(?m)(?:^|:)\W{0,3}[-–—]\W{0,4}(?:(?:dado|numérico|valor|igual|a|indica|significa|means) )*"
    r"zero\b"
)
_X_IS_WITHHELD = r"(?m)(?:^|:)\W{0,3}x\W{1,4}(?:valor inibido|dado numérico omitido)"
_ABSENT = (
    r"(?:missing|no[ _]?data|not available|fill[ _]?value|ausentes?|faltantes?|omissos?"
    r"|sem (?:valor|dados?|informação|resposta)|não (?:disponível|informado|respondeu))"
)
# A count of missing values could be any other number.
_CODE = r"(?<![\w.,-])(-\d+(?:[.,]\d+)?|9{2,}(?:[.,][09]+)?)(?![.,]?\d|\w|%)"
_LINK = (
    r"(?:[ \t\"'=:()_]|\b(?:is|are|as|by|with|an?|for|values?|data|days|months|codes?|coded|flag"
    r"|marked|denoted|denotes?|indicated|indicates?|means|represents?|é|são|como|por|com|para"
    r"|valor(?:es)?|dados?|código|codificados?|indicados?|indicam?|significa|representa)\b){1,20}"
)
_NINES = r"9{2,}(?:\.9+)?"
# Surveys add 98, 88 and 77. Instruments and maps use the limits of a type, or a vast power of ten.
_LIKE_A_CODE = re.compile(
    rf"-?(?:{_NINES}|9+(?:\.9*)?[78](?<=\d\d)|8{{2,}}|7{{2,}}|6{{4,}}|3276[78]|65535|214748364[78]"
    r"|3\.40?\d*e\+38|1\.797693\d*e\+308|9\.9692\d*e\+36|1(?:\.0{6}\d+)?e\+[23]\d)|-1{4,}"
)
_FAR = 3  # times the range of a column's other values


class Legend(NamedTuple):
    """What the titles and notes of a file say of its symbols."""

    dash_is_zero: bool = False
    missing: tuple[str, ...] = ()


def legend(lines: Iterable[str], options: ReadOptions) -> Legend:
    """IBGE's files say that "-" is zero and "X" withheld. Others, that -999.99 is no data."""
    if not (text := "\n".join(lines).lower().replace(STORED, "")):
        return Legend()
    codes = re.findall(_CODE + _LINK + _ABSENT, text) + re.findall(_ABSENT + _LINK + _CODE, text)
    missing = [code for code in dict.fromkeys(codes) if not options.is_real(code)]
    if re.search(_X_IS_WITHHELD, text):
        missing += ["X", "x"]
    return Legend(bool(re.search(_DASH_IS_ZERO, text)), tuple(missing))


@dataclass(frozen=True)
class Extremes:
    """A column's least and greatest values, apart from any beyond them that look like codes."""

    low: float = inf
    high: float = -inf
    suspects: dict[float, int] = field(default_factory=dict)  # each with its first row

    def __add__(self, later: "Extremes") -> "Extremes":
        low, high = min(self.low, later.low), max(self.high, later.high)
        return Extremes(low, high, later.suspects | self.suspects)

    def codes(self) -> Iterator[tuple[float, int]]:
        """Those that are far from the other values. Negative nines need not be as far."""
        for code, row in self.suspects.items() if self.low <= self.high else ():
            gap, width = max(self.low - code, code - self.high), self.high - self.low
            is_usual = re.fullmatch(f"-{_NINES}", _written(code))
            far = max(width if is_usual else _FAR * width, abs(code) / 2)
            if gap > far or (is_usual and self.low >= 0):
                yield code, row


def extremes(frame: pl.DataFrame, start: int = 0) -> dict[str, Extremes]:
    """Of each numeric column, with its rows counted from `start`."""
    return {c.name: _without_suspects(c, start) for c in frame if c.dtype.is_numeric()}


def _written(value: Any) -> str:
    """Seven digits hide the error of a stored float32, but a long whole number needs them all."""
    if abs(value) >= 1e15:
        return repr(float(value))
    return f"{float(value):.{15 if value % 1 == 0 else 7}g}"


def _without_suspects(column: pl.Series, start: int) -> Extremes:
    suspects: dict[float, int] = {}
    others: Any = column
    while (low := others.min()) is not None:
        high = others.max()
        if not (codes := {end for end in (low, high) if _LIKE_A_CODE.fullmatch(_written(end))}):
            return Extremes(float(low), float(high), suspects)
        for code in codes:
            # Inside polars a name such as "^a$" is a pattern, so the work is done under another.
            suspects[code] = start + (column.alias("cell") == code).arg_true()[0]
            others = others.filter(others.alias("cell") != code)
    return Extremes(suspects=suspects)


def code_problems(found: dict[str, Extremes], reading: Reading) -> dict[str, Remark]:
    """The columns that a model must not use until the user says what a code is."""
    return {
        name: remark("code", Cell(reading.file(row), reading.line(row), value), name=quoted(name))
        for name, ends in found.items()
        for code, row in ends.codes()
        if not reading.options.is_real(value := _written(code))
    }
