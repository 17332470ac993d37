"""Verdicts on the errors: equal variance, normality and independence."""

from reta.document import Code, Text, fill
from reta.fit import Fit
from reta.inference.diagnostics.diagnosis import Diagnosis
from reta.inference.diagnostics.normality import Look
from reta.inference.diagnostics.order import Order
from reta.inference.diagnostics.outcome import USUAL
from reta.inference.diagnostics.spread import Spread
from reta.messages import _, number
from reta.prose.check.verdict import Status, Verdict, doubt, excused, hint, named, p_is, sentences

_MANY_DF = 100  # past this, estimates are near normal whatever the errors are
_FEWEST_DF = 4


def variance(fit: Fit, found: Diagnosis) -> Verdict | None:
    title, spread = _("Equal variance"), found.assessment.spread
    if not fit.formula.terms and spread is None:
        return None
    if "variance" in found.excused:
        return excused("variance", title, found.scan.outliers.rows)
    if spread is None or fit.df_residual < _FEWEST_DF:
        message = _("There are too few rows in different parts of the data to compare the spread.")
        return Verdict("variance", "neutral", title, message)
    if spread.grade == "doubt":
        return doubt("variance", title, _uneven(spread))
    if spread.grade == "fault":
        message = _(
            "The usual standard errors and prediction intervals are then unreliable; {call} gives"
            " standard errors that allow for it."
        )
        texts = [_uneven(spread), fill(message, call=Code('summary(vcov="HC3")'))]
        if found.scan.breusch_pagan.p >= USUAL:
            texts.append(
                _(
                    "The Breusch-Pagan test, which looks only for a straight-line trend in the"
                    " squared residuals, does not detect it."
                )
            )
        return Verdict("variance", "warning", title, sentences(*texts))
    if spread.grade == "small":
        message = _(
            "With this many rows a change in the spread of the residuals can be detected ({p}), but"
            " the widest part is only {ratio} times the narrowest."
        )
        text = fill(message, p=p_is(spread.p), ratio=number(spread.ratio, 3))
        return Verdict("variance", "ok", title, text)
    clear = _("The spread of the residuals shows no clear change across the data.")
    aside = hint("Breusch-Pagan", found.scan.breusch_pagan)
    return Verdict("variance", "ok", title, sentences(clear, aside))


def _uneven(spread: Spread) -> Text:
    sizes = {"ratio": number(spread.ratio, 2), "p": p_is(spread.p)}
    if isinstance(spread.widest, str):
        message = _(
            "The spread of the residuals differs by {name}: in {widest} it is {ratio} times that in"
            " {narrowest} ({p})."
        )
        ends = {"widest": named(spread.widest), "narrowest": named(spread.narrowest)}
        return fill(message, name=named(spread.variable), **ends, **sizes)
    grows = spread.widest > int(spread.narrowest)
    if spread.variable is None and spread.is_bent:
        trend = _("The spread of the residuals changes along the fitted values.")
    elif spread.variable is None and grows:
        trend = _("The spread of the residuals grows with the fitted values.")
    elif spread.variable is None:
        trend = _("The spread of the residuals shrinks as the fitted values grow.")
    elif spread.is_bent:
        trend = _("The spread of the residuals changes along {name}.")
    elif grows:
        trend = _("The spread of the residuals grows with {name}.")
    else:
        trend = _("The spread of the residuals shrinks as {name} grows.")
    size = _("At its widest it is {ratio} times what it is at its narrowest ({p}).")
    return sentences(fill(trend, name=named(spread.variable)), fill(size, **sizes))


