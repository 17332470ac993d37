"""What every worked test and interval says: hypotheses, critical value, decision and limits."""

from dataclasses import replace

from reta.document import Bullets, Equation, Paragraph, Text, fill
from reta.document.maths import Math, name, num, parens, row, sym
from reta.equation.linear import p_maths
from reta.inference.hypotheses.t_test import SIGNS, TTest
from reta.messages import _, ngettext, number, pgettext
from reta.prose.by_hand.sheet import Item, Quantity, Step, stated, told_apart

H0, H1 = sym("H")[0], sym("H")[1]


def percent(share: float) -> str:
    return f"{number(100 * share, 10)}%"


def subscript(*parts: float) -> Math:
    """A tail area and degrees of freedom, parted by semicolons, which suit either decimal mark."""
    return row(*[each for part in parts for each in (";", num(part, 10))][1:])


def hypotheses(null: Text, alternative: Text) -> Bullets:
    return Bullets([[H0, ": ", null], [H1, ": ", alternative]])


def decision(statistic: Quantity, critical: Quantity, rejects: bool, level: float) -> Item:
    told_apart(statistic, critical)
    if rejects:
        message = _("Decision: since {comparison}, {null} is rejected at the {alpha} level.")
    else:
        message = _(
            "Decision: since {comparison}, {null} is not rejected at the {alpha} level. That does"
            " not show it to be true."
        )

    def sentence() -> Paragraph:
        sign = ">" if statistic.value > critical.value else "<"
        comparison = row(statistic.symbol, "=", statistic.shown, sign, critical.shown)
        return Paragraph(fill(message, comparison=comparison, null=H0, alpha=percent(1 - level)))

    return sentence


def t_test(subject: Math, test: TTest, *steps: Step) -> list[Item]:
    """The whole test of `subject`. The last of `steps` gives its statistic."""
    null, t = num(test.null, 15), steps[-1].result
    critical = Quantity(sym("t")[subscript(test.tail, test.df)], test.critical)
    if test.alternative == "two.sided":
        t = replace(t, symbol=parens(t.symbol, pair="||"), value=abs(t.value))
        message = ngettext(
            "The test is two-sided, so the critical value leaves {area} in each tail of Student's t"
            " with {df} degree of freedom:",
            "The test is two-sided, so the critical value leaves {area} in each tail of Student's t"
            " with {df} degrees of freedom:",
            test.df,
        )
    elif test.alternative == "greater":
        message = ngettext(
            "The test is one-sided, so the critical value leaves {area} in the right tail of"
            " Student's t with {df} degree of freedom:",
            "The test is one-sided, so the critical value leaves {area} in the right tail of"
            " Student's t with {df} degrees of freedom:",
            test.df,
        )
    else:
        critical = Quantity(-critical.symbol, -critical.value)
        message = ngettext(
            "The test is one-sided, so the critical value leaves {area} in the left tail of"
            " Student's t with {df} degree of freedom:",
            "The test is one-sided, so the critical value leaves {area} in the left tail of"
            " Student's t with {df} degrees of freedom:",
            test.df,
        )
    rejects = (t.value > critical.value) != (test.alternative == "less")
    decided = decision(t, critical, rejects, test.level)
    steps[-1].result.least = t.least
    return [
        hypotheses(row(subject, "=", null), row(subject, SIGNS[test.alternative], null)),
        *steps,
        Paragraph(message.format(area=percent(test.tail), df=test.df)),
        stated(critical),
        Equation([p_maths(test.p)]),
        decided,
    ]


def f_decision(f: Quantity, df: int, df_residual: int, p: float, level: float) -> list[Item]:
    from scipy.special import fdtri

    symbol = sym("F")[subscript(1 - level, df, df_residual)]
    critical = Quantity(symbol, float(fdtri(df, df_residual, level)))
    message = _(
        "The critical value leaves {area} in the right tail of the F distribution with {df} and"
        " {df_residual} degrees of freedom:"
    )
    return [
        Paragraph(message.format(area=percent(1 - level), df=df, df_residual=df_residual)),
        stated(critical),
        Equation([p_maths(p)]),
        decision(f, critical, f.value > critical.value, level),
    ]


def critical_t(df: int, level: float) -> tuple[Quantity, list[Item]]:
    """The multiplier of a two-sided interval, and the lines that state it."""
    test = TTest(0, 0, 1, df, "two.sided", level)
    critical = Quantity(sym("t")[subscript(test.tail, df)], test.critical)
    message = ngettext(
        "For {level} confidence, t leaves {area} in each tail, with {df} degree of freedom:",
        "For {level} confidence, t leaves {area} in each tail, with {df} degrees of freedom:",
        df,
    )
    sentence = message.format(level=percent(level), area=percent(test.tail), df=df)
    return critical, [Paragraph(sentence), stated(critical)]


def limits(centre: Quantity, critical: Quantity, se: Quantity) -> tuple[Step, Step]:
    margin, inputs = critical.value * se.value, [centre, critical, se]
    lower = Quantity(name(pgettext("symbol", "Lower")), centre.value - margin)
    upper = Quantity(name(pgettext("symbol", "Upper")), centre.value + margin)
    told_apart(lower, upper, 2)
    return (
        Step(lower, lambda b, t, se: b - t * se, inputs),
        Step(upper, lambda b, t, se: b + t * se, inputs),
    )


def interval(message: str, ends: tuple[Step, Step], level: float, **names: Text) -> list[Item]:
    """The two `ends`, and `message` with its {interval} and {level}."""

    def sentence() -> Paragraph:
        both = parens(ends[0].result.shown, ";", ends[1].result.shown, pair="[]")
        return Paragraph(fill(message, interval=both, level=percent(level), **names))

    return [*ends, sentence]
