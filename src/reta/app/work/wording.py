"""Between the library's text and the page's: markup, messages, and numbers as they are typed."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from markupsafe import Markup

from reta.app.limits import PageError
from reta.messages import RetaError, _, current_language

# Advice on an argument, a method or an option of the command, none of which the page has.
_FOR_CODE = re.compile(r"\b[a-z_]+=[^\s=]|\w\(\)|\breta\.\w|\s--[a-z]|\bsubset\b")
_SENTENCE_BREAK = re.compile(r"(?<=[.?!])\s+(?=[A-ZÀ-Ú])")


def markup(shown: Any, narrow: bool = False) -> Markup:
    """A result as a report's page has it. The library escapes every text in it."""
    text = shown.to_html(style=False, narrow=narrow)
    places = {
        " means()": _("the Means tab"),
        " predict()": _("the Predict tab"),
        " check()": _("the Assumptions tab"),
        " plot_fit()": _("the figure of the result"),
    }
    for method, place in places.items():  # its sentences point to methods, which here are places
        text = text.replace(method, f" {place}")
    return Markup(text)


def for_the_page(message: object) -> str:
    """The first sentence of a message, and those of the others that hold outside Python."""
    first, *others = _SENTENCE_BREAK.split(str(message))
    return " ".join([first, *(each for each in others if not _FOR_CODE.search(each))])


def page_error(error: RetaError, control: str = "") -> PageError:
    return error if isinstance(error, PageError) else PageError(for_the_page(error), control)


@contextmanager
def beside(control: str) -> Iterator[None]:
    """Whatever the library refuses in the block is shown beside `control`."""
    try:
        yield
    except RetaError as error:
        raise page_error(error, control) from None


def typed_number(text: str, control: str) -> float:
    """Either mark is a decimal mark, except where the language would take it for thousands."""
    text, mark = text.strip().replace("−", "-"), "." if current_language() == "pt" else ","
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}\{mark}\d{{3}}", text):
        whole, decimal = text.replace(mark, ""), text.replace(mark, "," if mark == "." else ".")
        message = _("{text} may mean two numbers. Type {whole} or {decimal}.")
        raise PageError(message.format(text=text, whole=whole, decimal=decimal), control)
    if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", text) and math.isfinite(
        value := float(text.replace(",", "."))
    ):
        return value
    message = _("“{text}” is not a number. Type one such as 12.5, with no thousands mark.")
    raise PageError(message.format(text=text), control)
