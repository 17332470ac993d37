"""The tables of means as a thesis prints them: a list or a two-way table, and the slices."""

import math

import numpy as np
import polars as pl

from reta.document import Table, p_value, table_of
from reta.inference.means.marginal import Marginal
from reta.messages import _, number, pgettext
from reta.tables.means_frames import marks, pairs_frame, slices_frame
from reta.tables.means_names import MeansNames, degrees, is_constant, shortened

_MOST_COLUMNS = 8  # of means in a two-way table


def procedure_name(found: Marginal) -> str:
    """To follow "by"."""
    return {
        "tukey": _("Tukey's test"),
        "scott-knott": _("the Scott-Knott test"),
        "dunnett": _("Dunnett's test"),
        "holm": _("the t test with Holm's correction"),
        "bonferroni": _("the t test with Bonferroni's correction"),
        "none": _("the t test with no correction for multiple comparisons"),
    }[found.procedure]


def title(names: MeansNames) -> str:
    found = names.found
    if found.along is None:
        message = _("Means of {y} by {factors}")
    elif found.groupings:
        message = _("Slopes of {y} on {x} by {factors}")
    else:
        message = _("Slope of {y} on {x}")
    x = names.heading(found.along.expr) if found.along else ""
    factors = names.factors([*found.naming, *found.by])
    return message.format(y=names.heading(found.scale.subject), x=x, factors=factors)


def is_two_way(found: Marginal) -> bool:
    return found.across is not None and len(found.cells) <= _MOST_COLUMNS


def written_marks(found: Marginal) -> list[str]:
    """Each mean's small letters and, in a two-way table, its capitals."""
    small = list(map(shortened, marks(found)))
    if found.across is None or not is_two_way(found):
        return small
    by_row = np.array([shortened(mark).upper() for mark in marks(found.across)])
    capitals = by_row.reshape(-1, len(found.cells)).T.ravel()
    return [own + capital for own, capital in zip(small, capitals.tolist(), strict=True)]


def least_difference(found: Marginal) -> float:
    """On the model's scale. NaN unless one number serves every family."""
    each = np.array([family.least_difference for family in found.families if family.tested.any()])
    return float(each[0]) if np.isfinite(each).all() and is_constant(each) else math.nan


def key_to_marks(names: MeansNames, in_table: bool) -> str:
    """What the letters or asterisks mean."""
    found = names.found
    if not any(family.tested.any() for family in found.families):
        return ""
    control = found.families[0].control
    if control is not None and found.by:
        message = _(
            "* Differs from the control, {control}, at the same level of {by}, by {test} at the"
            " {alpha} level."
        )
    elif control is not None:
        message = _("* Differs from the control, {control}, by {test} at the {alpha} level.")
    elif found.along:
        message = _("Slopes that share a letter do not differ by {test} at the {alpha} level.")
    elif is_two_way(found) and in_table:
        message = _(
            "Means that share a small letter in a column, or a capital in a row, do not differ by"
            " {test} at the {alpha} level."
        )
    elif is_two_way(found):
        message = _(
            "Small letters compare {of} within each level of {by}, and capitals {by} within each"
            " level of {of}. Means that share a letter do not differ by {test} at the {alpha}"
            " level."
        )
    elif found.by:
        message = _(
            "Within each level of {by}, means that share a letter do not differ by {test} at the"
            " {alpha} level."
        )
    else:
        message = _("Means that share a letter do not differ by {test} at the {alpha} level.")
    words = {"of": names.factors(found.naming), "by": names.factors(found.by), **names.percentages}
    return message.format(
        test=procedure_name(found), control=names.treatment(control or 0), **words
    )


def _precision(names: MeansNames) -> list[str]:
    """The minimum significant differences, and the error that a two-way table has no room for."""
    found, said = names.found, []
    sides = [(found, _("Minimum significant difference: {value}."))]
    if found.across is not None and is_two_way(found):
        sides = [
            (found, _("Minimum significant difference within a column: {value}.")),
            (found.across, _("Minimum significant difference within a row: {value}.")),
        ]
        se = found.shown[1][np.isfinite(found.shown[1])]
        if is_constant(se):
            said.append(_("Standard error of a mean: {value}.").format(value=names.amount(se[0])))
        elif len(se):
            message = _("Standard errors of the means: from {low} to {high}.")
            said.append(message.format(low=names.amount(se.min()), high=names.amount(se.max())))
    for side, message in sides:
        if not math.isnan(least := least_difference(side)):
            value = names.amount(least)
            if found.scale.steps:
                response = names.label(found.grid.fit.formula.response)
                value = _("{value} in {response}").format(value=number(least), response=response)
            said.append(message.format(value=value))
    return said


