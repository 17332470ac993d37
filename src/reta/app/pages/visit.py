"""What the routes share: whose request it is, and how to get work done for it."""

from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse

from reta.app.choice import ModelChoice
from reta.app.limits import MB, PageError
from reta.app.rendering import rendered
from reta.app.visitors import FileStore, Visitor, VisitorTable
from reta.messages import _


class Visit:
    """A request about one of its visitor's tables."""

    def __init__(self, request: Request) -> None:
        self.request, self.key = request, request.path_params["key"]
        visitor: Visitor | None = request.state.visitors.find(request.state.visitor)
        if visitor is None or self.key not in visitor.tables:
            message = _(
                "These data are not here. They were erased, or left idle too long, or were brought"
                " in another browser. Bring them again."
            )
            raise PageError(message, status=404)
        self.visitor = visitor
        self.table: VisitorTable = visitor.tables[self.key]
        self.choice = ModelChoice.of(request.url.query)

    async def work(self, job: str, *arguments: object, is_long: bool = False) -> Any:
        async with self.visitor.turn:
            if await self.request.is_disconnected():  # a later click took its place
                raise ClientDisconnect
            is_long = is_long or self.table.size > MB
            pool = self.request.state.pool
            return await pool.run(
                job, self.table, self._content, self.choice, *arguments, is_long=is_long
            )

    def _content(self) -> bytes:
        offered: FileStore = self.request.state.site.offered_files
        return offered.read(self.table.file) or self.visitor.files.read(self.table.file)

    def page(self, template: str, error: PageError | None = None, **values: Any) -> HTMLResponse:
        address = self.request.url
        if self.request.method == "GET" and template != "part":
            self.visitor.visit(self.table, f"{address.path}?{address.query}")
        shared = {"base": f"/t/{self.key}", "table": self.table, "choice": self.choice}
        return rendered(template, error, site=self.request.state.site, **(shared | values))
