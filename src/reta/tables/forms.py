"""The four forms side by side."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

import polars as pl

from reta.document import (
    Block,
    Bullets,
    Code,
    Document,
    Equation,
    Paragraph,
    Table,
    fill,
    fixed,
)
from reta.equation.curves import equation, form_name, plain_form_name
from reta.inference.curves.curve import CurveFit
from reta.inference.curves.ranking import Ranking
from reta.messages import _, language, listing, number
from reta.tables.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

C = TypeVar("C")
_WEAK = 0.05  # the p-value above which the best curve is not told from a flat line


class FormComparison(Result, Generic[C]):
    """`curves` maps each form that could be fitted to its Curve, the `best` first.

    `tied` lists the forms that the data cannot tell from the best, and `ruled_out` maps each of the
    others that the data do not admit to the reason.
    """

    def __init__(self, ranking: Ranking, degree: int, public: Callable[[CurveFit], C]) -> None:
        self._ranking, self._degree = ranking, degree
        self.curves = {curve.form: public(curve) for curve in ranking.curves}
        self.best = self.curves[ranking.curves[0].form]
        self.tied = [curve.form for curve in ranking.rivals]
        self.ruled_out = ranking.ruled_out

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each form. One that is ruled out has only its `note`."""
        rows = [
            (c.form, c.method, c.degree + 1, c.sigma, c.r_squared, c.information(2), gap, None)
            for c, gap in zip(self._ranking.curves, self._ranking.gaps, strict=True)
        ]
        refused = [(form, *[None] * 6, reason) for form, reason in self.ruled_out.items()]
        schema = {"form": str, "method": str, "parameters": int}
        schema |= dict.fromkeys(["sigma", "r_squared", "aic", "delta_aic"], float) | {"note": str}
        return pl.DataFrame([*rows, *refused], schema, orient="row")

    def document(self) -> Document:
        best = self._ranking.curves[0]
        blocks: list[Block] = [self._shown_table(), Paragraph(" ".join(self._verdict()))]
        blocks.append(Equation([equation(best)]))
        reasons: dict[str, list[str]] = {}
        for form, reason in self.ruled_out.items():
            reasons.setdefault(reason, []).append(plain_form_name(form, self._degree))
        if reasons:
            items = [f"{listing(forms)}: {reason}" for reason, forms in reasons.items()]
            blocks += [Paragraph(_("The data rule out these forms:")), Bullets(items)]
        return Document(blocks)

    def _shown_table(self) -> Table:
        curves = self._ranking.curves
        header = [_("Form"), _("Method"), _("Parameters"), "σ", "R²", "AIC", "ΔAIC"]
        rows = [
            [
                *(form_name(curve), "" if curve.method == "ols" else curve.method),
                *(str(curve.degree + 1), number(curve.sigma), fixed(curve.r_squared, 4)),
                *(fixed(value, 1) for value in (curve.information(2), gap)),
            ]
            for curve, gap in zip(curves, self._ranking.gaps, strict=True)
        ]
        note = _(
            "Every figure is on the scale of {y}, from the same {rows} rows. AIC allows for the"
            " number of parameters, and the lower it is the better."
        )
        scale = fill(note, y=Code(str(curves[0].y)), rows=curves[0].linear.nobs)
        return Table(header, rows, "llrrrrr", Code(str(curves[0].formula)), note=scale)

    def _verdict(self) -> list[str]:
        best, *others = self._ranking.curves
        rivals = self._ranking.rivals
        said = [_("Best form: {form}.").format(form=form_name(best))]
        if equals := [form_name(curve) for curve in rivals if curve.degree <= best.degree]:
            message = _(
                "These data cannot tell it apart from: {forms}. Choose between them by what is"
                " known of the subject, because they may differ widely outside the data."
            )
            said.append(message.format(forms=listing(equals)))
        if any(curve.degree > best.degree for curve in rivals):
            said.append(
                _(
                    "The polynomial cannot be told apart from it: it has more parameters, and gains"
                    " no more with them than chance would give."
                )
            )
        if others and not rivals:
            message = _("The next, {form}, is behind by {gap} in AIC.")
            gap = self._ranking.gaps[1]
            if math.isfinite(gap):
                said.append(message.format(form=form_name(others[0]), gap=number(gap, 2)))
        closer = [c for c in others if c.degree == best.degree and c.sigma < best.sigma]
        if any("log" in (best.method, c.method) for c in closer if c not in rivals):
            said.append(
                _(
                    "It is not the form with the highest R², because AIC also weighs whether the"
                    " scatter grows with the curve, as a fit by logarithms assumes."
                )
            )
        if best.p_value > _WEAK:
            message = _("Even this form is not clearly better than a flat line (p = {p}).")
            said.append(message.format(p=number(best.p_value, 2)))
        return said

    def plot(
        self,
        *,
        ax: Axes | None = None,
        xlim: tuple[float, float] | None = None,
        ylim: tuple[float, float] | None = None,
        lang: str | None = None,
    ) -> Figure:
        """The points, with every form that could be fitted."""
        from reta.plots import forms_plot

        with language(lang):
            return forms_plot(self._ranking.curves, ax, xlim, ylim)
