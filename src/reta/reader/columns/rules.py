"""From how the cells of a column are spelled to how they must be read."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal
from unicodedata import normalize

from reta.messages import quoted
from reta.reader.columns.codes import Legend
from reta.reader.columns.counts import FormCounts
from reta.reader.options import ReadOptions, as_number
from reta.reader.remarks import Remark, remark
from reta.reader.spelling import DATE_PATTERNS, NUMBER_PATTERNS, STORED, Form, tidy_name

FEW_LEVELS = 12
_NUMBERS, _DATES = tuple(NUMBER_PATTERNS), tuple(DATE_PATTERNS)
_WORDS = (Form.WORD, Form.MEASURE, Form.LOGICAL)
_SHARE = re.compile(rf"{STORED}?-?0[.,]0*[1-9]\d*")
OTHER_MARK = {".": ",", ",": "."}
_DECIMAL = {".": Form.POINT, ",": Form.COMMA}
_OPEN = {".": Form.POINT_OPEN, ",": Form.COMMA_OPEN}
OPEN_FORMS = tuple(_OPEN.values())
_GROUPED = {".": Form.POINT_GROUPED, ",": Form.COMMA_GROUPED}  # by their decimal mark


@dataclass(frozen=True)
class Rule:
    """How the cells of one column become values."""

    kind: Literal["number", "date", "duration", "logical", "text", "empty"]
    dec: str | None = None  # None when no number needs one
    thousands: str | None = None
    whole: bool = False
    wide: bool = False  # whether 64 bits are too few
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
    legend: Legend
    marks: frozenset[str]  # the decimal marks that the first rows of some column prove
    earlier: str | None = None  # the column's mark in the file that this one is read like


def proven_marks(columns: Iterable[FormCounts]) -> frozenset[str]:
    numeric = [c for c in columns if c.count(*_NUMBERS) > c.count(*_WORDS, *_DATES)]
    return frozenset(filter(None, map(_proven_mark, numeric)))


def decide(name: str, counts: FormCounts, conventions: Conventions) -> Rule:
    usual = conventions.options.usual
    earlier = usual.get("decimal_marks", {}).get(name) or usual.get("dec")
    conventions = replace(
        conventions, earlier=earlier or OTHER_MARK.get(usual.get("thousands") or "")
    )
    name = quoted(name)
    if counts.count(Form.DURATION):
        if counts.count(*_NUMBERS, *_DATES, *_WORDS):
            return _refused("mixed durations", counts, *_NUMBERS, *_DATES, *_WORDS, name=name)
        return Rule("duration", form=Form.DURATION)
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


def _is_open_class(word: str) -> bool:
    return bool(re.fullmatch(r"\d+ ?(?:\+|ou mais|or more)|[Mm](?:ais de|ore than) \d+", word))


def _is_slip(word: str) -> bool:
    return bool(re.fullmatch(r"[-<>]?\s?[\d.,]*[.,][\d.,]*\w?|\d+[Ool]\d*", word))


def _refused(key: str, counts: FormCounts, *forms: Form, **facts: object) -> Rule:
    return Rule("text", problem=remark(key, counts.earliest(*forms), **facts))


def _proven_mark(counts: FormCounts) -> str | None:
    votes = {mark: counts.count(_DECIMAL[mark], _GROUPED[mark]) for mark in OTHER_MARK}
    if all(votes.values()):  # one of them is a slip, and the open numbers show which
        votes = {mark: count + counts.count(_OPEN[mark]) for mark, count in votes.items()}
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _numbers(name: str, counts: FormCounts, conventions: Conventions) -> Rule:
    options = conventions.options
    told = options.dec or OTHER_MARK.get(options.thousands or "")
    dec = told or _proven_mark(counts) or _customary_mark(counts, conventions)
    if dec is None and counts.count(*OPEN_FORMS):
        cell = counts.earliest(*OPEN_FORMS)
        mark = "." if "." in cell.value else ","
        whole = cell.value.replace(mark, "")
        return Rule("text", problem=remark("open number", cell, name=name, mark=mark, whole=whole))
    thousands = None
    if dec:
        other = OTHER_MARK[dec]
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
    options, legend = conventions.options, conventions.legend
    dash = options.dash or (None if legend.dash_is_zero else options.usual.get("dash"))
    zero = dash == "zero" or (dash is None and legend.dash_is_zero)
    notes = [remark("percent", name=name)] if counts.percent else []
    if counts.count(Form.DASH) and dash is None:
        notes.append(remark("legend" if zero else "dashes", counts.first[Form.DASH], name=name))
    notes += [remark("declared", name=name, value=code) for code in _declared(counts, legend)]
    for word in {"None", "none", "NONE"} & counts.distinct(Form.MISSING) - {*options.missing_words}:
        # Python writes None for a missing value, but in a count it is an answer.
        if counts.count(*_NUMBERS) == counts.count(Form.WHOLE) and all(
            len(value) < 3 for value in counts.distinct(Form.WHOLE)
        ):
            return Rule("text", problem=remark("none or zero", name=name, value=word))
        notes.append(remark("none", name=name, value=word))
    integers = counts.count(Form.WHOLE, Form.LONG, *([_OPEN[thousands]] if thousands else []))
    largest = max((abs(float(value)) for value in counts.distinct(Form.LONG)), default=0)
    whole = integers == counts.count(*_NUMBERS)
    if whole and largest >= 2**127:  # such as the 44 digits of an invoice's key
        return Rule("text", form=Form.WORD)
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
        wide=largest >= 2**63,
        dash_is_zero=zero if counts.count(Form.DASH) else None,
        bare=bare,
        plain=bare and not gaps and not thousands and largest < 2**63,
        notes=tuple(notes),
        form=Form.WHOLE if whole else _DECIMAL[dec] if dec and proven else Form.NUMBER,
    )


def _declared(counts: FormCounts, legend: Legend) -> list[str]:
    """The file's own missing-value codes that the column has."""
    if not (codes := [code for code in legend.missing if as_number(code) is not None]):
        return []
    held = {as_number(value.lstrip(STORED)) for value in counts.distinct(Form.MISSING, *_NUMBERS)}
    return [code for code in codes if as_number(code) in held]


