"""`homework`, and the Homework that it returns."""

import json
import secrets
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import polars as pl

from reta.assignment import pages
from reta.assignment.drawing import StudentData, row_count, student_data
from reta.assignment.folder import ClassFolder, adding_to, check_same, earlier_settings
from reta.assignment.key import key_frame, key_row, key_workbook
from reta.assignment.original import OriginalData
from reta.assignment.questions import Exercise, question_names
from reta.assignment.roster import Student, students_of
from reta.data.names import find_column
from reta.document import Bullets, Code, Document, Paragraph, Shown, fill, write_csv
from reta.document.output import PathLike, expanded, writing
from reta.equation.labels import ColumnLabels
from reta.fit import Fit
from reta.inference.new_rows import given_rows
from reta.messages import (
    ModelError,
    RetaError,
    RetaWarning,
    _,
    current_language,
    language,
    listing,
    warn,
)
from reta.messages.progress import Progress
from reta.model.linear import lm
from reta.model.numbers import kinds_of
from reta.prose.by_hand.prediction import new_points
from reta.prose.by_hand.questions import Questions
from reta.threads import ordered_map

_FORMATS = ("html", "pdf", "docx", "md", "tex")
_SAFE_SEED = 12  # characters


@dataclass(frozen=True)
class Homework(Shown):
    """What `homework` made. `table` has the answers, and `data` each student's rows."""

    table: pl.DataFrame
    data: list[pl.DataFrame]
    seed: str
    students: Path  # the folder to hand out
    solutions: Path
    answers: Path
    _record: Path
    _new: int
    _lang: str = field(default_factory=current_language)

    def document(self) -> Document:
        with language(self._lang):
            counts = _("Students: {count}. New sheets: {new}. Observations on each: {rows}.")
            places = {
                _("To hand out, a sheet and a file of data for each: {path}"): self.students,
                _("For you alone, the table of answers: {path}"): self.answers,
                _("For you alone, the worked solutions: {path}"): self.solutions,
                _("Keep the seed secret. It is in {path}"): self._record,
            }
            said = counts.format(count=len(self.data), new=self._new, rows=self.data[0].height)
            items = [fill(sentence, path=Code(str(path))) for sentence, path in places.items()]
            return Document([Paragraph(said), Bullets(items)])


def homework(
    formula: str,
    data: Any,
    students: Any,
    folder: PathLike,
    *,
    rows: int | None = None,
    questions: str | Sequence[str] | None = None,
    test: str | Sequence[str] | None = None,
    at: Any = None,
    level: float = 0.95,
    digits: int = 4,
    seed: str | int | None = None,
    format: str = "html",
    title: str | None = None,
    labels: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    subset: Any = None,
    lang: str | None = None,
    **reading: Any,
) -> Homework:
    """Give each student data like `data`, a question sheet and a worked solution, in `folder`.

    `students` is a file or table of names, a list of them, or how many to number. `questions` are
    "all" or some of plot, line, interpretation, residuals, variation, correlation, errors, tests,
    intervals, anova and prediction; `test`, `at`, `level` and `digits` are as in `by_hand`.
    `format` is "html", "pdf", "docx", "md" or "tex".

    A student's data depend on the `seed` and on no other student. Unless one is given, a secret one
    is drawn and kept with the answers. Running again adds what is missing, and replaces nothing.
    """
    with language(lang), Progress():
        ending = str(format).lower().lstrip(".")
        if ending not in _FORMATS:
            message = _("The format of homework is one of {formats}, not {value!r}.")
            raise RetaError(message.format(formats=", ".join(_FORMATS), value=format))
        if refused := sorted(reading.keys() & {"weights", "contrasts"}):
            message = _("Homework takes no {option}: students fit the formula as it stands.")
            raise ModelError(message.format(option=refused[0]))
        target = ClassFolder.at(expanded(folder))
        earlier, roster = earlier_settings(target.root), students_of(students)
        typed = kinds_of([lm(formula, data, subset=subset, **reading)])[0].plain("homework")
        original = OriginalData.of(typed.with_rows())
        count = row_count(original, rows)
        details = Questions(test, None, _points(original.fit, at), level, digits)
        exercise = Exercise(
            tuple(question_names(questions, details, original.fit)),
            details,
            _("Homework: linear regression") if title is None else str(title),
            ColumnLabels.of(typed.column_names, labels, units),
        )
        settings = _settings(original, count, exercise, _seed(seed, earlier))
        if earlier:
            check_same(target.root, earlier, settings)
        drawn = {s: student_data(original, count, settings["seed"], s.identity) for s in roster}
        _warn_of_copies(drawn)
        _warn_of_extrapolation(drawn, details.at or {})
        with warnings.catch_warnings():  # each student's prediction would say that again
            warnings.simplefilter("ignore", RetaWarning)
            is_one_page = pages.fits_one_page(drawn[roster[0]], exercise, original)
            made = _written(target, drawn, exercise, original, settings, ending)
        if not is_one_page:
            warn(_("With so many rows and questions, a sheet may not fit on one page."))
        return made