def means_table(names: MeansNames, variation: str) -> Table:
    """`variation` is the CV in words, if there is one."""
    found, written = names.found, written_marks(names.found)
    note = [key_to_marks(names, True), *_precision(names), variation and f"{variation}."]
    value, se, lwr, upr = found.shown
    if is_two_way(found):
        header = [names.heading(each.predictor.expr) for each in found.of]
        align = "l" * len(header) + "rl" * len(found.cells)
        rows = [names.levels(cell, found.of) for cell in found.cells[0]]
        for cells in found.cells:
            header += [names.where(cells[0], found.by), ""]
            for row, cell in zip(rows, cells, strict=True):
                row += [names.amount(value[cell]), written[cell]]
        return Table(header, rows, align, title(names), note=" ".join(filter(None, note)))
    order, groupings = names.order, [*found.by, *found.of]
    numbers = [
        (_("Slope") if found.along else _("Mean"), "r", [names.amount(value[i]) for i in order]),
        ("", "l", [written[i] for i in order]),
        (pgettext("means", "SE"), "r", [names.amount(se[i]) for i in order]),
        (pgettext("means", "df"), "r", [degrees(found.estimates.df[i]) for i in order]),
        (
            _("{level} interval").format(**names.percentages),
            "r",
            [_interval(names, lwr[i], upr[i]) for i in order],
        ),
    ]
    if found.along:
        numbers.append((_("p (slope = 0)"), "r", [_p(found.estimates.p[i]) for i in order]))
    if found.families[0].control is not None:
        against = _against_control(found)
        numbers.append((_("p (against control)"), "r", [against[i] for i in order]))
    numbers = [column for column in numbers if any(column[2])]
    header = [names.heading(each.predictor.expr) for each in groupings]
    header += [heading for heading, _side, _cells in numbers]
    align = "l" * len(groupings) + "".join(side for _heading, side, _cells in numbers)
    rows = [
        [*names.levels(cell, groupings), *(column[2][row] for column in numbers)]
        for row, cell in enumerate(order)
    ]
    return Table(header, rows, align, title(names), note=" ".join(filter(None, note)))


def _p(p: float) -> str:
    return "–" if math.isnan(p) else p_value(p)


def _against_control(found: Marginal) -> list[str]:
    written = [""] * found.codes.shape[1]
    for cells, family in zip(found.cells, found.families, strict=True):
        for cell, p in zip(cells[family.pairs[0]], family.p, strict=True):
            written[cell] = _p(p)
    return written


def _interval(names: MeansNames, low: float, high: float) -> str:
    if math.isnan(low):
        return "–"
    return pgettext("means", "{low} to {high}").format(
        low=names.amount(low), high=names.amount(high)
    )


def slices_table(names: MeansNames, has_squares: bool) -> Table:
    """Both ways, for a two-way table. A robust F is no ratio of mean squares, so they stay out."""
    found, frames = names.found, []
    for side in [found, found.across] if found.across and is_two_way(found) else [found]:
        own, message = MeansNames(side, names.columns), _("{of} within {where}")
        sources = [
            message.format(of=own.factors(side.naming), where=own.where(cells[0], side.by))
            for cells in side.cells
        ]
        frame = slices_frame(side)[:, len(side.by) :]
        frames.append(frame.insert_column(0, pl.Series("source", sources)))
    frame = pl.concat(frames) if has_squares else pl.concat(frames).drop("sum_sq", "mean_sq")
    header = {
        "source": pgettext("means", "Source"),
        "df": pgettext("means", "df"),
        "sum_sq": pgettext("means", "Sum Sq"),
        "mean_sq": pgettext("means", "Mean Sq"),
        "f": "F",
        "df_residual": pgettext("means", "Error df"),
        "p": pgettext("means", "p"),
    }
    caption = _("The F test within each level")
    return table_of(frame, header=header, formats={"df_residual": degrees}, caption=caption)


def pairs_table(names: MeansNames) -> Table:
    """After a logarithm, the ratios."""
    found, frame = names.found, pairs_frame(names.found)
    is_ratio = bool(found.scale.log_base)
    columns = ["ratio", "ratio_lwr", "ratio_upr"] if is_ratio else ["estimate", "lwr", "upr", "se"]
    frame = frame.select(pl.nth(range(len(found.by))), "first", "second", *columns, "df", "p")
    header = dict(
        zip(frame.columns, (names.heading(g.predictor.expr) for g in found.by), strict=False)
    )
    header |= {"first": _("First level"), "second": _("Second level"), "p": pgettext("means", "p")}
    header |= {"se": pgettext("means", "SE"), "df": pgettext("means", "df")}
    ends = pgettext("means", "Lower"), pgettext("means", "Upper")
    header |= zip(columns, (_("Ratio") if is_ratio else _("Difference"), *ends), strict=False)
    if found.procedure == "scott-knott":
        note = _("The Scott-Knott test forms groups, and gives no p-value for a pair.")
    elif found.procedure == "holm":
        note = _("The p-values are Holm's, and the {level} intervals Bonferroni's.")
    else:
        note = _("The p-values and {level} intervals are those of {test}.")
    note = note.format(test=procedure_name(found), **names.percentages)
    y = names.heading(found.scale.subject if is_ratio else found.grid.fit.formula.response)
    caption = _("Slopes of {y}, pair by pair") if found.along else _("Means of {y}, pair by pair")
    formats = {"df": degrees}
    return table_of(frame, header=header, formats=formats, caption=caption.format(y=y), note=note)
