"""What a trend and an optimum have in common as results."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from reta.document import Block, Callout, Document, Equation, Figure, Paragraph, Strong, Table
from reta.document.maths import Math
from reta.equation.doses import dose_equation_text
from reta.inference.doses.optimum import GroupCurve
from reta.inference.doses.study import Group
from reta.messages import _, current_language, language
from reta.prose.doses.sentences import DoseWording
from reta.tables.result import Result

if TYPE_CHECKING:
    import matplotlib.figure
    from matplotlib.axes import Axes

    from reta.plots.doses import DoseSeries

T = TypeVar("T")


@dataclass(frozen=True)
class DoseBlocks:
    """The parts of the document, for a report to arrange."""

    cautions: list[Block]
    table: list[Block]
    findings: list[Block]  # each group's equation and sentences
    figure: list[Block]


class DoseResult(Result):
    """A polynomial for each group. With `by`, `equation` and `coef` are dicts by level.

    It keeps the language that it was made in.
    """

    def __init__(self, words: DoseWording, curves: Sequence[GroupCurve]) -> None:
        self._words, self._study, self._curves = words, words.study, curves
        self.lang = current_language()

    def _by_group(self, values: Sequence[T]) -> T | dict[Any, T]:
        if not self._study.by:
            return values[0]
        keys = (self._study.levels(each.group) for each in self._curves)
        return {k if len(k) > 1 else k[0]: value for k, value in zip(keys, values, strict=True)}

    @property
    def equation(self) -> str | dict[Any, str]:
        with language(self.lang):
            return self._by_group([dose_equation_text(self._study, c.curve) for c in self._curves])

    @property
    def coef(self) -> list[float] | dict[Any, list[float]]:
        """Those of 1, x, x² and so on."""
        return self._by_group([each.curve.coef.tolist() for each in self._curves])

    def _framed(
        self, groups: Sequence[Group], table: pl.DataFrame, doses: Sequence[float] | None = None
    ) -> pl.DataFrame:
        """`table` after the groups and the `doses`. A name that it already has gains a `_`."""
        study, taken, columns = self._study, set(table.columns), []
        own = zip(*map(study.levels, groups), strict=True)
        series = [pl.Series(e.name, v, pl.String) for e, v in zip(study.by, own, strict=True)]
        for each in (
            series if doses is None else [*series, pl.Series(study.name, doses, pl.Float64)]
        ):
            name = each.name
            while name in taken:
                name += "_"
            taken.add(name)
            columns.append(each.alias(name))
        return pl.DataFrame([*columns, *table])

    @abstractmethod
    def _table(self) -> Table: ...

    @abstractmethod
    def _findings(self) -> list[tuple[Math | None, list[str]]]:
        """Each group's equation and sentences."""

    @abstractmethod
    def _series(self) -> list[DoseSeries]: ...

    def _cautions(self) -> list[str]:
        return self._words.cautions()

    @property
    def notes(self) -> list[str]:
        """What may mislead, such as a significant interaction. Each was also a warning."""
        with language(self.lang):
            return self._cautions()

    def blocks(self) -> DoseBlocks:
        words, findings = self._words, list[Block]()
        with language(self.lang):
            for found, (equation, said) in zip(self._curves, self._findings(), strict=True):
                if found.group:
                    findings.append(Paragraph(Strong(words.group(found.group))))
                if equation is not None:
                    findings.append(Equation([equation]))
                findings.append(Paragraph(" ".join(said)))
            caption = _("Response of {y} to {x}").format(x=words.x, y=words.y)
            return DoseBlocks(
                [Callout(each, "warning") for each in self._cautions()],
                [self._table()],
                [*findings, *map(Paragraph, words.held())],
                [Figure(self._offscreen, caption, caption)],
            )

    def _offscreen(self) -> matplotlib.figure.Figure:
        from reta.plots.display import offscreen

        with offscreen():
            return self.plot()

    def document(self) -> Document:
        parts = self.blocks()
        blocks = [*parts.cautions, *parts.table, *parts.findings, *parts.figure]
        return Document(blocks, lang=self.lang)

    def __str__(self) -> str:
        """A terminal cannot show the figure."""
        return str(Document(self.document().blocks[:-1], lang=self.lang))

    def plot(self, ax: Axes | None = None, lang: str | None = None) -> matplotlib.figure.Figure:
        """The means and each group's curve, with its equation and its optimum."""
        from reta.plots.doses import dose_plot

        with language(lang or self.lang):
            return dose_plot(self._series(), *self._words.axes, self._study.level, ax)
