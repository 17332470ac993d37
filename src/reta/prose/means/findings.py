"""The comparisons in a few sentences, as a results section has them."""

import numpy as np

from reta.data.columns import Ints
from reta.document import Block, Bullets, Paragraph
from reta.inference.combination import WaldTest
from reta.inference.means.family import Family
from reta.messages import _, listing, number
from reta.prose.explain.wording import p_text
from reta.tables.means import procedure_name
from reta.tables.means_names import MeansNames, degrees

_MOST_FAMILIES = 12  # past this, the table says it better


def findings(names: MeansNames) -> list[Block]:
    found = names.found
    said = [
        _family(names, *each)
        for each in zip(found.cells, found.families[:_MOST_FAMILIES], strict=False)
    ]
    if not found.by:
        sentences = [*_directions(names), *said[0]]
        return [Paragraph(" ".join(sentences))] if sentences else []
    if len(found.families) > _MOST_FAMILIES:
        tests = [family.equality for family in found.families]
        count = sum(test is not None and test.p < found.alpha for test in tests)
        message = _(
            "The F test finds differences among the levels of {of} in {count} of the {total} levels"
            " of {by}, at the {alpha} level."
        )
        words = {"of": names.factors(found.naming), "by": names.factors(found.by)}
        return [
            Paragraph(message.format(count=count, total=len(tests), **words, **names.percentages))
        ]
    items = [
        f"{names.where(cells[0], found.by)}: {' '.join(sentences)}"
        for cells, sentences in zip(found.cells, said, strict=True)
        if sentences
    ]
    return [Bullets(items)] if items else []


def _directions(names: MeansNames) -> list[str]:
    """Which slopes differ from zero."""
    found = names.found
    if found.along is None:
        return []
    value, p = found.estimates.value, found.estimates.p
    words = {"y": names.label(found.scale.subject), "x": names.label(found.along.expr)}
    words |= names.percentages
    if not found.of:
        if np.isnan(p[0]):
            return []
        message = _("The slope of {y} on {x} is {value} ({p}).")
        return [message.format(value=names.quantity(value[0]), p=p_text(p[0]), **words)]
    rises = _("At the {alpha} level, {y} rises with {x} in {names}.")
    falls = _("At the {alpha} level, {y} falls with {x} in {names}.")
    flat = _("The slope does not differ significantly from zero in {names}.")
    is_clear = p < found.alpha
    kinds = (
        (rises, is_clear & (value > 0)),
        (falls, is_clear & (value < 0)),
        (flat, p >= found.alpha),
    )
    return [
        message.format(names=_listed(names, np.flatnonzero(which)), **words)
        for message, which in kinds
        if which.any()
    ]


def _listed(names: MeansNames, cells: Ints) -> str:
    return listing(map(names.treatment, cells))


def _family(names: MeansNames, cells: Ints, family: Family) -> list[str]:
    if not family.tested.any():
        return []
    said = []
    if (test := family.equality) is not None and not np.isnan(test.p):
        said.append(_equality(names, test))
    if family.control is not None:
        return [*said, *_against_control(names, cells, family, family.control)]
    if family.letters:
        said += _extremes(names, cells, family)
        if len(family.letters) < len(family):
            said.append(_("This leaves out the levels that cannot be compared."))
        is_divided = len({*family.letters.values()}) > 1
        if test is not None and (
            test.p >= names.found.alpha if is_divided else test.p < names.found.alpha
        ):
            said.append(_("The two tests ask different questions, and need not agree."))
    return said


def _equality(names: MeansNames, test: WaldTest) -> str:
    found = names.found
    is_significant = test.p < found.alpha
    if found.along and is_significant:
        message = _("The slope differs among the levels of {of} ({f}; {p}).")
    elif found.along:
        message = _("The slope does not differ significantly among the levels of {of} ({f}; {p}).")
    elif is_significant:
        message = _("The mean of {y} differs among the levels of {of} ({f}; {p}).")
    else:
        message = _(
            "The mean of {y} does not differ significantly among the levels of {of} ({f}; {p})."
        )
    name = _("F({model}, {residual})").format(model=test.df, residual=degrees(test.df_residual))
    y, of = names.label(found.grid.fit.formula.response), names.factors(found.naming)
    return message.format(y=y, of=of, f=f"{name} = {number(test.f)}", p=p_text(test.p))


def _extremes(names: MeansNames, cells: Ints, family: Family) -> list[str]:
    """The highest and the lowest, and which others each cannot be told from."""
    found, letters = names.found, family.letters
    words = {"test": procedure_name(found), **names.percentages}
    count = len({letter for own in letters.values() for letter in own})
    if count == 1:
        if family.procedure == "scott-knott":
            return [
                _("The Scott-Knott test at the {alpha} level leaves all in one group.").format(
                    **words
                )
            ]
        return [_("No pair differs by {test} at the {alpha} level.").format(**words)]
    highest, *_middle, lowest = letters

    def valued(place: int) -> str:
        return f"{names.treatment(cells[place])} ({names.quantity(found.shown[0][cells[place]])})"

    def like(place: int) -> list[int]:
        own = {*letters[place]}
        return [other for other in letters if other != place and own.intersection(letters[other])]

    if len(letters) == 2:
        message = _("{first} is above {second}, by {test} at the {alpha} level.")
        return [message.format(first=valued(highest), second=valued(lowest), **words)]
    if family.procedure == "scott-knott":
        message = _(
            "The Scott-Knott test at the {alpha} level forms {count} groups. The highest has"
            " {highest}. The lowest has {lowest}."
        )
        top, bottom = [highest, *like(highest)], [*like(lowest), lowest]
        groups = {"highest": listing(map(valued, top)), "lowest": listing(map(valued, bottom))}
        return [message.format(count=count, **groups, **words)]
    if like(highest):
        first = _(
            "The highest value is that of {name}, which does not differ from {others} by {test} at"
            " the {alpha} level."
        )
    else:
        first = _(
            "The highest value is that of {name}, which differs from all the others by {test} at"
            " the {alpha} level."
        )
    if like(lowest):
        last = _("The lowest is that of {name}, which does not differ from {others}.")
    else:
        last = _("The lowest is that of {name}, which differs from all the others.")
    return [
        first.format(name=valued(highest), others=_listed(names, cells[like(highest)]), **words),
        last.format(name=valued(lowest), others=_listed(names, cells[like(lowest)[::-1]])),
    ]


def _against_control(names: MeansNames, cells: Ints, family: Family, control: int) -> list[str]:
    found, others = names.found, cells[family.pairs[0]]
    differs, gap = family.p < found.alpha, family.sign * family.differences.value
    words = {"control": names.treatment(cells[control]), "test": procedure_name(found)}
    words |= names.percentages
    if not differs.any():
        message = _(
            "No treatment differs from the control, {control}, by {test} at the {alpha} level."
        )
        return [message.format(**words)]
    kinds = [
        (_("Above the control: {names}."), differs & (gap > 0)),
        (_("Below the control: {names}."), differs & (gap < 0)),
        (_("Not significantly different from it: {names}."), family.p >= found.alpha),
    ]
    opening = _("Each was compared with the control, {control}, by {test} at the {alpha} level.")
    lists = [
        text.format(names=_listed(names, others[which])) for text, which in kinds if which.any()
    ]
    return [opening.format(**words), *lists]
