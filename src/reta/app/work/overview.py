"""What the table's screen shows, and what its answers and corrections come to."""

import math
import re
from typing import Any

import polars as pl

from reta.app.limits import PageError
from reta.app.work.analysis import PageAnalysis
from reta.app.work.tables import as_text, decimal_mark
from reta.app.work.wording import for_the_page, markup, typed_number
from reta.messages import ReadError, _, localized

_PAGE_ROWS = 25


def overview(analysis: PageAnalysis) -> dict[str, Any]:
    try:
        data = analysis.data
    except ReadError as error:
        question = getattr(error, "question", None)
        failure = "" if question else for_the_page(error).replace("<data>", analysis.table.name)
        return {"failure": failure, "questions": shown_questions(analysis)}
    frame, asked = data.frame, analysis.given.asked
    row, column = _whole(asked.get("row", "")), asked.get("column")
    pages = max(math.ceil(frame.height / _PAGE_ROWS), 1)
    page = min(_whole(asked.get("page", "")) or math.ceil(row / _PAGE_ROWS) or 1, pages)
    first = (page - 1) * _PAGE_ROWS
    found = {
        "height": frame.height,
        "columns": [
            {"name": name, "is_number": name in data.numbers, "kind": _kind(analysis, name)}
            for name in frame.columns
        ],
        "rows": list(enumerate(_texts(frame.slice(first, _PAGE_ROWS)), first + 1)),
        "page": page,
        "pages": pages,
        "questions": shown_questions(analysis),
        "marked": {(at, name): "corrected" for at, name, _text in analysis.table.corrections}
        | {(each.row, each.column): "doubted" for each in data.questions},
        "how_read": markup(data.description(of_file=True).how_read()).replace(
            "<data>", analysis.table.name
        ),
        "column": column if column in frame.columns else None,
        "row": row if row <= frame.height + 1 else 0,
        "value": "",
    }
    if column in frame.columns and 0 < row <= frame.height:
        found["value"] = _texts(frame.slice(row - 1, 1))[0][frame.columns.index(column)] or ""
    return found


def _whole(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _texts(rows: pl.DataFrame) -> list[tuple[str | None, ...]]:
    rounded = (each.round_sig_figs(12) if each.dtype.is_float() else each for each in rows)
    return list(zip(*(as_text(each, localized(".")) for each in rounded), strict=True))


def _kind(analysis: PageAnalysis, name: str) -> str:
    if analysis.data.frame[name].dtype.is_temporal():
        return _("dates") if analysis.is_date(name) else _("times")
    return _("numbers") if name in analysis.numbers else _("categories")


def _questions(analysis: PageAnalysis) -> list[Any]:
    try:
        return sorted(analysis.data.questions, key=lambda each: not each.stops)
    except ReadError as error:
        return list(filter(None, [getattr(error, "question", None)]))


def shown_questions(analysis: PageAnalysis) -> list[dict[str, Any]]:
    """The reader's questions as plain data. Each answer has the code that `answer` takes."""
    return [
        {
            **vars(question),
            "text": re.sub("`(.+?)`", r"“\1”", question.text).replace(
                "<data>", analysis.table.name
            ),
            "answers": [(f"{at}.{k}", label) for k, (label, _o) in enumerate(question.answers)],
        }
        for at, question in enumerate(_questions(analysis))
    ]


def answer(analysis: PageAnalysis, code: str) -> dict[str, Any]:
    for at, question in enumerate(_questions(analysis)):
        for k, (_label, options) in enumerate(question.answers):
            if code == f"{at}.{k}":
                return dict(options)
    raise PageError(_("The request is not valid."), status=400)


def correction(analysis: PageAnalysis, text: str) -> tuple[int, str, str]:
    """The cell that the address names, and `text` as the file would have it."""
    data, asked = analysis.data, analysis.given.asked
    row, name = _whole(asked.get("row", "")), asked.get("column", "")
    if name not in data.frame.columns or not 0 < row <= data.frame.height + 1:
        raise PageError(_("The request is not valid."), status=400)
    mark = decimal_mark(data.original, analysis.table)
    if text and name in data.numbers:
        number = pl.Series([typed_number(text, "value")])
        text = as_text(number, mark, is_for_reader=True)[0]
    return row - 1, name, text
