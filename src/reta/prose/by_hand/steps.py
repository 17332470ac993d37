"""The least-squares calculation step by step, with the numbers of the data or of its sums."""

import math
from collections.abc import Collection

from reta.document import Block, Paragraph
from reta.estimate import Estimate
from reta.inference.from_sums import EstimateFromSums
from reta.inference.goodness import goodness
from reta.inference.hypotheses.restrictions import restrictions_of
from reta.messages import ModelError, _, ngettext
from reta.prose.by_hand import anova, matrices, significance, variation
from reta.prose.by_hand import line as simple
from reta.prose.by_hand.opening import opening
from reta.prose.by_hand.prediction import new_points, prediction
from reta.prose.by_hand.quantities import Quantities
from reta.prose.by_hand.questions import Questions
from reta.prose.by_hand.sheet import Item, Step, rounding_to, worked

# Each answer, in the order of a worksheet, with the earlier ones whose results it uses.
ANSWERS: dict[str, tuple[str, ...]] = {
    "model": (),
    "line": (),
    "deviations": ("line",),
    "residuals": ("line",),
    "variation": ("line",),
    "correlation": ("line",),
    "errors": ("line", "variation"),
    "tests": ("line", "variation", "errors"),
    "intervals": ("line", "variation", "errors"),
    "anova": ("line", "variation"),
    "t_and_f": ("line", "variation", "errors", "tests", "anova"),
    "prediction": ("line", "variation"),
}
_LARGEST = 1e140  # squares of numbers past this, or below its reciprocal, leave a float's range


def worked_steps(
    fit: Estimate, questions: Questions | None = None, is_logged: bool = False
) -> list[Block]:
    """The whole worksheet, under top-level headings. It reads the rows once."""
    found = answers(fit, questions or Questions(), is_logged=is_logged)
    return [block for blocks in found.values() for block in blocks]


def answers(
    fit: Estimate, questions: Questions, only: Collection[str] = ANSWERS, is_logged: bool = False
) -> dict[str, list[Block]]:
    """The blocks of each of `only`, and of the answers that they rest on, in order.

    Each starts with a top-level heading, and one that does not apply is absent. "remarks", if
    there are any, is about the rounding. `is_logged` takes predictions back from log y.
    """
    wanted = {*only, *(earlier for name in only for earlier in ANSWERS[name])}
    with rounding_to(questions.digits):
        found = _items(fit, questions, is_logged)
        chosen = {name: found[name] for name in ANSWERS if name in wanted and found.get(name)}
        items = [item for own in chosen.values() for item in own]
        remarks, blocks = _remarks(items, questions.digits), iter(worked(items))
    written = {name: [next(blocks) for _item in own] for name, own in chosen.items()}
    return {"remarks": remarks, **written} if remarks else written


def _items(fit: Estimate, questions: Questions, is_logged: bool) -> dict[str, list[Item]]:
    if isinstance(fit, EstimateFromSums):
        figures, lacking = Quantities(fit.line, fit.sums), fit.sums.lacking
    else:
        figures, lacking = Quantities(fit.with_rows()), None
    _require_squares(figures.fit)
    asked = [restrictions_of(fit, [each], questions.alternative) for each in questions.hypotheses]
    points = [] if questions.at is None else new_points(figures.fit, figures.columns, questions.at)
    line, level, side = figures.line, questions.level, questions.default_side
    obstacle = lacking or _obstacle(fit)
    figures.align_sums_of_squares()
    found: dict[str, list[Item]] = {"model": [*opening(figures)], **_coefficients(figures)}
    if not figures.sums:
        found["residuals"] = variation.residuals(figures)
    if not lacking:
        found["variation"] = [*variation.sums_of_squares(figures), *variation.quality(figures)]
    has_syy = figures.sums is None or figures.sums.syy is not None
    if line and line.mean_x and has_syy and figures.total_ss.value:
        found["correlation"] = significance.correlation(figures, line, side, level, not obstacle)
    found["prediction"] = [
        item
        for point in points
        for item in prediction(figures, point, None if obstacle else level, is_logged)
    ]
    if obstacle:
        if asked:
            raise ModelError(obstacle)
        found["line" if lacking else "variation"].append(Paragraph(obstacle))
        return found
    if figures.is_written_out:
        found["errors"] = significance.standard_errors(figures)
        found["tests"] = significance.tests_of_zero(figures, side, level)
        found["intervals"] = significance.intervals(figures, level)
    if asked:
        found["tests"] = significance.tests_asked(figures, asked, level)
    if goodness(fit).df_model:
        found["anova"] = anova.analysis_of_variance(figures, level)
    if line and not asked:
        found["t_and_f"] = anova.t_and_f(figures, line)
    return found


def _coefficients(figures: Quantities) -> dict[str, list[Item]]:
    line = figures.line
    again: list[Item] = []
    if line and figures.sums:
        items = simple.from_given(figures, line, figures.sums)
    elif line and line.mean_x:
        items, again = simple.from_rows(figures, line)
    elif line:
        items = simple.through_origin(figures, line)
    elif len(figures.columns) == 1:
        items = simple.mean_alone(figures)
    elif figures.is_written_out:
        items = matrices.matrix_form(figures)
    else:
        items = matrices.too_large(figures)
    items += [Paragraph(_("So the fitted equation is:")), simple.fitted_equation(figures)]
    return {"line": items, "deviations": again}


def _obstacle(fit: Estimate) -> str | None:
    """Why there can be no test, if so."""
    if not fit.df_residual:
        return _(
            "There are as many coefficients as rows, so nothing is left to estimate the error"
            " with, and the tests cannot be done."
        )
    return None if fit.sigma else _("Every residual is zero, so the tests would divide by zero.")


def _remarks(items: list[Item], digits: int | None) -> list[Block]:
    said = []
    if digits:
        message = ngettext(
            "Results are rounded to {digits} significant digit. A figure keeps more, as in a"
            " calculator's memory, wherever a step needs them.",
            "Results are rounded to {digits} significant digits. A figure keeps more, as in a"
            " calculator's memory, wherever a step needs them.",
            digits,
        )
        said.append(message.format(digits=digits))
    if not all(item.can_be_redone for item in items if isinstance(item, Step)):
        message = _(
            "In some steps the terms cancel almost all their digits, so a calculator will only come"
            " close. The results shown are the model's, which were found with more precision."
        )
        said.append(message)
    return [Paragraph(sentence) for sentence in said]


def _require_squares(fit: Estimate) -> None:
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
