"""Variance inflation factors."""

from functools import cached_property

import numpy as np
import polars as pl

from reta.document import Document, Text, table_of
from reta.estimate import Estimate
from reta.inference.vif import inflation
from reta.messages import ModelError, _, listing, warn
from reta.tables import rtext
from reta.tables.result import Result


class Inflation(Result):
    """car's `vif`. In `table`, `vif` is the GVIF, and `adjusted` is GVIF^(1/(2·df))."""

    def __init__(self, found: list[tuple[str, float, int]]) -> None:
        self._found = found
        self._is_general = any(df > 1 for _term, _value, df in found)

    @cached_property
    def table(self) -> pl.DataFrame:
        table = pl.DataFrame(self._found, ["term", "vif", "df"], orient="row")
        return table.with_columns(adjusted=pl.col("vif") ** (0.5 / pl.col("df")))

    def __str__(self) -> str:
        table = self.table
        if not self._is_general:
            return rtext.named_vector(table["term"], table["vif"])
        headings = "GVIF", "Df", "GVIF^(1/(2*Df))"
        return rtext.matrix(table["term"], headings, table.drop("term").rows())

    def document(self) -> Document:
        header: dict[str, Text] = {"term": _("Term"), "vif": "VIF"}
        table = self.table.select("term", "vif")
        note = _(
            "VIF is how many times the other terms multiply a coefficient's variance. Over 5 or 10"
            " is commonly taken as high."
        )
        if self._is_general:
            header |= {"vif": "GVIF", "df": _("df"), "adjusted": _("GVIF^(1/(2·df))")}
            table = self.table
            note = _(
                "The last column compares terms of any size. Its square reads as a VIF, for which"
                " over 5 or 10 is commonly taken as high."
            )
        caption = _("Variance inflation")
        return Document([table_of(table, header=header, caption=caption, note=note)])


def vif(fit: Estimate) -> Inflation:
    if len(fit.formula.terms) < 2:
        raise ModelError(_("Variance inflation compares terms, so it needs two or more."))
    if not (kept := fit.solution.kept).all():
        message = _(
            "The variance inflation is infinite, because these columns are exact combinations of"
            " others: {names}. Take the redundant term out of the model."
        )
        raise ModelError(message.format(names=listing(np.array(fit.design.names)[~kept])))
    if not fit.formula.intercept:
        warn(_("The model has no intercept, so its variance inflation counts the means as well."))
    return Inflation(inflation(fit))
