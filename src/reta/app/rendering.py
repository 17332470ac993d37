"""Templates become responses. Everything is escaped, unless a worker marked it as markup."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import HTMLResponse

from reta.app.limits import PageError
from reta.messages import _, current_language, listing, ngettext, pgettext

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(
    _=_, ngettext=ngettext, pgettext=pgettext, listing=listing, current_language=current_language
)


def rendered(template: str, error: PageError | None = None, **values: object) -> HTMLResponse:
    text = _templates.get_template(f"{template}.html").render(error=error, **values)
    return HTMLResponse(text, error.status if error else 200)


def refusal(error: PageError) -> HTMLResponse:
    """A page that says only why there is no other."""
    return rendered("refusal", error)
