"""From how the cells of a column are spelled to how they must be read."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal
from unicodedata import normalize

from reta.messages import quoted
from reta.reader.columns.counts import FormCounts
from reta.reader.locating.totals import is_total
from reta.reader.options import ReadOptions
from reta.reader.remarks import Remark, remark
from reta.reader.spelling import DATE_PATTERNS, NUMBER_PATTERNS, STORED, Form, tidy_name

FEW_LEVELS = 12
_NUMBERS, _DATES = tuple(NUMBER_PATTERNS), tuple(DATE_PATTERNS)
_WORDS = (Form.WORD, Form.MEASURE, Form.LOGICAL)
_SHARE = re.compile(rf"{STORED}?-?0[.,]0*[1-9]\d*")
_CODES = frozenset(["-9999", "-99999"])
_OTHER = {".": ",", ",": "."}
_DECIMAL = {".": Form.POINT, ",": Form.COMMA}
_OPEN = {".": Form.POINT_OPEN, ",": Form.COMMA_OPEN}
_GROUPED = {".": Form.POINT_GROUPED, ",": Form.COMMA_GROUPED}  # by their decimal mark


@dataclass(frozen=True)
class Rule:
    kind: Literal["number", "date", "logical", "text", "empty"]
    dec: str | None = None  # None when no number needs one
    thousands: str | None = None
    whole: bool = False
    dash_is_zero: bool | None = None  # None until a dash has been seen
    month_first: bool = False
    timed: bool = False
    bare: bool = field(default=False, compare=False)  # its numbers have no symbol around them
    plain: bool = field(default=False, compare=False)  # and nothing else trips a CSV parser
    problem: Remark | None = field(default=None, compare=False)
    notes: tuple[Remark, ...] = field(default=(), compare=False)
    form: Form = field(default=Form.NUMBER, compare=False)  # what a cell that obeys it counts as

    def agrees(self, later: "Rule") -> bool:
        """Whether the values that this rule gave are the ones `later` would have given."""
        if self is TEXT or (self == later and not later.problem):
            return True
        same_dashes = self.dash_is_zero in (None, later.dash_is_zero)
        return self.kind == later.kind == "number" and self.dec in (None, later.dec) and same_dashes


TEXT = Rule("text")


@dataclass(frozen=True)
class Conventions:
    """What the file as a whole says, for the columns that cannot speak for themselves."""

    options: ReadOptions
    sep: str | None
    quotes_numbers: bool
    dash_is_zero: bool
    marks: frozenset[str] = frozenset()  # the decimal marks that some column proves

    def knowing(self, columns: Iterable[FormCounts]) -> "Conventions":
        numeric = [c for c in columns if c.count(*_NUMBERS) > c.count(*_WORDS, *_DATES)]
        return replace(self, marks=frozenset(filter(None, map(_proven_mark, numeric))))


def decide(name: str, counts: FormCounts, conventions: Conventions) -> Rule:
    name = quoted(name)
    numbers, dates, words = (counts.count(*forms) for forms in (_NUMBERS, _DATES, _WORDS))
    if not numbers + dates + words:
        return _numbers(name, counts, conventions) if counts.count(Form.DASH) else Rule("empty")
    if words == counts.count(Form.LOGICAL) and not numbers + dates + counts.count(Form.DASH):
        return Rule("logical", form=Form.LOGICAL)
    if dates > numbers and dates >= words:
        return _dates(name, counts, conventions)
    if not words + dates:
        return _numbers(name, counts, conventions)
    figures, others = counts.distinct(*_NUMBERS), counts.distinct(*_WORDS, *_DATES)
    if numbers >= words or len(figures) > max(2 * len(others), 4):
        # Doses of 10, 20 and "control": few levels, and a word as common as any of them.
        levels = len(figures) + len(others)
        common = words >= max(2, numbers / len(figures)) * len(others)
        designed = levels <= FEW_LEVELS and (common or all(map(_is_open_class, others)))
        if designed and numbers >= 2 * len(figures) and not any(map(_is_slip, others)):
            note = remark("mixed levels", name=name, words=sorted(others))
            return Rule("text", notes=(note,), form=Form.WORD)
        return _refused("typo", counts, *_WORDS, *_DATES, name=name)
    # Doses such as "10 mg" are few and repeated, and hours such as "0100 UTC" are codes.
    many = len(others) > FEW_LEVELS or 4 * len(others) > 3 * words > 12
    is_coded = any(re.match(r"0\d", word) for word in counts.distinct(Form.MEASURE))
    if 2 * counts.count(Form.MEASURE) > words and many and not is_coded:
        return _refused("measure", counts, Form.MEASURE, name=name)
    return Rule("text", notes=_level_notes(name, others), form=Form.WORD)


def is_open(counts: FormCounts) -> bool:
    """Whether a column has numbers like 1.234 and nothing of its own to explain them."""
    return counts.count(*_OPEN.values()) > 0 and _proven_mark(counts) is None


def _is_open_class(word: str) -> bool:
    return bool(re.fullmatch(r"\d+ ?(?:\+|ou mais|or more)|[Mm](?:ais de|ore than) \d+", word))


def _is_slip(word: str) -> bool:
    return bool(re.fullmatch(r"[-<>]?\s?[\d.,]*[.,][\d.,]*\w?|\d+[Ool]\d*", word))


def _refused(key: str, counts: FormCounts, *forms: Form, **facts: object) -> Rule:
    return Rule("text", problem=remark(key, counts.earliest(*forms), **facts))


def _proven_mark(counts: FormCounts) -> str | None:
    votes = {mark: counts.count(_DECIMAL[mark], _GROUPED[mark]) for mark in _OTHER}
    if all(votes.values()):  # one of them is a slip, and the open numbers show which
        votes = {mark: count + counts.count(_OPEN[mark]) for mark, count in votes.items()}
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _numbers(name: str, counts: FormCounts, conventions: Conventions) -> Rule:
    options = conventions.options
    told = options.dec or _OTHER.get(options.thousands or "")
    dec = told or _proven_mark(counts) or _customary_mark(counts, conventions)
    if dec is None and is_open(counts):
        cell = counts.earliest(*_OPEN.values())
        mark = "." if "." in cell.value else ","
        whole = cell.value.replace(mark, "")
        return Rule("text", problem=remark("open number", cell, name=name, mark=mark, whole=whole))
    thousands = None
    if dec:
        other = _OTHER[dec]
        wrong = [_DECIMAL[other], _GROUPED[other]]
        if options.thousands not in (None, other):
            wrong += [_OPEN[other], _GROUPED[dec]]
        if counts.count(*wrong):
            return _refused("other mark", counts, *wrong, name=name, dec=dec)
        if counts.count(_OPEN[other], _GROUPED[dec]):
            thousands = other
            decimals = counts.count(_DECIMAL[dec], _OPEN[dec])
            if decimals and not (options.thousands or counts.count(_GROUPED[dec])):
                whole = counts.earliest(_OPEN[other]).value.replace(other, "")
                facts = {"name": name, "dec": dec, "mark": other, "whole": whole}
                return _refused("open mark", counts, _OPEN[other], **facts)
    return _number_rule(name, counts, conventions, dec, thousands)


def _number_rule(
    name: str, counts: FormCounts, conventions: Conventions, dec: str | None, thousands: str | None
) -> Rule:
    if counts.percent and (shares := sorted(filter(_SHARE.fullmatch, counts.distinct(*_NUMBERS)))):
        return Rule("text", problem=remark("share", name=name, value=shares[0].lstrip(STORED)))
    dash = conventions.options.dash
    zero = dash == "zero" or (dash is None and conventions.dash_is_zero)
    notes = [remark("percent", name=name)] if counts.percent else []
    if counts.count(Form.DASH) and dash is None:
        notes.append(remark("legend" if zero else "dashes", counts.first[Form.DASH], name=name))
    if code := min(_CODES & counts.values.get(Form.WHOLE, frozenset()), default=None):
        notes.append(remark("code", name=name, value=code))
    integers = counts.count(Form.WHOLE, Form.LONG, *([_OPEN[thousands]] if thousands else []))
    fits = all(abs(float(value)) < 2**63 for value in counts.distinct(Form.LONG))
    whole = fits and integers == counts.count(*_NUMBERS)
    dec = dec if thousands or not whole else None
    examples = [counts.first[form].value for form in _NUMBERS if form in counts.first]
    is_settled = bool(whole or dec) or any(value.startswith(STORED) for value in examples)
    bare = is_settled and all(re.fullmatch(rf"{STORED}?[-+.,\deE]+", value) for value in examples)
    gaps = counts.distinct(Form.MISSING, Form.DASH) - {"NA"}
    proven = dec and _proven_mark(counts)
    return Rule(
        "number",
        dec,
        thousands,
        whole,
        dash_is_zero=zero if counts.count(Form.DASH) else None,
        bare=bare,
        plain=bare and not gaps and not thousands,
        notes=tuple(notes),
        form=Form.WHOLE if whole else _DECIMAL[dec] if dec and proven else Form.NUMBER,
    )


def _customary_mark(counts: FormCounts, conventions: Conventions) -> str | None:
    """The decimal mark of a column whose only marks are in numbers like 1.234."""
    seen = [mark for mark in _OTHER if counts.count(_OPEN[mark])]
    if len(seen) != 1:
        return None
    mark = seen[0]
    if conventions.options.thousands is not None:
        return mark
    if conventions.marks:
        return next(iter(conventions.marks)) if len(conventions.marks) == 1 else None
    # Semicolons exist to make room for decimal commas, and bare points between commas or blanks
    # are what programs write.
    if mark == ",":
        is_usual = conventions.sep == ";"
    else:
        is_usual = conventions.sep in (",", " ") and not conventions.quotes_numbers
    return mark if is_usual and not _looks_grouped(counts, mark) else None


def _looks_grouped(counts: FormCounts, mark: str) -> bool:
    """1.200 beside 850, nothing but 250.000, or R$ 1.200."""
    values = counts.distinct(_OPEN[mark])
    return (
        any(len(value.lstrip("-")) == 3 for value in counts.distinct(Form.WHOLE))
        or all(value.endswith("000") for value in values)
        or any("$" in value and ("R$" in value) == (mark == ".") for value in values)
    )


def _dates(name: str, counts: FormCounts, conventions: Conventions) -> Rule:
    if counts.count(*_WORDS, *_NUMBERS):
        return _refused("bad date", counts, *_WORDS, *_NUMBERS, name=name)
    if counts.count(Form.SHORT_YEAR):
        return _refused("short year", counts, Form.SHORT_YEAR, name=name)
    day, month = counts.count(Form.DAY_FIRST), counts.count(Form.MONTH_FIRST)
    order = conventions.options.dates or ("mdy" if month > day else "dmy" if day else None)
    # Where the decimal mark is a comma, the day comes first.
    day_is_usual = conventions.sep == ";" or "," in (*conventions.marks, conventions.options.dec)
    if order is None and counts.count(Form.DATE_OPEN) and not day_is_usual:
        return _refused("open date", counts, Form.DATE_OPEN, name=name)
    wrong = Form.DAY_FIRST if order == "mdy" else Form.MONTH_FIRST
    if counts.count(wrong):
        return _refused("bad date", counts, wrong, name=name)
    unasked = order == "mdy" and not conventions.options.dates
    notes = (remark("month first", counts.first[Form.MONTH_FIRST], name=name),) if unasked else ()
    return Rule("date", month_first=order == "mdy", timed=counts.timed, notes=notes, form=Form.DATE)


def _level_notes(name: str, levels: set[str]) -> tuple[Remark, ...]:
    spellings = defaultdict(set)
    for level in map(tidy_name, levels):
        letters = re.sub(r"[\u0300-\u036f\s]|(?<=\w)[.,;]+$", "", normalize("NFKD", level))
        spellings[letters.casefold()].add(level)
    alike = [
        level for _key, same in sorted(spellings.items()) if len(same) > 1 for level in sorted(same)
    ]
    notes = [remark("alike", name=name, levels=alike)] if alike else []
    totals = sorted(filter(is_total, levels))
    return (*notes, *(remark("total level", name=name, level=level) for level in totals[:1]))
