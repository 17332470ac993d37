"""The coefficients' standard errors, tests and intervals, and the correlation with its test."""

import operator
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reta.data.columns import Floats
from reta.document import Heading, Paragraph, fill
from reta.document.maths import Math, hat, name, num, row, sym
from reta.equation.linear import added
from reta.inference.hypotheses.restrictions import Restrictions
from reta.inference.hypotheses.t_test import Alternative, TTest
from reta.messages import _, pgettext
from reta.prose.by_hand import decisions
from reta.prose.by_hand.matrices import dot, paired
from reta.prose.by_hand.quantities import LineSums, Quantities, standard_error
from reta.prose.by_hand.sheet import Item, Quantity, Step, given, root, stated


def standard_errors(figures: Quantities) -> list[Item]:
    errors, sigma, line = figures.errors, figures.sigma, figures.line
    if line:
        steps = [Step(errors[-1], lambda s, xx: s / root(xx), [sigma, line.sxx])]
        if line.mean_x:
            inputs = [sigma, figures.weight, line.mean_x, line.sxx]
            steps.insert(
                0, Step(errors[0], lambda s, n, x, xx: s * root(1 / n + x**2 / xx), inputs)
            )
    elif len(errors) == 1:
        steps = [Step(errors[0], lambda s, n: s / root(n), [sigma, figures.weight])]
    else:
        steps = [
            Step(se, lambda s, c: s * root(c), [sigma, figures.inverse[j][j]])
            for j, se in enumerate(errors)
        ]
    return [Heading(_("The standard errors")), *steps]


def tests_of_zero(figures: Quantities, alternative: Alternative, level: float) -> list[Item]:
    """Each coefficient against zero. An intercept beside other terms keeps both sides."""
    items: list[Item] = [Heading(_("The t tests"))]
    for j, b, se in zip(figures.indices, figures.coefficients, figures.errors, strict=True):
        side = alternative if j or len(figures.columns) == 1 else "two.sided"
        test = TTest(b.value, 0.0, se.value, figures.fit.df_residual, side, level)
        items += [_heading(sym("β")[j]), *decisions.t_test(sym("β")[j], test, _t(test, b, se))]
    return items


def _heading(subject: Math) -> Heading:
    return Heading(fill(_("The test of {subject}"), subject=subject), 2)


def _t(test: TTest, estimate: Quantity, se: Quantity) -> Step:
    t = Quantity(sym("t"), (estimate.value - test.null) / se.value)
    if not test.null:
        return Step(t, operator.truediv, [estimate, se])
    null = given(num(test.null, 15), test.null)
    return Step(t, lambda b, null, se: (b - null) / se, [estimate, null, se])


def tests_asked(figures: Quantities, asked: Sequence[Restrictions], level: float) -> list[Item]:
    items: list[Item] = [Heading(_("The hypothesis tests"))]
    for found in asked:
        work = _single if found.is_single else _joint
        items += work(figures, found.upright(), level)
    return items


def left_side(figures: Quantities, multiples: Floats) -> Math:
    terms = [
        sym("β")[j] if size == 1 else -sym("β")[j] if size == -1 else num(size, 15) @ sym("β")[j]
        for j, size in zip(figures.indices, multiples[figures.columns].tolist(), strict=True)
        if size
    ]
    return added(terms)


def _single(figures: Quantities, found: Restrictions, level: float) -> list[Item]:
    test, multiples = found.t_test(level), found.combination.matrix[0]
    subject, own = left_side(figures, multiples), multiples[figures.columns]
    places = np.flatnonzero(own).tolist()
    items: list[Item] = [_heading(subject)]
    if own[places].tolist() == [1]:
        estimate, se = figures.coefficients[places[0]], figures.errors[places[0]]
        if not figures.is_written_out:
            items += [stated(estimate), stated(se)]
    else:
        estimate = Quantity(hat("θ"), test.estimate)
        se, a = Quantity(standard_error(estimate.symbol), test.se), sym("a", bold=True)
        form = Quantity(quadratic_form(figures, a), (test.se / figures.sigma.value) ** 2)
        sizes = [given(num(own[place], 15), own[place]) for place in places]
        message = _(
            "Call it {theta}, and let {a} be the vector of its multiples of the coefficients."
        )
        items += [
            Paragraph(fill(message, theta=sym("θ"), a=a)),
            Step(estimate, dot, paired(sizes, [figures.coefficients[place] for place in places])),
            stated(form),
            Step(se, lambda s, form: s * root(form), [figures.sigma, form]),
        ]
    return [*items, *decisions.t_test(subject, test, _t(test, estimate, se))]


