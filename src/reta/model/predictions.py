"""A model's values for rows: its own, or new ones."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import nullcontext
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from reta.data.columns import Floats
from reta.design.request import HIDDEN
from reta.messages import warn
from reta.model.numbers import ModelNumbers
from reta.model.r_habits import called_or_not

if TYPE_CHECKING:
    from reta.document.output import PathLike
    from reta.inference.unlogging import PredictionScale
    from reta.tables.predictions import PredictionTable


class ModelPredictions(ModelNumbers):
    """The methods of a `Model` that give a value for each row."""

    @called_or_not
    def fitted(self) -> Floats:
        """One value for each row used."""
        return self._fit.gather(self._kind.fitted)

    @called_or_not
    def residuals(self) -> Floats:
        """The response less the fitted value, for each row used."""
        return self._fit.gather(self._kind.residuals)

    def augment(self) -> pl.DataFrame:
        """Every row of the data with `fitted` and `residual`, null where it was left out."""
        from reta.inference.influence import augmented

        return augmented(self._fit, self._kind.fitted, self._kind.residuals)

    def predict(
        self,
        /,
        new: Any = None,
        interval: str | None = None,
        level: float = 0.95,
        *,
        weights: Any = None,
        back: str | None = None,
        **reading: Any,
    ) -> pl.DataFrame:
        """`fit` for each row of `new`, or of the rows used; null where a predictor is missing.

        A "confidence" or "prediction" `interval` adds `lwr`, `upr` and `se_fit`. `weights`, as
        in `lm` or one number, are those of the new rows that a prediction interval is for. After a
        fit of log(y), `back` gives the "median" or the "mean" of y itself. A file is read as the
        model's own was, unless options for reading are given.
        """
        from reta.inference.new_rows import new_rows
        from reta.inference.prediction import interval_kind, own_predictions, predictions, stacked
        from reta.tables.predictions import noted

        fit, scale = self._estimate, self._prediction_scale(back)
        if (given := new_rows(fit, new, weights, reading)) is None:
            frame = own_predictions(fit.with_rows(), interval, level)
        else:
            frame = stacked(predictions(fit, given[0], interval, level, given[1]))
        return noted(scale.convert(frame, interval_kind(interval)), scale.note)

    def prediction_table(
        self,
        at: Any,
        interval: str | None = None,
        level: float = 0.95,
        *,
        weights: Any = None,
        back: str | None = None,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
        labels: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
    ) -> PredictionTable:
        """A few predictions beside the values they are for, as a table to read or hand in.

        `vcov`, `cluster` and `lags` give a confidence interval the errors of `summary`.
        """
        from reta.equation.labels import ColumnLabels
        from reta.inference.new_rows import given_rows
        from reta.inference.prediction import beside, interval_kind, predictions, stacked
        from reta.kinds.errors import interval_sandwich
        from reta.tables.predictions import PredictionTable

        fit, scale, kind = self._estimate, self._prediction_scale(back), interval_kind(interval)
        rows, by_weight = given_rows(fit, at, weights, {})
        sandwich = interval_sandwich(self._kind, kind == "prediction", vcov, cluster, lags)
        frames = predictions(fit, rows, kind, level, by_weight, sandwich=sandwich)
        found = (scale.convert(f, kind) for f in frames)
        given = [name for name in rows.names if name not in HIDDEN]
        table = stacked(beside(rows.frames(given), found))
        wording = ColumnLabels.of([*dict.fromkeys([*fit.column_names, *given])], labels, units)
        return PredictionTable(table, given, scale, (kind, level), wording)

    def write_predictions(
        self,
        path: PathLike | IO[bytes],
        /,
        new: Any = None,
        interval: str | None = None,
        level: float = 0.95,
        *,
        weights: Any = None,
        back: str | None = None,
        **reading: Any,
    ) -> None:
        """Write each row of `new`, or of the data, with its prediction, as CSV in bounded memory.

        The other arguments are those of `predict`.
        """
        from reta.document import write_csv
        from reta.document.output import writing
        from reta.inference.new_rows import new_rows
        from reta.inference.prediction import beside, interval_kind, predictions

        fit, scale, kind = self._estimate, self._prediction_scale(back), interval_kind(interval)
        rows, by_weight = new_rows(fit, new, weights, reading) or (self._fit.source, None)
        found = (scale.convert(f, kind) for f in predictions(fit, rows, kind, level, by_weight))
        # A file is for a spreadsheet in the user's language. A stream may be for another program.
        with writing(path) if isinstance(path, str | os.PathLike) else nullcontext(path) as file:
            for count, frame in enumerate(beside(rows.frames(), found)):
                write_csv(frame, file, header=not count, for_spreadsheet=file is not path)
        if scale.note:  # CSV has no place for it
            warn(scale.note)

    def _prediction_scale(self, back: object) -> PredictionScale:
        from reta.inference.unlogging import prediction_scale

        return prediction_scale(self._estimate, self._kind.curve, back)
