"""The result of `means` and `slopes`."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from reta.document import Block, Callout, Document, Figure, Paragraph
from reta.messages import _, language
from reta.prose.means.findings import findings
from reta.prose.means.remarks import cautions, methods
from reta.tables.means import least_difference, means_table, pairs_table, slices_table, title
from reta.tables.means_frames import means_frame, pairs_frame, slices_frame
from reta.tables.means_names import MeansNames
from reta.tables.result import Result
from reta.tables.variation import cv_text

if TYPE_CHECKING:
    import matplotlib.figure
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class MeansBlocks:
    """The parts of the document, for a report to arrange. Any may be empty."""

    cautions: list[Block]
    slices: list[Block]
    table: list[Block]
    findings: list[Block]
    methods: list[Block]
    figure: list[Block]


class Comparisons(Result):
    """The differences between means or slopes, pair by pair."""

    def __init__(self, names: MeansNames, pairs: pl.DataFrame, lang: str | None) -> None:
        self._names, self._pairs, self._lang = names, pairs, lang

    @property
    def table(self) -> pl.DataFrame:
        return self._pairs

    def document(self) -> Document:
        with language(self._lang):
            return Document([pairs_table(self._names)])


class Means(Result):
    """Adjusted means or slopes, with their comparisons.

    `errors` is a sentence that names the standard errors, unless they are the classical ones.
    """

    def __init__(
        self, names: MeansNames, errors: str, is_robust: bool, lang: str | None = None
    ) -> None:
        self._names, self._found = names, names.found
        self._errors, self._is_robust, self._lang = errors, is_robust, lang

    @cached_property
    def table(self) -> pl.DataFrame:
        return means_frame(self._found)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """Each difference `first` − `second`, with its adjusted interval and p-value."""
        return pairs_frame(self._found)

    def comparisons(self) -> "Comparisons":
        """`pairs` as a result to print or save."""
        return Comparisons(self._names, self.pairs, self._lang)

    @cached_property
    def slices(self) -> pl.DataFrame:
        """The F test within each level of `by`: that its means are equal, or its slope zero."""
        return slices_frame(self._found)

    @property
    def msd(self) -> float | None:
        """The minimum significant difference on the model's scale, if one serves every pair."""
        least = least_difference(self._found)
        return None if math.isnan(least) else least

    @property
    def notes(self) -> list[str]:
        """What may mislead, such as a significant interaction. Each was also a warning."""
        with language(self._lang):
            return cautions(self._names)

    def plot(
        self,
        *,
        ax: "Axes | None" = None,
        ylim: tuple[float, float] | None = None,
        lang: str | None = None,
    ) -> "matplotlib.figure.Figure":
        """Each estimate with its interval and its letters."""
        from reta.plots.means import means_plot
        from reta.prose.means.chart import chart_of

        with language(lang or self._lang):
            return means_plot(chart_of(self._names), ax, ylim)

    def blocks(self) -> MeansBlocks:
        names, found = self._names, self._found
        with language(self._lang):
            method = " ".join(filter(None, [*methods(names), self._errors]))
            alt = _("{title}, with confidence intervals.").format(title=title(names))
            return MeansBlocks(
                [Callout(each, "warning") for each in cautions(names)],
                [slices_table(names, not self._is_robust)] if found.by else [],
                [means_table(names, self._variation())],
                findings(names),
                [Paragraph(method)] if method else [],
                [Figure(self.plot, alt, title(names))],
            )

    def _variation(self) -> str:
        found = self._found
        if found.along or found.grid.fit.design.request.weights is not None:
            return ""
        return cv_text(found.grid.fit, found.sandwich)

    def document(self) -> Document:
        with language(self._lang):
            parts = self.blocks()
            text = [*parts.cautions, *parts.slices, *parts.table, *parts.findings, *parts.methods]
            return Document([*text, *parts.figure])

    def __str__(self) -> str:
        """A terminal cannot show the figure."""
        document = self.document()
        return str(Document(document.blocks[:-1], lang=document.lang))
