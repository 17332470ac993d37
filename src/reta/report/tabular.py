"""The sections that are tables of the fit: coefficients, analysis of variance and predictions."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reta.data.columns import Column, Floats
from reta.document import Block, Paragraph, Table, Text, fill, fixed, tables
from reta.equation.linear import without_factor
from reta.estimate import Estimate
from reta.formula.syntax import Expr
from reta.inference.new_rows import given_rows
from reta.inference.prediction import column_for, columns_as_fitted
from reta.inference.unlogging import logged_response, prediction_scale
from reta.messages import RetaError, RetaWarning, _, listing, number
from reta.prose.check.verdict import sentences
from reta.report.calls import MethodCall
from reta.report.subject import Subject
from reta.tables.term_rows import RowNames
from reta.tables.variation import cv_text

_MOST_COEFFICIENTS = 60
_KEPT_OF_A_TERM = 10


def _response(subject: Subject) -> Text:
    name = subject.labels.name(subject.estimate.formula.response)
    return fill(_("Response: {name}"), name=name)


def _is_worded(subject: Subject) -> bool:
    """Whether terms go by their labels, and not by R's names, which may hold backticks."""
    return bool(subject.options.wording) or "`" in str(subject.estimate.formula)


def coefficients(subject: Subject) -> list[Block]:
    table, *measures = tables(subject.kind.summary(subject.robust))
    design = subject.estimate.design
    if _is_worded(subject) and not subject.curve:
        table = replace(table, rows=_labelled(subject, table), caption=_response(subject))
    notes = subject.kind.notes if subject.is_tested or not subject.shows("conclusion") else []
    blocks: list[Block] = [shortened(table, design.spans), *measures, *map(Paragraph, notes)]
    blocks = subject.live(MethodCall("summary", (), subject.options.errors), blocks)
    is_taught = subject.options.is_whole("coefficients") and not subject.kind.is_logged
    if is_taught and subject.has_residuals:
        guide = _(
            "Each t is the estimate divided by its standard error. Its p is the chance of a t at"
            " least this far from zero if the true coefficient were zero."
        )
        blocks.append(Paragraph(guide))
    return blocks


def _labelled(subject: Subject, table: Table) -> list[list[Text]]:
    """Each coefficient under its labels, and a factor's as `factor: level`."""
    rows, titles = [list(row) for row in table.rows], {}
    for row in RowNames(subject.labels, set(), False).rows(subject.estimate.design):
        if row.column is None:
            titles[row.term] = f"{row.name}: "
        else:
            rows[row.column][0] = titles.get(row.term, "") + row.name.strip()
    return rows


