"""`trend()`: a quantitative factor in polynomial parts, with the equation of each group."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from reta.document import Table, fixed, table_of
from reta.document.maths import Math
from reta.equation.doses import dose_equation
from reta.inference.combination import WaldTest
from reta.inference.doses.curve import NO_VERTEX, Vertex
from reta.inference.doses.optimum import GroupCurve
from reta.inference.doses.trend import GroupTrend
from reta.inference.strata.covariance import StrataSandwich
from reta.messages import ModelError, _, language, listing
from reta.prose.doses.optimum import Optimum
from reta.prose.doses.result import DoseResult
from reta.prose.doses.sentences import DoseWording, part_names
from reta.tables.anova import anova_header
from reta.tables.f_tables import frame
from reta.tables.means_names import degrees
from reta.tables.variation import cv_text

if TYPE_CHECKING:
    from reta.plots.doses import DoseSeries

_NUMBERS = ("df", "sum_sq", "mean_sq", "f", "p")


class Trend(DoseResult):
    """The polynomial parts of a factor. With `by`, `degree` and `r_squared` are dicts by level."""

    def __init__(self, words: DoseWording, found: Sequence[GroupTrend]) -> None:
        curves = [GroupCurve(t.group, t.curve, t.doses, t.means.value) for t in found]
        super().__init__(words, curves)
        self._found = found

    @cached_property
    def table(self) -> pl.DataFrame:
        rows = [(t.group, name, test) for t in self._found for name, test in t.parts.items()]
        groups, names, tests = zip(*rows, strict=True)
        numbers = {key: [getattr(t, key) for t in tests] for key in ("df", "sum_sq", "f", "p")}
        return self._framed(groups, frame(term=names, **numbers))

    @property
    def degree(self) -> int | dict[Any, int]:
        """That of the equation. It is 0 if none was asked for and no part is significant."""
        return self._by_group([each.degree for each in self._found])

    @property
    def r_squared(self) -> float | dict[Any, float]:
        """The equation's share of the factor's sum of squares: its R² on the means."""
        return self._by_group([each.r_squared for each in self._found])

    @cached_property
    def means(self) -> pl.DataFrame:
        """The adjusted `mean` at each dose, its `se`, and the equation's `fit` there."""
        pieces = [
            {"mean": t.means.value, "se": t.means.se, "fit": t.curve.at(t.doses).value}
            for t in self._found
        ]
        groups = [t.group for t in self._found for _dose in t.doses]
        doses = np.concatenate([t.doses for t in self._found]).tolist()
        return self._framed(groups, pl.concat(map(pl.DataFrame, pieces)), doses)

    def optimum(self) -> Optimum:
        """The maximum or minimum of each group's quadratic, whatever the degree of its equation."""
        pairs = zip(self._found, self._curves, strict=True)
        curves = [replace(own, curve=t.curve_of(2)) for t, own in pairs if len(t.doses) > 2]
        if not curves:
            message = _("An optimum needs three levels of {name} or more.")
            raise ModelError(message.format(name=self._study.name))
        with language(self.lang):
            return Optimum(self._words, curves)

    def _vertex(self, found: GroupTrend) -> Vertex:
        return found.curve.vertex(self._study.level) if found.degree == 2 else NO_VERTEX

    def _table(self) -> Table:
        words = self._words
        rows: list[tuple[Any, ...]] = []
        names, residuals = part_names(), [self._residual(t.whole) for t in self._found]
        is_shared = all(
            np.allclose(each[1:4], residuals[0][1:4], 1e-9, 0) for each in residuals if each
        )
        for found, residual in zip(self._found, residuals, strict=True):
            title = words.group(found.group) or words.x
            rows.append(_tested(title, found.whole))
            rows += [_tested(f"\N{EM SPACE}{names[k]}", test) for k, test in found.parts.items()]
            if residual and (not is_shared or found is self._found[-1]):
                rows.append(residual)
        types = {"term": pl.String, **dict.fromkeys(_NUMBERS, pl.Float64)}
        notes = cv_text(self._study.fit, self._study.sandwich), self._words.errors
        return table_of(
            pl.DataFrame(rows, types, orient="row"),
            header=anova_header(),
            formats={"df": degrees, "f": lambda f: fixed(f, 2)},
            caption=_("Polynomial regression of {y} on {x}").format(x=words.x, y=words.y),
            note=". ".join(filter(None, notes)),
        )

    def _residual(self, test: WaldTest) -> tuple[Any, ...]:
        """The error that a test used, as a row. Robust errors are no mean square."""
        study = self._study
        if study.sandwich is None:
            square = study.fit.sigma * study.fit.sigma
        elif isinstance(study.sandwich, StrataSandwich) and test.f > 0:
            square = test.sum_sq / test.df / test.f
        else:
            return ()
        df = test.df_residual
        if float(df).is_integer():
            return _("Residuals"), df, square * df, square, None, None
        return _("Combined residual"), df, square * df, square, None, None

    def _cautions(self) -> list[str]:
        words = self._words
        said, study = words.cautions(), self._study
        whole = {t.group for t in self._found if len(t.doses) == len(study.dose.levels)}
        if short := [words.group(group) or words.x for group in study.groups if group not in whole]:
            message = _(
                "Levels whose means cannot be estimated were left out, and so was any group with"
                " fewer than two: {groups}."
            )
            said.append(message.format(groups=listing(short)))
        return said

    def _findings(self) -> list[tuple[Math | None, list[str]]]:
        words = self._words
        findings: list[tuple[Math | None, list[str]]] = []
        for found, own in zip(self._found, self._curves, strict=True):
            equation, said = dose_equation(self._study, found.curve), words.trend(found)
            if found.degree == 2:
                said += words.optimum(self._vertex(found), own.tried)
            findings.append((equation, said))
        return findings

    def _series(self) -> list[DoseSeries]:
        from reta.plots.doses import DoseSeries

        words = self._words
        pairs = zip(self._found, self._curves, strict=True)
        return [DoseSeries(words.group(t.group), c, self._vertex(t), t.r_squared) for t, c in pairs]


def _tested(name: str, test: WaldTest) -> tuple[Any, ...]:
    return name, test.df, test.sum_sq, test.sum_sq / test.df, test.f, test.p
