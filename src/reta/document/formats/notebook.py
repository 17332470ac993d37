"""A Document as a Jupyter notebook (nbformat 4.5), with a code cell for each Live block."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from reta.document.formats import markdown
from reta.document.formats.cells import CodeCell, cells, metadata

if TYPE_CHECKING:
    from reta.document.shown import Document


def render(document: Document, attach: Callable[[bytes], str]) -> str:
    opening = markdown.opening(metadata(document.title), document.byline)
    sources: list[str | CodeCell] = [opening]
    sources += [
        cell if isinstance(cell, CodeCell) else markdown.blocks(cell, markdown.embedded)
        for cell in cells(document.blocks)
    ]
    notebook = {
        "cells": [_cell(index, source) for index, source in enumerate(sources) if source],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, ensure_ascii=False, indent=1, sort_keys=True) + "\n"


def _cell(index: int, source: str | CodeCell) -> dict[str, Any]:
    text = source if isinstance(source, str) else source.code
    cell = {"id": f"cell-{index}", "source": text.splitlines(keepends=True)}
    if isinstance(source, str):
        return {**cell, "cell_type": "markdown", "metadata": {}}
    about = {"alt": source.alt} if source.alt else {}  # where nbconvert looks for it
    return {**cell, "cell_type": "code", "metadata": about, "execution_count": None, "outputs": []}
