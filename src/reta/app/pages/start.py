"""The first screen, on which a person brings data, and the class's invitation."""

import csv
import io
import re
from dataclasses import replace

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from reta.app.choice import ModelChoice
from reta.app.guard import too_large
from reta.app.limits import MOST_TEXT, PageError
from reta.app.rendering import rendered
from reta.app.visitors import Visitor, VisitorTable
from reta.messages import _, quoted

_EXAMPLES = {"notas": "y=notas&x=faltas", "caranguejos": "y=CW&x=CL", "crabs": "y=BD&x=CL"}
_SUMS = (
    *("n", "x", "y", "xx", "xy", "yy"),
    *("mean_x", "mean_y", "sxx", "sxy", "syy", "sd_x", "sd_y", "r"),
)
_MOST_NAME = 120
_MOST_FIELDS = 20_000


async def show(request: Request, error: PageError | None = None) -> Response:
    site, visitor = request.state.site, request.state.visitors.find(request.state.visitor)
    return rendered(
        "start",
        error,
        site=site,
        way=request.query_params.get("way", ""),
        given=request.query_params.get("given", ""),
        recent=list(visitor.recent.values())[::-1] if visitor else [],
        has_data=visitor is not None,
        too_large=too_large(site.limits),
    )


async def bring(request: Request) -> Response:
    try:
        visitor = request.state.visitors.admit(request.state.visitor)
        fields = 0 if "multipart" in request.headers.get("content-type", "") else _MOST_FIELDS
        async with request.form(max_files=1, max_fields=fields, max_part_size=MOST_TEXT) as form:
            table = await _brought(request, visitor, form)
    except PageError as error:
        return await show(request, error)
    address = f"/t/{visitor.add(table)}"
    if table.sums or table.example:
        address += f"/result?{_EXAMPLES.get(table.example, '')}"
    return RedirectResponse(address, 303)


async def _brought(request: Request, visitor: Visitor, form: FormData) -> VisitorTable:
    visitors, limits = request.state.visitors, request.state.site.limits
    if isinstance(upload := form.get("file"), UploadFile):
        if (size := upload.size or 0) > limits.upload:
            raise PageError(too_large(limits), status=413)
        file = await visitors.store(visitor, upload.file, size)
        return VisitorTable(_bare(upload.filename or ""), file, size)
    if (example := str(form.get("example"))) in _EXAMPLES:
        return VisitorTable(example, example=example)
    if request.query_params.get("way") == "sums":
        table = _of_sums(form)
        async with visitor.turn:
            await request.state.pool.run("try_sums", table, bytes, ModelChoice())
        return table
    is_grid = "width" in form
    text = _grid_text(form) if is_grid else str(form.get("text", ""))
    if len(text.strip().splitlines()) < 2:
        raise PageError(_("A table needs a row with the columns' names, and rows of data below."))
    content = text.encode(errors="replace")
    file = await visitors.store(visitor, io.BytesIO(content), len(content))
    table = VisitorTable(_("Pasted table"), file, len(content), is_typed=True)
    if is_grid:
        return replace(table, name=_("Typed table"), reading={"sep": "\t", "header": True})
    return table


def _bare(name: str) -> str:
    """The name without any folder, so that a script which quotes it looks nowhere else."""
    printable = "".join(filter(str.isprintable, re.split(r"[/\\]", name)[-1]))
    return printable.strip()[-_MOST_NAME:] or "data"


def _of_sums(form: FormData) -> VisitorTable:
    typed = {name: str(form.get(name, "")).strip()[:_MOST_NAME] for name in _SUMS}
    if not any(typed.values()):
        raise PageError(_("Fill in the figures that the exercise gives."))
    y, x = (str(form.get(f"name_{axis}", "")).strip()[:_MOST_NAME] or axis for axis in "yx")
    sums = {name: value for name, value in typed.items() if value}
    sums["formula"] = f"{quoted(y)} ~ {quoted(x)}"
    return VisitorTable(_("Sums of an exercise"), sums=sums, variables=(y, x))


def _grid_text(form: FormData) -> str:
    """The typed cells, without the rows and columns that were left empty."""
    cells = [str(cell).strip() for cell in form.getlist("cell")]
    width = int(said) if re.fullmatch("[1-9][0-9]?", said := str(form["width"])) else 2
    columns = [column for at in range(width) if any((column := cells[at::width])[1:])]
    for place, column in enumerate(columns, 1):
        column[0] = column[0] or f"V{place}"
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(filter(any, zip(*columns, strict=False)))
    return text.getvalue()


async def offered(request: Request) -> Response:
    if (table := request.state.site.offered) is None:
        raise HTTPException(404)
    visitor = request.state.visitors.admit(request.state.visitor)
    return RedirectResponse(f"/t/{visitor.add(table)}", 303)


async def erase(request: Request) -> Response:
    request.state.visitors.forget(request.state.visitor)
    return RedirectResponse("/", 303)


async def invitation(request: Request) -> Response:
    import segno

    site = request.state.site
    if not site.shared_at:
        raise HTTPException(404)
    asked = request.query_params.get("at")
    host = asked if asked in site.shared_at else site.shared_at[0]
    code = segno.make(site.link(host), error="m").svg_data_uri(scale=10, light="white")
    return rendered("class", site=site, host=host, code=code)
