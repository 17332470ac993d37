"""The least-squares calculation step by step, with the numbers of the rows that were fitted."""

import math

import numpy as np

from reta.document import Block, Paragraph
from reta.fit import Fit
from reta.inference.interpretation.tally import tally
from reta.messages import ModelError, _
from reta.prose.by_hand import line as simple
from reta.prose.by_hand import matrices, significance, variation
from reta.prose.by_hand.figures import Figures
from reta.prose.by_hand.opening import opening
from reta.prose.by_hand.sheet import Item, Step, worked

_LARGEST = 1e140  # squares of numbers past this, or below its reciprocal, leave a float's range


def worked_steps(fit: Fit) -> list[Block]:
    """The whole worksheet, under top-level headings. It reads the rows once."""
    _require_squares(fit)
    columns = np.flatnonzero(fit.solution.kept).tolist()
    is_small = len(columns) <= matrices.MOST_COEFFICIENTS
    figures = Figures(fit, columns, tally(fit, columns if is_small else []))
    items, line, errors = _coefficients(figures)
    items += variation.residuals(figures, line)
    items += variation.sums_of_squares(figures, line)
    items += variation.quality(figures, line)
    if not fit.df_residual:
        message = _(
            "There are as many coefficients as rows, so nothing is left to estimate the error"
            " with, and the tests cannot be done."
        )
        items.append(Paragraph(message))
    elif not fit.sigma:
        items.append(Paragraph(_("Every residual is zero, so the tests would divide by zero.")))
    else:
        items += significance.tests(figures, errors, line)
    if not all(item.can_be_redone for item in items if isinstance(item, Step)):
        message = _(
            "In some steps the terms cancel almost all their digits, so a calculator will only come"
            " close. The results shown are the model's, which were found with more precision."
        )
        items.insert(0, Paragraph(message))
    return [*opening(figures), *worked(items)]


def _coefficients(
    figures: Figures,
) -> tuple[list[Item], simple.Line | None, list[significance.Error]]:
    count = len(figures.columns)
    if count - figures.has_intercept == 1:
        steps = simple.straight_line if figures.has_intercept else simple.through_origin
        items, line = steps(figures)
        return items, line, significance.errors_of_line(figures, line)
    if count == 1:
        return simple.mean_alone(figures), None, significance.error_of_mean(figures)
    if count > matrices.MOST_COEFFICIENTS:
        return matrices.too_large(figures), None, []
    items, diagonal = matrices.matrix_form(figures)
    return items, None, significance.errors_of_matrix(diagonal)


def _require_squares(fit: Fit) -> None:
    solution = fit.solution
    if not solution.rank:
        raise ModelError(_("The model has no coefficient, so there is nothing to calculate."))
    response = math.hypot(*solution.effects.tolist(), solution.residual_norm)
    sizes = [*solution.raw_norms[solution.kept], response or 1.0]
    if min(sizes) < 1 / _LARGEST or max(sizes) > _LARGEST or max(sizes) / min(sizes) > _LARGEST:
        message = _(
            "These numbers are too large or too small to square by hand. Change their units, as in"
            " I(x / 1e100), and fit the model again."
        )
        raise ModelError(message)