def normality(fit: Fit, found: Diagnosis) -> Verdict:
    title, shape = _("Normality"), found.assessment.normality
    if found.response_values == 2:
        message = _(
            "{name} takes only two values, so its errors cannot be normal and predictions can fall"
            " outside them. Logistic regression is the usual model for such a response."
        )
        text = fill(message, name=named(fit.formula.response))
        return Verdict("normality", "warning", title, text)
    if "normality" in found.excused:
        return excused("normality", title, found.scan.outliers.rows)
    if shape is None or fit.df_residual < _FEWEST_DF:
        return Verdict("normality", "neutral", title, _("There are too few residuals to judge."))
    test = shape.test
    if shape.grade == "doubt":
        return doubt("normality", title, fill(_departure(shape.look), p=p_is(test.p)))
    if shape.grade == "fault":
        if fit.df_residual < _MANY_DF:
            effect = _("With so few rows, p-values and intervals are only approximate.")
        else:
            effect = _(
                "With this many rows, that matters for prediction intervals, and little for the"
                " tests of the coefficients."
            )
        text = fill(_departure(shape.look), p=p_is(test.p))
        return Verdict("normality", "warning", title, sentences(text, effect))
    if shape.grade == "small":
        message = _(
            "With this many rows a departure from the normal curve can be detected ({p}), but it is"
            " slight: Shapiro-Wilk's W is {w}, where 1 is a perfect match."
        )
        text = fill(message, p=p_is(test.p), w=number(test.statistic))
        return Verdict("normality", "ok", title, text)
    clear = _("The residuals show no clear departure from the normal curve.")
    return Verdict(
        "normality", "ok", title, sentences(clear, hint("Shapiro-Wilk", found.shapiro_wilk))
    )


def _departure(look: Look) -> str:
    if look == "right":
        return _("The residuals do not look normal: they have a long tail of high values ({p}).")
    if look == "left":
        return _("The residuals do not look normal: they have a long tail of low values ({p}).")
    if look == "heavy":
        return _("The residuals do not look normal: values far from zero are too common ({p}).")
    return _(
        "The residuals do not look normal: their histogram is flat or has more than one hump, as"
        " when groups are mixed ({p})."
    )


def independence(fit: Fit, found: Diagnosis) -> Verdict:
    title, order = _("Independence"), found.order
    if fit.df_residual < _FEWEST_DF:
        return Verdict("independence", "neutral", title, _("There are too few residuals to judge."))
    if order.grade == "fault":
        status: Status = "neutral" if order.cause else "warning"
        return Verdict("independence", status, title, _correlated(order))
    if order.grade == "doubt":
        message = _(
            "The residuals of neighbouring rows have a correlation of {r} ({p}). That may be chance"
            " or the way the file is sorted, and matters only if the order is one of time or place."
        )
        text = fill(message, p=p_is(order.p), r=number(order.serial.correlation, 2))
        return Verdict("independence", "neutral", title, text)
    if order.grade == "small":
        message = _(
            "With this many rows a correlation between neighbouring residuals can be detected"
            " ({p}), but it is only {r}."
        )
        text = fill(message, p=p_is(order.p), r=number(order.serial.correlation, 2))
        return Verdict("independence", "ok", title, text)
    clear = _(
        "Neighbouring rows show no clear correlation. Only the way the data were collected can"
        " rule out other dependence."
    )
    aside = hint("Durbin-Watson", found.scan.serial.test)
    return Verdict("independence", "ok", title, sentences(clear, aside))


def _correlated(order: Order) -> Text:
    names, r = named(*order.sorted_by), number(order.serial.correlation, 2)
    if order.cause == "response":
        message = _(
            "The rows, or those of each group, are sorted by {names}, which by itself makes"
            " neighbouring residuals alike. So the Durbin-Watson test says nothing here."
        )
        return fill(message, names=names)
    if order.cause == "terms":
        message = _(
            "Neighbouring residuals are correlated ({r}), but the order of the rows follows"
            " {names}, where the model misses a pattern that accounts for it. So the Durbin-Watson"
            " test is no evidence of dependence in time: mend the model, and check again."
        )
        return fill(message, names=names, r=r)
    message = _(
        "The residuals of neighbouring rows have a correlation of {r} ({p}). If the rows are in"
        " order of time or place, the p-values are unreliable, those of this check too, and {call}"
        " gives standard errors that allow for it."
    )
    text = fill(message, r=r, p=p_is(order.p), call=Code('summary(vcov="NW")'))
    if order.serial.correlation < 0:  # neither sorting nor shared groups make neighbours differ
        return text
    if order.sorted_by:
        message = _("If they are merely sorted by {names}, look for a pattern along it instead.")
    else:
        message = _("If not, look for something that neighbouring rows share, such as a group.")
    return sentences(text, fill(message, names=names))
