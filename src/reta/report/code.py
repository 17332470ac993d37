"""The closing section: the Python and the R that give the report's numbers."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from reta.document import Block, Code, CodeBlock, Heading, Paragraph, Text, fill
from reta.equation.curves import can_hold
from reta.messages import _, listing, ngettext
from reta.prose.check.verdict import named, sentences
from reta.report.analyses import Analysis
from reta.report.calls import MethodCall
from reta.report.comparison import Candidates
from reta.report.figures import fit_call
from reta.report.lines import enclosed, paragraphs
from reta.report.scripts import python, r, r_analyses
from reta.report.scripts.datasets import Dataset
from reta.report.scripts.r_results import RResults
from reta.report.subject import Subject
from reta.report.tabular import prediction_calls

_FEW_DIGITS = 1e-9  # past this, R's own arithmetic changes digits that its summary prints


@dataclass(frozen=True, eq=False)
class Scripts:
    """The two scripts of a report. `candidates` has its table of models, if it has one."""

    subjects: Sequence[Subject]
    datasets: Sequence[Dataset]
    analyses: Mapping[Subject, Sequence[Analysis]]  # for each model with sections of its own
    candidates: Candidates | None

    @cached_property
    def _tables(self) -> dict[Dataset, r.RTable]:
        pairs = list(zip(self.subjects, self.datasets, strict=True))
        return {d: r.table_of(d, [s.fit for s, own in pairs if own is d]) for d in self.datasets}

    def _calls(self, subject: Subject) -> Iterator[MethodCall]:
        """Those that give the tables of a model's own sections, whichever the report shows."""
        options = subject.options
        if "coefficients" in subject.own_sections:
            yield MethodCall("summary", (), options.errors)
        if subject in self.analyses:
            yield subject.anova[0]
            yield from prediction_calls(subject) if options.at is not None else ()
            yield from (each.call for each in self.analyses[subject])

    def _written(self, subject: Subject, call: MethodCall) -> MethodCall:
        return call if subject.written_errors else call.without(*subject.options.errors)

    @cached_property
    def in_python(self) -> str:
        lines, candidates = [], self.candidates
        if candidates:
            lines.append(f"print({candidates.call})")
        if candidates and candidates.is_nested:
            lines.append(f"print({candidates.anova_call})")
        for subject in self.subjects:
            calls = (self._written(subject, call) for call in self._calls(subject))
            lines += [c.code(subject.variable, "print(", ")") for c in calls if c.is_literal]
        for subject, own in self.analyses.items():
            trends = (self._written(subject, e.call) for e in own if e.section == "trend")
            lines += [c.code(subject.variable, "print(", ".means)") for c in trends if c.is_literal]
            lines += [f"print({subject.checked}.check())", *self._plots(subject)]
        copies = [
            python.copying(d) for d, own in self._tables.items() if own.needs_copy and d.reading
        ]
        return paragraphs([python.setup(self.subjects, self.datasets)], lines, copies)

    def _plots(self, subject: Subject) -> Iterator[str]:
        if "plot" in subject.own_sections:
            yield self._written(subject, fit_call(subject)).code(subject.variable)
        if subject.has_residuals:
            yield MethodCall("plot", (), subject.options.wording).code(subject.checked)
        for call in (self._written(subject, each.call) for each in self.analyses[subject]):
            if call.is_literal:
                yield call.code(subject.variable, "", ".plot()")

    @cached_property
    def _r_results(self) -> list[RResults]:
        pairs = zip(self.subjects, self.datasets, strict=True)
        return [RResults(s, r.translator(s.fit, d, self._tables[d])) for s, d in pairs]

    @cached_property
    def in_r(self) -> str:
        groups: list[Iterable[str]] = []
        for each in self._r_results:
            groups.append(each.coefficients())
            if (own := self.analyses.get(each.subject)) is not None:
                groups += [each.anova(), each.prediction()]
                groups += [r_analyses.lines(each, analysis) for analysis in own]
                groups.append(each.plots())
            if self.candidates and self.candidates.comparison.options.given:
                groups.append(each.table(self.candidates.comparison.options))
        body = paragraphs(*groups, self._r_comparison())
        setup = r.setup(self.subjects, self.datasets, self._tables)
        return paragraphs([setup], *([each] for each in r_analyses.functions(body)), [body])

    def _r_comparison(self) -> list[str]:
        if self.candidates is None or len(self.subjects) < 2:
            return []
        verbs = ["anova"] if self.candidates.is_nested else []
        verbs += ["AIC", "BIC"] if self.candidates.comparison.is_comparable else []
        return [enclosed(f"{verb}(", (s.variable for s in self.subjects)) for verb in verbs]

    def blocks(self) -> list[Block]:
        first, opening = self.subjects[0], [*map(_whereabouts, self.datasets)]
        if first.options.errors and not first.written_errors:
            opening.append(_("The clusters were not a column, so the code gives classical errors."))
        remarks = [*_r_remarks(self.subjects, self._tables), *_packages(self.in_r)]
        for subject, own in self.analyses.items():
            calls = (self._written(subject, call) for call in self._calls(subject))
            if not all(call.is_literal for call in calls):
                opening.append(
                    _("The Python leaves out what was asked for with a table of values.")
                )
            if getattr(subject.model, "selection", None) and "validate" in (
                e.call.method for e in own
            ):
                message = _(
                    "The code starts from the formula that was selected, so its validation does not"
                    " repeat the selection, and shows a smaller error."
                )
                opening.append(message)
            remarks += filter(None, (r_analyses.remark(subject, each) for each in own))
        return [
            Paragraph(sentences(*dict.fromkeys(opening))),
            Heading("Python", 2),
            CodeBlock(self.in_python, "python"),
            Heading("R", 2),
            *([Paragraph(sentences(*dict.fromkeys(remarks)))] if remarks else []),
            CodeBlock(self.in_r, "r"),
        ]


