"""The `reta` command: arguments in, results on stdout, and everything else on stderr."""

import atexit
import gc
import gettext
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial

from reta.messages import RetaError, RetaWarning, _, current_language, language
from reta.messages.console import SPELL_OUT
from reta.messages.language import CATALOGUES, DOMAIN


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:
        # Imports make many objects and no garbage. Not searching them, as they load and again at
        # exit, saves a sixth of a small job's time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    arguments, lang = _without_language(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELL_OUT)
    try:
        with language(lang), warnings.catch_warnings():
            warnings.simplefilter("default", RetaWarning)
            warnings.showwarning = partial(_show_warning, warnings.showwarning)
            _run(arguments)
    except RetaError as error:
        print(_("Error: {message}").format(message=error), file=sys.stderr)
        sys.exit(2)


def _run(arguments: list[str]) -> None:
    # click takes its own few words from gettext's default domain, in the language of LANGUAGE.
    os.environ["LANGUAGE"] = "pt_BR" if current_language() == "pt" else "en"
    gettext.bindtextdomain(DOMAIN, CATALOGUES)
    gettext.textdomain(DOMAIN)
    from reta.cli.command import command

    try:
        command().main(arguments, "reta", windows_expand_args=False)
    except RetaError as error:
        print(_("Error: {message}").format(message=error), file=sys.stderr)
        sys.exit(1)


def _without_language(arguments: Sequence[str]) -> tuple[list[str], str | None]:
    """The help is built in the chosen language, so --lang is read first, wherever it stands."""
    rest, lang = [], None
    words = iter(arguments)
    for word in words:
        if word == "--lang":
            lang = next(words, "")
        elif word.startswith("--lang="):
            lang = word.removeprefix("--lang=")
        else:
            rest.append(word)
    return rest, lang


def _show_warning(usual: Callable[..., None], message: Warning | str, *details: object) -> None:
    if isinstance(message, RetaWarning):
        print(_("Note: {message}").format(message=message), file=sys.stderr)
    else:
        usual(message, *details)
