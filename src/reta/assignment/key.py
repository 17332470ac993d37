"""The table of answers: a row for each student, as numbers and as a workbook."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from reta.assignment.drawing import StudentData
from reta.assignment.questions import Exercise, is_line
from reta.assignment.roster import Student
from reta.fit import Fit
from reta.inference.coefficients import estimates
from reta.inference.goodness import goodness
from reta.inference.hypotheses.restrictions import restrictions_of
from reta.inference.new_rows import given_rows
from reta.inference.prediction import predictions, stacked
from reta.messages import _, pgettext
from reta.prose.by_hand.quantities import Quantities
from reta.prose.by_hand.questions import Questions

_Figures = Iterator[tuple[str, str, Any]]  # a name for programs, a heading for people, a value


@dataclass(frozen=True)
class KeyEntry:
    """One cell of the table of answers. `question` counts from 1, and is 0 for who it is of."""

    question: int
    column: str
    heading: str
    value: Any


def key_row(student: Student, data: StudentData, exercise: Exercise) -> list[KeyEntry]:
    """A figure that two questions share stands under the first."""
    found = {
        "student": KeyEntry(0, "student", _("Student"), student.name),
        "id": KeyEntry(0, "id", _("Student ID"), student.number),
    }
    for place, question in enumerate(exercise.names, 1):
        for column, heading, value in _figures(question, data.fit, exercise.details_for(data)):
            found.setdefault(column, KeyEntry(place, column, heading, value))
    return [*found.values(), KeyEntry(0, "file", _("File"), student.stem)]


def _figures(question: str, fit: Fit, details: Questions) -> _Figures:
    sums, good, found = Quantities(fit), goodness(fit), estimates(fit)
    residual_ss = "ss_residual", pgettext("symbol", "SSRes"), sums.residual_ss.value
    if question == "line" and is_line(fit) and (line := sums.line) and line.mean_x:
        yield "mean_x", _("mean of x"), line.mean_x.value
        yield "mean_y", _("mean of y"), sums.mean_y.value
        yield from [("sxx", "Sxx", line.sxx.value), ("sxy", "Sxy", line.sxy.value)]
    if question in ("line", "interpretation"):
        for j, column, b in zip(sums.indices, fit.design.names, sums.coefficients, strict=True):
            yield f"b{j}", f"b{j} ({column if j else _('Intercept')})", b.value
    if question == "residuals":
        yield residual_ss
    if question in ("variation", "anova"):
        yield "ss_total", pgettext("symbol", "SSTot"), sums.total_ss.value
        yield "ss_model", pgettext("symbol", "SSMod"), sums.model_ss.value
        yield residual_ss
    if question == "variation":
        yield "sigma", _("residual standard deviation"), fit.sigma
        yield "r_squared", "R²", good.r_squared
    if question == "correlation":
        yield "r", "r", math.copysign(math.sqrt(good.r_squared), found.estimate[1])
        yield from _test("r", "r", "t", found.t[1], found.p[1], details.level)
    if question in ("errors", "tests", "intervals"):
        for j, se in zip(sums.indices, found.se, strict=True):
            yield f"se_b{j}", f"{pgettext('symbol', 'SE')} (b{j})", se
    if question == "tests" and details.hypotheses:
        yield from _hypotheses(fit, details)
    elif question == "tests":
        for j, t, p in zip(sums.indices, found.t, found.p, strict=True):
            yield from _test(f"b{j}", f"b{j}", "t", t, p, details.level)
    if question == "intervals":
        for j, *ends in zip(sums.indices, *found.interval(details.level), strict=True):
            yield from _interval(f"b{j}", f"b{j}", ends)
    if question == "anova":
        subject = pgettext("anova", "Model")
        yield from _test("model", subject, "F", good.f_statistic, good.p_value, details.level)
    if question == "prediction":
        yield from _predictions(fit, details)


def _test(key: str, subject: str, letter: str, value: float, p: float, level: float) -> _Figures:
    yield f"{letter.lower()}_{key}", f"{letter} ({subject})", value
    yield f"p_{key}", f"p ({subject})", p
    heading = _("H₀ rejected ({subject})").format(subject=subject)
    yield f"rejects_{key}", heading, bool(p < 1 - level)


def _interval(key: str, subject: str, ends: Sequence[float]) -> _Figures:
    yield f"lwr_{key}", f"{pgettext('symbol', 'Lower')} ({subject})", ends[0]
    yield f"upr_{key}", f"{pgettext('symbol', 'Upper')} ({subject})", ends[1]


def _hypotheses(fit: Fit, details: Questions) -> _Figures:
    for place, text in enumerate(details.hypotheses, 1):
        found = restrictions_of(fit, [text], None).upright()
        if found.is_single:
            one = found.t_test(details.level)
            yield from _test(f"h{place}", text, "t", one.t, one.p, details.level)
        else:
            joint = found.combination.joint()
            yield from _test(f"h{place}", text, "F", joint.f, joint.p, details.level)


def _predictions(fit: Fit, details: Questions) -> _Figures:
    source = given_rows(fit, details.at, None, {})[0]
    mean, new = (
        stacked(predictions(fit, source, interval, details.level, quiet=True))
        for interval in ("confidence", "prediction")
    )
    for row, point in enumerate(source.collect().rows(named=True)):
        tail = f"_{row + 1}" if row else ""
        for column, value in point.items():
            yield f"at_{column}{tail}", column, value
        yield f"fit{tail}", _("predicted value"), mean["fit"][row]
        yield from _interval(f"mean{tail}", _("mean response"), mean["lwr", "upr"].row(row))
        yield from _interval(f"new{tail}", _("new observation"), new["lwr", "upr"].row(row))


def key_frame(rows: Sequence[Sequence[KeyEntry]]) -> pl.DataFrame:
    columns = zip(*rows, strict=True)
    return pl.DataFrame({own[0].column: [entry.value for entry in own] for own in columns})


def key_workbook(rows: Sequence[Sequence[KeyEntry]]) -> bytes:
    """The same answers always give the same bytes. Text is stored as text, never as a formula."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})
        page = book.add_worksheet(_("Answers"))
        bold = book.add_format({"bold": True, "text_wrap": True, "bottom": 1, "align": "center"})
        filled = [own for own in zip(*rows, strict=True) if any(e.value != "" for e in own)]
        for column, entries in enumerate(filled):
            first, values = entries[0], [_cell(entry.value) for entry in entries]
            heading = f"{first.question}. {first.heading}" if first.question else first.heading
            page.write_string(0, column, heading, bold)
            width = max((len(value) for value in values if isinstance(value, str)), default=0)
            page.set_column(column, column, min(max(width + 2, 13), 45))
            for row, value in enumerate(values, 1):
                write = page.write_string if isinstance(value, str) else page.write_number
                write(row, column, value)
        page.set_row(0, 46)
        page.freeze_panes(1, 1)
        page.ignore_errors({"number_stored_as_text": f"A1:B{len(rows) + 1}"})
    return file.getvalue()


def _cell(value: object) -> str | float:
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    # The last digits differ from one computer to another.
    return float(f"{value:.10g}") if isinstance(value, int | float) else str(value)
