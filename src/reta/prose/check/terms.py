"""Verdicts on the model's terms: their shape, what they leave out, and their overlap."""

import math

from reta.document import Code, Text, fill
from reta.fit import Fit
from reta.formula.syntax import columns_of
from reta.inference.diagnostics.added_terms import LARGE_CURVE, AddedTerm, AddedTerms
from reta.inference.diagnostics.codes import role_of
from reta.inference.diagnostics.collinearity import LARGE_VIF
from reta.inference.diagnostics.diagnosis import Diagnosis
from reta.inference.diagnostics.outcome import ALARM, USUAL, graded
from reta.messages import _, ngettext, number
from reta.prose.check.verdict import (
    Assumption,
    Status,
    Verdict,
    advised,
    cured,
    doubt,
    excused,
    named,
    p_is,
    percent,
    sentences,
    slight,
)


def linearity(fit: Fit, found: Diagnosis) -> Verdict | None:
    shape, has_no_numbers = found.assessment.shape, not found.has_quantities
    title = _("Additivity") if has_no_numbers else _("Linearity")
    if found.codes:
        return _of_codes(title, found)
    if found.hidden.faults and not found.masked:
        seen, finding = _wrong_shape(_quoted(found.hidden))
        message = _("Row {row} hides a pattern, which the model of the other rows shows.")
        lead = fill(message, row=(found.all_rows.outliers.farthest or 0) + 1)
        return Verdict("linearity", "warning", title, sentences(lead, seen), finding)
    if "linearity" in found.excused:
        return excused("linearity", title, found.far_rows)
    reset = _of_reset(title, fit, found)
    if shape.grade == "fault" or (shape.grade == "doubt" and not _only_reset_sees(fit, found)):
        term = _quoted(shape)
        seen, finding = _wrong_shape(term)
        if shape.grade == "fault":
            return Verdict(
                "linearity", "warning", title, sentences(seen, cured("linearity", found)), finding
            )
        return _doubted("linearity", title, term, seen, finding)
    if reset is not None:
        return reset
    if shape.grade == "small":
        text = sentences(_wrong_shape(_quoted(shape))[0], slight())
        return Verdict("linearity", "ok", title, text)
    if has_no_numbers and not shape.terms and math.isnan(found.all_rows.reset.test.p):
        return None
    if has_no_numbers:
        message = _("The residuals show no clear interaction that the model lacks.")
    elif not shape.terms and not shape.is_cut_short:
        message = _("No further curve could be tried on so few different values of the predictors.")
        return Verdict("linearity", "neutral", title, message)
    else:
        message = _("The residuals show no clear curve or other pattern along the predictors.")
    return Verdict("linearity", "ok", title, message)


def _doubted(
    assumption: Assumption, title: str, term: AddedTerm, seen: Text, finding: Text
) -> Verdict:
    if term.is_confounded:
        message = _("Unequal variance or correlated residuals can produce that by themselves.")
        seen = sentences(seen, message)
    return doubt(assumption, title, seen, finding)


def _quoted(shape: AddedTerms) -> AddedTerm:
    """The simplest test that shows the main fault."""
    worst = shape.worst[0]
    rivals = [
        term
        for term in shape.terms
        if term.candidate.about == worst.candidate.about and term.share >= worst.share / 2
        if term.grade == worst.grade or term.is_confounded
    ]
    # A log is tested beside x, which is not how anyone would fit it.
    return shape.basic or min(
        rivals, key=lambda t: (t.candidate.kind == "log", t.candidate.complexity), default=worst
    )


def _of_codes(title: str, found: Diagnosis) -> Verdict:
    shape, names = found.assessment.shape, named(*found.codes)
    message = ngettext(
        "{names} looks like codes for groups, but was fitted as a quantity.",
        "{names} look like codes for groups, but were fitted as quantities.",
        len(found.codes),
    )
    factors = named(*(f"factor({code})" for code in found.codes))
    advice = fill(_("If the numbers are only labels, write {factors}."), factors=factors)
    texts: list[Text] = [fill(message, names=names), advised(advice)]
    finding: Text = fill(_("codes fitted as quantities ({names})"), names=names)
    if (term := shape.of_kind("codes")) and term.p < USUAL:
        message = _(
            "A factor in place of the codes lowers the residual variance by {share} (F test, {p})."
        )
        texts.append(_about(message, term))
    others = AddedTerms([t for t in shape.terms if not {*t.candidate.about} & {*found.codes}])
    if others.grade == "fault":
        seen, second = _wrong_shape(_quoted(others))
        texts.append(seen)
        finding = fill(_("{first} together with {second}"), first=finding, second=second)
    is_wrong = shape.grade == "fault" or (term is not None and term.p < USUAL)
    status: Status = "warning" if is_wrong else "neutral"
    return Verdict("linearity", status, title, sentences(*texts), finding)


def _of_reset(title: str, fit: Fit, found: Diagnosis) -> Verdict | None:
    reset = found.all_rows.reset
    if (grade := graded(reset.test.p, reset.share >= LARGE_CURVE)) == "clear":
        return None
    message = _(
        "The residuals bend along the fitted values, and that pattern holds {share} of their sum of"
        " squares (RESET test, {p})."
    )
    seen = fill(message, share=percent(reset.share), p=p_is(reset.test.p))
    if grade == "small":
        return Verdict("linearity", "ok", title, sentences(seen, slight()))
    cure = _("A curve, an interaction or another scale for the response may be missing.")
    finding = _("a curve along the fitted values")
    if _only_reset_sees(fit, found):
        return Verdict("linearity", "warning", title, sentences(seen, cure), finding)
    return doubt("linearity", title, sentences(seen, cure), finding)


