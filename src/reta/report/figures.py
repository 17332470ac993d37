"""The report's figures, each with its description and a line on how to read it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from reta.design.parts import monomial_of
from reta.document import Bullets, Figure, LineFinder, Strong, Sums, Text
from reta.equation.labels import ColumnLabels
from reta.fit import Fit
from reta.formula.syntax import Name, columns_of
from reta.inference.sampling import sample_rows
from reta.messages import _, listing, number
from reta.prose.check.verdict import sentences
from reta.prose.explain.wording import contracted, figure
from reta.report.calls import MethodCall
from reta.report.subject import Subject

if TYPE_CHECKING:
    import matplotlib.figure

_HISTOGRAM_ROWS = 100_000
_HISTOGRAM_INCHES = 2.2  # low enough to share a page with the panels
_FINDER_ROWS = 200
_DATES = ("date", "datetime")
BRIEF_HEIGHT = 0.78


def hidden_figure(
    draw: "Callable[[], matplotlib.figure.Figure]", alt: str, caption: Text, height: float = 1.0
) -> Figure:
    """A figure that pyplot never hears of."""

    def hidden() -> "matplotlib.figure.Figure":
        from reta.plots import offscreen

        with offscreen():
            return draw()

    return Figure(hidden, alt, caption, height)


def _bands(subject: Subject) -> str:
    """A prediction interval rests on one variance, which robust errors do without."""
    options = subject.options
    if options.interval is not None:
        return str(options.interval)
    return "both" if options.is_whole("plot") and not options.errors else "confidence"


def fit_call(subject: Subject) -> MethodCall:
    options, bands = subject.options, _bands(subject)
    asked = {} if bands == "confidence" else {"interval": bands}
    return MethodCall("plot_fit", (), asked | options.levelled | options.errors | options.wording)


def fit_figure(subject: Subject) -> Figure:
    from reta.plots.fits import FitOptions

    formula, labels, level = subject.typed.formula, subject.labels, subject.options.level
    columns = (labels.name(Name(each)) for each in columns_of(*formula.predictors))
    names = {
        "y": labels.name(formula.response),
        "x": listing(columns) or _("the observation number"),
    }
    alt = _("Plot of {y} against {x}, with the data and the fitted model {equation}.")
    said = [_("The data and the fitted model: {y} against {x}.").format(**names)]
    drawn, percent = FitOptions.of(_bands(subject)), number(100 * level, 6)
    if subject.has_residuals and drawn.confidence:
        said.append(_("The confidence interval shows the uncertainty about the fitted mean."))
    if subject.has_residuals and drawn.prediction:
        message = _(
            "About {percent}% of new observations should fall within the prediction interval."
        )
        said.append(message.format(percent=percent))
    words = labels.labels.values()
    alt = contracted(alt.format(equation=subject.kind.equation, **names), words)
    height = 1.0 if subject.options.is_whole("plot") else BRIEF_HEIGHT
    draw = partial(fit_call(subject).on, subject.model)
    return hidden_figure(draw, alt, contracted(" ".join(said), words), height)


def line_finder(fit: Fit, labels: ColumnLabels) -> LineFinder | None:
    """Of a straight line with an intercept."""
    formula, design, solution = fit.formula, fit.design, fit.solution
    (root, along), (_zero, across) = solution.triangle.tolist()
    if not all(1e-100 < abs(size) < 1e100 for size in (across, solution.residual_norm)):
        return None  # the page squares these
    sample, counts = sample_rows(fit, _FINDER_ROWS), solution.counts
    numbers = sample.rows.block.numbers
    x = monomial_of(design.parts[1].monomial, numbers)
    if not np.ptp(x):
        return None
    weight = None if design.request.weights is None else root**2
    term = formula.terms[0]
    return LineFinder(
        x.tolist(),
        sample.y.tolist(),
        " · ".join(map(labels.name, term)),
        labels.name(formula.response),
        float(solution.coef[0]),
        float(solution.coef[1]),
        Sums(counts.used, along / root, across**2, solution.residual_norm**2, weight),
        any(term == (Name(name),) and kind in _DATES for name, kind in fit.times.items()),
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
        message = _("It shows a random sample of {rows} of the {total} observations.")
        said.append(message.format(rows=len(sample), total=sample.total))
    return hidden_figure(draw, said[0], " ".join(said))


def panels_figure(subject: Subject, which: tuple[int, ...]) -> Figure:
    """Either the first two of R's panels or its usual four."""
    fit = subject.residual_fit

    def draw() -> "matplotlib.figure.Figure":
        from reta.plots import residual_panels

        return residual_panels(fit, which, labels=subject.labels)

    y = subject.labels.name(fit.formula.response, with_unit=False)
    if len(which) == 2:
        alt = _(
            "Two plots of the residuals of {y}: against the fitted values, and against normal"
            " quantiles."
        )
        caption = _(
            "Under the model's assumptions, the residuals show no pattern against the fitted values"
            " and follow the line of the Q-Q plot. The numbers mark the most extreme observations."
        )
        return hidden_figure(draw, alt.format(y=y), caption, 0.85)
    alt = _(
        "Four plots of the residuals of {y}: against the fitted values, against normal"
        " quantiles, their size against the fitted values, and against leverage."
    )
    caption = _("The four residual plots. The numbers mark the most extreme observations.")
    return hidden_figure(draw, alt.format(y=y), caption)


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
            "A point far to the right and far from zero pulls the fit towards itself. One beyond"
            " the dashed lines of Cook's distance has great influence."
        ),
    }
    return Bullets([sentences(Strong(f"{name}."), text) for name, text in guide.items()])
