"""A whole report on a model, a curve or a comparison, with its conclusion first."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reta.document import Block, Document, Heading, Live, drafting
from reta.document.output import PathLike, expanded, is_live, writing
from reta.equation.curves import form_name
from reta.fit import Fit
from reta.formula.parser import parse_formula
from reta.formula.syntax import columns_of
from reta.inference.curves.curve import CurveFit
from reta.messages import RetaError, _, current_language, pgettext
from reta.report import comparison as of_several
from reta.report import data, sections
from reta.report.code import code
from reta.report.conclusion import conclusion
from reta.report.options import options_of
from reta.report.scripts import python
from reta.report.scripts.datasets import Dataset, datasets_of
from reta.report.subject import Subject

if TYPE_CHECKING:
    from reta.tables.compare import ModelTable

__all__ = ["comparison_report", "curve_report", "model_report"]

_Parts = Mapping[str, Callable[[], list[Block]]]
_OF_A_MODEL = {
    "conclusion": conclusion,
    "plot": sections.plot,
    "equation": sections.equation,
    "coefficients": sections.coefficients,
    "anova": sections.anova,
    "diagnostics": sections.diagnostics,
    "next": sections.next_steps,
    "steps": sections.steps,
}


def model_report(fit: Fit, path: PathLike, **options: Any) -> Path:
    title = _("Linear regression: {formula}").format(formula=fit.formula)
    return _single(Subject(fit, options_of(options), pgettext("variable", "model")), title, path)


def curve_report(curve: CurveFit, path: PathLike, **options: Any) -> Path:
    title = _("Regression curve ({form}): {formula}")
    subject = Subject(curve.linear, options_of(options), pgettext("variable", "model"), curve)
    return _single(subject, title.format(form=form_name(curve), formula=curve.formula), path)


def comparison_report(comparison: "ModelTable", path: PathLike, **options: Any) -> Path:
    chosen, word = options_of(options), pgettext("variable", "model")
    subjects = [
        Subject(fit, chosen, f"{word}{place}", name=name)
        for place, (fit, name) in enumerate(zip(comparison.fits, comparison.names, strict=True), 1)
    ]
    contest = of_several.Contest(comparison, subjects)
    datasets = datasets_of(comparison.fits, contest.clusters, expanded(path))
    parts: _Parts = {
        **{key: partial(contest.of_each, section) for key, section in _OF_A_MODEL.items()},
        "conclusion": partial(of_several.conclusion, contest),
        "data": partial(of_several.data, contest, datasets),
        "coefficients": partial(of_several.coefficients, contest),
        "anova": partial(of_several.anova, contest),
        "code": partial(code, subjects, datasets, contest),
    }
    return _write(parts, subjects, datasets, _("Comparison of regression models"), path)


def _single(subject: Subject, title: str, path: PathLike) -> Path:
    fit, also = subject.typed, list[str]()
    if is_live(path) and fit.source.reading is None:  # so that its suggestions can be tried there
        also += columns_of(*(parse_formula(each)[1] for each in subject.check.suggestions))
    datasets = datasets_of([fit], also, expanded(path))
    parts: _Parts = {
        **{key: partial(section, subject) for key, section in _OF_A_MODEL.items()},
        "data": lambda: [*data.origin(fit, fit.design.columns), *data.rows_used(fit)],
        "code": partial(code, [subject], datasets),
    }
    return _write(parts, [subject], datasets, title, path)


def _headings() -> dict[str, str]:
    return {
        "conclusion": _("Conclusion"),
        "data": _("The data"),
        "plot": _("The fit"),
        "equation": _("The equation and its meaning"),
        "coefficients": _("Coefficients"),
        "anova": _("Analysis of variance"),
        "diagnostics": _("Diagnostics"),
        "next": _("Next steps"),
        "steps": _("The calculation, step by step"),
        "code": _("The code"),
    }


def _write(
    parts: _Parts,
    subjects: Sequence[Subject],
    datasets: Sequence[Dataset],
    title: str,
    path: PathLike,
) -> Path:
    options, headings = subjects[0].options, _headings()
    readings = filter(None, (subject.fit.source.reading for subject in subjects))
    inputs = [file for reading in readings for file in reading.paths]
    path, blocks = expanded(path), list[Block]()
    # The copies appear only if the report does.
    with ExitStack() as copies, drafting(path, options.force, inputs) as write:
        if is_live(path):
            for dataset in (each for each in dict.fromkeys(datasets) if each.needs_copy):
                copy = path.with_name(dataset.copy)
                _refuse_replacing(copy, options.force)
                dataset.write_copy(copies.enter_context(writing(copy, protect=inputs)))
            blocks.append(Live(python.setup(subjects, datasets, current_language())))
        for key in options.sections:
            blocks += [Heading(headings[key]), *parts[key]()]
        write(Document(blocks, options.title or title, options.author))
    return path


def _refuse_replacing(copy: Path, force: bool) -> None:
    if copy.exists() and not force:
        message = _(
            "The report needs a copy of the data in {path}, which already exists. Choose another"
            " name for the report, or replace the file with --force (force=True in Python)."
        )
        raise RetaError(message.format(path=copy))
