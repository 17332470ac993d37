"""Count how the cells of each column are spelled. Counts of blocks add up to those of a file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reta.reader import spelling
from reta.reader.remarks import Cell
from reta.reader.spelling import Form, matches

MOST_LEVELS = 1000
# A Latin letter first and single spaces inside. Of such text, only _NO_WORD may be something else.
_PLAIN = "[A-Za-zÀ-ÿ][!-~¡-ÿ]*(?: [!-~¡-ÿ]+)*"
_NO_WORD = r"(?:R\$|US\$|inf).*|" + "|".join(
    re.escape(word) for word in (*spelling.MISSING, *spelling.LOGICALS) if word[0].isalpha()
)


@dataclass
class FormCounts:
    """How many cells of a column are written in each form, with examples."""

    counts: Counter[Form] = field(default_factory=Counter)
    first: dict[Form, Cell] = field(default_factory=dict)
    # Up to MOST_LEVELS distinct values of each form.
    values: dict[Form, frozenset[str]] = field(default_factory=dict)
    percent: bool = False
    timed: bool = False

    def __add__(self, later: "FormCounts") -> "FormCounts":
        values = dict(self.values)
        for form, more in later.values.items():
            known = values.get(form, frozenset())
            values[form] = known if len(known) >= MOST_LEVELS else known | more
        return FormCounts(
            self.counts + later.counts,
            later.first | self.first,
            values,
            self.percent or later.percent,
            self.timed or later.timed,
        )

    def only_gaps(self) -> "FormCounts":
        forms = [form for form in (Form.MISSING, Form.DASH) if form in self.first]
        return FormCounts(
            Counter({form: self.counts[form] for form in forms}),
            {form: self.first[form] for form in forms},
            {form: self.values[form] for form in forms},
        )

    def count(self, *forms: Form) -> int:
        return sum([count for form, count in self.counts.items() if form in forms])

    def distinct(self, *forms: Form) -> set[str]:
        return {value for form in forms for value in self.values.get(form, ())}

    def earliest(self, *forms: Form) -> Cell:
        return min(self.first[form] for form in forms if form in self.first)


def count_forms(
    cells: pl.DataFrame, file: str, lines: NDArray[np.int64], missing: Sequence[str]
) -> dict[str, FormCounts]:
    """The counts of each column of text. All go through one query, so width costs nothing."""
    if not cells.height or not cells.width:
        return {name: FormCounts() for name in cells.columns}
    value, row = pl.col("value"), pl.col("row")
    distinct = (
        pl.LazyFrame({"value": pl.concat(cells.get_columns())})
        .with_row_index("row")
        .drop_nulls()
        .group_by("value", column=row // cells.height)
        .agg(row.min() % cells.height, pl.len())
        .with_columns(value.str.strip_chars(spelling.BLANKS))
        .filter(value != "")
        .collect()
    )
    counted = (
        _with_forms(distinct, missing)
        .sort("row")
        .group_by("column", "form")
        .agg(
            pl.col("len").sum(),
            row.first(),
            value.head(MOST_LEVELS),
            percent=value.str.ends_with("%").any(),
            timed=value.str.contains(":", literal=True).any(),
        )
    )
    names = cells.columns
    result = {name: FormCounts() for name in names}
    for column, key, count, first, values, percent, timed in counted.iter_rows():
        form = Form(key)
        found = result[names[column]]
        found.counts[form], found.values[form] = count, frozenset(values)
        found.first[form] = Cell(file, int(lines[first]), values[0])
        found.percent |= percent and form in spelling.NUMBER_PATTERNS
        found.timed |= timed and form in spelling.DATE_PATTERNS
    return result


def plain_words(cells: pl.Series, missing: Sequence[str]) -> tuple[frozenset[str], pl.Series]:
    """Up to MOST_LEVELS values that are words and tidy as they stand, and all the other values."""
    cells, start = cells.alias("cell"), 4 * MOST_LEVELS
    # Finding the distinct values of a column of identifiers takes longer than testing them all.
    if cells.head(start).n_unique() < start / 2:
        cells = cells.unique()
    cell = pl.col("cell")
    test = matches(cell, _PLAIN) & ~matches(cell, f"(?i:{_NO_WORD})") & ~cell.is_in(missing)
    is_plain = cells.to_frame().select(test).to_series()
    words = cells.filter(is_plain).head(start).unique(maintain_order=True).head(MOST_LEVELS)
    return frozenset(words), cells.filter(~is_plain).unique()


def is_missing(cells: pl.Expr, missing: Sequence[str]) -> pl.Expr:
    """Whether each trimmed cell stands for a missing number."""
    words = [*spelling.ALWAYS_MISSING, *missing, *(spelling.STORED + word for word in missing)]
    return cells.is_in(words) | cells.str.to_lowercase().is_in(spelling.MISSING)


def _with_forms(distinct: pl.DataFrame, missing: Sequence[str]) -> pl.DataFrame:
    """Each test sees only what the earlier ones left, so that few patterns are ever compiled."""
    value = pl.col("value")
    patterns = spelling.NUMBER_PATTERNS | spelling.DATE_PATTERNS
    tests = [
        (Form.MISSING, is_missing(value, missing)),
        (Form.NUMBER, value.str.starts_with(spelling.STORED)),
        (Form.DASH, value.is_in(spelling.DASHES)),
        (Form.DURATION, value.str.starts_with(spelling.DURATION)),
        (Form.LOGICAL, value.str.to_lowercase().is_in(list(spelling.LOGICALS))),
        (Form.WORD, ~value.str.contains(r"^(?:[^A-Za-z0-9]|R\$|US\$)*(?:[0-9]|(?i:inf)|-$)")),
        *((form, matches(value, pattern)) for form, pattern in patterns.items()),
        (Form.MEASURE, matches(value, spelling.MEASURE_PATTERN)),
        (Form.WORD, value.is_not_null()),
    ]
    parts: list[pl.DataFrame] = []
    for form, test in tests:
        passed = distinct.select(test).to_series()
        if passed.any() or not parts:
            parts.append(distinct.filter(passed).with_columns(form=pl.lit(form.value)))
            distinct = distinct.filter(~passed)
        if distinct.is_empty():
            break
    return pl.concat(parts)
