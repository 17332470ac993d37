"""A student's question sheet, and its worked solution."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from reta.assignment.drawing import StudentData
from reta.assignment.original import OriginalData
from reta.assignment.questions import Exercise, wording
from reta.assignment.roster import Student
from reta.data.columns import as_character
from reta.document import (
    Block,
    Document,
    Equation,
    Figure,
    Heading,
    Paragraph,
    Strong,
    Table,
    Text,
    fill,
    fixed,
)
from reta.document.formats.text import plain
from reta.document.maths import sym
from reta.document.pictures import Picture
from reta.equation.linear import added, column_maths, net_response, notation
from reta.formula.syntax import Name
from reta.messages import _, localized, pgettext
from reta.prose.by_hand.steps import ANSWERS, answers
from reta.prose.explain.explanation import conclusion, explain
from reta.prose.explain.options import ExplainOptions

if TYPE_CHECKING:
    import matplotlib.figure

# Measured on A4 pages, in PDF, in Word and as a browser prints them.
_LINE = 86  # the characters of a table that fit across
_GAP = 2.4  # between two columns
_LINE_OF_TEXT = 85
_PAGE_ROWS = 31  # of a table, on a sheet with no questions


class _SmallFigure(Figure):
    """A figure that suits a phone and a page alike, and so is drawn once."""

    @cached_property
    def picture(self) -> Picture:
        return self.phone_picture


def sheet(
    student: Student, data: StudentData, exercise: Exercise, original: OriginalData
) -> Document:
    blocks = _statement(data, exercise, original)
    for place, question in enumerate(exercise.names, 1):
        blocks.append(Paragraph([Strong(f"{place}."), " ", wording(question, exercise, data)]))
    return Document(blocks, exercise.title, _byline(student), has_contents=False)


def solution(
    student: Student, data: StudentData, exercise: Exercise, original: OriginalData
) -> Document:
    """A step that no question asks for is worked under the first that needs it."""
    details = exercise.details_for(data)
    steps = answers(data.fit, details, {"model", "line", *exercise.names} & ANSWERS.keys())
    options = ExplainOptions(exercise.labels.units, exercise.labels.labels, details.level)
    blocks = [*_statement(data, exercise, original), *steps.pop("remarks", [])]
    for place, question in enumerate(exercise.names, 1):
        blocks.append(Heading(_("Question {number}").format(number=place)))
        blocks.append(Paragraph(Strong(wording(question, exercise, data))))
        if question == "plot":
            said = conclusion(data.fit, options)
            blocks += [_plot(data, exercise), Paragraph(" ".join(said))]
            continue
        for step in ("model", "line", *ANSWERS.get(question, ()), question):
            blocks += map(_demoted, steps.pop(step, []))
        if question == "interpretation":
            blocks += explain(data.fit, options).terms
    title = _("{title} (solution)").format(title=exercise.title)
    return Document(blocks, title, _byline(student), has_contents=False)


def _byline(student: Student) -> str:
    return student.label if student.name else _("Student {number}").format(number=student.number)


def _demoted(block: Block) -> Block:
    if isinstance(block, Heading):
        return replace(block, level=2 if block.level == 1 else 3)
    return block


def _plot(data: StudentData, exercise: Exercise) -> Figure:
    def draw() -> "matplotlib.figure.Figure":
        from reta.plots import fit_plot, offscreen
        from reta.plots.fits import FitOptions

        with offscreen():
            options = FitOptions.of(None, 0.95, False, False, None, None, exercise.labels)
            return fit_plot(data.fit, options, None)

    figure = _SmallFigure(draw, _("The student's data, with the fitted model."))
    _drawn = figure.picture  # now: pages are saved in threads, where matplotlib is not safe
    return figure


def _statement(data: StudentData, exercise: Exercise, original: OriginalData) -> list[Block]:
    """The data and the model."""
    fit = data.fit
    first = int(not fit.formula.intercept)
    terms = [
        sym("β")[j] * column_maths(fit.design, column) if j else sym("β")[0]
        for column, j in enumerate(range(first, first + len(fit.design.names)))
    ]
    opening = _("These {count} observations are yours alone, and so are the answers.")
    model = _(
        "Take the errors, {error}, to be independent and normal, with mean zero and constant"
        " variance, in the model:"
    )
    said = notation(fit)
    return [
        Paragraph(opening.format(count=fit.nobs)),
        _table(data, exercise, original),
        Paragraph(fill(model, error=sym("e"))),
        Equation([net_response(fit), added([*terms, sym("e")])]),
        *([Paragraph(" ".join(said))] if said else []),
    ]


def fits_one_page(data: StudentData, exercise: Exercise, original: OriginalData) -> bool:
    return len(_table(data, exercise, original).rows) <= _room_for_rows(data, exercise)


def _room_for_rows(data: StudentData, exercise: Exercise) -> int:
    """How many rows of a table the words of a sheet leave room for."""
    texts = [plain(wording(question, exercise, data)) for question in exercise.names]
    texts += filter(None, [" ".join(notation(data.fit))])
    lines = sum(math.ceil(len(text) / _LINE_OF_TEXT) + 0.45 for text in texts)
    lines += len(" + β · ".join(data.fit.design.names)) // 45 * 1.5
    lines += max(len(_heading(column, exercise).split()) for column in data.frame.columns) - 1
    return int(_PAGE_ROWS - 0.85 * lines - 2 * (len(exercise.title) // 40))


def _table(data: StudentData, exercise: Exercise, original: OriginalData) -> Table:
    """The rows in as few runs side by side as keep the sheet to a page."""
    frame = data.frame
    header = [
        pgettext("of the data", "Row"),
        *(_heading(column, exercise) for column in frame.columns),
    ]
    columns = [[str(place) for place in range(1, frame.height + 1)]]
    columns += [list(map(_writer(column, original), column.to_list())) for column in frame]
    pairs = zip(header, columns, strict=True)
    width = sum(max(map(len, [*title.split(), *own])) + _GAP for title, own in pairs) + _GAP
    room = max(_room_for_rows(data, exercise), 1)
    runs = max(1, min(math.ceil(frame.height / room), int((_LINE + _GAP) / width)))
    height = math.ceil(frame.height / runs)
    runs = math.ceil(frame.height / height)
    rows: list[list[Text]] = [[] for _row in range(height)]
    for place in range(height * runs):
        index, *cells = (own[place] if place < frame.height else "" for own in columns)
        rows[place % height] += ["", Strong(index), *cells]
    align = "lc" + "".join("r" if dtype.is_numeric() else "l" for dtype in frame.dtypes)
    # An empty column parts each run from the one before it.
    return Table((["", *header] * runs)[1:], [row[1:] for row in rows], (align * runs)[1:])


def _heading(column: str, exercise: Exercise) -> str:
    """The label comes with the column's own name, which the model and the file of data use."""
    shown = exercise.labels.name(Name(column))
    return f"{column}: {shown}" if exercise.labels.labels.get(column, column) != column else shown


def _writer(column: pl.Series, original: OriginalData) -> Callable[[Any], str]:
    if not column.dtype.is_numeric():
        return lambda value: str(value).upper() if isinstance(value, bool) else str(value)
    scale = original.scales.get(column.name)
    if scale and all(round(value, scale.places) == value for value in column):
        return lambda value: fixed(value, scale.places)
    return lambda value: localized(as_character(float(value)))
