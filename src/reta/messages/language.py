"""Which language is being spoken, and the gettext calls that speak it."""

import gettext
import locale
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from reta.messages.problems import RetaError

LANGUAGES = ("pt", "en")
CATALOGUES, DOMAIN = Path(__file__).parent, "reta"
_chosen: ContextVar[str | None] = ContextVar("reta_language", default=None)


def current_language() -> str:
    """`pt` or `en`: the enclosing `language()`, else RETA_LANG, else the system locale."""
    variables = ("RETA_LANG", "LC_ALL", "LC_MESSAGES", "LANG")
    name = _chosen.get() or next(filter(None, map(os.environ.get, variables)), None)
    # Windows sets none of the variables and calls its locale "Portuguese_Brazil".
    name = name or locale.setlocale(locale.LC_CTYPE)
    return "pt" if name.lower().startswith(("pt", "portug")) else "en"


@contextmanager
def language(lang: str | None) -> Iterator[None]:
    """Speak `lang` inside the block, in this thread only. None keeps the current language."""
    code = current_language() if lang is None else str(lang).lower().replace("-", "_").split("_")[0]
    if code not in LANGUAGES:
        raise RetaError(_('Unknown language {lang!r}. Use "pt" or "en".').format(lang=lang))
    token = _chosen.set(code)
    try:
        yield
    finally:
        _chosen.reset(token)


@cache
def _catalogue(lang: str) -> gettext.NullTranslations:
    if lang == "en":
        return gettext.NullTranslations()
    return gettext.translation(DOMAIN, CATALOGUES, ["pt_BR"])


def _(message: str) -> str:
    return _catalogue(current_language()).gettext(message)


def ngettext(singular: str, plural: str, n: int) -> str:
    return _catalogue(current_language()).ngettext(singular, plural, n)


def pgettext(context: str, message: str) -> str:
    return _catalogue(current_language()).pgettext(context, message)