def _whereabouts(dataset: Dataset) -> Text:
    if dataset.example:
        return _("The data come with reta, so the code needs no file.")
    if dataset.path is not None and "://" in dataset.path:
        return _("The code reads the data from the same address.")
    if dataset.path is not None:
        message = _("Run the code in a folder from which {file} leads to the data.")
        if "/" not in dataset.path:
            message = _("Run the code in the folder that holds {file}.")
        return fill(message, file=Code(dataset.path))
    if dataset.listed is not None:
        return _("No file is known to hold these data as they were used, so the code lists them.")
    if dataset.is_live:
        message = _("The code reads {file}, a copy of the columns used that is beside this report.")
    else:
        message = _(
            "No file is known to hold these data as they were used, and they are too many to list."
            " Before running the code, save them as a plain CSV file named {file}, with {columns}."
        )
    return fill(message, file=Code(dataset.copy), columns=named(*dataset.columns))


def _r_remarks(subjects: Sequence[Subject], tables: Mapping[Dataset, r.RTable]) -> Iterator[Text]:
    for dataset, table in tables.items():
        if dataset.path is not None and table.needs_copy:
            message = _(
                "{file} is not a plain CSV file on disk. Run the Python code first:"
                " it saves the columns used in {copy}, which R then reads."
            )
            yield fill(message, file=Code(dataset.path), copy=Code(dataset.copy))
        elif dataset.path is not None and table.is_listed:
            message = _("{file} is not a plain CSV file on disk, so the R code lists its values.")
            yield fill(message, file=Code(dataset.path))
    for subject in subjects:
        curve = subject.curve
        if curve and curve.method != "ols" and not can_hold(_square(curve.parameters[0])):
            yield _("b0 is too extreme for R, which may fail to find it or its standard error.")
        elif curve is not None and curve.method == "nls":
            yield _("R ends its search sooner, so its last digits may differ.")
        elif r.least_share(subject.fit) < _FEW_DIGITS:
            yield _(
                "Some columns of this model are so nearly collinear that R loses digits to"
                " rounding, and its results may differ from these."
            )


def _square(value: float) -> float:
    return float(value) * float(value)


def _packages(script: str) -> list[Text]:
    names = [*dict.fromkeys(re.findall(r"\b(sandwich|lmtest|car|emmeans|multcomp)::", script))]
    names += ["multcompView"] if "multcomp" in names else []
    message = ngettext("R needs the package {names}.", "R needs the packages {names}.", len(names))
    return [message.format(names=listing(names))] if names else []
