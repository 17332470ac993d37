"""Means, their pairs and their F tests as polars frames. What cannot be estimated is null."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from reta.inference.combination import WaldTest
from reta.inference.means.choices import Grouping
from reta.inference.means.letters import spelled
from reta.inference.means.marginal import Marginal


def _frame(
    found: Marginal, groupings: Sequence[Grouping], cells: ArrayLike, columns: dict[str, pl.Series]
) -> pl.DataFrame:
    """A factor that is named as one of the `columns` gets an underscore after its name."""
    levels: dict[str, pl.Series] = {}
    for each in groupings:
        name = each.name
        while name in columns or name in levels:
            name += "_"
        codes = found.codes[found.groupings.index(each)][np.asarray(cells, np.intp)]
        levels[name] = pl.Series(each.levels).gather(codes)
    return pl.DataFrame(levels | columns)


def _numbers(**columns: ArrayLike) -> dict[str, pl.Series]:
    return {
        name: pl.Series(np.asarray(values, np.float64), nan_to_null=True)
        for name, values in columns.items()
    }


def marks(found: Marginal) -> list[str | None]:
    """Each mean's letters. Against a control there are none, and * marks those that differ."""
    written: list[str | None] = []
    for family in found.families:
        own: dict[int, str] = {place: spelled(each) for place, each in family.letters.items()}
        if family.control is not None:
            tested = zip(family.pairs[0][family.tested], family.p[family.tested], strict=True)
            own = {place: "*" if p < found.alpha else "" for place, p in tested}
            own[family.control] = ""
        written += map(own.get, range(len(family)))
    return written


def means_frame(found: Marginal) -> pl.DataFrame:
    value, se, lwr, upr = found.shown
    columns = _numbers(**{"slope" if found.along else "mean": value})
    columns |= _numbers(se=se, df=found.estimates.df, lwr=lwr, upr=upr)
    columns["letters"] = pl.Series(marks(found), dtype=pl.String)
    return _frame(found, found.groupings, range(len(value)), columns)


def pairs_frame(found: Marginal) -> pl.DataFrame:
    """On the model's scale. After a logarithm, each difference is also given as a ratio."""
    families = found.families
    first, second = np.hstack(
        [cells[np.array(family.pairs)] for cells, family in zip(found.cells, families, strict=True)]
    )
    value, se, df, margin, p = np.hstack(
        [[(d := f.differences).value, d.se, d.df, f.margins, f.p] for f in families]
    )
    names, lwr, upr = pl.Series(found.names), value - margin, value + margin
    columns = {"first": names.gather(first), "second": names.gather(second)}
    columns |= _numbers(estimate=value, se=se, df=df, lwr=lwr, upr=upr, p=p)
    if base := found.scale.log_base:
        with np.errstate(over="ignore"):
            ratio, *ends = np.exp(base * np.array([value, lwr, upr]))
        columns |= _numbers(ratio=ratio, ratio_lwr=np.minimum(*ends), ratio_upr=np.maximum(*ends))
    return _frame(found, found.by, first, columns)


def slices_frame(found: Marginal) -> pl.DataFrame:
    """That the means are equal within each level of `by`, or that each slope is zero."""
    if found.along:
        groupings, cells = found.groupings, np.arange(found.codes.shape[1])
        tests = found.slope_tests
    else:
        groupings, cells = found.by, np.array([own[0] for own in found.cells])
        tests = [family.equality for family in found.families]
    known = [test or WaldTest(0, np.nan, np.nan, np.nan) for test in tests]
    df, df_residual, sum_sq, f, p = np.array(
        [(test.df, test.df_residual, test.sum_sq, test.f, test.p) for test in known]
    ).T
    columns = {"df": pl.Series(df).cast(pl.Int64)}
    columns |= _numbers(sum_sq=sum_sq, mean_sq=sum_sq / df, f=f, df_residual=df_residual, p=p)
    return _frame(found, groupings, cells, columns)
