"""The screens about a model, the slower parts that they load afterwards, and the downloads."""

from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from reta.app.limits import PageError
from reta.app.pages.visit import Visit

_VIEWS = ("result", "check", "predict", "test", "means", "hand", "line", "report")
_PARTS = ("figure", "verdict", "residuals", "forms", "optimum")


async def show(request: Request) -> Response:
    visit, view = Visit(request), request.path_params["view"]
    if view not in _VIEWS:
        raise HTTPException(404)
    try:
        found = await visit.work("screen", view, _is_narrow(request))
    except PageError as error:
        try:  # the controls are still needed, to choose something else
            found = await visit.work("controls") | {"error": error}
        except PageError:
            return RedirectResponse(f"/t/{visit.key}?{request.url.query}", 303)
    template = "report" if view == "report" and found["fitted"] else "model"
    return visit.page(template, view=view, **found)


async def part(request: Request) -> Response:
    visit, name = Visit(request), request.path_params["part"]
    if name not in _PARTS:
        raise HTTPException(404)
    try:
        found = await visit.work("part", name, _is_narrow(request))
    except PageError as error:
        return visit.page("part", error)
    return visit.page("part", part=name, **found)


async def download(request: Request) -> Response:
    visit = Visit(request)
    name, content = await visit.work("download", request.state.visitors.folder, is_long=True)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, headers=headers, media_type="application/octet-stream")


def _is_narrow(request: Request) -> bool:
    return request.cookies.get("reta-screen") == "narrow"
