"""Every two numeric columns against each other, with each one's histogram on the diagonal."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from reta.data.columns import Floats
from reta.data.names import find_column
from reta.data.profile import kind_of
from reta.data.source import Source
from reta.formula.syntax import Name
from reta.inference.correlation.pairs import Variables, pearson
from reta.inference.grid import Predictor
from reta.inference.plot_data.cloud import Cloud
from reta.inference.plot_data.scatter import pair_clouds
from reta.messages import DataError, _
from reta.plots.display import new_figure
from reta.plots.histogram import bin_edges
from reta.plots.layout import WIDTH, FigureLayout, set_title
from reta.plots.points import draw_cloud, group_key, group_labels
from reta.plots.style import (
    COLOURS,
    GUIDE,
    SMALL,
    AxisScale,
    fitted_to,
    proportion,
    room,
    set_ticks,
)

MOST_COLUMNS = 10
_TICK = SMALL - 1.5


def pairs_plot(source: Source, columns: Sequence[str] | None, by: str | None) -> Figure:
    by = None if by is None else find_column(by, source.names)
    names = _chosen(source, columns, by)
    factors, clouds = pair_clouds(source, names, by)
    correlations = pearson(Variables(tuple(map(Name, names)), None, {}), source).r
    count, labels = len(names), group_labels(factors, source)
    scales = [AxisScale.of(Predictor(Name(name)), source) for name in names]

    side = max(WIDTH, count * 1.0)
    figure = new_figure(side, side * 0.92)
    # A line of text fits between two panels, because each may have a tick at its very edge.
    gap = max(0.08, 0.16 * count / side)
    grid = figure.add_gridspec(count, count, left=0.1, bottom=0.1, right=1, top=1)
    grid.update(wspace=gap, hspace=gap)
    sheet, cells = FigureLayout([], is_own=True), {}
    for (column, row), cloud in clouds.items():
        ax = cells[column, row] = figure.add_subplot(grid[row, column])
        if row == column:
            sheet.key |= group_key(labels, cloud)
            _draw_margin(ax, cloud)
        else:
            draw_cloud(sheet, ax, cloud)
            ax.set_ylim(_limits(clouds[row, row]))
        ax.set_xlim(_limits(clouds[column, column]))
        ax.spines[:].set(color=GUIDE, linewidth=0.6)
        ax.xaxis.set_visible(row == count - 1)
        ax.yaxis.set_visible(column == 0)
        set_title(ax, "", SMALL)
    left = _dress_side([cells[0, i].yaxis for i in range(count)], scales)
    bottom = _dress_side([cells[i, count - 1].xaxis for i in range(count)], scales)
    _write_correlations([cells[i, i] for i in range(count)], correlations)
    if factors:
        sheet.notes.append(_("The correlations are of all groups together."))
    sheet.axes = list(cells.values())
    sheet.finish()

    # The margins are known, and a layout engine would take a second to find them.
    figure.set_layout_engine(None)
    height = figure.get_figheight()
    bottom += height - side * 0.92
    grid.update(left=left / side, bottom=bottom / height, right=1 - 0.2 / side, top=0.99)
    for (column, row), ax in cells.items():
        ax.set_subplotspec(grid[row, column])
    return figure


def _dress_side(axes: Sequence[Axis], scales: Sequence[AxisScale]) -> float:
    """Ticks and names along the left or the bottom. Returns the inches that they take."""
    is_left = axes[0] is axes[0].axes.yaxis
    inches, widest, tallest, stands = room(axes[0].axes)[is_left], 0.0, 0.0, False
    for axis, scale in zip(axes, scales, strict=True):
        set_ticks(axis, scale, inches * 1.3)
        if is_left and axis is axes[0]:
            axis.set_ticks([])  # a histogram's heights are not the column's values
        places, wide, high = _tick_sizes(axis, inches)
        widest, tallest = max(widest, wide), max(tallest, high)
        # Past each end is the gap between two panels, of which a label may take its half.
        walls = np.r_[-0.1 * inches - places[:1], places, 2.1 * inches - places[-1:]]
        stands |= not is_left and wide > np.diff(walls).min(initial=inches)
    depth = widest if is_left or stands else tallest

    longest = max(len(word) for scale in scales for word in scale.label.split() or [" "])
    longest = max(longest, *(len(scale.label) // 3 for scale in scales))
    size = min(SMALL, max(72 * inches / (0.65 * longest), _TICK - 1))
    names = [fitted_to(scale.label, 0.95 * inches, size, 4) for scale in scales]
    x, y = (-depth - 0.14, 0.0) if is_left else (0.0, -depth - 0.14)
    away = ScaledTranslation(x, y, axes[0].axes.figure.dpi_scale_trans)
    for axis, label in zip(axes, names, strict=True):
        axis.set_tick_params(labelsize=_TICK, length=2.5, color=GUIDE, labelrotation=90 * stands)
        axis.set_label_text(label, size=size)
        axis.set_label_coords(0.5 * (not is_left), 0.5 * is_left, axis.axes.transAxes + away)
    return depth + 0.2 + max(label.count("\n") + 1 for label in names) * size * 1.25 / 72


def _tick_sizes(axis: Axis, inches: float) -> tuple[Floats, float, float]:
    """In inches: where the ticks in view stand, and the most width and height of their text."""
    (low, high), values = axis.get_view_interval(), np.array(axis.get_majorticklocs())
    is_seen = (low <= values) & (values <= high)
    texts = np.array(axis.get_major_formatter().format_ticks([*values]), str)[is_seen]
    lines = [text.split("\n") for text in texts] or [[""]]
    wide = max(len(line) for each in lines for line in each) * 0.64 * _TICK / 72
    places = inches * (values[is_seen] - low) / (high - low)
    return places, wide, max(map(len, lines)) * 1.25 * _TICK / 72


def _write_correlations(diagonal: Sequence[Axes], correlations: Floats) -> None:
    """Placed by the diagonal's axes, because axes of their own would double the drawing time."""
    for (row, column), r in np.ndenumerate(correlations):
        if row < column and np.isfinite(r):
            at: Any = diagonal[column], diagonal[row]
            text = diagonal[row].annotate(f"r = {proportion(r, 2)}", (0.5, 0.5), xycoords=at)
            text.set(size=SMALL + 2 * abs(r), in_layout=False, ha="center", va="center")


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
        counts = np.bincount(edges[1:-1].searchsorted(own.x), own.count, len(edges) - 1)
        colour = COLOURS[group]
        ax.stairs(counts, edges, fill=True, facecolor=(colour, 0.35), edgecolor=colour, lw=0.9)
