"""The quadratic that a model makes of a numeric dose, however its formula writes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reta.data.columns import Floats
from reta.fit import Fit
from reta.formula.syntax import columns_of
from reta.inference.doses.curve import DoseCurve, powers
from reta.inference.doses.study import DoseStudy, Group
from reta.inference.grid import Predictor
from reta.inference.times import is_dated
from reta.messages import ModelError, _
from reta.solve.rows import Rows

_PLACES = np.array([0, 0.5, 1, 0.07, 0.31, 0.83])  # three fix a quadratic, and the rest check it
_ROUNDING = 1e-4  # of a mean's own standard error
MOST_ROWS = 200_000  # of which the doses are listed


@dataclass(frozen=True, eq=False)
class GroupCurve:
    """One group's polynomial, with its adjusted `means` at the `doses` tried, if they are known."""

    group: Group
    curve: DoseCurve
    doses: Floats
    means: Floats
    is_dated: bool = False

    @property
    def tried(self) -> tuple[float, float]:
        """The group's own least and greatest dose, or else those of all the groups."""
        if len(self.doses):
            return float(self.doses.min()), float(self.doses.max())
        return self.curve.low, self.curve.high


def quadratics(study: DoseStudy) -> list[GroupCurve]:
    name, term = study.name, study.dose.expr
    if study.dose.levels:
        raise _is_a_factor(study)
    low, high = study.ends
    curves = [_quadratic(study, group, low, high) for group in study.groups] if low < high else []
    if not any(curve.terms.estimable.all() for curve in curves):
        message = _(
            "A quadratic in {name} cannot be estimated. It needs three doses or more, and"
            " observations in every combination of the factors that interact."
        )
        raise ModelError(message.format(name=name))
    if not any(_bends(curve) for curve in curves):
        message = _(
            "The model is a straight line in {name}, so it has no maximum or minimum. Write"
            " {term} + I({term}^2) in the formula."
        )
        raise ModelError(message.format(name=name, term=term))
    rows = _rows(study)
    return [_with_means(study, *each, rows) for each in zip(study.groups, curves, strict=True)]


def _is_a_factor(study: DoseStudy) -> ModelError:
    message = _(
        "{name} is a factor in this model, and an optimum needs a quadratic in a number. If its"
        ' levels are doses, write {name} + I({name}^2) in its place, or use trend("{name}",'
        " degree=2).optimum()."
    )
    return ModelError(message.format(name=study.name))


def _quadratic(study: DoseStudy, group: Group, low: float, high: float) -> DoseCurve:
    doses = low * (1 - _PLACES) + high * _PLACES
    means, basis = study.at(doses, group), powers(doses, low, high, 2)
    weights = np.pad(np.linalg.inv(basis[:3]), [(0, 0), (0, len(doses) - 3)])
    missed = means.combined(np.eye(len(doses)) - basis @ weights)
    is_near = np.abs(missed.directions).max() <= _ROUNDING * np.abs(means.directions).max()
    if not (is_near and np.abs(missed.offset).max() <= 1e-9 * np.abs(means.offset).max()):
        message = _(
            "The model is not a quadratic in {name}, and only a quadratic's optimum is found. Write"
            " {term} + I({term}^2) in place of every term in {name}."
        )
        raise ModelError(message.format(name=study.name, term=study.dose.expr))
    return DoseCurve(means.combined(weights), low, high)


def _bends(curve: DoseCurve) -> bool:
    sizes = np.abs(curve.terms.directions).max(1)
    return bool(sizes[2] > _ROUNDING * sizes[1])


def _rows(study: DoseStudy) -> Floats:
    """A column for each row: its residual, its weight, its dose and its levels of `by`."""
    predictors, fit = [study.dose, *(each.predictor for each in study.by)], study.fit
    if not isinstance(fit, Fit) or fit.nobs > MOST_ROWS:
        return np.empty((len(predictors) + 2, 0))
    also = columns_of(*(each.expr for each in predictors))
    rows = np.hstack([*fit.map(partial(_piece, predictors), also)])
    return rows[:, rows[1] > 0]


def _piece(predictors: Sequence[Predictor], rows: Rows) -> Floats:
    block = rows.block
    weights = np.ones(len(block)) if block.weights is None else block.weights
    return np.array([rows.residuals, weights, *(each.of(block) for each in predictors)])


def _with_means(study: DoseStudy, group: Group, curve: DoseCurve, rows: Floats) -> GroupCurve:
    """A dose's adjusted mean is the curve there, plus the mean residual."""
    levels = np.array([each.values[place] for each, place in zip(study.by, group, strict=True)])
    residuals, weights, doses = rows[:3, (levels == rows[3:].T).all(1)]
    doses, places = np.unique(doses, return_inverse=True)
    missed = np.bincount(places, weights * residuals) / np.bincount(places, weights)
    fitted = powers(doses, curve.low, curve.high, 2) @ curve.terms.value
    return GroupCurve(group, curve, doses, fitted + missed, is_dated(study.fit, study.dose.expr))
