"""Verdicts on the distribution of the errors: equal variance and normality."""

from reta.document import Text, fill
from reta.fit import Fit
from reta.inference.diagnostics.diagnosis import Diagnosis
from reta.inference.diagnostics.homogeneity import Homogeneity
from reta.inference.diagnostics.normality import Look
from reta.inference.diagnostics.outcome import ALARM, USUAL, graded
from reta.inference.diagnostics.spread import SpreadTrend
from reta.messages import _, listing, number
from reta.prose.check.verdict import (
    FEWEST_DF,
    Verdict,
    advised,
    cured,
    doubt,
    excused,
    named,
    p_is,
    percent,
    robust_errors,
    sentences,
    slight,
    too_few,
)

_MANY_DF = 100  # past this, estimates are near normal whatever the errors are
_LARGE_SHARE = 0.02  # of the variation in the squared residuals


def variance(fit: Fit, found: Diagnosis) -> Verdict | None:
    title, spread = _("Equal variance"), found.assessment.spread
    if not fit.formula.terms:
        return None
    if "variance" in found.excused:
        return excused("variance", title, found.far_rows)
    if spread is None or fit.df_residual < FEWEST_DF:
        message = _("There are too few rows in different parts of the data to compare the spread.")
        return Verdict("variance", "neutral", title, message)
    finding, test = _("unequal variance"), found.all_rows.breusch_pagan
    # Correlated residuals come in runs of large and small, so the test then needs more evidence.
    is_unsure = found.order.grade == "fault" and not found.order.cause and spread.p > ALARM / 10
    if spread.grade == "fault" and not is_unsure:
        effect = _("The usual standard errors and prediction intervals are then unreliable.")
        advice = robust_errors(found, 'vcov="HC3"', "--vcov HC3", "sandwich::vcovHC(m)")
        if advice and found.clusters and found.clusters.grade == "fault":
            advice = advised(_("Clustered standard errors allow for this too."))
        aside = _("The Breusch-Pagan test does not detect this pattern.") if test.p >= USUAL else ""
        text = sentences(_uneven(spread), effect, aside, cured("variance", found), advice)
        return Verdict("variance", "warning", title, text, finding)
    if spread.grade in ("doubt", "fault"):
        return doubt("variance", title, _uneven(spread), finding)
    share = test.statistic / fit.nobs
    message = _(
        "The predictors explain {share} of the variation in the squared residuals (Breusch-Pagan"
        " test, {p})."
    )
    if test.p < USUAL:
        seen = fill(message, share=percent(share), p=p_is(test.p))
        by_chance = (fit.solution.rank - 1) / fit.nobs
        if graded(test.p, share - by_chance >= _LARGE_SHARE) != "small":
            return doubt("variance", title, seen, finding)
    if spread.grade == "small" or test.p < USUAL:
        text = sentences(_uneven(spread) if spread.grade == "small" else seen, slight())
        return Verdict("variance", "ok", title, text)
    clear = _("The spread of the residuals shows no clear change across the data.")
    return Verdict("variance", "ok", title, clear)


def _uneven(spread: SpreadTrend | Homogeneity) -> Text:
    if isinstance(spread, SpreadTrend):
        return _along(spread)
    message = _(
        "The spread of the residuals differs by {names}: their standard deviation is {most} in"
        " {widest} and {least} in {narrowest} ({tests})."
    )
    tests = {
        _("Levene's test, {p}"): spread.levene.p,
        _("Bartlett's test, {p}"): spread.bartlett.p,
    }
    return fill(
        message,
        names=named(*spread.factors),
        widest=named(spread.widest[0]),
        most=number(spread.widest[1], 3),
        narrowest=named(spread.narrowest[0]),
        least=number(spread.narrowest[1], 3),
        tests="; ".join(test.format(p=p_is(p)) for test, p in tests.items() if p >= 0),
    )


def _along(spread: SpreadTrend) -> Text:
    patterns = {
        "rises": _("The spread of the residuals grows as {name} grows."),
        "falls": _("The spread of the residuals shrinks as {name} grows."),
        "peaks": _("The spread of the residuals rises and then falls as {name} grows."),
        "dips": _("The spread of the residuals falls and then rises as {name} grows."),
    }
    ends = {end for each in spread.stretches for end in (each.low, each.high)}
    digits = next((d for d in range(3, 15) if len({number(e, d) for e in ends}) == len(ends)), 15)
    parts = []
    for each in spread.stretches:
        message = _("{sd} for values from {low} to {high}")
        if each.low == each.high:
            message = _("{sd} for the value {low}")
        low, high = number(each.low, digits), number(each.high, digits)
        parts.append(message.format(sd=number(each.sd, 3), low=low, high=high))
    name = _("the fitted value") if spread.variable is None else named(spread.variable)
    sizes = _("Their standard deviation is {parts} (Glejser's test, {p}).")
    return sentences(
        fill(patterns[spread.pattern], name=name),
        fill(sizes, parts=listing(parts), p=p_is(spread.p)),
    )


def normality(fit: Fit, found: Diagnosis) -> Verdict:
    title, shape = _("Normality"), found.assessment.normality
    if found.response_values == 2:
        message = _(
            "{name} takes only two values, so its errors cannot be normal and predictions can fall"
            " outside them. Logistic regression is the usual model for such a response."
        )
        text: Text = fill(message, name=named(fit.formula.response))
        return Verdict("normality", "warning", title, text, _("a response with only two values"))
    if "normality" in found.excused:
        return excused("normality", title, found.far_rows)
    if shape is None or fit.df_residual < FEWEST_DF:
        return too_few("normality", title)
    p, finding = p_is(shape.test.p), _("non-normal residuals")
    departure = fill(_departure(shape.look), p=p)
    if shape.grade == "doubt":
        return doubt("normality", title, departure, finding)
    if shape.grade == "fault":
        effect = _("At this sample size, p-values and intervals are then only approximate.")
        if fit.df_residual >= _MANY_DF:
            effect = _(
                "With this many rows, that matters for prediction intervals, and little for the"
                " tests of the coefficients."
            )
        text = sentences(departure, effect, cured("normality", found))
        return Verdict("normality", "warning", title, text, finding)
    if shape.grade == "small":
        message = _(
            "With this many rows a departure from the normal curve can be detected ({p}), but it is"
            " slight: Shapiro-Wilk's W is {w}, where 1 is a perfect match."
        )
        return Verdict("normality", "ok", title, fill(message, p=p, w=number(shape.test.statistic)))
    texts = [_("The residuals show no clear departure from the normal curve.")]
    if found.shapiro_wilk.p < USUAL and found.all_rows.alone_count:
        texts.append(
            _("The table's test also counts the rows of leverage 1, whose residual is always zero.")
        )
    return Verdict("normality", "ok", title, sentences(*texts))


def _departure(look: Look) -> str:
    if look == "right":
        return _("The residuals are skewed to the right (Shapiro-Wilk test, {p}).")
    if look == "left":
        return _("The residuals are skewed to the left (Shapiro-Wilk test, {p}).")
    if look == "heavy":
        return _("The residuals have longer tails than the normal curve (Shapiro-Wilk test, {p}).")
    return _(
        "The histogram of the residuals is flatter than the normal curve, or has more than one"
        " peak (Shapiro-Wilk test, {p})."
    )
