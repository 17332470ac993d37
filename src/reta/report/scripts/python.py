"""The Python that reads the data and fits the models. Users' text enters only through `repr`."""

import math
from collections.abc import Sequence
from typing import Any

import polars as pl

from reta.data.memory import MemorySource
from reta.formula.syntax import Expr, Name
from reta.report.calls import keywords
from reta.report.lines import enclosed, paragraphs
from reta.report.scripts.datasets import Dataset, given_options
from reta.report.scripts.rows import left_out, subset_of
from reta.report.subject import Subject


def setup(subjects: Sequence[Subject], datasets: Sequence[Dataset], lang: str | None = None) -> str:
    """Up to the fitted models. `lang` fixes the language of everything that they then show."""
    reading = [_reading(dataset) for dataset in dict.fromkeys(datasets)]
    needs_polars = any(_needs_polars(dataset) for dataset in datasets)
    return paragraphs(
        ["import os"] if lang else [],
        ["import polars as pl", "import reta"] if needs_polars else ["import reta"],
        [f"os.environ['RETA_LANG'] = {lang!r}"] if lang else [],
        reading,
        [_fitting(*pair) for pair in zip(subjects, datasets, strict=True)],
    )


def copying(dataset: Dataset) -> str:
    """Write the clean copy of a file that is not plain."""
    table = _read(dataset) if _is_streamed(dataset) else dataset.variable
    chosen = enclosed(f"{table}[[", map(repr, dataset.columns), "]]")
    steps = {name: _as_number(dataset.source.dtype(name)) for name in dataset.columns}
    if not any(steps.values()):
        return f"{chosen}.write_csv({dataset.copy!r})"
    changes = (f"clean[{name!r}]{step}" for name, step in steps.items() if step)
    changed = enclosed("clean.with_columns(", changes)
    return f"clean = {chosen}\n{changed}.write_csv({dataset.copy!r})"


def _as_number(kind: pl.DataType) -> str:
    """The code that makes a column the numbers that a model sees, if a CSV file would not."""
    if kind == pl.Datetime:
        return ".dt.replace_time_zone(None).dt.epoch('us') / 86400e6"
    if kind == pl.Duration:
        return ".dt.total_microseconds() / 86400e6"
    if kind == pl.Time:
        return ".cast(int) / 86400e9"
    return ".cast(float)" if kind == pl.Float32 else ""


def _is_streamed(dataset: Dataset) -> bool:
    return dataset.path is not None and not isinstance(dataset.source, MemorySource)


def _needs_polars(dataset: Dataset) -> bool:
    is_typed = any(kind == pl.Date or isinstance(kind, pl.Enum) for kind in dataset.types.values())
    return dataset.needs_copy or (dataset.reading is None and is_typed)


def _options(dataset: Dataset) -> list[str]:
    return keywords(given_options(dataset.reading)) if dataset.reading else []


def _read(dataset: Dataset, start: str = "") -> str:
    return enclosed(f"{start}reta.read(", [repr(dataset.path), *_options(dataset)])


def _reading(dataset: Dataset) -> str:
    start = f"{dataset.variable} = "
    if dataset.example:
        return f"{start}reta.example({dataset.example!r})"
    if dataset.path is not None:
        return start + repr(dataset.path) if _is_streamed(dataset) else _read(dataset, start)
    if dataset.listed is not None:
        return "\n".join([start + "{", *(f"    {_listed(c)}," for c in dataset.listed), "}"])
    types = (f"{name!r}: {_type(kind, 8)}" for name, kind in dataset.types.items())
    schema = enclosed("schema_overrides={", types, "}", 4)
    return enclosed(f"{start}pl.scan_csv(", [repr(dataset.copy), schema])


def _type(kind: pl.DataType, indent: int) -> str:
    if isinstance(kind, pl.Enum):
        return enclosed("pl.Enum([", map(repr, kind.categories), "])", indent)
    return f"pl.{kind}"


def _listed(column: pl.Series) -> str:
    opening, closing = "[", "]"
    if isinstance(column.dtype, pl.Enum):
        opening, closing = "pl.Series([", f"], dtype={_type(column.dtype, 4)})"
    elif column.dtype == pl.Date:
        opening, closing, column = "pl.Series([", "]).str.to_date()", column.cast(pl.String)
    return enclosed(f"{column.name!r}: {opening}", map(_value, column), closing, 4)


def _value(value: object) -> str:
    is_infinite = isinstance(value, float) and math.isinf(value)
    return f"float('{value}')" if is_infinite else repr(value)


def _fitting(subject: Subject, dataset: Dataset) -> str:
    request, curve = subject.typed.design.request, subject.curve
    options: dict[str, Any] = {}
    if curve is not None:
        options["form"] = curve.form
        options |= {"degree": curve.degree} if curve.form == "polynomial" else {}
        options |= {"method": curve.method} if curve.method == "nls" else {}
    given = {"weights": request.weights, "subset": subset_of(subject.typed)}
    options |= {key: _typed(value) for key, value in given.items() if value is not None}
    if contrasts := {key and _typed(key): kind for key, kind in request.contrasts}:
        options["contrasts"] = contrasts.get(None, contrasts)
    if rows := left_out(subject.typed):
        del options["subset"]
    arguments = [dataset.variable, *keywords(options)]
    if rows:
        every = f"range(1, {subject.typed.source.nrows} + 1)"
        arguments.append(
            enclosed("subset=[row not in {", map(str, rows), f"}} for row in {every}]", 4)
        )
    arguments += _options(dataset) if _is_streamed(dataset) else []
    formulas = {subject.variable: subject.kind.label if subject.plots else request.formula}
    formulas.setdefault(subject.checked, subject.residual_fit.formula)
    return "\n".join(
        enclosed(f"{name} = reta.{'curve' if curve else 'lm'}(", [repr(str(formula)), *arguments])
        for name, formula in formulas.items()
    )


def _typed(expr: Expr) -> str:
    return expr.name if isinstance(expr, Name) else str(expr)
