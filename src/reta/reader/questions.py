"""The reader's remarks as data, for a page on which they are answered with a click."""

from dataclasses import dataclass
from typing import Any

from reta.messages import ReadError, _
from reta.reader.remarks import Remark

Answer = tuple[str, dict[str, Any]]  # what a button says, and the options of `read` that it means


@dataclass(frozen=True)
class Question:
    """A remark without its advice on options, and the options that would settle it."""

    text: str
    answers: tuple[Answer, ...] = ()
    column: str | None = None
    row: int | None = None  # of the table, from 0
    stops: bool = False  # whether the file, or the column, cannot be used until it is answered


class UnsettledFile(ReadError):
    """A file that cannot be read until the user says how."""

    question: Question | None = None

    @classmethod
    def of(cls, remark: Remark) -> "UnsettledFile":
        error = cls(str(remark))
        error.question = Question(remark.without_options(), answers(remark), stops=True)
        return error


def answers(remark: Remark) -> tuple[Answer, ...]:
    facts, key = remark.facts, remark.key
    value, mark = facts.get("value"), facts.get("mark")
    left_out = (_("Leave it out"), {"totals": "drop"})
    kept = (_("Keep every row"), {"totals": "keep"})
    missing = (_("It means a missing value"), {"na": value})
    real = (_("It is a real number"), {"not_na": value})
    thousands = (_("It is a whole number"), {"thousands": mark})
    ends = (_("The table ends above that line"), {"range": facts.get("range")})
    by_keys: dict[tuple[str, ...], list[Answer]] = {
        ("maybe total", "late total"): [left_out, kept],
        ("total or end",): [ends, left_out, kept],
        ("workings",): [ends, kept],
        ("ends above",): [ends],
        ("starts below",): [(_("The table starts there"), {"range": facts.get("range")})],
        ("two tables",): [
            (_("Read the upper table"), {"range": facts.get("upper")}),
            (_("Read the lower table"), {"range": facts.get("lower")}),
        ],
        ("total", "totals"): [kept],
        ("named total",): [left_out],
        ("no header",): [(_("The first line names the columns"), {"header": True})],
        ("sheets",): [
            (_('Read sheet "{sheet}"').format(sheet=sheet), {"sheet": sheet})
            for sheet in facts.get("others", ())
        ],
        ("typo", "bad date", "none or zero"): [missing],
        ("mixed levels",): [(_("Those words mean a missing value"), {"na": facts.get("words")})],
        ("code",): [missing, real],
        ("declared",): [real],
        ("dashes",): [(_("It means zero"), {"dash": "zero"})],
        ("legend",): [(missing[0], {"dash": "missing"})],
        ("open number",): [(_("It is a decimal"), {"dec": mark}), thousands],
        ("open mark",): [thousands],
        ("open date",): [
            (_("The day comes first"), {"dates": "dmy"}),
            (_("The month comes first"), {"dates": "mdy"}),
        ],
    }
    own = next((found for keys, found in by_keys.items() if key in keys), [])
    # One click must not drop all the rows below a line that was only mistyped.
    is_typo = facts.get("is_typo") or key == "one short line"
    if not remark.advice or (is_typo and remark.advice.key == "ends above"):
        return tuple(own)
    return (*own, *answers(remark.advice))
