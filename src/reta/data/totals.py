"""A row of totals in a table that the user built. It stays in the fit, as it would in R."""

from collections.abc import Callable, Sequence

from reta.data.source import Source
from reta.messages import _


def total_notes(
    source: Source, columns: Sequence[str], is_fitted: Callable[[int], bool]
) -> list[str]:
    """`is_fitted` says whether the model uses the row of that number, counting from 1."""
    return [
        _(
            "Row {row} of the data is the sum of the other rows, and it was fitted as an"
            ' observation. If it is a total, remove it or leave it out with subset="-{row}".'
        ).format(row=row)
        for row in filter(is_fitted, source.end_totals(columns))
    ]