def _customary_mark(counts: FormCounts, conventions: Conventions) -> str | None:
    """The decimal mark of a column whose only marks are in numbers like 1.234.

    What the column itself suggests is never overruled from outside it.
    """
    seen = [mark for mark in OTHER_MARK if counts.count(_OPEN[mark])]
    if len(seen) != 1:
        return None
    mark, sep, earlier = seen[0], conventions.sep, conventions.earlier
    if conventions.options.thousands is not None:
        return mark
    values = counts.distinct(_OPEN[mark])
    # Whoever keeps the zeros of the decimal 1.200 would not write 85 without any.
    digits = r"\d{2,3}" if any(value.endswith("0") for value in values) else r"\d{3}"
    beside_whole = any(re.search(rf"(?<!\d){digits}(?!\d)", v) for v in counts.distinct(Form.WHOLE))
    is_money = any("$" in value and ("R$" in value) == (mark == ".") for value in values)
    hints = beside_whole + is_money + all(value.endswith("000") for value in values)
    others = set(conventions.marks)
    if hints > 1 or (hints and OTHER_MARK[mark] in (earlier, *others) and is_money):
        return OTHER_MARK[mark]
    # Semicolons exist to make room for decimal commas, and bare points between commas or blanks
    # are what programs write.
    is_usual = sep == ";" if mark == "," else sep in (",", " ") and not conventions.quotes_numbers
    is_alike = sep == conventions.options.usual.get("sep")
    if earlier and not others and (is_alike or not is_usual):
        return earlier
    dec = others.pop() if len(others) == 1 else mark if is_usual and not others else None
    return None if hints and dec == mark != earlier else dec


def _dates(name: str, counts: FormCounts, conventions: Conventions) -> Rule:
    if counts.count(*_WORDS, *_NUMBERS):
        return _refused("bad date", counts, *_WORDS, *_NUMBERS, name=name)
    if counts.count(Form.SHORT_YEAR):
        return _refused("short year", counts, Form.SHORT_YEAR, name=name)
    day, month = counts.count(Form.DAY_FIRST), counts.count(Form.MONTH_FIRST)
    if day + month and not counts.count(Form.DATE_OPEN) and _could_be_swapped(counts):
        return _refused("half dates", counts, Form.DAY_FIRST, Form.MONTH_FIRST, name=name)
    options = conventions.options
    shown = "mdy" if month > day else "dmy" if day else None
    order = options.dates or shown or options.usual.get("dates")
    # Where the decimal mark is a comma, the day comes first.
    day_is_usual = conventions.sep == ";" or "," in (*conventions.marks, conventions.options.dec)
    if order is None and counts.count(Form.DATE_OPEN) and not day_is_usual:
        return _refused("open date", counts, Form.DATE_OPEN, name=name)
    wrong = Form.DAY_FIRST if order == "mdy" else Form.MONTH_FIRST
    if counts.count(wrong):
        return _refused("bad date", counts, wrong, name=name)
    unasked = shown == "mdy" and not options.dates
    notes = (remark("month first", counts.first[Form.MONTH_FIRST], name=name),) if unasked else ()
    return Rule("date", month_first=order == "mdy", timed=counts.timed, notes=notes, form=Form.DATE)


def _could_be_swapped(counts: FormCounts) -> bool:
    """Whether there are true dates, and the day of each could be a month."""
    found = [re.match(r"\d{4}-(\d\d)-(\d\d)", value) for value in counts.distinct(Form.DATE)]
    dates = [date for date in found if date]
    return all(date[2] <= "12" for date in dates) and any(date[1] != date[2] for date in dates)


def _level_notes(name: str, levels: set[str]) -> tuple[Remark, ...]:
    spellings = defaultdict(set)
    for level in map(tidy_name, levels):
        letters = re.sub(r"[\u0300-\u036f\s]|(?<=\w)[.,;]+$", "", normalize("NFKD", level))
        spellings[letters.casefold()].add(level)
    alike = [
        level for _key, same in sorted(spellings.items()) if len(same) > 1 for level in sorted(same)
    ]
    notes = [remark("alike", name=name, levels=alike)] if alike else []
    totals = sorted(level for level in levels if re.match(r"(?i)(?:sub-?)?tota(?:l|is)\b", level))
    return (*notes, *(remark("total level", name=name, level=level) for level in totals[:1]))
