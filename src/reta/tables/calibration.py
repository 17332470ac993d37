"""Readings turned into the quantity they measure, with what an analyst must know about each."""

import math
import os
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from reta.data.columns import Floats
from reta.design.frame import numeric
from reta.document import Block, Document, Paragraph, Text, fixed, table_of
from reta.equation.labels import ColumnLabels
from reta.formula.syntax import Expr, Name, columns_of
from reta.inference.calibration.readings import DETECTION, QUANTIFICATION, Calibrator
from reta.inference.new_rows import source_for_new
from reta.inference.prediction import as_fitted, column_for
from reta.inference.times import is_dated, value_text
from reta.messages import DataError, ModelError, _, language, listing, number, warn
from reta.tables.result import Result

if TYPE_CHECKING:
    import matplotlib.figure


class Calibration(Result):
    """The x that each reading measures. `lod` and `loq` are NaN where they are undefined."""

    def __init__(
        self,
        calibrator: Calibrator,
        readings: Any,
        replicates: Any,
        weights: Any,
        interval: tuple[object, float],
        labels: ColumnLabels,
        equation: tuple[str, Expr],
    ) -> None:
        method, self.level = interval
        if method not in ("inversion", "wald"):
            raise ModelError(
                _('interval must be "inversion" or "wald", not {value!r}.').format(value=method)
            )
        self._calibrator, self._labels, self._equation = calibrator, labels, equation
        self._is_wald, y = method == "wald", _readings(calibrator, readings)
        counts = _positive("replicates", replicates, len(y))
        if (counts % 1).any():
            raise DataError(_("replicates counts the readings in each mean, so it must be whole."))
        given = None if weights is None else _positive("weights", weights, len(y))
        self._rule = calibrator.weight_rule if given is None else "given"
        self._found = calibrator.calibrated(y, counts, given, self.level, self._is_wald)
        self.lod, self.loq = map(calibrator.limit, (DETECTION, QUANTIFICATION))
        for note in self.notes:
            warn(note)

    @cached_property
    def table(self) -> pl.DataFrame:
        names = "y", "x", "se", "lwr", "upr"
        return pl.DataFrame({name: getattr(self._found, name) for name in names}, nan_to_null=True)

    @property
    def notes(self) -> list[str]:
        """The warnings, in the current language."""
        found, curve = self._found, self._calibrator.curve
        (low, high), has_x = curve.standards, np.isfinite(found.x)
        has_error = self._calibrator.model.df_residual > 0
        notes = {
            _("The curve never reaches these readings, so they have no {name}: {readings}."): ~has_x
            & ~np.isnan(found.y),
            _(
                "These readings put {name} outside the standards, which run from {low} to"
                " {high}, where the curve may not hold: {readings}."
            ): self._is_outside,
            _(
                "The curve is too flat or too uncertain at these readings to bound {name}, so they"
                " have no finite interval: {readings}."
            ): np.isinf(found.lwr) | np.isinf(found.upr),
            _(
                "The model is weighted, and the weight of these readings is not known, so they have"
                " no interval: {readings}."
                " Give it in weights (--reading-weights in the command)."
            ): has_x & np.isnan(found.se) & has_error & (self._rule != "equal"),
        }
        words = {"name": curve.x.name, "low": self._x_text(low), "high": self._x_text(high)}
        said = [
            message.format(readings=listing(_typed(y) for y in found.y[which]), **words)
            for message, which in notes.items()
            if which.any()
        ]
        if self._is_wald and self._calibrator.may_be_flat(self.level):
            said.append(
                _("The slope could be zero, so no finite interval is valid, and these mislead.")
            )
        return said

    @property
    def signals(self) -> Floats:
        """The readings on the scale of the model's response."""
        return self._calibrator.signal(self._found.y)

    def _x_text(self, value: float) -> str:
        return value_text(self._calibrator.model, self._calibrator.curve.x, value, 7)

    @property
    def _is_dated(self) -> bool:
        return is_dated(self._calibrator.model, self._calibrator.curve.x)

    @property
    def _is_outside(self) -> Any:
        (low, high), x = self._calibrator.curve.standards, self._found.x
        slack = 1e-10 * (high - low)
        return (x < low - slack) | (x > high + slack)

    def document(self) -> Document:
        blocks: list[Block] = [self._shown()] if len(self._found.y) else []
        if not (blocks and self._is_dated):  # a date has no blank
            blocks.append(Paragraph(" ".join(self._limits())))
        return Document([*blocks, *map(Paragraph, self.notes)])

    def _shown(self) -> Block:
        found, calibrator, table = self._found, self._calibrator, self.table
        header: dict[str, Text] = {
            "y": self._labels.name(calibrator.y),
            "n": _("Replicates"),
            "x": self._labels.name(calibrator.curve.x),
            "se": _("Std. error"),
            "lwr": _("Lower limit"),
            "upr": _("Upper limit"),
            "remark": "",
        }
        if (found.replicates > 1).any():
            table = table.clone().insert_column(1, pl.Series("n", found.replicates.astype(int)))
        if any(remarks := [*map(self._remark, found.x, self._is_outside)]):
            table = table.with_columns(remark=pl.Series(remarks))
        least = min(found.se[found.se > 0], default=0)
        write = partial(_to_error, least)
        formats: dict[str, Any] = {"y": _typed, **dict.fromkeys(["x", "se", "lwr", "upr"], write)}
        if self._is_dated:
            formats |= dict.fromkeys(["x", "lwr", "upr"], self._x_text)
            header["se"] = _("Std. error (days)")
        note = " ".join(self._method())
        return table_of(table, header=header, formats=formats, caption=_("Calibration"), note=note)

    def _remark(self, x: float, is_outside: bool) -> str:
        if x < self.lod and self._calibrator.curve.standards[0] >= 0:
            return _("below the LOD")
        if x < self.loq and self._calibrator.curve.standards[0] >= 0:
            return _("below the LOQ")
        return _("outside the standards") if is_outside else ""

    def _method(self) -> Iterator[str]:
        by_error = _("The {percent}% limits are the estimate ± t times its standard error.")
        by_band = _(
            "The {percent}% limits enclose every value at which the reading falls within the"
            " prediction band."
        )
        yield (by_error if self._is_wald else by_band).format(percent=number(100 * self.level, 6))
        if self._rule == "formula":
            weights = self._calibrator.model.design.request.weights
            yield _("Each reading has the weight {weights}, as the standards do.").format(
                weights=str(weights).replace("`", "")
            )
        elif self._rule == "interpolated":
            yield _("Each reading's variance is interpolated between those of the standards.")

    def _limits(self) -> Iterator[str]:
        calibrator, x = self._calibrator, self._calibrator.curve.x
        if math.isnan(self.lod):
            yield _(
                "There is no limit of detection or quantification, because the model does not say"
                " how a blank, at {name} = 0, reads and varies."
            ).format(name=x.name)
            return
        unit = self._labels.unit(x)
        lod, loq = (f"{number(each, 3)} {unit}".strip() for each in (self.lod, self.loq))
        message = _("Limit of detection (LOD): {lod}. Limit of quantification (LOQ): {loq}.")
        yield message.format(lod=lod, loq=loq)
        if calibrator.is_straight:
            yield _(
                "They are 3.3·s/b and 10·s/b, as in the ICH Q2 guideline, where b is the slope."
            )
        else:
            yield _(
                "They are where the curve is 3.3·s and 10·s away from the blank, which extends the"
                " rule of the ICH Q2 guideline for a line."
            )
        if calibrator.model.design.request.weights is not None:
            yield _("s is the residual standard deviation at the weight of the lowest standard.")
        elif calibrator.logged:
            yield _("s is the residual standard deviation of the logarithm.")
        elif calibrator.y != (response := calibrator.model.formula.response):
            name = self._labels.name(response, with_unit=False)
            yield _("s is the residual standard deviation of {name}.").format(name=name)
        else:
            yield _("s is the residual standard deviation.")

    def plot(self, *, ax: Any = None, lang: str | None = None) -> "matplotlib.figure.Figure":
        """The standards, the curve, and each reading carried across to it and down."""
        from reta.plots.calibration import calibration_plot

        with language(lang):
            return calibration_plot(
                self._calibrator, self._found, self.level, self._labels, self._equation, ax
            )


