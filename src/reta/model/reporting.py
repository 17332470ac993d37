"""A model's report."""

from pathlib import Path
from typing import Any

from reta.document import Document
from reta.document.output import PathLike
from reta.messages import RetaError, _, language
from reta.messages.progress import Progress
from reta.model.numbers import ModelNumbers

_UNWRITTEN = "report.html"  # code finds the data from a report in the working folder


class ModelReport(ModelNumbers):
    """The part of a `Model` that writes its report."""

    def report(self, path: PathLike, lang: str | None = None, **options: Any) -> Path:
        """Write a report as .html, .pdf, .docx, .md, .tex, .qmd or .ipynb.

        It is short unless `sections` is "all" or names them. It takes `title`, `author`, `student`
        and `date`; `units`, `labels`, `level`, `vcov`, `cluster` and `lags`, as `explain` does; the
        figure's `interval`; and `force`. `at` adds a prediction. An experiment takes `treatment`,
        `by`, `test`, `control` and `degree`. `means`, `slopes`, `trend`, `optimum`, `calibrate` and
        `validate` each add that method's result, from its first argument or a dict of its keywords.
        `table` adds the table of `reta.compare`, from True or a dict of its options.
        """
        from reta.report.writing import Report

        with language(lang), Progress():
            return Report.of(self, self._kind, path, options).write()

    def section(self, name: str, lang: str | None = None, **options: Any) -> Document:
        """One section of the report, with no heading, to show or save. It is brief by default.

        `name` may also be a piece of one: "finding" and "verdict" of the conclusion, the movable
        "line", the residual "panels", or the "rows" used. The options are those of `report`.
        """
        from reta.report.writing import Report

        with language(lang):
            return Report.of(self, self._kind, _UNWRITTEN, options).part(name)

    def script(self, kind: str = "python", lang: str | None = None, **options: Any) -> str:
        """The "python" or "r" code that redoes the report with these options."""
        from reta.report.writing import Report

        with language(lang):
            if str(kind).lower() not in ("python", "r"):
                raise RetaError(_('A script is "python" or "r", not {value!r}.').format(value=kind))
            scripts = Report.of(self, self._kind, _UNWRITTEN, options).scripts
            return scripts.in_r if kind.lower() == "r" else scripts.in_python
