"""How a table of means is laid out as a figure."""

import numpy as np

from reta.inference.means.choices import Grouping
from reta.messages import _
from reta.plots.means import MeansChart
from reta.plots.style import COLOURS, AxisScale
from reta.tables.means import key_to_marks, written_marks
from reta.tables.means_names import MeansNames


def chart_of(names: MeansNames) -> MeansChart:
    """With `by`, its levels go along the axis, so that the means compared stand side by side."""
    found, order = names.found, names.order
    along, within = found.naming, found.by

    def distinct(groupings: tuple[Grouping, ...]) -> list[str]:
        return [" / ".join(names.levels(cell, groupings)) for cell in order]

    if within and len({*distinct(along)}) <= len(COLOURS):
        along, within = within, along
    elif len({*distinct(within)}) > len(COLOURS):
        along, within = (*within, *along), ()
    keys = [names.where(cell, within) for cell in order]
    levels, series = (
        {t: i for i, t in enumerate(dict.fromkeys(e))} for e in (distinct(along), keys)
    )
    y = names.heading(found.scale.subject)
    if found.along:
        y = _("Slope of {y} on {x}").format(y=y, x=names.heading(found.along.expr))
    value, _se, lwr, upr = (each[order] for each in found.shown)
    marks, bars = written_marks(found), _("Bars are {level} confidence intervals.")
    return MeansChart(
        AxisScale(names.headings(along), tuple(levels)),
        AxisScale(y),
        list(series) if within else [],
        np.array([levels[each] for each in distinct(along)]),
        np.array([series[each] for each in keys]),
        value,
        lwr,
        upr,
        [marks[cell] for cell in order],
        [bars.format(**names.percentages), key_to_marks(names, False)],
        found.along is not None,
    )
