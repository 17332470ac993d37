"""A whole report on a model or a comparison: which sections it has, and their order."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reta.document import Block, Callout, Document, Heading, Live, drafting
from reta.document.output import PathLike, expanded, is_live, writing
from reta.formula.parser import parse_formula
from reta.formula.syntax import columns_of
from reta.kinds.linear import LinearKind
from reta.messages import ModelError, RetaError, _, current_language, listing, pgettext
from reta.report import comparison as of_several
from reta.report import results, sections, tabular
from reta.report.analyses import Analysis, analyses
from reta.report.code import Scripts
from reta.report.comparison import Candidates
from reta.report.conclusion import conclusion, finding, verdict
from reta.report.data import rows_used
from reta.report.options import SECTIONS, ReportOptions, options_of
from reta.report.scripts import python
from reta.report.scripts.datasets import Dataset, datasets_of
from reta.report.subject import Subject, subject_of

if TYPE_CHECKING:
    from reta.model.comparison import Comparison
    from reta.model.numbers import ModelNumbers

_REGRESSION = ("conclusion", "data", "plot", "equation", "coefficients", "anova", "diagnostics")
_EXPERIMENT = ("conclusion", "data", "anova", "diagnostics")
_OF_THE_FIT: dict[str, Callable[[Subject], list[Block]]] = {
    "data": sections.data,
    "plot": sections.plot,
    "equation": sections.equation,
    "coefficients": tabular.coefficients,
    "anova": tabular.anova,
    "prediction": tabular.prediction,
    "diagnostics": sections.diagnostics,
    "next": sections.next_steps,
    "steps": sections.steps,
}


@dataclass(frozen=True, eq=False)
class Report:
    """The report on one model. `path` is where it will be, which its code finds the data from."""

    subjects: Sequence[Subject]
    path: Path

    @classmethod
    def of(
        cls, model: ModelNumbers, kind: LinearKind, path: PathLike, options: Mapping[str, Any]
    ) -> Report:
        subject = subject_of(model, kind, options_of(options), pgettext("variable", "model"))
        return cls([subject], expanded(path))

    @property
    def options(self) -> ReportOptions:
        return self.subjects[0].options

    @property
    def title(self) -> str:
        first = self.subjects[0]
        title = first.kind.title
        if first.treatments:
            title = _("Analysis of variance: {formula}").format(formula=first.kind.label)
        return re.sub(r"`([^`\\]*)`", r"\1", title)

    @property
    def featured(self) -> Sequence[Subject]:
        """The models that have sections of their own."""
        return self.subjects

    @cached_property
    def analyses(self) -> dict[Subject, list[Analysis]]:
        return {each: analyses(each) for each in self.featured}

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates.of(self.subjects)

    @cached_property
    def datasets(self) -> list[Dataset]:
        first = self.subjects[0]
        also = [*first.clusters]
        if is_live(self.path) and first.typed.source.reading is None:  # to try the suggestions
            formulas = (each for own in self.featured for each in own.check.suggestions)
            also += columns_of(*(parse_formula(each)[1] for each in formulas))
        return datasets_of([each.typed for each in self.subjects], also, self.path)

    @cached_property
    def scripts(self) -> Scripts:
        for subject in self.subjects:
            _require(subject, "code")
        table = self.candidates if len(self.subjects) > 1 or "table" in self.keys else None
        return Scripts(self.subjects, self.datasets, self.analyses, table)

    @cached_property
    def keys(self) -> list[str]:
        """The sections, in order: those named, those of the options, and the model's own."""
        first, options = self.subjects[0], self.options
        own = first.own_sections
        wanted, has_code = {*options.sections}, all("code" in s.own_sections for s in self.subjects)
        if "all" in wanted:
            wanted.update(each for each in own if each != "code" or has_code)
        if "default" in wanted:
            wanted.update({*own} & {*(_EXPERIMENT if first.treatments else _REGRESSION)})
        given = {"prediction": options.at, "table": options.table}
        wanted.update(key for key, value in given.items() if value is not None)
        is_open = not options.sections.isdisjoint(["default", "all"])
        for each in (one for found in self.analyses.values() for one in found):
            if is_open or each.is_asked:
                wanted.add(each.section)
        return [key for key in SECTIONS if key in wanted]

    def of_model(self, key: str, subject: Subject) -> list[Block]:
        if key == "conclusion":
            return conclusion(subject, self.analyses[subject])
        if key not in _OF_THE_FIT:
            return results.section(subject, self.analyses[subject], key)
        if key != "prediction":
            _require(subject, key)
        return _OF_THE_FIT[key](subject)

    def section(self, key: str) -> list[Block]:
        if key == "code":
            return self.scripts.blocks()
        if key == "table":
            return of_several.table(self.candidates)
        return self.of_model(key, self.subjects[0])

    def part(self, name: str) -> Document:
        """A section, or a piece of one that a page may want sooner than the rest."""
        first = self.subjects[0]
        pieces: dict[str, Callable[[], list[Block]]] = {
            "finding": lambda: finding(first, self.analyses[first]),
            "verdict": lambda: [Callout(verdict(first), first.check.status)],
            "line": partial(sections.line, first),
            "panels": partial(sections.residual_plots, first),
            "rows": lambda: rows_used(first.typed),
        }
        if name not in pieces and name not in SECTIONS:
            raise RetaError(_("A report has no section {name!r}.").format(name=name))
        return Document(pieces.get(name, partial(self.section, name))(), has_contents=False)

    def document(self) -> Document:
        options, headings, blocks = self.options, _headings(self.subjects[0]), list[Block]()
        if is_live(self.path):
            blocks.append(Live(python.setup(self.subjects, self.datasets, current_language())))
        for key in self.keys:
            if found := self.section(key):
                blocks += [Heading(headings[key]), *found]
        is_long = "default" not in options.sections
        title = options.title or self.title
        return Document(
            blocks, title, options.author, has_contents=is_long, details=options.details
        )

    def write(self) -> Path:
        force = self.options.force
        # The copies appear only if the report does.
        with ExitStack() as copies, drafting(self.path, force) as write:
            for dataset in dict.fromkeys(self.datasets) if is_live(self.path) else ():
                if dataset.needs_copy:
                    copy = self.path.with_name(dataset.copy)
                    _refuse_replacing(copy, force)
                    dataset.write_copy(copies.enter_context(writing(copy)))
            write(self.document())
        return self.path


