"""Verdicts on the model's terms: their shape, what they leave out, and their overlap."""

import math

from reta.document import Text, fill
from reta.fit import Fit
from reta.inference.diagnostics.collinearity import LARGE_VIF
from reta.inference.diagnostics.diagnosis import Diagnosis
from reta.inference.diagnostics.outcome import ALARM
from reta.inference.diagnostics.search import LARGE_CURVE, Gain
from reta.messages import _, number
from reta.prose.check.verdict import (
    Verdict,
    doubt,
    excused,
    has_only_factors,
    hint,
    named,
    p_is,
    percent,
    sentences,
)


def linearity(fit: Fit, found: Diagnosis) -> Verdict | None:
    shape, reset = found.assessment.shape, found.scan.reset
    has_no_numbers = has_only_factors(fit)
    title = _("Additivity") if has_no_numbers else _("Linearity")
    if "linearity" in found.excused:
        return excused("linearity", title, found.scan.outliers.rows)
    best = shape.best
    if best is not None and best.grade == "fault":
        return Verdict("linearity", "warning", title, _wrong_shape(best))
    if _only_reset_sees(fit, found):
        message = _(
            "The residuals bend along the fitted values, and that pattern holds {share} of their"
            " variance (RESET test, {p}). A curve, an interaction or another scale for the response"
            " may be missing."
        )
        text = fill(message, share=percent(reset.share), p=p_is(reset.test.p))
        return Verdict("linearity", "warning", title, text)
    if best is not None and best.grade == "doubt":
        return doubt("linearity", title, _wrong_shape(best))
    if best is None and not shape.is_cut_short:
        if has_no_numbers:
            return None
        message = _("No further curve could be tried on so few different values of the predictors.")
        return Verdict("linearity", "neutral", title, message)
    if best is not None and best.grade == "small":
        message = _(
            "With this many rows a departure from the model's shape can be detected ({p}), but it"
            " holds only {share} of the residual variance."
        )
        text = fill(message, p=p_is(best.p), share=percent(best.share))
        return Verdict("linearity", "ok", title, text)
    clear = _("The residuals show no clear curve or other pattern along the predictors.")
    if has_no_numbers:
        clear = _("The residuals show no clear interaction that the model lacks.")
    return Verdict("linearity", "ok", title, sentences(clear, hint("RESET", reset.test)))


def _only_reset_sees(fit: Fit, found: Diagnosis) -> bool:
    """A bend along the fitted values that no one predictor shows and no other fault explains."""
    reset, is_correlated = found.scan.reset, found.order.grade == "fault" and not found.order.cause
    is_whole = found.bench_rows == fit.nobs and not found.assessment.shape.is_cut_short
    is_covered = is_whole and len(fit.formula.predictors) < 2
    if is_covered or is_correlated or "variance" in found.assessment.faults:
        return False
    return reset.test.p < ALARM / 10 and reset.share >= 2 * LARGE_CURVE


def _wrong_shape(gain: Gain) -> Text:
    about = gain.candidate.about
    if gain.candidate.kind == "interaction":
        message = _(
            "How the response varies with {name} depends on {other}, which the model does not allow"
            " for. Their interaction explains {share} of the residual variance ({p})."
        )
    else:
        message = _(
            "The residuals follow a curve along {name}, so the model runs too high in some ranges"
            " and too low in others. The curve explains {share} of the residual variance ({p})."
        )
    names = {"name": named(about[0]), "other": named(about[-1])}
    return fill(message, **names, share=percent(gain.share), p=p_is(gain.p))


def omitted(_fit: Fit, found: Diagnosis) -> Verdict | None:
    title, search = _("Columns left out"), found.omitted
    if (best := search.best) is None:
        return None
    if best.grade == "doubt":
        return doubt("omitted", title, _related(best))
    if best.grade != "fault":
        if best.grade == "small":
            message = _(
                "The residuals are related to {name} ({p}), but it explains only {share} of their"
                " variance."
            )
            return Verdict("omitted", "ok", title, _about(message, best))
        names = named(*dict.fromkeys(gain.candidate.about[0] for gain in search.gains))
        message = _("The residuals show no clear relation to the other columns tried: {names}.")
        return Verdict("omitted", "ok", title, fill(message, names=names))
    groups = [gain for gain in search.faults if gain.candidate.kind == "group"]
    lead = groups[0] if groups else best
    texts = [_related(lead)]
    if others := [gain.candidate.about[0] for gain in search.faults if gain is not lead]:
        texts.append(fill(_("They are also related to {names}."), names=named(*others)))
    if gaps := [gain.candidate.about[0] for gain in search.faults if not gain.is_complete]:
        message = _("Adding {names} would leave out rows, because of missing values.")
        texts.append(fill(message, names=named(*gaps)))
    texts.append(_("Whether a column belongs in the model depends on your question."))
    return Verdict("omitted", "warning", title, sentences(*texts), named(*lead.candidate.about))


def _related(gain: Gain) -> Text:
    if gain.candidate.kind == "group":
        message = _(
            "The residuals differ by {name}, which is not in the model and explains {share} of"
            " their variance ({p})."
        )
    else:
        message = _(
            "The residuals vary with {name}, which is not in the model and explains {share} of"
            " their variance ({p})."
        )
    return _about(message, gain)


def _about(message: str, gain: Gain) -> Text:
    name = named(*gain.candidate.about)
    return fill(message, name=name, share=percent(gain.share), p=p_is(gain.p))


def collinearity(_fit: Fit, found: Diagnosis) -> Verdict | None:
    title, overlap = _("Collinearity"), found.collinearity
    texts: list[Text] = []
    if overlap.aliased:
        message = _(
            "A term that the earlier ones determine exactly has no coefficient of its own: {names}."
        )
        texts.append(fill(message, names=named(*overlap.aliased)))
    if overlap.inflated:
        message = _(
            "The other predictors nearly determine {names}. The variance inflation factor (VIF) of"
            " {name} is {vif}, so its standard error is {times} times what it would be without the"
            " overlap. Each coefficient is hard to read alone, though predictions for rows like"
            " these are not harmed."
        )
        name, vif = overlap.inflation[0]
        sizes = {"vif": number(vif, 3), "times": number(math.sqrt(vif), 2)}
        texts.append(fill(message, names=named(*overlap.inflated), name=named(name), **sizes))
    if texts:
        return Verdict("collinearity", "warning", title, sentences(*texts))
    if not overlap.inflation:
        return None
    message = _(
        "The predictors can be told apart: the largest variance inflation factor (VIF) is {vif},"
        " and the usual limit is {limit}."
    )
    text = fill(message, vif=number(overlap.inflation[0][1], 3), limit=LARGE_VIF)
    return Verdict("collinearity", "ok", title, text)
