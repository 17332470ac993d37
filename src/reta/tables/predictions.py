"""Predictions as they are shown: a frame that names its scale, or a table beside their values."""

from collections.abc import Sequence
from html import escape
from typing import Any

import polars as pl

from reta.document import Document, Text, table_of
from reta.equation.labels import ColumnLabels
from reta.formula.syntax import Name
from reta.inference.unlogging import PredictionScale
from reta.messages import _, number
from reta.tables.result import Result


class NotedFrame(pl.DataFrame):
    """A polars frame that prints with a `note` underneath."""

    note = ""

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.note}".rstrip()

    def _repr_html_(self, **options: Any) -> str:
        return f"{super()._repr_html_(**options)}<p>{escape(self.note)}</p>"


def noted(frame: pl.DataFrame, note: str) -> pl.DataFrame:
    if not note:
        return frame
    found = NotedFrame(frame.get_columns())
    found.note = note
    return found


class PredictionTable(Result):
    """Predictions beside the values that they are for. `table` has those, then `predict`'s."""

    def __init__(
        self,
        table: pl.DataFrame,
        given: Sequence[str],
        scale: PredictionScale,
        interval: tuple[str | None, float],
        labels: ColumnLabels,
    ) -> None:
        self._table, self._given, self._scale = table, given, scale
        self._interval, self._labels = interval, labels

    @property
    def table(self) -> pl.DataFrame:
        return self._table

    def document(self) -> Document:
        table, (kind, level) = self.table, self._interval
        name = self._labels.name(self._scale.name)
        header: dict[str, Text] = {each: self._labels.name(Name(each)) for each in self._given}
        added = table.columns[len(self._given) :][:3]
        titles = _("Predicted {name}").format(name=name), _("Lower limit"), _("Upper limit")
        header |= dict(zip(added, titles, strict=False))
        notes = [self._scale.note]
        if kind is not None:
            of_mean = _("The limits are the {percent}% confidence interval of the prediction.")
            of_row = _("The limits are the {percent}% prediction interval for one new observation.")
            message = of_row if kind == "prediction" else of_mean
            notes.insert(0, message.format(percent=number(100 * level, 6)))
        formats = {each: _as_typed for each in self._given if table[each].dtype.is_float()}
        together = pl.concat(table[added]).drop_nulls().to_frame()  # to share their decimal places
        texts = [row[0] for row in table_of(together, digits=5).rows]
        written = dict(zip(together.to_series(), texts, strict=True))
        formats |= dict.fromkeys(added, lambda value: str(written.get(value, "NA")))
        shown = table.select(table.get_column(each) for each in header)
        note = " ".join(filter(None, notes))
        return Document([table_of(shown, header=header, formats=formats, note=note)])


def _as_typed(value: float) -> str:
    return number(value, 12)
