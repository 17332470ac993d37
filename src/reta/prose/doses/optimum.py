"""`optimum()`: the maximum or minimum of each group's quadratic."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from reta.document import Table
from reta.document.maths import Math
from reta.equation.doses import dose_equation
from reta.inference.doses.optimum import GroupCurve
from reta.messages import _, language, number
from reta.prose.doses.result import DoseResult
from reta.prose.doses.sentences import DoseWording, amount

if TYPE_CHECKING:
    from reta.plots.doses import DoseSeries


class Optimum(DoseResult):
    """The dose at which each group's quadratic turns, with Fieller's interval and the fit there.

    `se` has each dose's standard error by the delta method, which some journals ask for.
    """

    def __init__(self, words: DoseWording, curves: Sequence[GroupCurve]) -> None:
        super().__init__(words, curves)
        self._vertices = [each.curve.vertex(words.study.level) for each in curves]
        self.se = np.array([each.se for each in self._vertices])

    @cached_property
    def table(self) -> pl.DataFrame:
        types = {"lwr": pl.Float64, "upr": pl.Float64, "fit": pl.Float64, "kind": pl.String}
        columns = {name: [getattr(each, name) for each in self._vertices] for name in types}
        groups, doses = [c.group for c in self._curves], [each.dose for each in self._vertices]
        return self._framed(groups, pl.DataFrame(columns, types), doses)

    @property
    def notes(self) -> list[str]:
        """Also each optimum that is unbounded, or outside the doses tried."""
        said, words = super().notes, self._words
        with language(self.lang):
            for found, vertex in zip(self._curves, self._vertices, strict=True):
                low, high = found.tried
                if not (low <= vertex.dose <= high and np.isfinite(vertex.lwr)):
                    text = " ".join(words.optimum(vertex, found.tried))
                    said.append(f"{words.group(found.group)}: {text}" if found.group else text)
        return said

    def _table(self) -> Table:
        words = self._words
        kinds = {"maximum": _("maximum"), "minimum": _("minimum"), None: ""}
        rows = [
            [
                *words.levels(found.group),
                kinds[vertex.kind],
                *map(words.plain_dose, (vertex.dose, vertex.lwr, vertex.upr)),
                amount(vertex.fit),
            ]
            for found, vertex in zip(self._curves, self._vertices, strict=True)
        ]
        x, y = words.axes
        header = [*words.by, _("Turning point"), x, _("Lower limit"), _("Upper limit"), y]
        caption = _("Maximum or minimum of {y} over {x}").format(x=words.x, y=words.y)
        note = _("The limits are those of Fieller's {percent}% confidence interval.")
        note = f"{note.format(percent=number(100 * self._study.level, 6))} {self._words.errors}"
        return Table(header, rows, "l" * (len(header) - 4) + "rrrr", caption, note=note.strip())

    def _findings(self) -> list[tuple[Math | None, list[str]]]:
        words = self._words
        return [
            (
                dose_equation(self._study, found.curve) if _is_known(found) else None,
                words.optimum(vertex, found.tried),
            )
            for found, vertex in zip(self._curves, self._vertices, strict=True)
        ]

    def _series(self) -> list[DoseSeries]:
        from reta.plots.doses import DoseSeries

        words = self._words
        pairs = zip(self._curves, self._vertices, strict=True)
        return [DoseSeries(words.group(c.group), c, vertex) for c, vertex in pairs if _is_known(c)]


def _is_known(found: GroupCurve) -> bool:
    return bool(found.curve.terms.estimable.all())
