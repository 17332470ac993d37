"""Every two numeric columns against each other, with each one's histogram on the diagonal."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reta.data.names import find_column
from reta.data.profile import kind_of
from reta.data.source import Source
from reta.formula.syntax import Name
from reta.inference.correlation.pairs import Variables, pearson
from reta.inference.plot_data.cloud import Cloud
from reta.inference.plot_data.focus import Focus
from reta.inference.plot_data.scatter import pair_clouds
from reta.messages import DataError, _
from reta.present.plots.display import new_figure
from reta.present.plots.histogram import bin_counts, bin_edges
from reta.present.plots.points import draw_cloud, group_key, group_labels
from reta.present.plots.sheet import WIDTH, Sheet
from reta.present.plots.style import (
    COLOURS,
    GUIDE,
    SMALL,
    Scale,
    fitted_to,
    proportion,
    room,
    set_ticks,
)

MOST_COLUMNS = 10


def pairs_plot(source: Source, columns: Sequence[str] | None, by: str | None) -> Figure:
    by = None if by is None else find_column(by, source.names)
    names = _chosen(source, columns, by)
    factors, clouds = pair_clouds(source, names, by)
    correlations = pearson(Variables(tuple(map(Name, names)), None, {}), source).r
    count, labels = len(names), group_labels(factors, source)
    scales = [Scale.of(Focus(Name(name)), source) for name in names]

    side = max(WIDTH, count * 1.0)
    figure = new_figure(side, side * 0.92)
    grid = figure.add_gridspec(count, count)
    sheet = Sheet([], is_own=True, pad=0.025)
    for (column, row), cloud in clouds.items():
        ax = figure.add_subplot(grid[row, column])
        sheet.axes.append(ax)
        if row == column:
            sheet.key |= group_key(labels, cloud)
            _draw_margin(ax, cloud)
        else:
            draw_cloud(sheet, ax, cloud)
            ax.set_ylim(_limits(clouds[row, row]))
        ax.set_xlim(_limits(clouds[column, column]))
        ax.tick_params(labelsize=SMALL - 1.5, length=2.5, color=GUIDE)
        ax.spines[:].set(color=GUIDE, linewidth=0.6)
        outer = (ax.xaxis, column, row == count - 1), (ax.yaxis, row, column == 0)
        for (axis, place, is_outer), inches in zip(outer, room(ax), strict=True):
            axis.set_visible(is_outer)
            if is_outer:
                label = fitted_to(scales[place].label, 1.05 * inches, SMALL, 4)
                axis.set_label_text(label, size=SMALL)
                set_ticks(axis, scales[place], inches * 1.3)
    sheet.axes[0].set_yticks([])  # a histogram's heights are not the column's values
    figure.align_labels()
    diagonal = [ax for (i, j), ax in zip(clouds, sheet.axes, strict=True) if i == j]
    for (row, column), r in np.ndenumerate(correlations):
        if row < column and np.isfinite(r):
            # Placed by the diagonal's axes, because axes of its own would double the drawing time.
            at: dict[str, Any] = {
                "xycoords": (diagonal[column], diagonal[row]),
                "ha": "center",
                "va": "center",
            }
            text = diagonal[row].annotate(f"r = {proportion(r, 2)}", (0.5, 0.5), **at)
            text.set(size=SMALL + 2 * abs(r), in_layout=False)
    if factors:
        sheet.notes.append(_("The correlations are of all groups together."))
    return sheet.finish()


def _chosen(source: Source, columns: Sequence[str] | None, by: str | None) -> list[str]:
    def is_numeric(name: str) -> bool:
        return kind_of(source.dtype(name)) in ("number", "integer", "date")

    if columns is None:
        names = [name for name in source.names if name != by and is_numeric(name)]
    else:
        given = [columns] if isinstance(columns, str) else columns
        names = list(dict.fromkeys(find_column(name, source.names) for name in given))
    for name in names:
        if not is_numeric(name):
            message = _('{name} does not hold numbers. To colour by it, give by="{name}".')
            raise DataError(message.format(name=name))
        if source.reading is not None and (problem := source.reading.problem(name)):
            raise DataError(problem)
    if not 2 <= len(names) <= MOST_COLUMNS:
        message = _(
            "A pairs plot takes from 2 to {limit} numeric columns, not {count}. Name them with"
            " columns."
        )
        raise DataError(message.format(limit=MOST_COLUMNS, count=len(names)))
    return names


def _limits(margin: Cloud) -> tuple[float, float]:
    low, high = (float(margin.low[0]), float(margin.high[0])) if margin.rows else (0, 1)
    spare = 0.07 * (high - low or abs(low) or 1)
    return low - spare, high + spare


def _draw_margin(ax: Axes, cloud: Cloud) -> None:
    if not cloud.rows:
        return
    edges = bin_edges(cloud.low[0], cloud.high[0], min(cloud.rows // 2 + 1, 8000))
    for group in np.unique(cloud.group).tolist():
        own = cloud[cloud.group == group]
        counts = bin_counts(own.x, edges, own.count)
        colour = COLOURS[group]
        ax.stairs(counts, edges, fill=True, facecolor=(colour, 0.35), edgecolor=colour, lw=0.9)
