"""What every request passes first: its Host, Origin, token and size. It also picks the language."""

import hmac
import secrets
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reta.app.limits import MB, MOST_TEXT, AppLimits, PageError
from reta.app.rendering import refusal
from reta.app.visitors import FileStore, VisitorTable
from reta.messages import _, language

_WEEK = 7 * 24 * 3600
_FORM_BYTES = 100_000  # what a form may add to its file
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:;"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


@dataclass(frozen=True)
class Site:
    """How this run of the app was started."""

    token: str
    port: int
    limits: AppLimits
    lang: str  # for a browser that asks for neither language
    insists_on_lang: bool = False
    shared_at: tuple[str, ...] = ()  # this computer's addresses on the network, likeliest first
    offered: VisitorTable | None = None
    offered_files: FileStore = field(default_factory=FileStore)

    def link(self, host: str = "127.0.0.1", path: str = "/") -> str:
        return f"http://{host}:{self.port}{path}?token={self.token}"

    def signed(self, visitor: str) -> str:
        return f"{visitor}.{hmac.new(self.token.encode(), visitor.encode(), 'sha256').hexdigest()}"


def too_large(limits: AppLimits) -> str:
    message = _("The file is over {size} MB. Keep only the columns that you need, or zip it.")
    return message.format(size=limits.upload // MB)


def _same(a: str, b: str) -> bool:
    return hmac.compare_digest(a.encode(), b.encode())


class Guard:
    """The middleware. The token in the printed address is traded for a cookie naming a visitor."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self.app, self.site = app, site
        names = ("127.0.0.1", "localhost", *site.shared_at)
        self.hosts = {name if site.port == 80 else f"{name}:{site.port}" for name in names}
        self.cookie = f"reta-{site.port}"  # a browser does not keep cookies apart by port

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "max-age=600" if "etag" in headers else "no-store"
            await send(message)

        request = Request(scope)
        with language(self._language(request)):
            try:
                answer = self._checked(request)
            except PageError as error:
                answer = refusal(error)
            return await (answer or self.app)(scope, receive, send_with_headers)

    def _language(self, request: Request) -> str:
        accepted = request.headers.get("accept-language", "").lower().split(",")
        wanted = [
            request.cookies.get("reta-lang"),
            self.site.lang if self.site.insists_on_lang else None,
            *(each.strip()[:2] for each in accepted),
        ]
        return next((each for each in wanted if each in ("pt", "en")), self.site.lang)

    def _checked(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "").lower()
        is_foreign = headers.get("origin", f"http://{host}") != f"http://{host}" or (
            headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
            and headers.get("sec-fetch-dest") != "document"
        )
        if host not in self.hosts or is_foreign:
            raise PageError(_("This request came from another site, so it was refused."), "", 403)
        if request.scope["path"].startswith("/static/") and request.method == "GET":
            return None
        cookie = request.cookies.get(self.cookie, "")
        visitor = cookie.partition(".")[0]
        is_known = _same(cookie, self.site.signed(visitor))
        if _same(request.query_params.get("token", ""), self.site.token):
            path = request.scope["path"]
            answer = RedirectResponse(path if path in ("/class", "/offered") else "/", 303)
            value = cookie if is_known else self.site.signed(secrets.token_hex(16))
            answer.set_cookie(self.cookie, value, _WEEK, httponly=True, samesite="lax")
            return answer
        if not is_known:
            message = _(
                "Open the whole address that reta printed, or the link or QR code that you were"
                " given. It changes each time reta starts."
            )
            raise PageError(message, status=403)
        if request.method == "POST":
            size = headers.get("content-length", "")
            if not size.isdecimal() or "transfer-encoding" in headers:
                raise PageError(_("The request does not say how long it is."), status=411)
            if int(size) > self.site.limits.upload + _FORM_BYTES:
                raise PageError(too_large(self.site.limits), status=413)
            if int(size) > MOST_TEXT and "multipart" not in headers.get("content-type", ""):
                message = _(
                    "That is too much to paste or type: over {size} MB. Bring it as a file."
                )
                raise PageError(message.format(size=MOST_TEXT // MB), status=413)
        request.state.visitor = visitor
        return None
