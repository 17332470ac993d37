"""A model's report."""

from pathlib import Path
from typing import Any

from reta.document.output import PathLike
from reta.messages import language
from reta.model.numbers import ModelNumbers


class ModelReport(ModelNumbers):
    """The part of a `Model` that writes its report."""

    def report(self, path: PathLike, lang: str | None = None, **options: Any) -> Path:
        """Write a whole report as .html, .pdf, .docx, .md, .tex, .qmd or .ipynb.

        The options are `title`, `author`, `sections`, `units`, `labels` and `force`.
        """
        from reta.report.writing import model_report

        with language(lang):
            return model_report(self._kind, path, **options)
