"""How well a model predicts rows that it was not fitted to, beside the mean."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from reta.document import Code, Document, Paragraph, Table, Text, fill, fixed
from reta.equation.labels import ColumnLabels
from reta.inference.validation.validation import HeldOutErrors
from reta.messages import _, language, localized, number
from reta.tables.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SAME = 0.005  # a share of the mean's error that rounds to 0%


class Validation(Result):
    """A model's error on held-out rows. `table` is one row, with the mean's errors at its end."""

    def __init__(self, errors: HeldOutErrors, labels: ColumnLabels) -> None:
        self._errors, self._name = errors, labels.name(errors.response)
        self.rmse, self.mae, self.r_squared = asdict(errors.model).values()

    @cached_property
    def table(self) -> pl.DataFrame:
        errors = self._errors
        mean = {"rmse_mean": errors.mean.rmse, "mae_mean": errors.mean.mae}
        return pl.DataFrame([{**asdict(errors.model), "n": errors.count, **mean}])

    @cached_property
    def rows(self) -> pl.DataFrame:
        """Each held-out `row`, with its `fold` if there are folds, `y`, `fit` and `error`."""
        return self._errors.rows()

    @property
    def notes(self) -> list[str]:
        """The warnings, in the current language."""
        if not (count := self._errors.unpredicted):
            return []
        message = _(
            "Observations that could not be predicted, because the rest lack their level or cannot"
            " determine a coefficient that they need: {count}. They count in neither error."
        )
        return [message.format(count=count)]

    def document(self) -> Document:
        errors = self._errors
        scores = {_("The model"): errors.model, _("The mean alone"): errors.mean}
        rows = [
            [name, _figure(each.rmse), _figure(each.mae), fixed(each.r_squared, 3)]
            for name, each in scores.items()
            if not math.isnan(each.rmse)
        ]
        header = [_("Predicted by"), _("RMSE"), _("MAE"), _("Predictive R²")]
        note = _(
            "RMSE is the root mean squared error and MAE the mean absolute error, in the units"
            " of {name}."
            " Observations predicted: {count}."
        ).format(name=self._name, count=errors.count)
        if errors.holdout.is_weighted:
            note += " " + _("The errors are weighted as the fit is.")
        table = Table(header, rows, caption=self._method(), note=note)
        return Document([table, *map(Paragraph, [*self._reading(), *self.notes])])

    def _method(self) -> str:
        holdout = self._errors.holdout
        if holdout.folds is None:
            return (
                _("Validation on new observations")
                if holdout.is_new
                else _("Leave-one-out cross-validation")
            )
        message = _("Cross-validation in {count} folds (seed {seed})")
        return message.format(count=holdout.folds, seed=holdout.seed)

    def _reading(self) -> Iterator[Text]:
        errors = self._errors
        if errors.mean.rmse > 0:
            gain = 1 - errors.model.rmse / errors.mean.rmse
            if gain > 0.999:
                yield _(
                    "On observations it has not seen, the model's RMSE is under 0.1% of the mean's."
                )
            elif gain > _SAME:
                message = _(
                    "On observations it has not seen, the model's RMSE is {percent}% below that of"
                    " predicting the mean."
                )
                yield message.format(percent=localized(f"{100 * gain:.{int(gain > 0.99)}f}"))
            else:
                yield _(
                    "On observations it has not seen, the model predicts no better than the mean."
                )
        if chosen := errors.holdout.chosen:
            message = _(
                "The terms were selected again each time, without the observations held out. The"
                " commonest choice, in {count} of {total}, was {formula}."
            )
            total = sum(count for _formula, count in chosen)
            yield fill(message, count=chosen[0][1], total=total, formula=Code(chosen[0][0]))

    def plot(self, *, ax: Any = None, lang: str | None = None) -> "Figure":
        """Each held-out observation against its prediction."""
        from reta.plots.validation import validation_plot

        with language(lang):
            heading = [self._method(), f"{_('RMSE')} = {_figure(self.rmse)}"]
            return validation_plot(self._errors.cloud(), self._name, heading, ax)


def _figure(value: float) -> str:
    """Four significant digits, zeros included."""
    if not 1e-4 <= value < 1e15:
        return number(value)
    return fixed(value, max(3 - math.floor(math.log10(value)), 0))
