"""From the names that the user typed to the predictors and values that they mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from reta.data.collation import folded
from reta.data.columns import Floats, as_character
from reta.design.parts import Numeric
from reta.estimate import Estimate
from reta.formula.syntax import Name, columns_of
from reta.formula.values import Misuse, date_text, days
from reta.inference.grid import Predictor, ReferenceGrid
from reta.inference.times import is_dated
from reta.messages import ModelError, _, listing, nearest, quoted


@dataclass(frozen=True, eq=False)
class Grouping:
    """A predictor whose values set the means apart, and how each value is written."""

    predictor: Predictor
    values: Floats
    levels: tuple[str, ...]

    @property
    def name(self) -> str:
        return plain_name(self.predictor)


def plain_name(predictor: Predictor) -> str:
    """`dose` for `factor(dose)`."""
    names = columns_of(predictor.expr)
    is_recoded = re.match(r"(as\.factor|factor|ordered|relevel)\(", str(predictor.expr))
    is_column = isinstance(predictor.expr, Name) or (is_recoded and len(names) == 1)
    return names[0] if is_column else str(predictor.expr)


def _key(text: str) -> str:
    return re.sub(r"[\s`]", "", folded(text))


def _matches(grid: ReferenceGrid, name: str) -> list[Predictor]:
    """By the term as written or by its one column: exactly, else whatever the case and accents."""
    spellings = {each: {str(each.expr), plain_name(each)} for each in grid.predictors}
    for variable in grid.fit.formula.predictors:
        for each, own in spellings.items():
            if len(columns_of(variable)) == 1 and columns_of(each.expr) == columns_of(variable):
                own |= {str(variable), *columns_of(variable)}
    exact = [each for each, own in spellings.items() if name in own]
    return exact or [each for each, own in spellings.items() if _key(name) in map(_key, own)]


def find_predictor(grid: ReferenceGrid, name: object) -> Predictor:
    if not isinstance(name, str):
        message = _('Name the predictor in quotes, as in "treatment", not with {value!r}.')
        raise ModelError(message.format(value=name))
    fit, names = grid.fit, [plain_name(each) for each in grid.predictors]
    found = _matches(grid, name) or _matches(grid, re.sub(r"^factor\((.*)\)$", r"\1", name))
    if len(found) == 1:
        return found[0]
    if name in columns_of(fit.formula.response):
        message = _("{name} is the response. Name a predictor of the model: {names}.")
    elif name in fit.column_names and name not in columns_of(*fit.formula.predictors):
        message = _("{name} is not in the model. Add it to the formula, as in {formula} + {term}.")
    elif not names:
        message = _("The model has no predictor. Add one to the formula, as in y ~ treatment.")
    elif nearest(name, names) and not found:
        message = _("The model has no predictor {name}. Did you mean {guess}?")
    else:
        message = _("The model has no predictor {name}. Its predictors are {names}.")
    guess, term = nearest(name, names), quoted(name)
    raise ModelError(
        message.format(name=name, names=listing(names), guess=guess, formula=fit.formula, term=term)
    )


def find_predictors(grid: ReferenceGrid, names: object) -> list[Predictor]:
    """From one name, a list of them, or several in one text, as in "a:b" or "a * b"."""
    if names is None:
        return []
    if isinstance(names, Sequence) and not isinstance(names, str):
        found = [each for name in names for each in find_predictors(grid, name)]
    elif isinstance(names, str) and not (_matches(grid, names) or names in grid.fit.column_names):
        parts = re.split(r"[:*+,](?![^(]*\))", names.lstrip("~ "))
        found = [find_predictor(grid, part.strip()) for part in parts]
    else:
        found = [find_predictor(grid, names)]
    return list(dict.fromkeys(found))


def grid_for_slope(fit: Estimate, name: object) -> ReferenceGrid:
    """A term named whole, such as log(x), is what the slope is of."""
    whole = [
        variable
        for variable, kind in fit.design.variables.items()
        if isinstance(kind, Numeric) and len(kind.monomials) == 1
        if not (isinstance(variable, Name) or fit.design.is_shared(variable))
        if _key(str(variable)) == _key(str(name))
    ]
    return ReferenceGrid(fit, whole)


def grouping_of(grid: ReferenceGrid, predictor: Predictor, given: Floats | None) -> Grouping:
    """A factor's levels, or the values `given` for it or for a number."""
    if predictor.levels:
        codes = grid.usual(predictor) if given is None else given
        return Grouping(predictor, codes, tuple(predictor.levels[int(code)] for code in codes))
    values = grid.coded_values(predictor) if given is None else given
    if values is None:
        message = _(
            "{name} is a number in this model, so it has no levels to compare. If its values name"
            " treatments or groups, write factor({term}) in the formula. If it is a measurement,"
            " choose its values with at, or ask for its slope with slopes."
        )
        raise ModelError(message.format(name=plain_name(predictor), term=predictor.expr))
    is_day = is_dated(grid.fit, predictor.expr) and np.abs(values).max() < 7e5
    written = date_text if is_day else as_character
    return Grouping(predictor, values, tuple(map(written, values.tolist())))


def find_level(levels: Sequence[str], given: object, name: str) -> int:
    """The place of a level, which may be given as the number or truth value that it stands for."""
    text = as_character(given) if isinstance(given, float) else str(given)
    if text in levels:
        return levels.index(text)
    key = _key(text).replace(",", ".")
    alike = [place for place, level in enumerate(levels) if _key(level).replace(",", ".") == key]
    if len(alike) != 1:
        message = _('{name} has no level "{level}". Its levels are {levels}.')
        raise ModelError(message.format(name=name, level=text, levels=listing(levels, 20)))
    return alike[0]


def values_at(grid: ReferenceGrid, at: object) -> dict[Predictor, Floats]:
    """The argument `at`: for each predictor named, a value or several."""
    if not isinstance(at, Mapping | None):
        raise ModelError(_('at must give values by name, as in at={"x": 10}.'))
    found = {}
    for name, given in (at or {}).items():
        predictor = find_predictor(grid, name)
        values = [_value(predictor, each) for each in np.ravel(np.array(given, object)).tolist()]
        if not values:
            raise ModelError(_("at gives no value for {name}.").format(name=name))
        found[predictor] = np.array(list(dict.fromkeys(values)), np.float64)
    return found


def _value(predictor: Predictor, given: Any) -> float:
    if predictor.levels:
        return find_level(predictor.levels, given, plain_name(predictor))
    try:
        is_day = isinstance(given, date) or re.fullmatch(r"\d{4}-\d\d-\d\d", str(given))
        value = days(str(given)) if is_day else float(re.sub(r",(?!\d{3}$)", ".", str(given)))
    except (TypeError, ValueError, Misuse):
        value = np.nan
    if not np.isfinite(value):
        message = _("{name} is a number, so at must give it a number, such as 2.5, not {value!r}.")
        raise ModelError(message.format(name=plain_name(predictor), value=given))
    return value
