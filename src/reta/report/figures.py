"""The report's figures, each with its description and a line on how to read it."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from reta.document import Bullets, Figure, LineFinder, Strong, Sums, Text
from reta.document.maths.text import linear
from reta.equation.linear import column_maths, variable_maths
from reta.fit import Fit
from reta.formula.syntax import columns_of
from reta.inference.sampling import sample_rows
from reta.messages import _, listing
from reta.prose.check.verdict import sentences
from reta.prose.explain.wording import figure
from reta.report.subject import Subject

if TYPE_CHECKING:
    import matplotlib.figure

_HISTOGRAM_ROWS = 100_000
_HISTOGRAM_INCHES = 2.2  # low enough to share a page with the panels
_FINDER_ROWS = 200


def _figure(draw: "Callable[[], matplotlib.figure.Figure]", alt: str, caption: Text) -> Figure:
    def hidden() -> "matplotlib.figure.Figure":
        from reta.plots import offscreen

        with offscreen():
            return draw()

    return Figure(hidden, alt, caption)


def fit_figure(subject: Subject) -> Figure:
    fit, equation = subject.typed, subject.kind.equation

    def draw() -> "matplotlib.figure.Figure":
        from reta.plots.fits import FitOptions

        return subject.kind.plot_fit(FitOptions.of("both", 0.95, False, False, None, None))

    names = {
        "y": fit.formula.response_name,
        "x": listing(columns_of(*fit.formula.predictors)) or _("the row number"),
    }
    alt = _("Plot of {y} against {x}, with the data and the fitted model {equation}.")
    said = [_("The data and the fitted model: {y} against {x}.").format(**names)]
    if subject.has_residuals:
        said.append(
            _(
                "The shaded band is the uncertainty about the model itself. About 95% of new"
                " observations should fall within the prediction interval."
            )
        )
    return _figure(draw, alt.format(equation=equation, **names), " ".join(said))


def line_finder(fit: Fit) -> LineFinder | None:
    """Of a straight line with an intercept."""
    formula, design, solution = fit.formula, fit.design, fit.solution
    (root, along), (_zero, across) = solution.triangle.tolist()
    if not all(1e-100 < abs(size) < 1e100 for size in (across, solution.residual_norm)):
        return None  # the page squares these
    sample, counts = sample_rows(fit, _FINDER_ROWS), solution.counts
    numbers = sample.rows.block.numbers
    x = np.asarray(math.prod(numbers[base] for base in design.parts[1].monomial))
    if not np.ptp(x):
        return None
    weight = None if design.request.weights is None else root**2
    return LineFinder(
        x.tolist(),
        sample.y.tolist(),
        linear(column_maths(design, 1)),
        linear(variable_maths(formula.response)),
        float(solution.coef[0]),
        float(solution.coef[1]),
        Sums(counts.used, along / root, across**2, solution.residual_norm**2, weight),
    )


def histogram_label(fit: Fit) -> str:
    return _("Residuals") if fit.design.request.weights is None else _("Weighted residuals")


def histogram_figure(fit: Fit) -> Figure:
    sample, label = sample_rows(fit, _HISTOGRAM_ROWS), histogram_label(fit)
    residuals = sample.weighted_residuals

    def draw() -> "matplotlib.figure.Figure":
        from reta.plots import histogram
        from reta.plots.display import figure_of

        return figure_of(histogram(residuals, None, label, None, None, None, _HISTOGRAM_INCHES))

    low, middle, high = (figure(value) for value in np.quantile(residuals, [0, 0.5, 1]))
    alt = _("Histogram of the residuals, which run from {low} to {high} with a median of {middle}.")
    said = [alt.format(low=low, middle=middle, high=high)]
    if not sample.is_whole:
        message = _("It shows a random sample of {rows} of the {total} rows.")
        said.append(message.format(rows=len(sample), total=sample.total))
    return _figure(draw, said[0], " ".join(said))


def panels_figure(fit: Fit) -> Figure:
    def draw() -> "matplotlib.figure.Figure":
        from reta.plots import residual_panels

        return residual_panels(fit, (1, 2, 3, 5), None, None, None)

    alt = _(
        "Four plots of the residuals of {y}: against the fitted values, against normal"
        " quantiles, their size against the fitted values, and against leverage."
    )
    caption = _("The four residual plots. The numbers mark the most extreme rows.")
    return _figure(draw, alt.format(y=fit.formula.response_name), caption)


def reading_guide() -> Bullets:
    guide = {
        _("Histogram"): _(
            "Normal errors give one hump, centred on zero and close to the curve. A long tail or a"
            " second hump speaks against them."
        ),
        _("Residuals vs fitted"): _(
            "The points should scatter about zero with no pattern. A bend means that the model has"
            " the wrong shape."
        ),
        _("Normal Q-Q"): _(
            "Normal errors follow the straight line. Points that leave it at the ends show skew or"
            " heavy tails."
        ),
        _("Scale-location"): _(
            "A level line means equal variance. If it rises, the errors grow with the fitted value."
        ),
        _("Residuals vs leverage"): _(
            "A row far to the right and far from zero pulls the fit towards itself. Look into any"
            " that lies beyond the dashed lines of Cook's distance."
        ),
    }
    return Bullets([sentences(Strong(f"{name}."), text) for name, text in guide.items()])
