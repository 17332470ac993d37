"""The verdict on independence: repeated measures of a unit, and correlated neighbours."""

from reta.document import Code, Text, fill
from reta.fit import Fit
from reta.formula.syntax import Name
from reta.inference.diagnostics.clusters import Clusters
from reta.inference.diagnostics.diagnosis import Diagnosis
from reta.messages import _, number
from reta.prose.check.verdict import (
    FEWEST_DF,
    Status,
    Verdict,
    advised,
    cured,
    doubt,
    named,
    p_is,
    robust_errors,
    sentences,
    slight,
    too_few,
)

_MANY_CLUSTERS = 20
_NEAR_ZERO = 0.1


def independence(fit: Fit, found: Diagnosis) -> Verdict:
    title, order, units = _("Independence"), found.order, found.clusters
    if fit.df_residual < FEWEST_DF:
        return too_few("independence", title)
    is_serial = order.grade == "fault" and not order.cause
    if units and (units.grade == "fault" or not is_serial):
        return _clustered(title, found, units)
    if order.cause == "response":
        message = _(
            "The rows, or those of each group, are sorted by {names}, which by itself makes"
            " neighbouring residuals alike. So the Durbin-Watson test says nothing here."
        )
        return Verdict(
            "independence", "neutral", title, fill(message, names=named(*order.sorted_by))
        )
    if order.grade == "clear":
        message = _(
            "Neighbouring residuals show no clear correlation. Only the way the data were collected"
            " can rule out other dependence."
        )
        return Verdict("independence", "ok", title, message)
    message = _(
        "Neighbouring residuals have a correlation of {r} (one-sided Durbin-Watson test, {p})."
    )
    if not order.is_positive:
        message = _(
            "Neighbouring residuals have a correlation of {r} (two-sided Durbin-Watson test, {p})."
        )
    seen = fill(message, r=number(order.serial.correlation, 2), p=p_is(order.p))
    if order.grade == "small":
        return Verdict("independence", "ok", title, sentences(seen, slight()))
    if order.is_positive and order.serial.correlation < _NEAR_ZERO:
        seen = sentences(seen, _("The test allows for the fit, which by itself lowers it."))
    cure = cured("independence", found)
    text = sentences(seen, cure if cure and not order.cause else _meaning(found))
    status: Status = "warning" if is_serial and not cure else "neutral"
    return Verdict("independence", status, title, text, _("correlated residuals"))


def _meaning(found: Diagnosis) -> Text:
    order, names = found.order, named(*found.order.sorted_by)
    if order.grade == "doubt" and not order.cause:
        return _(
            "That may be chance or the way the file is sorted, and matters only if the order is one"
            " of time or place."
        )
    if order.cause:
        message = _(
            "But the order of the rows follows {names}, where the model misses a pattern that"
            " accounts for it."
        )
        advice = advised(_("Correct the model first, and check again."))
        return sentences(fill(message, names=names), advice)
    if order.units:
        message = _("Neighbouring rows are mostly repeated measurements of the same {name}.")
        return sentences(fill(message, name=named(order.units)), _clustering(found, order.units))
    effect = _("If the rows are in order of time or place, the usual p-values are unreliable.")
    advice = robust_errors(found, 'vcov="NW"', "--vcov NW", "sandwich::NeweyWest(m)")
    if not order.is_positive:  # neither sorting nor shared groups make neighbours differ
        return sentences(effect, advice)
    message = _("If the order means nothing, look for a group that neighbouring rows share.")
    if order.sorted_by:
        message = _(
            "If the rows are merely sorted by {names}, look for a pattern along it instead."
        )
    return sentences(effect, advice, advised(fill(message, names=names)))


def _clustering(found: Diagnosis, name: Name) -> Text:
    option = name.name if name.name.isidentifier() else f"'{name.name}'"
    calls = f'cluster="{name.name}"', f"--cluster {option}", f"sandwich::vcovCL(m, ~{name})"
    return robust_errors(found, *calls)


def _clustered(title: str, found: Diagnosis, units: Clusters) -> Verdict:
    name = named(units.name)
    message = _(
        "Rows with the same {name} have similar residuals (intraclass correlation {r};"
        " F test, {p})."
    )
    texts: list[Text] = [fill(message, name=name, r=number(units.correlation, 2), p=p_is(units.p))]
    source: Text = ""
    if units.first_rows:
        source = fill(
            _("The correlation was measured on the first {count} rows."), count=units.first_rows
        )
    if units.formula:
        message = _("The correlation was measured in {formula}, since the missing curve hides it.")
        source = fill(message, formula=Code(units.formula))
    finding = fill(_("dependence among rows with the same {name}"), name=name)
    if units.grade == "doubt":
        return doubt("independence", title, sentences(*texts, source), finding)
    texts += [
        _(
            "Like repeated measurements of one unit, they are not independent, so the usual"
            " standard errors are unreliable."
        ),
        _clustering(found, units.name),
    ]
    if found.has_robust_errors and units.count < _MANY_CLUSTERS:
        message = _("With only {count} groups, those standard errors are rough.")
        texts.append(advised(fill(message, count=units.count)))
    return Verdict("independence", "warning", title, sentences(*texts, source), finding)
