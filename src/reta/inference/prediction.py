"""Fitted values and their intervals, for new rows or for the data's own."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce

import numpy as np
import polars as pl

from reta.data.columns import Batch, Column, Factor, Floats, Ints, logical
from reta.data.names import find_column
from reta.data.source import Source
from reta.design.block import Block
from reta.design.design import Design
from reta.design.observed import Range
from reta.design.sample import blocks_of
from reta.estimate import Estimate
from reta.fit import Fit
from reta.formula.evaluate import Knowledge, evaluate, learn
from reta.formula.syntax import Expr, Name, Number, columns_of
from reta.formula.values import Misuse, as_factor, days
from reta.inference.distributions import t_critical
from reta.inference.robust.sandwich import Sandwich
from reta.inference.robust_fitted import fitted_errors
from reta.inference.times import value_text
from reta.messages import DataError, ModelError, _, listing, warn
from reta.solve.rows import Evaluator, Rows

INTERVALS = ("confidence", "prediction")


@dataclass
class _RowNotes:
    """The rows whose prediction needs a word: the first of each kind, and how many there are."""

    inestimable: list[int] = field(default_factory=list)
    inestimable_count: int = 0
    outside: dict[str, tuple[int, float]] = field(default_factory=dict)
    outside_count: int = 0

    def add(self, other: "_RowNotes") -> None:
        self.inestimable = (self.inestimable + other.inestimable)[:8]
        self.inestimable_count += other.inestimable_count
        self.outside = other.outside | self.outside
        self.outside_count += other.outside_count


@dataclass(frozen=True)
class _BatchPredictor:
    """Predicts for one batch of new rows, in any thread or on another machine."""

    design: Design
    evaluator: Evaluator
    spelled: dict[str, str]  # each column the model needs, as the new data spells it
    ranges: Mapping[str, Range]
    sigma: float
    critical: float | None
    is_prediction: bool
    weights: Expr
    learned: Knowledge  # by the weights
    robust: Callable[[Block], Floats] | None = None  # gives se_fit, in place of sigma

    def __call__(self, batch: Batch) -> tuple[pl.DataFrame, _RowNotes]:
        known = columns_as_fitted(self.design, self.spelled, batch)
        names = ["fit"] if self.critical is None else ["fit", "se_fit"]
        results = {name: np.full(batch.size, np.nan) for name in names}
        flagged = _RowNotes()
        for block in blocks_of(self.design, (), known):
            rows, at = self.evaluator(block), block.rows
            places: slice | Ints
            if isinstance(at, range):
                places = slice(at.start - batch.start, at.stop - batch.start)
            else:
                places = at - batch.start
            results["fit"][places] = rows.predicted()
            if self.critical is not None and self.robust:
                results["se_fit"][places] = self.robust(block)
            elif self.critical is not None:
                results["se_fit"][places] = self.sigma * np.sqrt(rows.unscaled_variance)
            if not (estimable := rows.estimable()).all():
                lost = block.index[~estimable]
                for values in results.values():
                    values[lost - batch.start] = np.nan
                flagged.add(_RowNotes((lost[:8] + 1).tolist(), len(lost)))
        if self.critical is not None:
            weights = self._weights(batch) if self.is_prediction else None
            results = _interval(
                results["fit"], results["se_fit"], self.critical, self.sigma, weights
            )
        flagged.add(self._outside(batch.start, known.columns))
        has_gaps = bool(np.isnan(results.get("upr", results["fit"])).any())
        return pl.DataFrame(results, nan_to_null=has_gaps), flagged

    def _weights(self, batch: Batch) -> Floats | float:
        weights = evaluate(self.weights, batch, self.learned)
        if not isinstance(weights, np.ndarray | float) or np.any(np.less_equal(weights, 0)):
            raise DataError(_("The weights of a prediction interval must be positive numbers."))
        return weights

    def _outside(self, start: int, columns: dict[str, Column]) -> _RowNotes:
        flagged, anywhere = _RowNotes(), None
        for name, (low, high) in self.ranges.items():
            values = np.asarray(columns[name])
            if not len(values) or (values.min() >= low and values.max() <= high):
                continue
            if (beyond := (values < low) | (values > high)).any():
                first = int(np.argmax(beyond))
                flagged.outside[name] = start + first + 1, float(values[first])
                anywhere = beyond if anywhere is None else anywhere | beyond
        flagged.outside_count = 0 if anywhere is None else int(np.count_nonzero(anywhere))
        return flagged


def _interval(
    fit: Floats, se_fit: Floats, critical: float, sigma: float, weights: Floats | float | None
) -> dict[str, Floats]:
    """For the mean, or with `weights` for a new row, whose spread is √(se² + σ²/w)."""
    spread = se_fit
    if weights is not None and sigma:
        spread = np.square(se_fit / sigma)  # in units of σ, so that nothing overflows
        spread += 1 / weights
        np.multiply(np.sqrt(spread, out=spread), sigma, out=spread)
    half = critical * spread
    return {"fit": fit, "lwr": fit - half, "upr": np.add(fit, half, out=half), "se_fit": se_fit}


def as_fitted(design: Design, name: str, new: Column) -> Column:
    """A new column as the kind the model saw: codes may come as numbers, and dates as text."""
    role = design.roles.get(name)
    if role == "logical" and not isinstance(new, Factor):
        return logical(new != 0, np.isnan(new))
    if role is not None:
        return as_factor(new)
    if not isinstance(new, Factor):
        return new
    if new.role == "logical":
        return new.lookup([0.0, 1.0])
    return new.lookup([_as_number(name, level) for level in new.levels])


def columns_as_fitted(design: Design, spelled: Mapping[str, str], batch: Batch) -> Batch:
    """`spelled` has each column that the model needs, as the new data spells it."""
    columns = {name: as_fitted(design, name, batch.columns[own]) for name, own in spelled.items()}
    is_same = all(column is batch.columns.get(name) for name, column in columns.items())
    return batch if is_same else replace(batch, columns=columns)


def _as_number(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        try:
            return days(text)
        except Misuse:
            message = _('{name} was a number in the fit, but the new data has the text "{text}".')
            raise DataError(message.format(name=Name(name), text=text)) from None


def predictions(
    fit: Estimate,
    new: Source,
    interval: str | None = None,
    level: float = 0.95,
    weights: Expr | None = None,
    quiet: bool = False,
    sandwich: Sandwich | None = None,
) -> Iterator[pl.DataFrame]:
    """Frames with a row for each row of `new`, null where a predictor is missing.

    `weights` refers to the columns of `new`. `quiet` leaves out the warnings.
    """
    kind = interval_kind(interval)
    design = fit.design.for_prediction()
    spelled = {name: column_for(name, new) for name in design.columns}
    if kind == "prediction" and weights is None:
        _warn_of_unit_weight(fit.design.request.weights, quiet)
    weights = weights or Number(1.0)
    critical = None
    if kind is not None:  # a model made from sums may not know its degrees of freedom
        critical = t_critical(level, sandwich.df if sandwich else fit.df_residual)
    ranges = {} if quiet or (isinstance(fit, Fit) and new is fit.source) else fit.ranges
    task = _BatchPredictor(
        *(design, fit.evaluator, spelled, ranges, np.nan if kind is None else fit.sigma, critical),
        is_prediction=kind == "prediction",
        weights=weights,
        learned=learn([weights], new),
        robust=partial(fitted_errors, fit, sandwich=sandwich) if sandwich else None,
    )
    columns = [*spelled.values(), *columns_of(weights)]
    flagged = _RowNotes()
    for frame, found in new.map(list(dict.fromkeys(columns)) or new.names[:1], task):
        flagged.add(found)
        yield frame
    if not quiet:
        _warn_of(flagged, fit)


def interval_kind(interval: str | None) -> str | None:
    if interval in (None, "none"):
        return None
    for kind in INTERVALS:
        if interval and kind.startswith(str(interval).lower()):
            return kind
    message = _('interval must be "confidence" or "prediction", not {value!r}.')
    raise ModelError(message.format(value=interval))


def column_for(name: str, new: Source) -> str:
    found = find_column(name, new.names)
    if new.reading is not None and (problem := new.reading.problem(found)):
        raise DataError(problem)
    return found


def _warn_of_unit_weight(fitted: Expr | None, quiet: bool) -> None:
    if fitted is not None and not quiet:
        warn(
            _(
                "The model is weighted, and these prediction intervals are for rows of weight 1."
                " Give weights for any other."
            )
        )


def _warn_of(flagged: _RowNotes, fit: Estimate) -> None:
    if flagged.inestimable:
        message = _(
            "Rows with no prediction, because it would depend on a coefficient that the data could"
            " not determine: {count}. The first are {rows}."
        )
        warn(message.format(count=flagged.inestimable_count, rows=listing(flagged.inestimable)))
    if flagged.outside:
        name, (row, value) = min(flagged.outside.items(), key=operator.itemgetter(1))
        low, high, there = (value_text(fit, Name(name), x, 7) for x in (*fit.ranges[name], value))
        message = _(
            "Row {row} has {name} = {value}, outside the observed range of {low} to {high}. That is"
            " extrapolation, where the model may not hold. Rows outside the range: {count}."
        )
        values = {"name": name, "value": there, "count": flagged.outside_count}
        warn(message.format(row=row, low=low, high=high, **values))


def own_predictions(fit: Fit, interval: str | None, level: float) -> pl.DataFrame:
    """The same for the rows used, each with its own weight."""
    kind, sigma = interval_kind(interval), fit.sigma
    critical = None if kind is None else t_critical(level, fit.df_residual)

    def task(rows: Rows) -> pl.DataFrame:
        if critical is None:
            return pl.DataFrame({"fit": rows.fitted})
        se_fit, weights = sigma * np.sqrt(rows.unscaled_variance), rows.block.weights
        own = None if kind == "confidence" else 1.0 if weights is None else weights
        with np.errstate(divide="ignore"):
            return pl.DataFrame(_interval(rows.fitted, se_fit, critical, sigma, own))

    return stacked(fit.map(task))


def stacked(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """`pl.concat` would do, but its threads hang in a forked process."""
    return reduce(pl.DataFrame.vstack, frames)


def beside(data: Iterator[pl.DataFrame], added: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The same rows of two streams side by side. An added name that is taken gets a dot first."""
    waiting = next(added)
    for frame in data:
        while waiting.height < frame.height:
            waiting = waiting.vstack(next(added))
        for column in waiting.head(frame.height):
            name = column.name
            while name in frame.columns:
                name = "." + name
            frame = frame.with_columns(column.alias(name))
        waiting = waiting.slice(frame.height)
        yield frame
    next(added, None)  # lets it make its closing checks and warnings