def shortened(table: Table, spans: Iterable[Sequence[int]], height: int = 1) -> Table:
    """A long table keeps the first of the coefficients in each span. Each takes `height` rows."""
    if len(table.rows) <= height * _MOST_COEFFICIENTS:
        return table
    cut = {row for span in spans for row in span[height * _KEPT_OF_A_TERM :]}
    if not cut:
        return table
    message = _(
        "Only the first {kept} coefficients of each term are listed. There are {count} more."
    )
    note = message.format(kept=_KEPT_OF_A_TERM, count=len(cut) // height)
    rows = [
        ["⋮", *[""] * (len(row) - 1)] if at in cut else row
        for at, row in enumerate(table.rows)
        if not (at in cut and at - 1 in cut)
    ]
    return replace(table, rows=rows, note=sentences(table.note, note))


def anova(subject: Subject) -> list[Block]:
    call, result = subject.anova
    (table,) = tables(result)
    caption, notes = _response(subject), [table.note]
    if call.keywords:
        caption = sentences([caption, "."], _("Type II tests."))
    elif len(subject.estimate.formula.terms) > 1 and subject.plots is None:
        notes.append(_("Sequential sums of squares (type I)."))
        if subject.has_residuals and len(subject.term_tests) > 1:
            notes.append(_("In these data, the order of the variables does not change them."))
    is_weighted = subject.estimate.design.request.weights is not None
    if subject.treatments and subject.plots is None and not is_weighted:
        notes.insert(0, (cv := cv_text(subject.estimate)) and f"{cv}.")
    names = _term_names(subject)
    rows = [[_renamed(cell, names) for cell in row[:2]] + [*row[2:]] for row in table.rows]
    blocks = subject.live(
        call, [replace(table, rows=rows, caption=caption, note=sentences(*notes))]
    )
    if subject.options.is_whole("anova") and subject.is_tested:
        guide = _(
            "Each F test asks whether a term accounts for more of the variation in the response"
            " than chance would. A small p means that it does."
        )
        blocks.append(Paragraph(guide))
    return blocks


def _term_names(subject: Subject) -> dict[str, str]:
    """In an experiment, or with labels, `a × b` stands for `factor(a):b`."""
    formula = subject.estimate.formula
    if not (subject.treatments or _is_worded(subject)):
        return {}
    plain = [without_factor(each) for each in formula.predictors]

    def name(variable: Expr) -> str:
        is_twice = plain.count(without_factor(variable)) > 1
        return str(variable) if is_twice else subject.labels.name(variable, with_unit=False)

    terms = zip(formula.labels, formula.terms, strict=True)
    names = {label: " × ".join(map(name, term)) for label, term in terms}
    for group in subject.term_tests if subject.is_tested and not subject.curve else ():
        labels = [formula.labels[place] for place in group.places]
        names[" + ".join(labels)] = " + ".join(names[label] for label in labels)
    return names


def _renamed(cell: Text, names: dict[str, str]) -> Text:
    return names.get(cell, cell) if isinstance(cell, str) else cell


def prediction_calls(subject: Subject) -> list[MethodCall]:
    """For the mean and then, if the errors are classical, for a new observation."""
    options = subject.options
    if options.at is None:
        raise RetaError(_('Say where to predict, as in at={"x": 50} (--at x=50 in the command).'))
    asked = options.levelled | options.wording | options.errors
    if not subject.curve and logged_response(subject.estimate, None):
        asked["back"] = "median"
    kinds = ["confidence"] if options.errors else ["confidence", "prediction"]
    return [MethodCall("prediction_table", (options.at, kind), asked) for kind in kinds]


def prediction(subject: Subject) -> list[Block]:
    calls, percent = prediction_calls(subject), number(100 * subject.options.level, 6)
    results = [calls[0].on(subject.model)]
    with warnings.catch_warnings(action="ignore", category=RetaWarning):  # as the first warned
        results += [call.on(subject.model) for call in calls[1:]]
    (shown,) = tables(results[0])
    given = len(shown.header) - 3
    values = [each.table[:, given : given + 3].to_numpy() for each in results]
    write = _writer(values[0][:, 2] - values[0][:, 1])
    titles = _("{percent}% confidence interval"), _("{percent}% prediction interval")
    header = [*shown.header[:-2], *(t.format(percent=percent) for t in titles[: len(calls)])]
    rows = [
        [*row[:given], write(own[0][0]), *(_between(*map(write, each[1:])) for each in own)]
        for row, *own in zip(shown.rows, *values, strict=True)
    ]
    align = shown.align[:-2] + "r" * len(calls)
    note = " ".join(filter(None, _prediction_notes(subject, calls)))
    blocks = subject.live(calls[0], [Table(header, rows, align, note=note)])
    return [*blocks, *(cell for call in calls[1:] for cell in subject.live(call, []))]


def _writer(widths: Floats) -> Callable[[float], str]:
    """To the fourth significant digit of the narrowest interval."""
    least = min(widths[widths > 0], default=0.0)

    def write(value: float) -> str:
        if math.isnan(value):
            return ""
        if not 1e-5 < least < math.inf:
            return number(value, 7)
        return fixed(value, max(3 - math.floor(math.log10(least)), 0))

    return write


def _between(low: str, high: str) -> str:
    return low and _("{low} to {high}").format(low=low, high=high)


def _prediction_notes(subject: Subject, calls: Sequence[MethodCall]) -> Iterable[str]:
    estimate = subject.estimate
    if len(calls) > 1:
        yield _(
            "The confidence interval is for the fitted value itself, and the prediction interval"
            " for one new observation."
        )
    if len(calls) > 1 and estimate.design.request.weights is not None:
        yield _("That observation has weight 1.")
    yield subject.errors.label
    yield prediction_scale(estimate, subject.curve, calls[0].keywords.get("back")).note
    if outside := _outside(estimate, subject.options.at):
        message = _(
            "A value of {names} lies outside the observed range, so that prediction is an"
            " extrapolation."
        )
        yield message.format(names=listing(subject.labels.labels.get(n, n) for n in outside))


def new_columns(estimate: Estimate, at: Any) -> dict[str, Column]:
    """The values to predict at, under the model's names for them and as it takes them."""
    design, rows = estimate.design.for_prediction(), given_rows(estimate, at, None, {})[0]
    spelled = {name: column_for(name, rows) for name in design.columns}
    batch = rows.head([*spelled.values()] or rows.names[:1])
    return dict(columns_as_fitted(design, spelled, batch).columns)


def _outside(estimate: Estimate, at: Any) -> list[str]:
    return [
        name
        for name, values in new_columns(estimate, at).items()
        if isinstance(values, np.ndarray) and (ends := estimate.ranges.get(name))
        if (values < ends[0]).any() or (values > ends[1]).any()
    ]
