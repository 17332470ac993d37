"""The public functions other than `lm` and `curve`. Each only delegates."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import wraps
from typing import IO, TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import polars as pl

from reta.data.opening import remember, source_of
from reta.messages import _, language, warn
from reta.messages.progress import Progress
from reta.model.figures import Limits
from reta.model.linear import Model
from reta.model.numbers import kinds_of

if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from pathlib import Path

    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike

    from reta.data.source import Source
    from reta.document.output import PathLike
    from reta.model.comparison import Comparison
    from reta.tables.correlation import Correlation, CorrelationMatrix
    from reta.tables.description import Description
    from reta.tables.result import Named

P = ParamSpec("P")
T = TypeVar("T")
_HELD_ROWS = 2_000_000


def read(
    path: str | os.PathLike[str] | IO[bytes],
    *,
    sep: str | None = None,
    dec: str | None = None,
    thousands: str | None = None,
    encoding: str | None = None,
    skip: int | None = None,
    header: bool | None = None,
    sheet: str | int | None = None,
    na: str | float | Sequence[str | float] | None = None,
    dash: str | None = None,
    dates: str | None = None,
    range: str | None = None,
    totals: str | None = None,
    not_na: str | float | Sequence[str | float] | None = None,
) -> pl.DataFrame:
    """Read a table from a file, a folder or glob of them, a URL, or "-" for standard input.

    Text of several lines is the table itself, as pasted from a page or a spreadsheet.

    No option is needed: each only overrides a decision, which `describe` shows. `skip` counts the
    lines before the header, `na` adds words that mean missing, `dash` is "zero" or "missing", and
    `dates` is "dmy" or "mdy". `range` says where the table is, as in "A3:F20" or, for lines of
    text, "3:20". `totals` is "keep" or "drop", for rows that may be sums of others, and `not_na`
    names numbers such as -999 that are real values.
    """
    from reta.reader.files import read_table
    from reta.reader.options import ReadOptions

    layout = sep, dec, thousands, encoding, skip, header, sheet
    with Progress():
        table = read_table(path, ReadOptions(*layout, na, dash, dates, range, totals, not_na))
    # A frame made from this one will not know that a model must stop at these numbers.
    numeric = [name for name, dtype in table.frame.schema.items() if dtype.is_numeric()]
    for note in [*table.reading.notes(), *filter(None, map(table.reading.problem, numeric))]:
        warn(note)
    return remember(table)


def example(name: str) -> pl.DataFrame:
    """A bundled data set.

    "notas": the grades and absences of 25 students, from a Brazilian lesson on regression.
    "crabs": 200 rock crabs in mm, from Campbell and Mahon (1974), Aust. J. Zool. 22, 417-425.
    "caranguejos": 156 of those crabs, in Portuguese, as Fernando Mayer (LEG, UFPR) gives them for
    his lesson on regression.
    """
    from reta.data.examples.bundled import example_path

    return read(example_path(name))


def describe(data: Any, *, lang: str | None = None, **reading: Any) -> Description:
    """Each column's type, missing values and range or levels, and how a file was read."""
    from reta.tables.description import Description

    with language(lang):
        return Description(source_of(data, reading))


def cor(
    formula: Any,
    data: Any = None,
    *,
    method: str = "pearson",
    level: float = 0.95,
    subset: Any = None,
    **reading: Any,
) -> Correlation | CorrelationMatrix:
    """The "pearson" or "spearman" correlation of `"y ~ x"`, with its test and interval.

    With more variables, as in `"~ a + b + c"`, or with the data alone, it is a matrix. Given a
    model from `from_sums`, it is the correlation of its two variables.
    """
    from reta.kinds.sums import SumsKind
    from reta.tables.correlation import correlation

    if isinstance(formula, Model) and isinstance(formula._kind, SumsKind):
        return formula._kind.correlation(method, level)
    if data is None:
        formula, data = None, formula
    return correlation(formula, data, method, level, subset, reading)


