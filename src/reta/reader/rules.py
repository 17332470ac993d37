"""From how the cells of a column are spelled to how they must be read."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal
from unicodedata import normalize

from reta.messages import quoted
from reta.reader.census import Census
from reta.reader.options import ReadOptions
from reta.reader.remarks import Remark, remark
from reta.reader.spelling import DATE_PATTERNS, NUMBER_PATTERNS, STORED, Form, tidy_name
from reta.reader.totals import is_total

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
class Customs:
    """What the file as a whole says, for the columns that cannot speak for themselves."""

    options: ReadOptions
    sep: str | None
    quotes_numbers: bool
    dash_is_zero: bool
    marks: frozenset[str] = frozenset()  # the decimal marks that some column proves

    def knowing(self, censuses: Iterable[Census]) -> "Customs":
        numeric = [c for c in censuses if c.count(*_NUMBERS) > c.count(*_WORDS, *_DATES)]
        return replace(self, marks=frozenset(filter(None, map(_proven_mark, numeric))))


def decide(name: str, census: Census, customs: Customs) -> Rule:
    name = quoted(name)
    numbers, dates, words = (census.count(*forms) for forms in (_NUMBERS, _DATES, _WORDS))
    if not numbers + dates + words:
        return _numbers(name, census, customs) if census.count(Form.DASH) else Rule("empty")
    if words == census.count(Form.LOGICAL) and not numbers + dates + census.count(Form.DASH):
        return Rule("logical", form=Form.LOGICAL)
    if dates > numbers and dates >= words:
        return _dates(name, census, customs)
    if not words + dates:
        return _numbers(name, census, customs)
    figures, others = census.distinct(*_NUMBERS), census.distinct(*_WORDS, *_DATES)
    if numbers >= words or len(figures) > max(2 * len(others), 4):
        # Doses of 10, 20 and "control": few levels, and a word as common as any of them.
        levels = len(figures) + len(others)
        common = words >= max(2, numbers / len(figures)) * len(others)
        designed = levels <= FEW_LEVELS and (common or all(map(_is_open_class, others)))
        if designed and numbers >= 2 * len(figures) and not any(map(_is_slip, others)):
            note = remark("mixed levels", name=name, words=sorted(others))
            return Rule("text", notes=(note,), form=Form.WORD)
        return _refused("typo", census, *_WORDS, *_DATES, name=name)
    # Doses such as "10 mg" are few and repeated, and hours such as "0100 UTC" are codes.
    many = len(others) > FEW_LEVELS or 4 * len(others) > 3 * words > 12
    is_coded = any(re.match(r"0\d", word) for word in census.distinct(Form.MEASURE))
    if 2 * census.count(Form.MEASURE) > words and many and not is_coded:
        return _refused("measure", census, Form.MEASURE, name=name)
    return Rule("text", notes=_level_notes(name, others), form=Form.WORD)


def is_open(census: Census) -> bool:
    """Whether a column has numbers like 1.234 and nothing of its own to explain them."""
    return census.count(*_OPEN.values()) > 0 and _proven_mark(census) is None


def _is_open_class(word: str) -> bool:
    return bool(re.fullmatch(r"\d+ ?(?:\+|ou mais|or more)|[Mm](?:ais de|ore than) \d+", word))


def _is_slip(word: str) -> bool:
    return bool(re.fullmatch(r"[-<>]?\s?[\d.,]*[.,][\d.,]*\w?|\d+[Ool]\d*", word))


def _refused(key: str, census: Census, *forms: Form, **facts: object) -> Rule:
    return Rule("text", problem=remark(key, census.earliest(*forms), **facts))


def _proven_mark(census: Census) -> str | None:
    votes = {mark: census.count(_DECIMAL[mark], _GROUPED[mark]) for mark in _OTHER}
    if all(votes.values()):  # one of them is a slip, and the open numbers show which
        votes = {mark: count + census.count(_OPEN[mark]) for mark, count in votes.items()}
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _numbers(name: str, census: Census, customs: Customs) -> Rule:
    options = customs.options
    told = options.dec or _OTHER.get(options.thousands or "")
    dec = told or _proven_mark(census) or _customary_mark(census, customs)
    if dec is None and is_open(census):
        cell = census.earliest(*_OPEN.values())
        mark = "." if "." in cell.value else ","
        whole = cell.value.replace(mark, "")
        return Rule("text", problem=remark("open number", cell, name=name, mark=mark, whole=whole))
    thousands = None
    if dec:
        other = _OTHER[dec]
        wrong = [_DECIMAL[other], _GROUPED[other]]
        if options.thousands not in (None, other):
            wrong += [_OPEN[other], _GROUPED[dec]]
        if census.count(*wrong):
            return _refused("other mark", census, *wrong, name=name, dec=dec)
        if census.count(_OPEN[other], _GROUPED[dec]):
            thousands = other
            decimals = census.count(_DECIMAL[dec], _OPEN[dec])
            if decimals and not (options.thousands or census.count(_GROUPED[dec])):
                whole = census.earliest(_OPEN[other]).value.replace(other, "")
                facts = {"name": name, "dec": dec, "mark": other, "whole": whole}
                return _refused("open mark", census, _OPEN[other], **facts)
    return _number_rule(name, census, customs, dec, thousands)


def _number_rule(
    name: str, census: Census, customs: Customs, dec: str | None, thousands: str | None
) -> Rule:
    if census.percent and (shares := sorted(filter(_SHARE.fullmatch, census.distinct(*_NUMBERS)))):
        return Rule("text", problem=remark("share", name=name, value=shares[0].lstrip(STORED)))
    dash = customs.options.dash
    zero = dash == "zero" or (dash is None and customs.dash_is_zero)
    notes = [remark("percent", name=name)] if census.percent else []
    if census.count(Form.DASH) and dash is None:
        notes.append(remark("legend" if zero else "dashes", census.first[Form.DASH], name=name))
    if code := min(_CODES & census.values.get(Form.WHOLE, frozenset()), default=None):
        notes.append(remark("code", name=name, value=code))
    integers = census.count(Form.WHOLE, Form.LONG, *([_OPEN[thousands]] if thousands else []))
    fits = all(abs(float(value)) < 2**63 for value in census.distinct(Form.LONG))
    whole = fits and integers == census.count(*_NUMBERS)
    dec = dec if thousands or not whole else None
    examples = [census.first[form].value for form in _NUMBERS if form in census.first]
    is_settled = bool(whole or dec) or any(value.startswith(STORED) for value in examples)
    bare = is_settled and all(re.fullmatch(rf"{STORED}?[-+.,\deE]+", value) for value in examples)
    gaps = census.distinct(Form.MISSING, Form.DASH) - {"NA"}
    proven = dec and _proven_mark(census)
    return Rule(
        "number",
        dec,
        thousands,
        whole,
        dash_is_zero=zero if census.count(Form.DASH) else None,
        bare=bare,
        plain=bare and not gaps and not thousands,
        notes=tuple(notes),
        form=Form.WHOLE if whole else _DECIMAL[dec] if dec and proven else Form.NUMBER,
    )


def _customary_mark(census: Census, customs: Customs) -> str | None:
    """The decimal mark of a column whose only marks are in numbers like 1.234."""
    seen = [mark for mark in _OTHER if census.count(_OPEN[mark])]
    if len(seen) != 1:
        return None
    mark = seen[0]
    if customs.options.thousands is not None:
        return mark
    if customs.marks:
        return next(iter(customs.marks)) if len(customs.marks) == 1 else None
    # Semicolons exist to make room for decimal commas, and bare points between commas or blanks
    # are what programs write.
    if mark == ",":
        is_usual = customs.sep == ";"
    else:
        is_usual = customs.sep in (",", " ") and not customs.quotes_numbers
    return mark if is_usual and not _looks_grouped(census, mark) else None


def _looks_grouped(census: Census, mark: str) -> bool:
    """1.200 beside 850, nothing but 250.000, or R$ 1.200."""
    values = census.distinct(_OPEN[mark])
    return (
        any(len(value.lstrip("-")) == 3 for value in census.distinct(Form.WHOLE))
        or all(value.endswith("000") for value in values)
        or any("$" in value and ("R$" in value) == (mark == ".") for value in values)
    )


def _dates(name: str, census: Census, customs: Customs) -> Rule:
    if census.count(*_WORDS, *_NUMBERS):
        return _refused("bad date", census, *_WORDS, *_NUMBERS, name=name)
    if census.count(Form.SHORT_YEAR):
        return _refused("short year", census, Form.SHORT_YEAR, name=name)
    day, month = census.count(Form.DAY_FIRST), census.count(Form.MONTH_FIRST)
    order = customs.options.dates or ("mdy" if month > day else "dmy" if day else None)
    # Where the decimal mark is a comma, the day comes first.
    day_is_usual = customs.sep == ";" or "," in (*customs.marks, customs.options.dec)
    if order is None and census.count(Form.DATE_OPEN) and not day_is_usual:
        return _refused("open date", census, Form.DATE_OPEN, name=name)
    wrong = Form.DAY_FIRST if order == "mdy" else Form.MONTH_FIRST
    if census.count(wrong):
        return _refused("bad date", census, wrong, name=name)
    unasked = order == "mdy" and not customs.options.dates
    notes = (remark("month first", census.first[Form.MONTH_FIRST], name=name),) if unasked else ()
    return Rule("date", month_first=order == "mdy", timed=census.timed, notes=notes, form=Form.DATE)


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
