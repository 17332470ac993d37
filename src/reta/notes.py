"""What a person should know about a fit: how the data was read, and what is undefined and why."""

from pathlib import PurePath

import numpy as np
import polars as pl

from reta.data.source import Source
from reta.fit import Fit
from reta.formula.syntax import Name, Text
from reta.messages import _, listing, warn


def call_of(fit: Fit) -> str:
    """The call that R would print."""
    request, reading = fit.design.request, fit.source.reading
    arguments = {
        "formula": request.formula,
        "data": reading and Text(PurePath(reading.name).name),
        "subset": request.subset,
        "weights": request.weights,
    }
    shown = (
        f"{key} = {'...' if value == Name(f'({key})') else value}"
        for key, value in arguments.items()
        if value is not None
    )
    return f"lm({', '.join(shown)})"


def announce_file(source: Source, data: object) -> None:
    """Warn of what the reader left out, unless `data` was already read, and so already did."""
    if source.reading is not None and not isinstance(data, pl.DataFrame | Source):
        for note in source.reading.notes():
            warn(note)


def reading_notes(fit: Fit) -> list[str]:
    if (reading := fit.source.reading) is None:
        return []
    return [note for name in fit.design.columns for note in reading.column_notes(name)]


def fit_notes(fit: Fit) -> list[str]:
    solution, formula, notes = fit.solution, fit.formula, []
    if formula.repeats_response:
        message = _("{name} is the response, so it was left out of the predictors.")
        notes.append(message.format(name=formula.response))
    if solution.rank < len(solution.kept):
        notes += _aliasing(fit)
    if not fit.df_residual:
        message = _(
            "The model has as many coefficients as rows ({count}), so it passes through every"
            " point. Nothing is left to estimate the error, and standard errors and tests are"
            " undefined. Use more rows or fewer terms."
        )
        notes.append(message.format(count=fit.nobs))
    elif not solution.residual_norm and formula.intercept and not solution.effects[1:].any():
        message = _("{name} is the same in every row, so R² and the tests are undefined.")
        notes.append(message.format(name=formula.response))
    elif not solution.residual_norm:
        message = _(
            "The fit is perfect: every residual is zero, so the standard errors are zero and the t"
            " tests are undefined. Check whether {name} was computed from the predictors."
        )
        notes.append(message.format(name=formula.response))
    return notes


def _aliasing(fit: Fit) -> list[str]:
    solution, names = fit.solution, np.array(fit.design.names, object)
    empty = solution.raw_norms == 0
    constant = empty.copy()
    if fit.formula.intercept:
        constant |= solution.is_multiple_of_first
    plain = np.zeros_like(empty)
    plain[[part.columns[0] for part in fit.design.parts if not part.codings]] = True
    constant &= ~solution.kept & (plain | ~empty)
    notes = []
    if constant.any():
        message = _(
            "A predictor that is the same in every row used has no slope to estimate, so its"
            " coefficient is NA: {names}."
        )
        notes.append(message.format(names=listing(names[constant])))
    if (cells := empty & ~plain).any():
        message = _(
            "No row has these combinations of levels, so their coefficients are NA: {names}."
        )
        notes.append(message.format(names=listing(names[cells])))
    if (others := ~solution.kept & ~constant & ~empty).any():
        message = _(
            "A column that is a combination of earlier ones adds nothing to them, so its"
            " coefficient is NA: {names}."
        )
        notes.append(message.format(names=listing(names[others])))
    return notes
