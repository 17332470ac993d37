"""Verdicts on single rows: outliers, influence, and conclusions that one row can turn."""

import math

from reta.document import Text, fill
from reta.fit import Fit
from reta.inference.diagnostics.diagnosis import Diagnosis
from reta.inference.diagnostics.outcome import ALARM, USUAL
from reta.inference.diagnostics.unusual import Influence, Sensitivity
from reta.messages import _, ngettext, number
from reta.prose.check.verdict import (
    Status,
    Verdict,
    advised,
    cured,
    named,
    p_is,
    rows_named,
    sentences,
    too_few,
)

_FEWEST_DF = 3


def outliers(fit: Fit, found: Diagnosis) -> Verdict:
    title, far = _("Outliers"), found.all_rows.outliers
    if far.farthest is None or fit.df_residual < _FEWEST_DF:
        return too_few("outliers", title)
    if masked := found.masked:
        message = _(
            "Rows {rows} lie far from the fit of the others, and hide one another from tests of one"
            " row at a time. Without them, the residual standard deviation goes from {before} to"
            " {after}."
        )
        before, after = (number(sigma, 3) for sigma in masked.sigma)
        text: Text = fill(message, rows=rows_named(masked.rows), before=before, after=after)
        text = sentences(
            text, advised(_("Look for what they have in common: they may follow another relation."))
        )
        finding = fill(_("{count} outliers"), count=len(masked.rows))
        return Verdict("outliers", "warning", title, text, finding)
    row, size, p = far.farthest + 1, number(far.test.statistic, 2), p_is(far.test.p)
    if far.grade == "clear":
        message = _(
            "The largest studentized residual is {size}, in row {row}. Among {count} rows, chance"
            " alone can give one that large (Bonferroni {p})."
        )
        return Verdict(
            "outliers", "ok", title, fill(message, row=row, size=size, count=fit.nobs, p=p)
        )
    message = _("Row {row} has a studentized residual of {size} (Bonferroni {p}).")
    if far.share > 1 - 1e-9 or math.isinf(far.test.statistic):
        message = _("Row {row} is the only one that the model of the other rows does not fit.")
    texts: list[Text] = [fill(message, row=row, size=size, p=p)]
    finding = fill(_("an outlier in row {row}"), row=row)
    if far.count > 1:
        message = _("In all, {count} rows stand out: {rows}.")
        if far.count > len(far.rows):
            message = _("In all, {count} rows stand out, and the farthest are {rows}.")
        texts.append(fill(message, count=far.count, rows=rows_named(far.rows)))
        finding = fill(_("{count} outliers"), count=far.count)
    if not far.is_large:
        texts.append(_("Among this many rows, no single one has much weight in the results."))
    if far.grade == "small":
        return Verdict("outliers", "ok", title, sentences(*texts))
    advice = advised(
        _("Look for a mistake in the data, but do not delete a row only for being far.")
    )
    status: Status = "warning" if far.grade == "fault" else "neutral"
    text = sentences(*texts, cured("outliers", found) or advice)
    return Verdict("outliers", status, title, text, finding)


