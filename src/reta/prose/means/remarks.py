"""What a reader must know about some means: how they were formed, and what may mislead."""

import numpy as np

from reta.formula.syntax import Name, columns_of
from reta.inference.grid import Predictor
from reta.inference.means.choices import plain_name
from reta.inference.means.interactions import HiddenInteraction, predictors_in
from reta.messages import _, listing
from reta.prose.explain.wording import p_text
from reta.tables.means_names import MeansNames, is_constant


def cautions(names: MeansNames) -> list[str]:
    found = names.found
    families = found.families  # first, for it refuses too many pairs before any mean is computed
    said = [_interaction(names, each) for each in found.interactions]
    if (lost := np.flatnonzero(np.isnan(found.estimates.value))).size:
        message = _(
            "No estimate can be given for {names}: a combination of levels has no observations, or"
            " the model cannot tell two of its terms apart."
        )
        cells = (" / ".join(names.levels(cell, found.groupings)) for cell in lost.tolist())
        said.append(message.format(names=listing(cells)))
    lacks_error = np.isfinite(found.estimates.value) & np.isnan(found.estimates.se)
    if lacks_error.any() or any(family.lacks_errors for family in families):
        said.append(
            _(
                "Some estimates or differences have no standard error, and cannot be tested. The"
                " model fits exactly, or too few observations or clusters bear on them."
            )
        )
    for each, values in found.at.items():
        low, high = found.grid.fit.observed.ranges.get(each.expr, (-np.inf, np.inf))
        if not each.levels and not low <= values.min() <= values.max() <= high:
            message = _("The data have {name} only from {low} to {high}, so this is extrapolation.")
            ends = {"low": names.value(each, low, 7), "high": names.value(each, high, 7)}
            said.append(message.format(name=names.label(each.expr), **ends))
    if found.procedure == "dunnett" and found.control is None:
        message = _("No control was named, so the first level, {name}, was taken as the control.")
        said.append(message.format(name=names.treatment(0)))
    return said


def _interaction(names: MeansNames, hidden: HiddenInteraction) -> str:
    found = names.found
    factors = [plain_name(each) for each in hidden.others if each.levels]
    if found.along:
        message = _(
            "The interaction {term} is significant ({p}), so the slope depends on {others}, and an"
            " overall slope may mislead. Ask for it at each level or value, with by or at."
        )
    elif factors:
        message = _(
            "The interaction {term} is significant ({p}), so the differences depend on {others},"
            " and these overall means may mislead. Compare them within each level, with by={by}."
        )
    else:
        message = _(
            "The interaction {term} is significant ({p}), so the differences depend on {others}."
            " Compare the means at other values with at, or compare the slopes with slopes."
        )
    by = [f'"{name}"' for name in [*(each.name for each in found.by), *factors]]
    return message.format(
        term=" × ".join(dict.fromkeys(map(names.label, hidden.term))),
        p=p_text(hidden.p),
        others=listing(names.label(each.expr) for each in hidden.others),
        by=by[0] if len(by) == 1 else f"[{', '.join(by)}]",
    )


def methods(names: MeansNames) -> list[str]:
    parts = _held, _nesting, _no_interaction, _scale, _unequal_errors
    return [sentence for part in parts for sentence in part(names)]


def _held(names: MeansNames) -> list[str]:
    """What was done with the other predictors."""
    found = names.found
    averaged, at_mean, chosen = [], [], []
    for each, values in found.held.items():
        if not _matters(names, each):
            continue
        column = columns_of(each.expr)[0]
        if each in found.at:
            chosen.append(names.setting(each, listing(names.value(each, v) for v in values)))
        elif each.levels or len(values) > 1 or found.grid.has_two_values(column):
            averaged.append(names.label(each.expr))
        else:
            mean = Predictor(Name(column)), found.grid.fit.mean(column)
            at_mean.append(names.setting(mean[0], names.value(*mean, digits=5)))
    said = [
        (_("The levels of {names} are averaged with equal weights."), listing(averaged)),
        (_("Numbers are held at their means: {names}."), "; ".join(at_mean)),
        (_("The estimates are for {names}."), "; ".join(chosen)),
    ]
    return [message.format(names=listed) for message, listed in said if listed]


def _nesting(names: MeansNames) -> list[str]:
    found, said = names.found, []
    compared = {each.predictor.expr for each in found.naming}
    for each, nest in found.grid.nests.items():
        if each in found.held and compared.intersection(nest.parents) and found.sandwich is None:
            message = _(
                "{inner} is nested in {outer}, and the tests take its levels as fixed. If they are"
                " the plots or subjects that received the treatments, write Error({term}) in its"
                " place."
            )
        else:
            message = _("{inner} is nested in {outer}.")
        outer, term = (
            listing(map(names.label, nest.parents)),
            ":".join(map(str, [*nest.parents, each.expr])),
        )
        said.append(message.format(inner=names.label(each.expr), outer=outer, term=term))
    return said


def _terms(names: MeansNames) -> list[list[Predictor]]:
    grid = names.found.grid
    return [predictors_in(grid, term) for term in grid.fit.formula.terms]


def _matters(names: MeansNames, predictor: Predictor) -> bool:
    """Every predictor bears on a mean, but few on a slope."""
    along, design = names.found.along, names.found.grid.fit.design
    if along is None:
        return True
    if predictor == along:
        is_straight = along.expr in design.variables and not design.is_shared(along.expr)
        return not is_straight
    return any(along in term and predictor in term for term in _terms(names))


def _no_interaction(names: MeansNames) -> list[str]:
    found = names.found
    inner = [found.along] if found.along else [each.predictor for each in found.of]
    outer = [each.predictor for each in (found.of if found.along else found.by)]
    is_crossed = any({*inner} & {*term} and {*outer} & {*term} for term in _terms(names))
    if not outer or is_crossed or any(each in found.grid.nests for each in [*inner, *outer]):
        return []
    if found.along:
        message = _("The model gives every level the same slope. To let it differ, write {term}.")
    else:
        message = _(
            "The model makes the differences the same within every level. To let them differ, write"
            " {term}."
        )
    return [message.format(term=f"{inner[0].expr} * {outer[0].expr}")]


def _scale(names: MeansNames) -> list[str]:
    scale, response = names.found.scale, names.found.grid.fit.formula.response
    if not scale.steps:
        return []
    if scale.log_base:
        message = _(
            "The tests were made on {response}. The means and intervals were brought back to the"
            " scale of {y}, where they are geometric means, which estimate medians."
        )
    else:
        message = _(
            "The tests were made on {response}. The means and intervals were brought back to the"
            " scale of {y}, where they estimate medians."
        )
    return [message.format(response=names.label(response), y=names.label(scale.subject))]


def _unequal_errors(names: MeansNames) -> list[str]:
    found = names.found
    errors = (family.differences.se for family in found.families if family.tested.any())
    if found.procedure not in ("tukey", "scott-knott") or all(map(is_constant, errors)):
        return []
    if found.procedure == "tukey":
        return [
            _(
                "The differences have unequal standard errors, so each is tested with its own"
                " (Tukey-Kramer), and there is no single minimum significant difference."
            )
        ]
    return [
        _(
            "The Scott-Knott test assumes equal standard errors. These are unequal and it took"
            " their average, so its groups are approximate."
        )
    ]
