"""Symbols and numbers that stand for a missing value: those a file declares, and obvious ones."""

import re
from collections.abc import Iterable, Mapping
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


class Extremes:
    """Each column's least and greatest values, apart from any beyond them that look like codes."""

    def __init__(self, types: Mapping[str, pl.DataType]) -> None:
        self._ends = {name: (inf, -inf) for name, dtype in types.items() if dtype.is_numeric()}
        self._suspects: dict[str, dict[float, int]] = {}  # of a column, each with its first row
        self._rows = 0

    def add(self, frame: pl.DataFrame) -> None:
        """Take in the next rows."""
        for name, (least, most) in self._ends.items():
            column = frame.get_column(name)
            others: Any = column
            while (low := others.min()) is not None:
                high = others.max()
                if least <= low and high <= most:
                    break
                if not (codes := {end for end in (low, high) if _is_suspect(end)}):
                    self._ends[name] = min(least, float(low)), max(most, float(high))
                    break
                # Inside polars a name such as "^a$" is a pattern, so the work is under another.
                for code in codes:
                    row = self._rows + (column.alias("cell") == code).arg_true()[0]
                    self._suspects.setdefault(name, {}).setdefault(code, row)
                    others = others.filter(others.alias("cell") != code)
        self._rows += frame.height

    def problems(self, reading: Reading) -> dict[str, Remark]:
        """The columns that a model must not use until the user says what a code is."""
        return {
            name: remark(
                "code", Cell(reading.file(row), reading.line(row), text), name=quoted(name)
            )
            for name, ends in self._ends.items()
            for code, row in self._suspects.get(name, {}).items()
            if _is_far(float(code), *ends) and not reading.options.is_real(text := _written(code))
        }


def _is_suspect(value: Any) -> bool:
    return bool(_LIKE_A_CODE.fullmatch(_written(value)))


def _is_far(code: float, low: float, high: float) -> bool:
    """From the other values. Negative nines need not be as far."""
    gap, width = max(low - code, code - high), high - low
    is_usual = bool(re.fullmatch(f"-{_NINES}", _written(code)))
    far = max(width if is_usual else _FAR * width, abs(code) / 2)
    return low <= high and (gap > far or (is_usual and low >= 0))


def _written(value: Any) -> str:
    """Seven digits hide the error of a stored float32, but a long whole number needs them all."""
    if abs(value) >= 1e15:
        return repr(float(value))
    return f"{float(value):.{15 if value % 1 == 0 else 7}g}"
