"""The methods that judge or invert its predictions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from reta.estimate import Estimate
from reta.messages import ModelError, _, warn
from reta.model.numbers import ModelNumbers

if TYPE_CHECKING:
    from reta.tables.calibration import Calibration
    from reta.tables.result import Result
    from reta.tables.validation import Validation


class ModelValidation(ModelNumbers):
    """The methods of a `Model` that judge or invert its predictions."""

    selection: Result | None

    def calibrate(
        self,
        readings: Any = None,
        replicates: Any = 1,
        *,
        level: float = 0.95,
        weights: Any = None,
        interval: str = "inversion",
        labels: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
    ) -> Calibration:
        """The x that each reading of y measures, and the limits of detection and quantification.

        `readings` are numbers, or a table or file with the response's column. Each is the mean of
        so many `replicates`. `interval` is "inversion", of the prediction band, or "wald", which is
        x ± t·se. `weights` are those of single readings, where the model's own do not settle them.
        """
        from reta.equation.labels import ColumnLabels
        from reta.inference.calibration.readings import Calibrator
        from reta.inference.unlogging import logged_response
        from reta.tables.calibration import Calibration

        model, kind = self._with_one_error("calibrate"), self._kind
        calibrator = Calibrator(model, logged_response(model, kind.curve))
        wording = ColumnLabels.of(model.column_names, labels, units)
        given, equation = (
            (readings, replicates, weights),
            (self.equation, kind.typed.formula.response),
        )
        return Calibration(calibrator, *given, (interval, level), wording, equation)

    def validate(
        self,
        folds: int | str | None = None,
        *,
        new: Any = None,
        seed: int = 0,
        back: str | None = None,
        labels: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
        **reading: Any,
    ) -> Validation:
        """The error on rows that the fit has not seen, beside that of predicting the mean.

        `folds` is a number, 10 unless given, or "loo" to leave out one row at a time. `new` is a
        table or file to test on instead. A model from `step` is selected again in each fold. After
        a fit of log(y), `back="median"` judges it on y itself, as a curve always is.
        """
        from reta.equation.labels import ColumnLabels
        from reta.inference.new_rows import is_file, new_rows
        from reta.inference.unlogging import prediction_scale
        from reta.inference.validation.validation import cross_validated, tested_on
        from reta.tables.validation import Validation

        model, curve = self._with_one_error("validate"), self._kind.curve
        if back not in (None, "median"):
            raise ModelError(_('In validate, back can only be "median".'))
        scale = prediction_scale(model, curve, back)
        wording = ColumnLabels.of(model.column_names, labels, units)
        if is_file(new):  # a row of totals is no test of a model, so it is found as in a fit
            reading = {"totals": None, **reading}
        if (given := new_rows(model, new, None, reading)) is None:
            procedure = getattr(self.selection, "procedure", None)
            errors = cross_validated(model.with_rows(), curve, procedure, scale, folds, seed)
        elif folds is None:
            errors = tested_on(model, self._kind.typed, scale, given[0])
        else:
            raise ModelError(_("Give either folds or new rows, not both."))
        found = Validation(errors, wording)
        for note in found.notes:
            warn(note)
        return found

    def _with_one_error(self, question: str) -> Estimate:
        return self._estimate if self._kind.curve else self._kind.plain(question)
