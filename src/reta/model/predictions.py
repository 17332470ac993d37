"""A model's values for rows: its own, or new ones."""

from __future__ import annotations

import os
from contextlib import nullcontext
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from reta.data.columns import Floats
from reta.model.numbers import ModelNumbers

if TYPE_CHECKING:
    from reta.document.output import PathLike


class ModelPredictions(ModelNumbers):
    """The methods of a `Model` that give a value for each row."""

    def fitted(self) -> Floats:
        """One value for each row used."""
        return self._fit.gather(self._kind.fitted)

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
        **reading: Any,
    ) -> pl.DataFrame:
        """`fit` for each row of `new`, or of the rows used; null where a predictor is missing.

        A "confidence" or "prediction" `interval` adds `lwr`, `upr` and `se_fit`. `weights`, as
        in `lm` or one number, are those of the new rows that a prediction interval is for. A file
        is read as the model's own was, unless options for reading are given.
        """
        from reta.inference.new_rows import new_rows
        from reta.inference.prediction import own_predictions, predictions

        if (given := new_rows(self._estimate, new, weights, reading)) is None:
            return self._kind.on_response(own_predictions(self._fit, interval, level))
        frames = [*predictions(self._estimate, given[0], interval, level, given[1])]
        return self._kind.on_response(pl.concat(frames))

    def write_predictions(
        self,
        path: PathLike | IO[bytes],
        /,
        new: Any = None,
        interval: str | None = None,
        level: float = 0.95,
        *,
        weights: Any = None,
        **reading: Any,
    ) -> None:
        """Write each row of `new`, or of the data, with its prediction, as CSV in bounded memory.

        The other arguments are those of `predict`.
        """
        from reta.document import write_csv
        from reta.document.output import writing
        from reta.inference.new_rows import new_rows
        from reta.inference.prediction import beside, predictions

        rows, by_weight = new_rows(self._estimate, new, weights, reading) or (
            self._fit.source,
            None,
        )
        found = predictions(self._estimate, rows, interval, level, by_weight)
        frames = beside(rows.frames(), map(self._kind.on_response, found))
        # A file is for a spreadsheet in the user's language. A stream may be for another program.
        with writing(path) if isinstance(path, str | os.PathLike) else nullcontext(path) as file:
            for count, frame in enumerate(frames):
                write_csv(frame, file, header=not count, for_spreadsheet=file is not path)
