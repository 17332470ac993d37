"""Laying out code so that it fits a printed page."""

from collections.abc import Iterable

WIDTH = 80


def enclosed(opening: str, items: Iterable[str], closing: str = ")", indent: int = 0) -> str:
    """`opening`, the items with commas, and `closing`: on one line, or else on as few as fit."""
    items = list(items)
    whole = f"{opening}{', '.join(items)}{closing}"
    if indent + len(whole) <= WIDTH and "\n" not in whole:
        return whole
    margin, lines = " " * (indent + 4), list[str]()
    for item in items:
        if lines and "\n" not in lines[-1] + item and len(lines[-1]) + len(item) + 3 <= WIDTH:
            lines[-1] += f", {item}"
        else:
            lines.append(margin + item)
    return opening + "\n" + ",\n".join(lines) + "\n" + " " * indent + closing


def paragraphs(*groups: Iterable[str]) -> str:
    """Groups of lines, with an empty line between those that have any."""
    return "\n\n".join(filter(None, ("\n".join(group) for group in groups)))
