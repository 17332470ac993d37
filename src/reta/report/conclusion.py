"""The report's opening answer, in a few sentences."""

import math
from collections.abc import Iterator, Sequence

from reta.document import Block, Callout, Code, Paragraph, Strong, Text, fill
from reta.formula.syntax import Name
from reta.inference.doses.trend import DEVIATIONS
from reta.inference.hypotheses.adjusted import TermGroup
from reta.messages import _, listing, number
from reta.prose.check.verdict import sentences
from reta.prose.explain.wording import contracted, f_test_text
from reta.report.analyses import Analysis, is_significant
from reta.report.subject import Subject


def conclusion(subject: Subject, analyses: Sequence[Analysis] = ()) -> list[Block]:
    """Its colour is the check's: a problem, something to look at, or nothing found."""
    if "diagnostics" not in subject.own_sections:
        unchecked = Paragraph(_("The model's assumptions were not checked."))
        return [Callout([*finding(subject, analyses), unchecked])]
    return [Callout([*finding(subject, analyses), *verdict(subject)], subject.check.status)]


def finding(subject: Subject, analyses: Sequence[Analysis] = ()) -> list[Block]:
    if (subject.treatments or subject.plots) and (said := [*_effects(subject)]):
        question = _("Do the means differ?")
        said += [sentence for each in analyses for sentence in _outcome(subject, each)]
        said += [subject.errors.label] if subject.options.errors else []
    else:
        question = _("Is there a relation, and does the model describe it?")
        said = subject.kind.conclusion(subject.explain_options)
        said += [] if subject.is_tested else subject.kind.notes  # they are why there is no test
    words = subject.labels.labels.values()
    return [Paragraph(sentences(Strong(question), *(contracted(each, words) for each in said)))]


def verdict(subject: Subject) -> list[Block]:
    check = subject.check
    judged: list[Text] = [Strong(_("Do the residuals agree with the model?")), check.headline()]
    doubted = {each.assumption for each in check.verdicts if each.finding}
    if subject.options.errors and "variance" in doubted:
        judged.append(_("The standard errors used here allow for unequal variance."))
    if check.suggestions and subject.plots is None:
        message = _("The most promising alternative is {formula}.")
        judged.append(fill(message, formula=Code(check.suggestions[0])))
    return [Paragraph(sentences(*judged))]


def _name(subject: Subject, column: str) -> str:
    return subject.labels.name(Name(column), with_unit=False)


def _effects(subject: Subject) -> Iterator[str]:
    """Interactions come first, and a significant one speaks for the terms within it."""
    studied = {column for each in subject.treatments for column in each.columns}
    tests = {
        group: test
        for group, test in subject.term_tests.items()
        if not math.isnan(test.p) and (not studied or studied.intersection(group.columns))
    }
    clear = [{*group.columns} for group in tests if is_significant(subject, group)]
    groups = [group for group in tests if not any({*group.columns} < other for other in clear)]
    groups.sort(key=lambda group: -len(group.columns))
    quiet = [g for g in groups if len(g.columns) > 1 and not is_significant(subject, g)]
    alpha = f"{number(100 * (1 - subject.options.level), 6)}%"
    y = subject.labels.name(subject.estimate.formula.response, with_unit=False)
    if len(quiet) > 1:
        groups = [group for group in groups if group not in quiet]
    for group in groups:
        names = listing(_name(subject, column) for column in group.columns)
        message = _message(group, is_significant(subject, group))
        yield message.format(y=y, x=names, alpha=alpha, test=f_test_text(tests[group]))
    if len(quiet) > 1:
        names = listing(" × ".join(_name(subject, c) for c in group.columns) for group in quiet)
        yield _("These interactions are not significant: {names}.").format(names=names)


def _message(group: TermGroup, is_clear: bool) -> str:
    if len(group.columns) > 1 and is_clear:
        return _(
            "The interaction between {x} is significant at the {alpha} level ({test}), so the"
            " response to one depends on the level of another."
        )
    if len(group.columns) > 1:
        return _("The interaction between {x} is not significant at the {alpha} level ({test}).")
    if is_clear:
        return _("At the {alpha} level, {y} varies significantly with {x} ({test}).")
    return _("At the {alpha} level, the data do not show that {y} varies with {x} ({test}).")


def _outcome(subject: Subject, analysis: Analysis) -> Iterator[str]:
    """The extremes of a significant treatment, unless it was split by another."""
    if analysis.by or len(analysis.of) != 1:
        return
    (name,), result = analysis.of, analysis.result
    groups = [group for group in subject.term_tests if group.columns == (name,)]
    if not (groups and is_significant(subject, groups[0])):
        return
    if analysis.section == "means" and result.table.columns[1] == "mean":
        means = result.table.drop_nulls("mean").drop_nans("mean").sort("mean")
        if len(means) > 1:
            message = _(
                "Among the levels of {x}, {first} has the highest mean and {last} the lowest."
            )
            unit = subject.labels.unit(subject.estimate.formula.response)
            values = [f"{number(value)} {unit}".rstrip() for value in means["mean"]]
            first, last = (f"{means[at, 0]} ({values[at]})" for at in (-1, 0))
            yield message.format(x=_name(subject, name), first=first, last=last)
    else:
        yield from _shape(subject, analysis, name)
    if analysis.section == "trend":
        left = result.table.filter(term=DEVIATIONS)["p"]
        if (left < 1 - subject.options.level).any():
            yield _("The means depart significantly from the equation.")


def _shape(subject: Subject, analysis: Analysis, name: str) -> Iterator[str]:
    result = analysis.result
    if analysis.section == "trend" and result.degree == 1:
        rises = _("The fitted line rises with {x}.")
        message = rises if result.coef[1] > 0 else _("The fitted line falls with {x}.")
        yield message.format(x=_name(subject, name))
    elif analysis.section == "optimum" or (analysis.section == "trend" and result.degree == 2):
        optimum = result if analysis.section == "optimum" else result.optimum()
        if not optimum.notes:  # it is bounded, and among the doses tried
            dose, *_limits, kind = optimum.table.row(0)
            maximum = _("The fitted curve has its maximum at {x} = {dose}.")
            minimum = _("The fitted curve has its minimum at {x} = {dose}.")
            value = f"{number(dose)} {subject.labels.unit(Name(name))}".rstrip()
            yield (maximum if kind == "maximum" else minimum).format(
                x=_name(subject, name), dose=value
            )