def influence(fit: Fit, found: Diagnosis) -> Verdict | None:
    title, whole = _("Influential rows"), found.all_rows
    strongest, texts, finding = whole.influence, list[Text](), ""
    grade = "clear" if strongest is None else strongest.grade
    # A level seen once is fitted by its own coefficient, and leaves the others as they were.
    singles = sum(factor.counts.count(1) for factor in fit.design.factors.values())
    if whole.alone_count:
        message = ngettext(
            "Row {rows} has leverage 1: the fit passes through it whatever its response, so a"
            " coefficient rests on that row alone and cannot be checked.",
            "{count} rows have leverage 1: the fit passes through them whatever their response, so"
            " some coefficients rest on one row alone and cannot be checked. They include {rows}.",
            whole.alone_count,
        )
        texts.append(fill(message, count=whole.alone_count, rows=rows_named(whole.alone)))
        finding = _("a coefficient that rests on one row")
    if strongest is not None and grade != "clear":
        cure, is_curved = cured("influence", found), "linearity" in found.assessment.faults
        if not cure and is_curved and found.all_rows.outliers.grade == "clear":
            cure = advised(_("The lack of fit may be the cause, so correct the model first."))
        texts.append(_drives(strongest, cure))
        finding = _("the influence of row {row}").format(row=strongest.row + 1)
    if texts:
        status: Status = "warning" if grade == "fault" or whole.alone_count > singles else "neutral"
        return Verdict("influence", status, title, sentences(*texts), finding)
    if strongest is None:
        return None
    message = _("The largest Cook's distance is {cooks}, in row {row}, and the usual limit is 1.")
    text = fill(message, cooks=number(strongest.cooks, 2), row=strongest.row + 1)
    return Verdict("influence", "ok", title, text)


def _drives(found: Influence, cure: Text) -> Text:
    message = _(
        "Row {row} drives the fit (Cook's distance {cooks}): without it, the coefficient of {name}"
        " goes from {estimate} to {without}."
    )
    sizes = {"estimate": number(found.estimate), "without": number(found.without)}
    row, cooks = found.row + 1, number(found.cooks, 3)
    texts: list[Text] = [fill(message, row=row, cooks=cooks, name=named(found.name), **sizes)]
    if found.significance and min(found.significance) < USUAL <= max(found.significance):
        before, after = map(p_is, found.significance)
        message = _("Its t test gives {before} with that row, and {after} without it.")
        texts.append(fill(message, before=before, after=after))
    if found.others:
        message = _("Other rows of great influence: {rows}.")
        texts.append(fill(message, rows=rows_named(found.others)))
    advice = advised(
        _("Check that it was recorded correctly, and report the results with and without it.")
    )
    return sentences(*texts, cure or advice)


def fragility(fit: Fit, found: Diagnosis) -> Verdict | None:
    """A warning if most deletions overturn the model's one finding, or one undoes a strong one."""
    whole = found.all_rows
    fragile, deletions = whole.sensitivities, fit.nobs - whole.alone_count
    if (row := whole.influence) and row.grade != "clear":  # that verdict has the row
        fragile = [
            f
            for f in fragile
            if (f.row, f.flips) != (row.row, 1) or (f.name != row.name and row.grade == "doubt")
        ]
    if not fragile or fit.df_residual < 2:
        return None
    first, title = fragile[0], _("Sensitivity to one row")
    is_central = fit.solution.rank - fit.formula.intercept == 1
    is_overturned = is_central and first.p < USUAL and 2 * first.flips >= deletions
    is_hollow = any(each.p < ALARM / 10 for each in fragile)
    texts = [_flips(each, deletions) for each in fragile[:3]]
    advice = advised(_("Report the estimate with its interval, rather than a yes or no at 5%."))
    if not (is_overturned or first.is_reversal):
        reason = _("That is usual for a p-value near 0.05, and no fault of the model.")
        return Verdict("fragility", "ok", title, sentences(*texts, reason, advice))
    status: Status = "warning" if is_overturned or is_hollow else "neutral"
    finding = fill(_("a conclusion about {name} that one row can reverse"), name=named(first.name))
    return Verdict("fragility", status, title, sentences(*texts, advice), finding)


def _flips(found: Sensitivity, deletions: int) -> Text:
    message = _("{name} has {p}, but leaving out row {row} gives {without}.")
    if found.flips > 1:
        message = _(
            "{name} has {p}, and {count} of the {total} single-row deletions take it across 0.05;"
            " leaving out row {row} gives {without}."
        )
    counts = {"count": found.flips, "total": deletions, "row": found.row + 1}
    p = {"p": p_is(found.p), "without": p_is(found.p_without)}
    return fill(message, name=named(found.name), **p, **counts)