def quadratic_form(figures: Quantities, vector: Math) -> Math:
    """aᵀ(XᵀX)⁻¹a: the variance of a combination of the coefficients, over σ²."""
    x, transposed = sym("X", bold=True), name("T")
    left = x**transposed @ sym("W", bold=True) if figures.is_weighted else x**transposed
    return vector**transposed @ (left @ x) ** -1 @ vector


def _joint(figures: Quantities, found: Restrictions, level: float) -> list[Item]:
    combination, test = found.combination, found.combination.joint()
    pairs = zip(combination.matrix, np.ravel(combination.offset).tolist(), strict=True)
    equations = [row(left_side(figures, each), "=", num(-value, 15)) for each, value in pairs]
    null = [part for equation in equations for part in ("; ", equation)][1:]
    extra = Quantity(name(pgettext("symbol", "SSHyp")), test.sum_sq)
    f, q = Quantity(sym("F"), test.f), given(sym("q"), test.df)
    message = _(
        "Refitting the model under these {q} restrictions raises the residual sum of squares by:"
    )
    return [
        Heading(_("A joint test"), 2),
        decisions.hypotheses(null, _("at least one of these does not hold")),
        Paragraph(fill(message, q=row(q.symbol, "=", q.shown))),
        stated(extra),
        Step(f, lambda ss, q, s: ss / (q * s**2), [extra, q, figures.sigma]),
        *decisions.f_decision(f, test.df, figures.fit.df_residual, test.p, level),
    ]


def intervals(figures: Quantities, level: float) -> list[Item]:
    critical, lines = decisions.critical_t(figures.fit.df_residual, level)
    items: list[Item] = [Heading(_("The confidence intervals of the coefficients")), *lines]
    message = _("The {level} confidence interval of {subject} is {interval}.")
    for j, b, se in zip(figures.indices, figures.coefficients, figures.errors, strict=True):
        ends = decisions.limits(b, critical, se)
        items += decisions.interval(message, ends, level, subject=sym("β")[j])
    return items


def correlation(
    figures: Quantities, line: LineSums, alternative: Alternative, level: float, is_testable: bool
) -> list[Item]:
    r = figures.known("r", sym("r"), line.sxy.value / line.sxx.value**0.5 / figures.syy.value**0.5)
    step = Step(r, lambda xy, xx, yy: xy / root(xx * yy), [line.sxy, line.sxx, figures.syy])
    share = figures.model_ss.value / figures.total_ss.value
    message = _("The correlation coefficient has the sign of the slope, and its square is {r2}.")
    items: list[Item] = [
        Heading(_("The correlation")),
        Paragraph(fill(message, r2=sym("R") ** 2)),
        stated(r) if r.is_data else step,
        Step(Quantity(sym("R") ** 2, share), lambda r: r**2, [r]),
    ]
    if not is_testable:
        return items
    slope, se = figures.coefficients[1], figures.errors[1]
    test = TTest(slope.value, 0.0, se.value, figures.fit.df_residual, alternative, level)
    of_slope = _t(test, slope, se)
    of_r = replace(
        of_slope, rule=lambda r, n: r * root(n - 2) / root(1 - r**2), inputs=[r, figures.n]
    )
    message = _("The test of the population's correlation, {rho}, has the same t as the slope's.")
    return [
        *items,
        Paragraph(fill(message, rho=sym("ρ"))),
        *decisions.t_test(sym("ρ"), test, of_r if of_r.can_be_redone else of_slope),
    ]
