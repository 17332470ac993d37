"""The style sheets, scripts and templates that the formats embed."""

from functools import cache
from pathlib import Path


@cache
def asset(name: str) -> str:
    """The text of a style sheet, script or template shipped in `assets/`."""
    return (Path(__file__).parent.parent / "assets" / name).read_text(encoding="utf-8")
