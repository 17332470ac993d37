"""The verb app."""

import os
import sys
from importlib.util import find_spec

import click

from reta.cli.options import option
from reta.messages import RetaError, _

_NEEDED = ("jinja2", "psutil", "python_multipart", "segno", "starlette", "uvicorn")


def verbs() -> list[click.Command]:
    about = _("Open reta in the browser, for yourself or for a class.")
    parameters: list[click.Parameter] = [
        click.Argument(["file"], required=False, metavar=_("[FILE]")),
        option("--share", help=_("Serve this network too, with a link and QR code."), is_flag=True),
        option("--host", help=_("With --share, the one address to serve on."), value=_("ADDRESS")),
        option("--port", help=_("The port to serve on."), value="N", type=click.IntRange(0, 65535)),
        option("--no-browser", help=_("Only print the address."), is_flag=True),
    ]
    return [
        click.Command(
            "app", None, app, parameters, about, short_help=about, options_metavar=_("[OPTIONS]")
        )
    ]


def app(
    file: str | None, share: bool, host: str | None, port: int | None, no_browser: bool
) -> None:
    if not all(map(find_spec, _NEEDED)):
        raise RetaError(_('The page needs a few more packages. Run: pip install "reta[app]"'))
    from reta.app.launch import launch

    chose_lang = "RETA_LANG" in os.environ or any(word.startswith("--lang") for word in sys.argv)
    launch(file, port, host, share, not no_browser, chose_lang)