def _only_reset_sees(fit: Fit, found: Diagnosis) -> bool:
    """A bend along the fitted values that no one predictor shows and no other fault explains."""
    reset = found.all_rows.reset
    is_correlated = found.clusters or (found.order.grade == "fault" and not found.order.cause)
    is_whole = found.sample_size == fit.nobs and not found.assessment.shape.is_cut_short
    is_covered = is_whole and len(fit.formula.predictors) < 2
    if is_covered or is_correlated or "variance" in found.assessment.faults:
        return False
    return reset.test.p < ALARM / 10 and reset.share >= 2 * LARGE_CURVE


def _wrong_shape(term: AddedTerm) -> tuple[Text, Text]:
    """The evidence, and the finding."""
    kind, about = term.candidate.kind, term.candidate.about
    effect = _("Adding {terms} lowers the residual variance by {share} (F test, {p}).")
    finding = _("a curve along {name}")
    if kind == "intercept":
        pattern = _("With no intercept, the model predicts zero where the predictors are zero.")
        effect = _("An intercept lowers the residual variance by {share} (F test, {p}).")
        finding = _("a missing intercept")
    elif kind == "interaction":
        pattern = _("How the response varies with {name} depends on {other}.")
        if "block" in map(role_of, columns_of(*about)):
            pattern = _(
                "How the response varies with {name} depends on {other}. In a split-plot trial,"
                " that is the error of the whole plots: put it inside Error() in the formula."
            )
        finding = _("an interaction of {name} with {other}")
    elif kind == "levels":
        pattern = _(
            "The model misses the means at each value of {name} by more than the replicates differ"
            " among themselves."
        )
        effect = _(
            "A mean for each value lowers the residual variance by {share} (lack-of-fit test, {p})."
        )
        finding = _("lack of fit along {name}")
    else:
        pattern = _(
            "The residuals follow a curve along {name}, so the model runs too high in some ranges"
            " and too low in others."
        )
    names = {"name": named(*about[:1]), "other": named(*about[-1:])}
    return sentences(fill(pattern, **names), _about(effect, term)), fill(finding, **names)


def _about(message: str, term: AddedTerm) -> Text:
    names = {"name": named(*term.candidate.about), "terms": Code(" + ".join(term.candidate.added))}
    return fill(message, **names, share=percent(term.share), p=p_is(term.p))


def omitted(_fit: Fit, found: Diagnosis) -> Verdict | None:
    title, tried = _("Omitted variables"), found.omitted
    if not tried.terms:
        return None
    if tried.grade == "clear":
        names = named(*dict.fromkeys(term.candidate.about[0] for term in tried.terms))
        message = _("The residuals show no clear relation to the other columns tried: {names}.")
        return Verdict("omitted", "ok", title, fill(message, names=names))
    shift = found.confounding
    groups = (term for term in tried.faults if term.candidate.kind == "group")
    lead = next(groups, shift.term if shift else tried.worst[0])
    message = _(
        "The residuals vary with {name}, which is not in the model. Adding it lowers their variance"
        " by {share} (F test, {p})."
    )
    if lead.candidate.kind == "group":
        message = _(
            "The residuals differ by {name}, which is not in the model. Adding it as a factor"
            " lowers their variance by {share} (F test, {p})."
        )
    texts, name = [_about(message, lead)], named(*lead.candidate.about)
    finding = fill(_("the omission of {name}"), name=name)
    if tried.grade == "small":
        return Verdict("omitted", "ok", title, sentences(*texts, slight()))
    if tried.grade == "doubt":
        return _doubted("omitted", title, lead, texts[0], finding)
    if shift and shift.term is lead:
        before, after = map(number, shift.estimates)
        message = _("It also takes the coefficient of {name} from {before} to {after}.")
        texts.append(fill(message, name=named(shift.name), before=before, after=after))
    if others := [term.candidate.about[0] for term in tried.faults if term is not lead]:
        texts.append(fill(_("They are also related to {names}."), names=named(*others)))
    if gaps := [term.candidate.about[0] for term in tried.faults if not term.is_complete]:
        message = _("Adding {names} would leave out rows, because of missing values.")
        texts.append(fill(message, names=named(*gaps)))
    texts.append(advised(_("Whether a column belongs in the model depends on your question.")))
    # Most tables have some other number that goes with the response. That alone biases nothing.
    is_harmless = lead.candidate.kind == "number" and lead.is_complete and not shift
    status: Status = "neutral" if is_harmless else "warning"
    return Verdict("omitted", status, title, sentences(*texts), finding)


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
        return Verdict(
            "collinearity", "warning", title, sentences(*texts), _("collinear predictors")
        )
    if not overlap.inflation:
        return None
    message = _(
        "The predictors can be told apart: the largest variance inflation factor (VIF) is {vif},"
        " and the usual limit is {limit}."
    )
    text = fill(message, vif=number(overlap.inflation[0][1], 3), limit=LARGE_VIF)
    return Verdict("collinearity", "ok", title, text)
