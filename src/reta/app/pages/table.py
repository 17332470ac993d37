"""The screen that shows the table as it was read, and the changes made on it."""

from dataclasses import replace
from typing import Any

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from reta.app.limits import PageError
from reta.app.pages.visit import Visit
from reta.app.visitors import VisitorTable
from reta.messages import _

_MOST_TEXT, _MOST_NAME = 200, 2_000
_MOST_CORRECTIONS = 500
_OF_LAYOUT = ("sheet", "range", "header", "sep", "skip", "totals")  # they change what the rows are
_OF_THIS_PAGE = {"page": "", "row": "", "column": ""}


async def show(request: Request) -> Response:
    visit = Visit(request)
    if visit.table.sums:
        return RedirectResponse("/?way=sums", 303)
    return await _shown(visit)


async def _shown(visit: Visit, error: PageError | None = None) -> Response:
    try:
        found = await visit.work("overview")
    except PageError as failure:
        found = {"failure": str(failure), "questions": []}
    return visit.page("table", error, query=visit.choice.query(**_OF_THIS_PAGE), **found)


async def change(request: Request) -> Response:
    visit = Visit(request)
    old, choice = visit.table, visit.choice
    async with request.form(max_files=0) as form:
        try:
            new = await _changed(visit, form)
        except PageError as error:
            return await _shown(visit, error)
    query = choice.query(row="", column="", next="")
    if any(old.reading.get(name) != new.reading.get(name) for name in _OF_LAYOUT):
        new, query = replace(new, corrections=()), choice.query(out=(), before="", asked={})
    view = "/result" if choice.asked.get("next") else ""
    return RedirectResponse(f"/t/{visit.visitor.add(new)}{view}?{query}", 303)


async def _changed(visit: Visit, form: FormData) -> VisitorTable:
    table, column = visit.table, visit.choice.asked.get("column", "")[:_MOST_NAME]
    typed = {name: str(value).strip()[:_MOST_TEXT] for name, value in form.items()}
    if "answer" in typed:  # by number, so that no option of the reader comes from the browser
        return _reread(table, await visit.work("answer", typed["answer"]))
    if "value" in typed:
        if len(table.corrections) >= _MOST_CORRECTIONS:
            message = _("That is {count} corrections. Make the others in the spreadsheet.")
            raise PageError(message.format(count=_MOST_CORRECTIONS), "value")
        correction = await visit.work("correction", typed["value"])
        return replace(table, corrections=(*table.corrections, correction))
    if "toggle" in typed:
        return replace(table, categories=table.categories ^ {str(form["toggle"])[:_MOST_NAME]})
    if "label" in typed:
        others = table.categories - {column}
        return replace(
            table,
            categories=others | {column} if "categories" in typed else others,
            labels={**table.labels, column: typed["label"]},
            units={**table.units, column: typed.get("unit", "")},
        )
    if "reset" in typed:
        return replace(table, reading={}, corrections=())
    options: dict[str, Any] = {name: typed.get(name) or None for name in ("dec", "range", "sep")}
    options["header"] = {"yes": True, "no": False}.get(typed.get("header", ""))
    return _reread(table, options)


def _reread(table: VisitorTable, options: dict[str, Any]) -> VisitorTable:
    reading = dict(table.reading)
    if "sheet" in options:  # what was said of one sheet does not hold for another
        reading = {}
    for name, value in options.items():
        if name in ("na", "not_na"):
            value = [
                *reading.get(name, ()),
                *(value if isinstance(value, list | tuple) else [value]),
            ]
        reading[name] = value
    return replace(table, reading={name: v for name, v in reading.items() if v is not None})
