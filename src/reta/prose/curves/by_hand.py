"""A curve worked step by step: the line's worksheet, and the way there and back."""

from reta.document import Block, Equation, Heading, Paragraph, Table, fill
from reta.document.maths import Math, bar, hat, name, parens, sym, total
from reta.equation.curves import b0_maths, can_hold, equation, exponent_digits, shape
from reta.equation.linear import factor_maths, variable_maths
from reta.inference.curves.curve import CurveFit
from reta.inference.curves.growth import Growth
from reta.messages import ModelError, _, number, pgettext
from reta.prose.by_hand import steps as of_line
from reta.prose.by_hand.prediction import exponential
from reta.prose.by_hand.questions import Questions
from reta.prose.by_hand.sheet import Item, Quantity, Step, given, root, rounding_to, stated, worked

B0, B1, LOG = sym("b")[0], sym("b")[1], name("log")


def worked_steps(curve: CurveFit, questions: Questions | None = None) -> list[Block]:
    """The whole worksheet, under top-level headings. Its tests are those of the straight line."""
    fit, questions = curve.linear.with_rows(), questions or Questions()
    if curve.method == "ols":
        return of_line.worked_steps(fit, questions)
    with rounding_to(questions.digits):
        if not isinstance(curve.growth, Growth):
            steps = of_line.worked_steps(fit, questions, is_logged=True)
            return [*_straightening(curve), *steps, *worked([*_back(curve), *_on_y(curve)])]
        if questions.hypotheses or questions.alternative or questions.at is not None:
            message = _(
                'A curve fitted with "nls" has no test or interval that can be worked by hand. Use'
                " summary(), confint() and predict()."
            )
            raise ModelError(message)
        return worked([*_search(curve, curve.growth), *_on_y(curve)])


def _form(curve: CurveFit) -> Equation:
    return Equation([variable_maths(curve.y), shape(curve, B0, B1, factor_maths(curve.x))])


def _straightening(curve: CurveFit) -> list[Block]:
    x = LOG(variable_maths(curve.x)) if curve.form == "power" else factor_maths(curve.x)
    message = _("So the steps below fit a line whose intercept is {intercept} and slope {slope}.")
    return [
        Heading(_("Straightening the curve")),
        _form(curve),
        Paragraph(_("The natural logarithm of both sides turns this curve into a straight line:")),
        Equation([LOG(variable_maths(curve.y)), LOG(B0) + B1 * x]),
        Paragraph(fill(message, intercept=LOG(B0), slope=B1)),
    ]


def _back(curve: CurveFit) -> list[Item]:
    b0, b1 = curve.parameters.tolist()
    intercept = Quantity(hat("β")[0], curve.log_b0)
    first: Item = Equation([B0, sym("e") ** intercept.symbol, b0_maths(curve, 6)])
    if can_hold(b0):
        first = Step(Quantity(B0, b0), exponential, [intercept])
    return [
        Heading(_("Back to the curve")),
        Paragraph(_("The exponential undoes the logarithm in the intercept. The slope is kept.")),
        first,
        stated(Quantity(B1, b1), hat("β")[1]),
        Equation([equation(curve)]),
    ]


def _weighted(curve: CurveFit, term: Math) -> Math:
    return total(term if curve.linear.design.request.weights is None else sym("w") * term)


def _search(curve: CurveFit, growth: Growth) -> list[Item]:
    y, x = variable_maths(curve.y), factor_maths(curve.x)
    f = x**B1 if growth.is_power else sym("e") ** (B1 * x)
    rss = name(pgettext("symbol", "SSRes"))
    items: list[Item] = [
        Heading(_("Searching for the curve")),
        _form(curve),
        Paragraph(_("Least squares makes this sum as small as it can be:")),
        Equation([rss, _weighted(curve, parens(y - B0 * f) ** 2)]),
        Paragraph(fill(_("For any {b1}, the best {b0} has a formula:"), b0=B0, b1=B1)),
        Equation(
            [
                B0,
                _weighted(curve, parens(factor_maths(curve.y) * f))
                / _weighted(curve, parens(f) ** 2),
            ]
        ),
        Paragraph(fill(_("No formula gives {b1}, so it is found by trial."), b1=B1)),
    ]
    b1, se = float(curve.parameters[1]), float(curve.estimates.se[1])
    tried = [each for k in (-2, -1, 0, 1, 2) if (each := b1 + k * se) * growth.span > growth.least]
    found = [growth.best_b0(each) for each in tried]
    # A closer fit than this leaves the differences between the sums to rounding.
    if (
        curve.sigma > 1e-5 * curve.total_norm
        and _can_square(curve)
        and all(can_hold(b0) for b0, _added in found)
    ):
        digits = exponent_digits(curve) + 2
        rows = [
            [number(rate, digits), number(b0, 6), number(curve.residual_norm**2 + added, 6)]
            for rate, (b0, added) in zip(tried, found, strict=True)
        ]
        note = _("The sum grows on both sides of the estimate. The steps are one standard error.")
        items.append(Table([B1, B0, rss], rows, "rrr", note=note))
    return [*items, Equation([equation(curve)])]


def _can_square(curve: CurveFit) -> bool:
    return curve.total_norm > 1e-140 and max(curve.total_norm, curve.residual_norm) < 1e140


def _on_y(curve: CurveFit) -> list[Item]:
    if not _can_square(curve):
        return []
    y = variable_maths(curve.y)
    left = Quantity(name(pgettext("symbol", "SSRes")), curve.residual_norm**2)
    whole = Quantity(name(pgettext("symbol", "SSTot")), curve.total_norm**2)
    items: list[Item] = [
        Heading(fill(_("The fit on the scale of {y}"), y=y)),
        stated(left, _weighted(curve, parens(y - hat(y)) ** 2)),
        stated(whole, _weighted(curve, parens(y - bar(y)) ** 2)),
        Step(Quantity(sym("R") ** 2, curve.r_squared), lambda a, b: 1 - a / b, [left, whole]),
    ]
    if curve.linear.df_residual:
        n = given(sym("n"), curve.linear.nobs)
        sigma = Quantity(hat("σ"), curve.sigma)
        items.append(Step(sigma, lambda a, n: root(a / (n - 2)), [left, n]))
    return items
