"""Verdicts on single rows: outliers, influence, and conclusions that one row can turn."""

import math

from reta.document import Text, fill
from reta.fit import Fit
from reta.inference.diagnostics.diagnosis import Diagnosis
from reta.inference.diagnostics.outcome import ALARM, USUAL
from reta.inference.diagnostics.unusual import Fragility, Influence
from reta.messages import _, ngettext, number
from reta.prose.check.verdict import Status, Verdict, named, p_is, rows_named, sentences

_FEWEST_DF = 3


def outliers(fit: Fit, found: Diagnosis) -> Verdict:
    title, far = _("Outliers"), found.scan.outliers
    if far.farthest is None or fit.df_residual < _FEWEST_DF:
        return Verdict("outliers", "neutral", title, _("There are too few residuals to judge."))
    row, size, p = far.farthest + 1, number(abs(far.test.statistic), 2), p_is(far.test.p)
    if far.grade == "clear":
        message = _(
            "No row stands out clearly. The farthest from the fit is row {row}, at {size} standard"
            " deviations."
        )
        return Verdict("outliers", "ok", title, fill(message, row=row, size=size))
    if far.grade == "doubt":
        message = _(
            "Row {row} is {size} standard deviations from the fit ({p}). That can be chance, but"
            " check that it was recorded correctly."
        )
        return Verdict("outliers", "neutral", title, fill(message, row=row, size=size, p=p))
    if far.share > 1 - 1e-9 or math.isinf(far.test.statistic):
        message = _("Row {row} is the only one that the model of the other rows does not fit.")
    else:
        message = _("Row {row} is {size} standard deviations from the fit of the other rows ({p}).")
    texts: list[Text] = [fill(message, row=row, size=size, p=p)]
    if far.count > 1:
        message = _("In all, {count} rows stand out: {rows}.")
        if far.count > len(far.rows):
            message = _("In all, {count} rows stand out, and the farthest are {rows}.")
        texts.append(fill(message, count=far.count, rows=rows_named(far.rows)))
    if far.grade == "small":
        texts.append(_("Among this many rows, no single one has much weight in the results."))
        return Verdict("outliers", "ok", title, sentences(*texts))
    texts.append(_("Look for a mistake in the data, and do not delete a row only for being far."))
    return Verdict("outliers", "warning", title, sentences(*texts))


def influence(fit: Fit, found: Diagnosis) -> Verdict | None:
    title, scan = _("Influential rows"), found.scan
    strongest, texts = scan.influence, list[Text]()
    grade = "clear" if strongest is None else strongest.grade
    if scan.alone_count:
        message = ngettext(
            "Row {rows} has leverage 1: the fit passes through it whatever its response, so a"
            " coefficient rests on that row alone and cannot be checked.",
            "{count} rows have leverage 1: the fit passes through them whatever their response, so"
            " some coefficients rest on one row alone and cannot be checked. They include {rows}.",
            scan.alone_count,
        )
        texts.append(fill(message, count=scan.alone_count, rows=rows_named(scan.alone)))
    if strongest is not None and grade != "clear":
        texts.append(_drives(strongest))
    if texts:
        # A level seen once is fitted by its own coefficient, and leaves the others as they were.
        singles = sum(factor.counts.count(1) for factor in fit.design.factors.values())
        is_harmless = grade != "fault" and scan.alone_count <= singles
        status: Status = "neutral" if is_harmless else "warning"
        return Verdict("influence", status, title, sentences(*texts))
    if strongest is None:
        return None
    message = _(
        "No single row drives the fit. The largest Cook's distance is {cooks}, in row {row}, and"
        " the usual limit is 1."
    )
    text = fill(message, cooks=number(strongest.cooks, 2), row=strongest.row + 1)
    return Verdict("influence", "ok", title, text)


def _drives(found: Influence) -> Text:
    message = _(
        "Row {row} drives the fit (Cook's distance {cooks}): without it, the coefficient of {name}"
        " goes from {estimate} to {without}."
    )
    text = fill(
        message,
        row=found.row + 1,
        cooks=number(found.cooks, 3),
        name=named(found.name),
        estimate=number(found.estimate),
        without=number(found.without),
    )
    others = _("Other rows of great influence: {rows}.").format(rows=rows_named(found.others))
    advice = _("Report the results with and without it.")
    if found.grade == "doubt":
        advice = _(
            "Its response is not clearly at odds with the other rows, but check that it was"
            " recorded correctly."
        )
    return sentences(text, advice, others if found.others else "")


def fragility(fit: Fit, found: Diagnosis) -> Verdict | None:
    """A warning if most deletions overturn the model's one finding, or one undoes a strong one."""
    fragile, deletions = found.scan.fragilities, fit.nobs - found.scan.alone_count
    if not fragile or fit.df_residual < 2:
        return None
    first = fragile[0]
    is_central = fit.solution.rank - fit.formula.intercept == 1
    is_overturned = is_central and first.p < USUAL and 2 * first.flips >= deletions
    is_hollow = any(each.p < ALARM / 10 for each in fragile)
    status: Status = "warning" if is_overturned or is_hollow else "neutral"
    texts = [_flips(each, deletions) for each in fragile[:3]]
    advice = _("Report the estimate with its interval, rather than a yes or no at 5%.")
    return Verdict("fragility", status, _("Fragile p-value"), sentences(*texts, advice))


def _flips(found: Fragility, deletions: int) -> Text:
    if found.flips == 1 and found.p < USUAL:
        message = _("{name} has {p}, but leaving out row {row} pushes it above 0.05.")
    elif found.flips == 1:
        message = _("{name} has {p}, but leaving out row {row} brings it below 0.05.")
    elif found.p < USUAL:
        message = _(
            "{name} has {p}, and {count} of the {total} single-row deletions push it above 0.05."
        )
    else:
        message = _(
            "{name} has {p}, and {count} of the {total} single-row deletions bring it below 0.05."
        )
    counts = {"count": found.flips, "total": deletions, "row": found.row + 1}
    return fill(message, name=named(found.name), p=p_is(found.p), **counts)
