"""The summary of a model with absorbed factors."""

from reta.document import Document, Paragraph
from reta.inference.goodness import goodness
from reta.messages import _, listing, ngettext, number
from reta.tables import rtext
from reta.tables.summary import Summary


class AbsorbedSummary(Summary):
    """A Summary that also names the absorbed factors, and gives `r_squared_within`."""

    @property
    def r_squared_within(self) -> float:
        return goodness(self._fit).r_squared_within

    def _levels(self) -> list[tuple[str, int]]:
        absorption, names = self._fit.solution.absorption, self._fit.design.absorbed
        assert absorption is not None
        return [(str(g.variable), n) for g, n in zip(names, absorption.counts, strict=True)]

    def __str__(self) -> str:
        factors = ", ".join(f"{name} ({count} levels)" for name, count in self._levels())
        lines = [super().__str__(), f"Absorbed factors: {factors}"]
        if self.df_model:
            within = rtext.format_number(self.r_squared_within, 4)
            lines.append(f"Within R-squared:  {within}  (F tests the listed terms only)")
        else:
            lines.append(f"Multiple R-squared:  {rtext.format_number(self.r_squared, 4)}")
        return "\n".join(lines)

    def document(self) -> Document:
        factors = listing(
            ngettext("{name} ({count} level)", "{name} ({count} levels)", count).format(
                name=name.replace("`", ""), count=count
            )
            for name, count in self._levels()
        )
        message = _(
            "Absorbed factors: {factors}. R² counts them, and F tests the listed terms only. Within"
            " the factors, R² is {within}."
        )
        said = message.format(factors=factors, within=number(self.r_squared_within))
        return Document([*super().document().blocks, Paragraph(said)])
