"""What a person should know about a fit: how the data was read, and what is undefined and why."""

from functools import partial

import numpy as np
import polars as pl

from reta.data.source import Source
from reta.data.totals import total_notes
from reta.estimate import Estimate
from reta.fit import Fit
from reta.formula.syntax import Name, Text
from reta.inference.diagnostics.codes import coded_predictors
from reta.messages import _, listing, warn
from reta.messages.language import LANGUAGES, current_language, language


def call_of(fit: Estimate) -> str:
    """The call that R would print."""
    request = fit.design.request
    arguments = {
        "formula": request.formula,
        "data": None if fit.file is None else Text(fit.file),
        "subset": request.subset,
        "weights": request.weights,
    }
    shown = (
        f"{key} = {'...' if value == Name(f'({key})') else value}"
        for key, value in arguments.items()
        if value is not None
    )
    return f"lm({', '.join(shown)})"


def file_notes(fit: Estimate) -> list[str]:
    """What the reader left out of the file, or decided about it as a whole."""
    reading = fit.source.reading if isinstance(fit, Fit) else None
    return [] if reading is None else reading.notes()


def announce_file(source: Source, data: object) -> None:
    """Warn of what the reader left out, unless `data` was already read, and so already did."""
    if source.reading is not None and not was_read(data):
        for note in source.reading.notes():
            warn(note)


def was_read(data: object) -> bool:
    return data is None or isinstance(data, pl.DataFrame | Source)


def data_notes(fit: Estimate, takes_factors: bool = True) -> list[str]:
    """What was noticed in the file and in the rows. It is worded once, while they are at hand."""
    if isinstance(fit, Fit) and not fit.data_notes:
        said: dict[str, list[str]] = {lang: [] for lang in LANGUAGES}
        for lang in LANGUAGES:
            with language(lang):
                said[lang] = _noticed(fit, takes_factors)
            if not said[lang]:  # nothing to say in one language is nothing in all
                break
        fit.data_notes = said
    return list(fit.data_notes.get(current_language(), ())) if any(fit.data_notes.values()) else []


def _is_fitted(fit: Fit, row: int) -> bool:
    return any(fit.map(lambda rows: row - 1 in rows.block.index))


def _noticed(fit: Fit, takes_factors: bool) -> list[str]:
    found = file_notes(fit)
    if (reading := fit.source.reading) is not None:
        found += [note for name in fit.design.columns for note in reading.column_notes(name)]
    found += total_notes(fit.source, fit.design.columns, partial(_is_fitted, fit))
    for name in coded_predictors(fit) if takes_factors else ():
        message = _(
            "{name} looks like codes for groups, but was fitted as a quantity, with one slope. If"
            " its numbers are only labels, write factor({name}) in the formula."
        )
        found.append(message.format(name=name))
    return found


def without_rows(fit: Estimate, takes_factors: bool = True) -> Estimate:
    data_notes(fit, takes_factors)
    parts = fit.design, fit.solution, fit.observed, fit.times, fit.file, fit.spelling
    return Estimate(*parts, fit.data_notes, fit.derived)


def fit_notes(fit: Estimate) -> list[str]:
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


def _aliasing(fit: Estimate) -> list[str]:
    solution, names = fit.solution, np.array(fit.design.names, object)
    if fit.formula.absorbed:
        message = _(
            "A column that is constant within the absorbed factors, or a combination of them and of"
            " earlier columns, adds nothing, so its coefficient is NA: {names}."
        )
        return [message.format(names=listing(names[~solution.kept]))]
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
