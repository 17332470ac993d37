"""The public functions other than `lm` and `curve`. Each only delegates."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import wraps
from typing import IO, TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import polars as pl

from reta.data.opening import remember, source_of
from reta.messages import language, warn
from reta.model import Limits, Model, fits_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike

    from reta.comparison import Comparison
    from reta.curve_model import Curve
    from reta.tables.correlation import Correlation, CorrelationMatrix
    from reta.tables.description import Description
    from reta.tables.result import Named

P = ParamSpec("P")
T = TypeVar("T")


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
) -> pl.DataFrame:
    """Read a table from a file, a folder or glob of them, a URL, or "-" for standard input.

    No option is needed: each only overrides a decision, which `describe` shows. `skip` counts the
    lines before the header, `na` adds words that mean missing, `dash` is "zero" or "missing", and
    `dates` is "dmy" or "mdy".
    """
    from reta.reader.files import read_table
    from reta.reader.options import ReadOptions

    options = ReadOptions(sep, dec, thousands, encoding, skip, header, sheet, na, dash, dates)
    table = read_table(path, options)
    for note in table.reading.notes():
        warn(note)
    return remember(table)


def example(name: str) -> pl.DataFrame:
    """A bundled data set.

    "notas": the grades and absences of 25 students, from a Brazilian lesson on regression.
    "crabs": 200 rock crabs in mm, from Campbell and Mahon (1974), Aust. J. Zool. 22, 417-425.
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

    With more variables, as in `"~ a + b + c"`, or with the data alone, it is a matrix.
    """
    from reta.tables.correlation import correlation

    if data is None:
        formula, data = None, formula
    return correlation(formula, data, method, level, subset, reading)


def compare(
    *models: Model,
    names: Sequence[str] | None = None,
    vcov: str | None = None,
    cluster: Any = None,
    lags: int | None = None,
) -> Comparison:
    """Models side by side, as a paper prints them. The errors are chosen as in `summary`."""
    from reta.comparison import comparison

    return comparison(fits_of(models), names, vcov, cluster, lags)


def plot(
    formula: str | Model | Curve,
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

    if not isinstance(formula, str) and hasattr(formula, "plot_fit"):
        return formula.plot(xlim=xlim, ylim=ylim, lang=lang)
    with language(lang):
        return scatter(formula, data, subset, reading, ax, xlim, ylim)


def abline(model: Model | Curve, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw a model's line on a scatter plot. `style` goes to matplotlib."""
    from reta.plots import add_curve, add_line

    if hasattr(model, "_curve"):
        return add_curve(model._curve, ax, style)
    return add_line(fits_of([model])[0], ax, style)


def hist(
    values: ArrayLike,
    *,
    bins: int | None = None,
    label: str | None = None,
    ax: Axes | None = None,
    xlim: Limits = None,
    ylim: Limits = None,
    lang: str | None = None,
) -> Axes:
    """A histogram, as of `m.residuals()`, under the normal curve of the same mean and spread."""
    from reta.plots import histogram

    with language(lang):
        return histogram(values, bins, label, ax, xlim, ylim)


def pairs(
    data: Any,
    columns: Sequence[str] | None = None,
    *,
    by: str | None = None,
    lang: str | None = None,
    **reading: Any,
) -> Figure:
    """A scatter plot of every two numeric columns, coloured `by` a factor."""
    from reta.plots import pairs_plot

    with language(lang):
        return pairs_plot(source_of(data, reading), columns, by)


def coef(model: Model) -> Named:
    """`model.coef`."""
    return model.coef


def _verb(method: Callable[Concatenate[Model, P], T]) -> Callable[Concatenate[Model, P], T]:
    """R's name for a method. It serves a curve too, which has methods of the same names."""

    @wraps(method)
    def verb(model: Model, /, *arguments: P.args, **options: P.kwargs) -> T:
        if not hasattr(model, "coef"):
            fits_of([model])
        result: T = getattr(model, method.__name__)(*arguments, **options)
        return result

    return verb


summary = _verb(Model.summary)
anova = _verb(Model.anova)
fitted = _verb(Model.fitted)
residuals = _verb(Model.residuals)
predict = _verb(Model.predict)
confint = _verb(Model.confint)
