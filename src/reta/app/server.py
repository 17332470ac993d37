"""The application: its routes, and what lives as long as it does."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from reta.app.guard import Guard, Site
from reta.app.limits import PageError
from reta.app.pages import model, start, table
from reta.app.pool import WorkerPool
from reta.app.rendering import refusal
from reta.app.visitors import Visitors
from reta.messages import _

_HERE = Path(__file__).parent
# Windows' registry often calls these plain text, which a browser would refuse to run or apply.
_KINDS = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def application(site: Site) -> Starlette:
    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[dict[str, object]]:
        with closing(Visitors(site.limits)) as visitors, closing(WorkerPool(site.limits)) as pool:
            sweeping = asyncio.create_task(_sweep(visitors))
            yield {"site": site, "visitors": visitors, "pool": pool}
            sweeping.cancel()

    for ending, kind in _KINDS.items():
        mimetypes.add_type(kind, ending)
    routes = [
        Route("/", start.show),
        Route("/", start.bring, methods=["POST"]),
        Route("/offered", start.offered),
        Route("/class", start.invitation),
        Route("/erase", start.erase, methods=["POST"]),
        Route("/t/{key}", table.show),
        Route("/t/{key}", table.change, methods=["POST"]),
        Route("/t/{key}/part/{part}", model.part),
        Route("/t/{key}/file", model.download),
        Route("/t/{key}/{view}", model.show),
        Mount("/static/document", StaticFiles(directory=_HERE.parent / "document" / "assets")),
        Mount("/static", StaticFiles(directory=_HERE / "static")),
    ]
    middleware = [Middleware(Guard, site)]
    if site.shared_at:  # a class shares one wireless link
        middleware.append(Middleware(GZipMiddleware, compresslevel=1))
    handlers = dict.fromkeys([PageError, HTTPException, ClientDisconnect], _refused)
    return Starlette(False, routes, middleware, handlers, lifespan=lifespan)


async def _sweep(visitors: Visitors) -> None:
    while visitors.limits.idle:
        await asyncio.sleep(min(visitors.limits.idle / 4, 60))
        visitors.forget_idle()


async def _refused(_request: Request, error: Exception) -> Response:
    if not isinstance(error, PageError):
        status = getattr(error, "status_code", 400)
        message = _("There is no such page.") if status == 404 else _("The request is not valid.")
        error = PageError(message, status=status)
    return refusal(error)
