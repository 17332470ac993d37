"""A Document as a Jupyter notebook (nbformat 4.5), with a code cell for each Live block."""

import json
from collections.abc import Callable
from typing import Any

from reta.present.document.formats import markdown
from reta.present.document.formats.cells import cells, metadata
from reta.present.document.shown import Document


def render(document: Document, attach: Callable[[bytes], str]) -> str:
    opening = markdown.opening(metadata(document.title), document.author)
    sources = [("markdown", opening)] + [
        ("code", cell)
        if isinstance(cell, str)
        else ("markdown", markdown.blocks(cell, markdown.embedded))
        for cell in cells(document.blocks)
    ]
    notebook = {
        "cells": [_cell(index, kind, text) for index, (kind, text) in enumerate(sources) if text],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, ensure_ascii=False, indent=1, sort_keys=True) + "\n"


def _cell(index: int, kind: str, source: str) -> dict[str, Any]:
    lines = source.splitlines(keepends=True)
    cell = {"cell_type": kind, "id": f"cell-{index}", "metadata": {}, "source": lines}
    return {**cell, "execution_count": None, "outputs": []} if kind == "code" else cell