def _typed(value: float) -> str:
    return number(value, 10)


def _to_error(least: float, value: float) -> str:
    """To the third significant digit of the smallest standard error."""
    if math.isinf(value) or not 1e-7 < least < math.inf:
        return number(value, 5)
    return fixed(value, max(2 - math.floor(math.log10(least)), 0))


def _readings(calibrator: Calibrator, given: Any) -> Floats:
    """Numbers, or a table or file that has the response's column."""
    if given is None:
        return np.empty(0)
    if not (isinstance(given, str | os.PathLike | Mapping) or hasattr(given, "columns")):
        return _numbers("readings", given)
    model, name = calibrator.model, columns_of(calibrator.y)[0]
    if calibrator.y != Name(name):
        message = _("The response {name} is not a column, so give the readings as numbers.")
        raise DataError(message.format(name=calibrator.y))
    source = source_for_new(model, given, {})
    own = column_for(name, source)
    parts = source.map([own], lambda batch: as_fitted(model.design, name, batch.columns[own]))
    return np.concatenate([numeric(calibrator.y, part) for part in parts])


def _numbers(option: str, given: Any) -> Floats:
    try:
        values = np.atleast_1d(np.array(given, np.float64))
    except (TypeError, ValueError):
        values = np.empty((0, 0))
    if values.ndim > 1:
        message = _("{option} must be a number or a list of numbers, as in [15, 90].")
        raise DataError(message.format(option=option))
    return values


def _positive(option: str, given: Any, count: int) -> Floats:
    values = _numbers(option, given)
    if len(values) not in (1, count) or not (np.isfinite(values) & (values > 0)).all():
        message = _("{option} must be one positive number, or one for each reading.")
        raise DataError(message.format(option=option))
    return np.broadcast_to(values, count)