class ComparisonReport(Report):
    """The report on several models, which goes on with the one that the data prefer."""

    @property
    def title(self) -> str:
        return _("Comparison of regression models")

    @property
    def featured(self) -> Sequence[Subject]:
        preferred = self.candidates.preferred
        return [preferred] if preferred else self.subjects

    def section(self, key: str) -> list[Block]:
        candidates, own = self.candidates, partial(self.of_model, key)
        if key == "conclusion":
            return [*of_several.ranking(candidates), *candidates.of_each(own)]
        if key == "data":
            return of_several.data(candidates, self.datasets)
        if key == "anova":
            return of_several.anova(candidates)
        if key == "coefficients":
            return of_several.table(candidates)
        if key == "table" and "coefficients" in self.keys:
            return []
        return super().section(key) if key in ("code", "table") else candidates.of_each(own)


def comparison_report(comparison: Comparison, path: PathLike, **options: Any) -> Path:
    """What the comparison was made with holds for the report, unless the report says otherwise."""
    given = {name: value for name, value in options.items() if value is not None}
    table = comparison.options.given
    shared: dict[str, Any] = {
        name: table.pop(name) for name in ("level", "labels", "units") if name in table
    }
    if not given.keys() & {"vcov", "cluster", "lags"}:
        shared |= comparison.error_options
    if table and isinstance(own := given.get("table", {}), Mapping):
        given["table"] = table | dict(own)
    chosen, word = options_of(shared | given), pgettext("variable", "model")
    named = zip(comparison.models, comparison.kinds, comparison.names, strict=True)
    subjects = [
        subject_of(model, kind, chosen, f"{word}{place}", name)
        for place, (model, kind, name) in enumerate(named, 1)
    ]
    return ComparisonReport(subjects, expanded(path)).write()


def _require(subject: Subject, key: str) -> None:
    if key not in subject.own_sections:
        message = _("The report on {formula} has no section {name}. Its sections are {sections}.")
        names = listing(subject.own_sections, len(SECTIONS))
        raise ModelError(message.format(formula=subject.kind.label, name=key, sections=names))


def _headings(subject: Subject) -> dict[str, str]:
    return {
        "conclusion": _("Conclusion"),
        "data": _("The data"),
        "plot": _("The fit"),
        "equation": _("The equation and its meaning"),
        "coefficients": _("Coefficients"),
        "table": _("Table of estimates"),
        "anova": _("Analysis of variance"),
        "prediction": pgettext("section", "Prediction"),
        "diagnostics": _("Assumptions") if subject.treatments else _("Diagnostics"),
        "means": _("Comparison of means"),
        "slopes": pgettext("section", "Slopes"),
        "trend": _("Polynomial regression"),
        "optimum": _("The curve and its optimum"),
        "calibration": _("Calibration"),
        "validation": pgettext("section", "Validation"),
        "next": _("Next steps"),
        "steps": _("The calculation, step by step"),
        "code": _("The code"),
    }


def _refuse_replacing(copy: Path, force: bool) -> None:
    if copy.exists() and not force:
        message = _(
            "The report needs a copy of the data in {path}, which already exists. Choose another"
            " name for the report, or replace the file with --force (force=True in Python)."
        )
        raise RetaError(message.format(path=copy))
