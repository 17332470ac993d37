"""The lecturer's data, as the pattern that every student's are drawn from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from reta.assignment.columns import ColumnScale
from reta.data.columns import Floats
from reta.design.parts import Numeric
from reta.design.request import request_of
from reta.fit import Fit, fit
from reta.formula.syntax import columns_of
from reta.inference.goodness import goodness
from reta.messages import DataError, ModelError, _, listing, warn
from reta.prose.by_hand.quantities import MOST_COEFFICIENTS

_MOST_ROWS = 5000  # of a longer table, so many are taken at even steps


def fit_of(formula: str, frame: pl.DataFrame) -> Fit:
    return fit(*request_of(formula, frame))


@dataclass(frozen=True)
class OriginalData:
    """The rows that a model used, in the columns that it used, and its fit to them."""

    frame: pl.DataFrame
    fit: Fit

    @classmethod
    def of(cls, typed: Fit) -> "OriginalData":
        _check_formula(typed)
        formula = typed.formula
        frame = _rows_used(typed, columns_of(*formula.predictors, formula.response))
        original = cls(frame, fit_of(formula.spelled(), frame))
        original._check_data()
        return original

    @property
    def response(self) -> str:
        return self.frame.columns[-1]

    @property
    def predictors(self) -> list[str]:
        return self.frame.columns[:-1]

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        """The columns that are quantities, not groups."""
        groups = columns_of(*self.fit.design.factors)
        columns = (c for c in self.frame if c.dtype.is_numeric() and c.name not in groups)
        return {column.name: column.cast(pl.Float64).to_numpy() for column in columns}

    @cached_property
    def scales(self) -> dict[str, ColumnScale]:
        return {name: ColumnScale.of(values) for name, values in self.numbers.items()}

    @cached_property
    def continuous(self) -> dict[str, tuple[Floats, Floats]]:
        """The sorted values and each row's rank, of the predictors that may take new values.

        One whose every value recurs, as doses do, keeps to them. So do columns computed from one
        another.
        """
        tied = {*self.fit.derived, *columns_of(*self.fit.derived.values())}
        found = {}
        for name, values in self.numbers.items():
            if name not in (self.response, *tied) and 1 in np.unique(values, return_counts=True)[1]:
                order = np.argsort(values, kind="stable")
                found[name] = values[order], np.argsort(order).astype(float)
        return found

    @cached_property
    def cells(self) -> list[list[int]]:
        """The rows of each combination of the factors' levels, in the order of the first column."""
        parts = self.fit.map(lambda rows: np.column_stack([rows.block.index, *rows.block.codes]))
        found: dict[tuple[int, ...], list[int]] = {}
        for row, *codes in np.vstack(list(parts)).tolist():
            found.setdefault(tuple(codes), []).append(row)
        first = self.numbers.get(self.predictors[0])
        return [
            rows if first is None else sorted(rows, key=first.tolist().__getitem__)
            for _codes, rows in sorted(found.items())
        ]

    @cached_property
    def modelled(self) -> Floats:
        """The left side of the formula, such as log(y), in each row."""
        return self.fit.gather(lambda rows: rows.block.y)

    @cached_property
    def inverse(self) -> tuple[Floats, Floats]:
        """The left side's values in order, and the response's own value at each."""
        modelled, first = np.unique(self.modelled, return_index=True)
        return modelled, self.numbers[self.response][first]

    def _check_data(self) -> None:
        fit, names = self.fit, self.fit.design.names
        if aliased := [names[column] for column in np.flatnonzero(~fit.solution.kept)]:
            message = _("{names} adds nothing to the other terms. Take it out of the formula.")
            raise ModelError(message.format(names=listing(aliased)))
        if constant := [name for name, values in self.numbers.items() if not np.ptp(values)]:
            message = _("{name} has the same value in every row, so no data can be made like it.")
            raise DataError(message.format(name=constant[0]))
        steps = np.diff(self.inverse[1]) if self.response in self.numbers else np.zeros(0)
        if len(steps) < 2 or steps.min() < 0 < steps.max():
            message = _(
                "For homework the response must be a number with at least three different values,"
                " and a function of it must only rise or only fall, as log(y) does. {name} is not"
                " like that."
            )
            raise DataError(message.format(name=fit.formula.response_name))
        good = goodness(fit)
        if good.r_squared < 1e-6:
            message = _("The original data show no relation at all for the students' to follow.")
            raise DataError(message)
        if good.p_value >= 0.05:
            message = _(
                "The relation is not significant in the original data. In each student's data it"
                " is, with the direction that the original happens to have."
            )
            warn(message)


def _check_formula(fit: Fit) -> None:
    formula, design = fit.formula, fit.design
    response, predictors = columns_of(formula.response), columns_of(*formula.predictors)
    bases = [v for v, k in design.variables.items() if isinstance(k, Numeric) and k.suffixes[1:]]
    if not predictors or len(response) != 1 or response[0] in predictors or formula.offsets:
        message = _(
            "Homework needs one column on the left of the formula, others on its right, and no"
            " offset, as in y ~ x or log(y) ~ x + group."
        )
    elif fit.times:
        message = _(
            "{times} holds dates or times, which cannot be added up by hand. Make a column of"
            " numbers from it, such as days or years, and use that."
        )
    elif bases:
        message = _(
            "Students cannot work out the columns of {basis} by hand. Write the powers out, as in"
            " y ~ x + I(x^2)."
        )
    elif len(design.names) > MOST_COEFFICIENTS:
        message = _(
            "The model has {count} coefficients, and a worked solution holds at most {limit}."
            " Use fewer terms, or fewer levels with subset."
        )
    else:
        return
    values = {"times": listing(fit.times), "basis": listing(bases), "count": len(design.names)}
    raise ModelError(message.format(limit=MOST_COEFFICIENTS, **values))


def _rows_used(fit: Fit, names: tuple[str, ...]) -> pl.DataFrame:
    """Levels become plain text, and so take the order that a student's program gives them."""
    used = np.concatenate(list(fit.map(lambda rows: rows.block.index)))
    if len(used) > _MOST_ROWS:
        used = used[np.arange(_MOST_ROWS) * len(used) // _MOST_ROWS]
    parts, start = [], 0
    for frame in fit.source.frames(names):
        own = used[(used >= start) & (used < start + frame.height)] - start
        parts.append(pl.DataFrame([_plain(frame[name].gather(own)) for name in names]))
        start += frame.height
    return pl.concat(parts, how="vertical_relaxed")


def _plain(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Boolean or column.dtype.is_integer() or column.dtype == pl.Float64:
        return column
    text = column.cast(pl.String)  # 0.1 in single precision stays 0.1
    return text.cast(pl.Float64) if column.dtype.is_numeric() else text
