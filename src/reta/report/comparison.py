"""The sections that set several models side by side."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from reta.document import Block, Bullets, Code, Heading, Live, Paragraph, Text, fill, tables
from reta.kinds.linear import LinearKind
from reta.messages import ModelError, RetaError, _, localized
from reta.report import sections, tabular
from reta.report.calls import keywords
from reta.report.data import origin, rows_used
from reta.report.lines import enclosed
from reta.report.scripts.datasets import Dataset
from reta.report.subject import Subject
from reta.tables.compare import ModelTable
from reta.tables.nested import NestedAnova, nested_anova
from reta.tables.table_options import TableOptions

_CLOSE = 2.0  # a smaller gap in AIC is no evidence (Burnham and Anderson 2002, section 2.6)
Section = Callable[[Subject], list[Block]]


@dataclass(frozen=True)
class Candidates:
    """The models of a comparison, and which of them the data prefer."""

    comparison: ModelTable[LinearKind]
    subjects: Sequence[Subject]

    @classmethod
    def of(cls, subjects: Sequence[Subject]) -> "Candidates":
        """With the table that the options ask for. One model alone has intervals."""
        options = subjects[0].options
        usual = {"intervals": True} if options.table is True or not subjects[0].name else {}
        own = options.table if isinstance(options.table, Mapping) else {}
        if not (own or options.table in (None, True, {})):
            raise RetaError(_('table is True or a dict of options, as in {"crude": True}.'))
        asked = TableOptions.of(**usual | options.wording | options.levelled | dict(own))
        kinds, names = [s.kind for s in subjects], [s.name or "(1)" for s in subjects]
        errors = [each.robust for each in subjects]
        return cls(ModelTable(kinds, names, errors, options.errors, asked), subjects)

    @cached_property
    def aic(self) -> dict[Subject, float]:
        """Lowest first. A model with no residual degree of freedom cannot be judged by it."""
        judged = [each for each in self.subjects if each.fit.df_residual]
        found = {each: each.kind.information(2) for each in judged if self.comparison.is_comparable}
        return dict(sorted(found.items(), key=lambda pair: pair[1]))

    @cached_property
    def preferred(self) -> Subject | None:
        """The simplest of those that AIC cannot tell from the best."""
        least = min(self.aic.values(), default=math.nan)
        close = [each for each, aic in self.aic.items() if aic <= least + _CLOSE]
        return min(close, key=lambda each: each.fit.solution.rank, default=None)

    @cached_property
    def nested(self) -> NestedAnova | ModelError:
        try:
            return nested_anova([kind.nestable() for kind in self.comparison.kinds])
        except ModelError as refusal:
            return refusal

    def of_each(self, section: Section, subjects: Sequence[Subject] = ()) -> list[Block]:
        """A section on the preferred model, or on each if none is."""
        blocks: list[Block] = []
        for each in subjects or ([self.preferred] if self.preferred else self.subjects):
            if found := section(each):
                blocks += [Heading(_title(each), 2), *sections.demoted(found)]
        return blocks

    @property
    def is_nested(self) -> bool:
        """Whether their F test is shown, which takes no robust errors."""
        is_tested = len(self.subjects) > 1 and not self.comparison.error_options
        return is_tested and not isinstance(self.nested, ModelError)

    @property
    def anova_call(self) -> str:
        return enclosed("reta.anova(", (each.variable for each in self.subjects))

    @property
    def call(self) -> str:
        """The Python that makes the comparison."""
        names = self.comparison.names
        given = self.subjects[0].written_errors | self.comparison.options.given
        if names != [f"({place})" for place in range(1, len(names) + 1)]:
            given["names"] = names
        return enclosed("reta.compare(", [*(s.variable for s in self.subjects), *keywords(given)])


def _title(subject: Subject) -> Text:
    formula = Code(subject.kind.label)
    return fill(_("Model {number}: {formula}"), number=subject.name, formula=formula)


def ranking(candidates: Candidates) -> list[Block]:
    models = [*map(_title, candidates.subjects)]
    return [Bullets(models), Paragraph(" ".join(_verdict(candidates)))]


def _verdict(candidates: Candidates) -> list[str]:
    if (preferred := candidates.preferred) is None or len(candidates.aic) < 2:
        return [_("These models cannot be ranked by their fit to the data, so each stands alone.")]
    (best, least), (runner, second), *_rest = candidates.aic.items()
    gap = localized(f"{second - least:.1f}")
    if preferred is not best:
        message = _(
            "Model {name} is preferred: model {other} has the lowest AIC, but by less than 2, and"
            " it has more coefficients."
        )
        runner = best
    elif not math.isfinite(least):
        message = _("Model {name} is preferred: no simpler one passes through every point.")
    elif second - least <= _CLOSE:
        message = _(
            "Model {name} has the lowest AIC, but only by {gap}, so the data can hardly tell it"
            " from model {other}."
        )
    else:
        message = _(
            "Model {name} is preferred: its AIC is the lowest, {gap} below that of {other}."
        )
    said = [message.format(name=preferred.name, other=runner.name, gap=gap)]
    by_bic = min(candidates.aic, key=lambda each: each.kind.information(math.log(each.fit.nobs)))
    if by_bic is not preferred and math.isfinite(least):
        message = _("BIC, which weighs the number of coefficients differently, favours {name}.")
        said.append(message.format(name=by_bic.name))
    return said


def table(candidates: Candidates) -> list[Block]:
    (table,) = tables(candidates.comparison)
    terms = {
        fit.design.names[column]: label
        for fit in (each.fit for each in candidates.subjects)
        for label, span in zip(fit.formula.labels, fit.design.spans, strict=True)
        for column in span
    }
    spans: dict[str, list[int]] = {}
    for at, (name, *_cells) in enumerate(table.rows[:-1]):
        if name in terms and not table.rows[at + 1][0]:  # its standard errors are below it
            spans.setdefault(terms[str(name)], []).extend([at, at + 1])
    return [Live(candidates.call, [tabular.shortened(table, spans.values(), height=2)])]


def anova(candidates: Candidates) -> list[Block]:
    if len(candidates.subjects) < 2 or candidates.comparison.error_options:
        return candidates.of_each(tabular.anova)
    if isinstance(candidates.nested, ModelError):
        is_whole = candidates.subjects[0].options.is_whole("anova")
        refusal = [Paragraph(str(candidates.nested))] if is_whole else []
        return [*refusal, *candidates.of_each(tabular.anova)]
    return [Live(candidates.anova_call, candidates.nested.document().blocks)]


def data(candidates: Candidates, datasets: Sequence[Dataset]) -> list[Block]:
    """What the models share is said once."""
    first, of = candidates.subjects[0], dict(zip(candidates.subjects, datasets, strict=True))
    if not first.options.is_whole("data"):
        if candidates.comparison.is_comparable:
            return sections.data(first)
        return candidates.of_each(sections.data, candidates.subjects)
    if len({*datasets}) > 1:
        return candidates.of_each(
            lambda each: [*origin(each.fit, of[each].columns), *rows_used(each.fit)],
            candidates.subjects,
        )
    blocks = origin(first.fit, of[first].columns)
    if candidates.comparison.is_comparable:
        return [*blocks, *rows_used(first.fit)]
    return [*blocks, *candidates.of_each(lambda each: rows_used(each.fit), candidates.subjects)]
