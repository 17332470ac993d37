"""A whole report on a model, a curve or a comparison, with its conclusion first."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reta.document import Block, Document, Heading, Live, drafting
from reta.document.output import PathLike, expanded, is_live, writing
from reta.formula.parser import parse_formula
from reta.formula.syntax import columns_of
from reta.kinds.linear import LinearKind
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


def model_report(kind: LinearKind, path: PathLike, **options: Any) -> Path:
    return _single(
        Subject(kind, options_of(options), pgettext("variable", "model")), kind.title, path
    )


def comparison_report(comparison: "ModelTable[LinearKind]", path: PathLike, **options: Any) -> Path:
    chosen, word = options_of(options), pgettext("variable", "model")
    subjects = [
        Subject(kind, chosen, f"{word}{place}", name)
        for place, (kind, name) in enumerate(
            zip(comparison.kinds, comparison.names, strict=True), 1
        )
    ]
    candidates = of_several.Candidates(comparison, subjects)
    datasets = datasets_of([each.typed for each in subjects], candidates.clusters, expanded(path))
    parts: _Parts = {
        **{key: partial(candidates.of_each, section) for key, section in _OF_A_MODEL.items()},
        "conclusion": partial(of_several.conclusion, candidates),
        "data": partial(of_several.data, candidates, datasets),
        "coefficients": partial(of_several.coefficients, candidates),
        "anova": partial(of_several.anova, candidates),
        "code": partial(code, subjects, datasets, candidates),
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
    path, blocks = expanded(path), list[Block]()
    # The copies appear only if the report does.
    with ExitStack() as copies, drafting(path, options.force) as write:
        if is_live(path):
            for dataset in (each for each in dict.fromkeys(datasets) if each.needs_copy):
                copy = path.with_name(dataset.copy)
                _refuse_replacing(copy, options.force)
                dataset.write_copy(copies.enter_context(writing(copy)))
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