def compare(
    *models: Model,
    names: Sequence[str] | None = None,
    vcov: str | None = None,
    cluster: Any = None,
    lags: int | None = None,
    **table: Any,
) -> Comparison:
    """Models side by side, as a paper prints them. The errors are chosen as in `summary`.

    The table's options are `intervals`, `level`, `crude`, `standardized`, `reference`, `fold`,
    `labels`, `units` and `level_labels`.
    """
    from reta.model.comparison import comparison

    return comparison(models, names, vcov, cluster, lags, **table)


def plot(
    formula: str | Model,
    data: Any = None,
    *,
    subset: Any = None,
    ax: Axes | None = None,
    xlim: Limits = None,
    ylim: Limits = None,
    lang: str | None = None,
    **reading: Any,
) -> Any:
    """The Axes of the scatter plot of `"y ~ x"`. A factor, as in `"y ~ x + group"`, colours it.

    Given a model instead, it is `model.plot()`, as in R.
    """
    from reta.plots import scatter

    if isinstance(formula, Model):
        return formula.plot(xlim=xlim, ylim=ylim, lang=lang)
    with language(lang):
        return scatter(formula, data, subset, reading, ax, xlim, ylim)


def abline(*line: Any, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw a line on a scatter plot: `abline(model)`, or `abline(a, b)` for y = a + b·x.

    As in R, `h=` draws a horizontal line and `v=` a vertical one. `style` goes to matplotlib.
    """
    from reta.plots.scatter import add_straight_line

    if "model" in style:
        line = (style.pop("model"), *line)
    if line and isinstance(line[0], Model):
        return line[0]._kind.abline(line[1] if line[1:] else ax, style)
    return add_straight_line(line, ax, style)


def hist(
    values: ArrayLike | Model,
    *,
    bins: int | None = None,
    label: str | None = None,
    ax: Axes | None = None,
    xlim: Limits = None,
    ylim: Limits = None,
    lang: str | None = None,
) -> Axes:
    """A histogram, under the normal curve of the same mean and spread.

    Of a model it shows the residuals, or past two million rows those of a random sample.
    """
    from reta.inference.sampling import sample_rows
    from reta.plots import histogram

    with language(lang):
        if isinstance(values, Model) and values.nobs > _HELD_ROWS:
            sampled = _("Residuals of a random sample of {count} rows").format(count=_HELD_ROWS)
            label, rows = label or sampled, sample_rows(values._fit, _HELD_ROWS).rows
            values = values._kind.residuals(rows)
        elif isinstance(values, Model):
            values = values.residuals()
        return histogram(values, bins, label, ax, xlim, ylim)


def pairs(
    data: Any,
    columns: Sequence[str] | None = None,
    *,
    by: str | None = None,
    lang: str | None = None,
    **reading: Any,
) -> Figure:
    """A scatter plot of every two numeric columns, or a model's own, coloured `by` a factor."""
    from reta.plots import pairs_plot

    if isinstance(data, Model):
        data, columns = data.data, columns or data._kind.typed.design.columns
    with language(lang):
        return pairs_plot(source_of(data, reading), columns, by)


def save_figure(figure: Figure | Axes, path: PathLike) -> Path:
    """Write a figure as .png, .svg or .pdf, whole or not at all, and never over a file of data."""
    from reta.plots.saving import write_figure

    return write_figure(figure, path)


def on_cluster(address: str, path: str, **reading: Any) -> AbstractContextManager[Source]:
    """Files as data that the workers of a running Dask cluster read for themselves.

    with reta.on_cluster("tcp://scheduler:8786", "sales/*.csv") as data:
        model = reta.lm("y ~ x", data)
    """
    from reta.data.workers.remote import remote_source

    return remote_source(address, path, reading)


def coef(model: Model) -> Named:
    """`model.coef`."""
    return model.coef


def _verb(method: Callable[Concatenate[Model, P], T]) -> Callable[Concatenate[Model, P], T]:
    """R's name for a method."""

    @wraps(method)
    def verb(model: Model, /, *arguments: P.args, **options: P.kwargs) -> T:
        kinds_of([model])
        return method(model, *arguments, **options)

    return verb


summary = _verb(Model.summary)
anova = _verb(Model.anova)
fitted = _verb(Model.fitted)
residuals = _verb(Model.residuals)
predict = _verb(Model.predict)
confint = _verb(Model.confint)
