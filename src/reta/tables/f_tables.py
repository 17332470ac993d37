"""What the tables of F tests share: their columns, R's layout and their rich form."""

import math
from collections.abc import Mapping, Sequence

import polars as pl

from reta.document import Table, Text, table_of
from reta.inference.hypotheses.sequential import TermTests
from reta.messages import _
from reta.tables import rtext
from reta.tables.anova import anova_header

BETWEEN_MODELS = {
    "df_residual": "Res.Df",
    "rss": "RSS",
    "df": "Df",
    "sum_sq": "Sum of Sq",
    "f": "F",
    "p": "Pr(>F)",
}
F_TEST = {"f": "F value", "p": "Pr(>F)"}
_TYPES = {
    **dict.fromkeys(["df", "df_residual", "model"], pl.Int64),
    **dict.fromkeys(["term", "formula", "step"], pl.String),
}


def frame(**columns: Sequence[object]) -> pl.DataFrame:
    """Each column has the type its name implies, even when it is all null."""
    return pl.DataFrame(
        [pl.Series(name, values, _TYPES.get(name, pl.Float64)) for name, values in columns.items()]
    )


def term_frame(tests: TermTests, untested: int = 1) -> pl.DataFrame:
    """Null where a cell does not apply: the last rows' tests, and a term with no freedom."""
    table = frame(
        term=tests.terms,
        df=tests.df,
        sum_sq=tests.sum_sq.tolist(),
        mean_sq=tests.mean_sq.tolist(),
        f=tests.f.tolist(),
        p=tests.p.tolist(),
    )
    is_term, is_free = pl.int_range(pl.len()) < len(tests.df) - untested, pl.col("df") > 0
    return table.with_columns(
        pl.when(is_free | ~is_term).then(pl.col("sum_sq", "mean_sq")),
        pl.when(is_free & is_term).then(pl.col("f", "p")),
    )


def printed(table: pl.DataFrame, names: Sequence[object], headings: Mapping[str, str]) -> str:
    """The columns that `headings` names, in its order and under R's names for them."""
    columns = {
        heading: [math.nan if value is None else value for value in table[name]]
        for name, heading in headings.items()
        if name in table.columns
    }
    return rtext.anova_table(map(str, names), columns)


def named(table: pl.DataFrame) -> pl.DataFrame:
    """With R's own names for rows in the current language."""
    if "term" not in table.columns:
        return table
    words = {
        "(Intercept)": _("(Intercept)"),
        "Residuals": _("Residuals"),
        "Lack of fit": _("Lack of fit"),
        "Pure error": _("Pure error"),
        "<none>": _("(none)"),
    }
    return table.with_columns(pl.col("term").replace(words))


def shown(table: pl.DataFrame, caption: Text, note: Text = "", **header: Text) -> Table:
    """The table in the current language."""
    headings: dict[str, Text] = {
        **anova_header(),
        "model": _("Model"),
        "formula": _("Formula"),
        "df_residual": _("Residual df"),
        "rss": _("Residual sum of squares"),
        "aic": "AIC",
        "bic": "BIC",
    }
    return table_of(named(table), header=headings | header, caption=caption, note=note)