def _points(fit: Fit, at: Any) -> dict[str, list[Any]] | None:
    if at is None:
        return None
    new_points(fit, list(range(len(fit.design.names))), at)
    if not (isinstance(at, Mapping) or hasattr(at, "columns")):
        at = {fit.design.for_prediction().columns[0]: at}
    given, columns = given_rows(fit, at, None, {})[0].collect(), fit.design.for_prediction().columns
    found = {name: given[find_column(name, given.columns)] for name in columns}
    return {
        name: (values.cast(pl.Float64) if name in fit.ranges else values).to_list()
        for name, values in found.items()
    }


def _seed(given: str | int | None, earlier: Mapping[str, Any] | None) -> str:
    if given is None or not str(given).strip():
        return str(earlier["seed"]) if earlier else secrets.token_hex(12)
    if len(seed := str(given).strip()) < _SAFE_SEED:
        message = _(
            "A student who has the original data could guess so short a seed, and then make"
            " everyone's answers. For marked work, give no seed: a secret one is then drawn."
        )
        warn(message)
    return seed


def _settings(original: OriginalData, rows: int, exercise: Exercise, seed: str) -> dict[str, Any]:
    """All that decides the sheets. The digest also changes if data come to be drawn another way."""
    trial = student_data(original, rows, seed, "").frame
    details = exercise.details
    settings = {
        "seed": seed,
        "formula": original.fit.formula.text,
        "rows": rows,
        "data": sha256(repr([original.frame.rows(), trial.rows()]).encode()).hexdigest(),
        "questions": exercise.names,
        "test": details.hypotheses,
        "at": details.at,
        "level": details.level,
        "digits": details.digits,
        "lang": current_language(),
        "title": exercise.title,
        "labels": exercise.labels.labels,
        "units": exercise.labels.units,
    }
    return dict(json.loads(json.dumps(settings, default=str)))


def _warn_of_copies(drawn: Mapping[Student, StudentData]) -> None:
    owners: dict[str, list[str]] = {}
    for student, data in drawn.items():
        owners.setdefault(repr(sorted(data.frame.rows())), []).append(student.label)
    if copies := [name for names in owners.values() if len(names) > 1 for name in names]:
        message = _(
            "So few sets of data are possible that some students have the same one: {names}. More"
            " rows would tell them apart."
        )
        warn(message.format(names=listing(copies)))


def _warn_of_extrapolation(
    drawn: Mapping[Student, StudentData], at: Mapping[str, Sequence[Any]]
) -> None:
    outside = [
        student.label
        for student, data in drawn.items()
        if any(
            not low <= value <= high
            for name, (low, high) in data.fit.ranges.items()
            for value in at.get(name, ())
        )
    ]
    if outside:
        message = _("The prediction is an extrapolation in the data of these students: {names}.")
        warn(message.format(names=listing(outside)))


def _written(
    target: ClassFolder,
    drawn: Mapping[Student, StudentData],
    exercise: Exercise,
    original: OriginalData,
    settings: Mapping[str, Any],
    ending: str,
) -> Homework:
    key = [key_row(student, data, exercise) for student, data in drawn.items()]
    workbook = key_workbook(key)
    answers = target.key_for(workbook)
    new = sum(not target.sheet(student.stem, ending).exists() for student in drawn)

    def missing(draft: ClassFolder) -> Iterator[tuple[Document, Path]]:
        for student, data in drawn.items():
            for page, place in (
                (pages.sheet, ClassFolder.sheet),
                (pages.solution, ClassFolder.solution),
            ):
                if not place(target, student.stem, ending).exists():
                    yield (
                        page(student, data, exercise, original),
                        place(draft, student.stem, ending),
                    )

    with adding_to(target.root) as draft:
        # Typst sets one page while Python writes the next.
        list(ordered_map(lambda pair: pair[0].save_as(pair[1]), missing(draft)))
        for student, data in drawn.items():
            with writing(draft.sheet(student.stem, "csv")) as file:
                write_csv(data.frame, file, for_spreadsheet=True)
        (draft.lecturer / answers.name).write_bytes(workbook)
        record = json.dumps(settings, ensure_ascii=False, indent=2)
        draft.record.write_text(record + "\n", encoding="utf-8")
    frames = [data.frame for data in drawn.values()]
    places = target.students, target.solutions, answers, target.record
    return Homework(key_frame(key), frames, settings["seed"], *places, new)
