"""The closing section: the Python and the R that give the report's numbers."""

import re
from collections.abc import Iterator, Mapping, Sequence

from reta.document import Block, Code, CodeBlock, Heading, Paragraph, Text, fill
from reta.equation.curves import can_hold
from reta.messages import _, listing, ngettext
from reta.prose.check.verdict import named, sentences
from reta.report.comparison import Candidates
from reta.report.scripts import python, r
from reta.report.scripts.datasets import Dataset
from reta.report.scripts.lines import enclosed, paragraphs
from reta.report.subject import Subject

_FEW_DIGITS = 1e-9  # past this, R's own arithmetic changes digits that its summary prints


def code(
    subjects: Sequence[Subject], datasets: Sequence[Dataset], candidates: Candidates | None = None
) -> list[Block]:
    fits = {
        d: [s.fit for s, own in zip(subjects, datasets, strict=True) if own is d] for d in datasets
    }
    tables = {dataset: r.table_of(dataset, own) for dataset, own in fits.items()}
    copies = [python.copying(d) for d, table in tables.items() if table.needs_copy and d.reading]
    in_python = paragraphs(
        [python.setup(subjects, datasets)], _python_results(subjects, candidates), copies
    )
    results = _r_results(subjects, candidates)
    in_r = paragraphs([r.setup(subjects, datasets, tables)], *results)
    opening = [*map(_whereabouts, datasets)]
    if candidates and candidates.comparison.error_options and not candidates.error_options:
        opening.append(_("The clusters were not a column, so the code gives classical errors."))
    remarks = [*_r_remarks(subjects, tables), *_packages(in_r)]
    return [
        Paragraph(sentences(*dict.fromkeys(opening))),
        Heading("Python", 2),
        CodeBlock(in_python, "python"),
        Heading("R", 2),
        *([Paragraph(sentences(*dict.fromkeys(remarks)))] if remarks else []),
        CodeBlock(in_r, "r"),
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


def _python_results(subjects: Sequence[Subject], candidates: Candidates | None) -> list[str]:
    if candidates is None:
        model = subjects[0].variable
        shown = [f"print({model}.{verb}())" for verb in ("summary", "anova", "check")]
        plots = ["plot_fit", "plot"] if subjects[0].has_residuals else ["plot_fit"]
        return [*shown, *(f"{model}.{plot}()" for plot in plots)]
    calls = [candidates.call, candidates.anova_call] if candidates.is_nested else [candidates.call]
    return [f"print({call})" for call in (*calls, *(f"{s.variable}.summary()" for s in subjects))]


def _r_results(subjects: Sequence[Subject], candidates: Candidates | None) -> list[list[str]]:
    if candidates is not None:
        models = [each.variable for each in subjects]
        lines = [f"summary({model})" for model in models]
        lines += [
            r.robust_test(
                subject, candidates.error_options, candidates.clusters, errors.estimates.df
            )
            for subject, errors in zip(subjects, candidates.comparison.errors, strict=True)
            if errors and candidates.error_options
        ]
        verbs = ["anova"] if candidates.is_nested else []
        if candidates.comparison.is_comparable:
            verbs += ["AIC", "BIC"]
        return [[*lines, *(enclosed(f"{verb}(", models) for verb in verbs)]]
    subject = subjects[0]
    fit, curve, model = subject.fit, subject.curve, subject.variable
    if curve is not None and curve.method == "nls":
        return [[f"summary({model})"]]
    tests = [f"summary({model})", f"anova({model})"]
    if curve is not None and curve.method == "log":
        tests.append(f"exp(coef({model})[1])  # b0")
    plots = []
    if subject.is_line and len(fit.formula.variables) == 1:
        plots = [f"plot(model.frame({model})[2:1])", f"abline({model})"]
    if subject.has_residuals and fit.solution.rank:
        plots += [f"hist(residuals({model}))", "par(mfrow = c(2, 2))", f"plot({model})"]
    return [tests, plots]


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
    names = [*dict.fromkeys(re.findall(r"\b(sandwich|lmtest)::", script))]
    message = ngettext("R needs the package {names}.", "R needs the packages {names}.", len(names))
    return [message.format(names=listing(names))] if names else []
