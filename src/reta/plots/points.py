"""Draw a cloud: a dot for each row, or shading where rows crowd and dots where they do not."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D

from reta.data.columns import Floats
from reta.data.source import Source
from reta.inference.grid import Predictor
from reta.inference.plot_data.cloud import Cloud
from reta.messages import _
from reta.plots.layout import FigureLayout, Key
from reta.plots.style import COLOURS, MARKERS, AxisScale, room

_SPARSE = 5  # rows in a square of 25 cells, up to which each is a dot


def draw_cloud(sheet: FigureLayout, ax: Axes, cloud: Cloud) -> None:
    scale = min(max(room(ax)[0] / 5, 0.5), 1) ** 0.5
    crowding = np.log10(max(cloud.rows, 1))
    size = float(np.interp(crowding, [1.5, 2.5, 4], [6.2, 4.8, 2.6])) * scale
    alpha = float(np.interp(crowding, [1.5, 2.5, 4], [0.85, 0.65, 0.45]))
    if cloud.is_dense:
        message = _("Darker shading means more rows. Isolated rows are drawn as dots.")
        sheet.notes.append(message)
        cloud, size, alpha = _shade(ax, cloud), 2.6, 0.7
    for group in np.unique(cloud.group).tolist():
        own = cloud[cloud.group == group]
        dots = ax.scatter(own.x, own.y, size**2, COLOURS[group], marker=MARKERS[group], lw=0)
        dots.set(alpha=alpha, zorder=1.5 - 0.4 * own.rows / cloud.rows)  # small groups on top


def _shade(ax: Axes, cloud: Cloud) -> Cloud:
    """Shade the crowded cells in the mixture of their groups' colours. Returns the rest."""
    if cloud.rows < 300_000 or room(ax)[0] < 3:
        cloud = replace(cloud, cells=(min(cloud.cells[0], 160), min(cloud.cells[1], 128)))
    cloud = cloud.thinned()
    column, row = cloud.cell(0), cloud.cell(1)
    counts = np.zeros((row.max() + 1, column.max() + 1, cloud.group.max() + 1))
    counts[row, column, cloud.group] = cloud.count
    total = counts.sum(2)
    is_sparse = _around(total) <= _SPARSE
    total[is_sparse] = 0

    image = np.empty((*total.shape, 4))
    mixture = (counts + 1e-9) / (counts + 1e-9).sum(2, keepdims=True)
    depth = (np.log1p(total) / np.log1p(total.max(initial=1))) ** 1.3
    colours = mixture @ to_rgba_array(COLOURS[: counts.shape[2]])[:, :3]
    image[..., :3] = colours * (1 - 0.3 * depth[..., None] ** 3)
    image[..., 3] = np.where(total > 0, 0.28 + 0.72 * depth, 0)
    sides = np.array([cloud.side(0), cloud.side(1)])
    low = np.floor(cloud.low / sides) * sides
    high = low + sides * total.shape[::-1]
    # imshow would leave no margin around the image.
    shading = AxesImage(ax, interpolation="nearest", origin="lower")
    shading.set_data(image)
    shading.set_extent((low[0], high[0], low[1], high[1]))
    shading.sticky_edges.x.clear()
    shading.sticky_edges.y.clear()
    ax.add_image(shading)
    ax.autoscale_view()
    return cloud[is_sparse[row, column]]


def _around(counts: Floats) -> Floats:
    """The sum over the 5 by 5 cells around each."""
    padded, (high, wide) = np.pad(counts, 2), counts.shape
    across = np.sum([padded[:, i : i + wide] for i in range(5)], axis=0)
    return np.asarray(np.sum([across[i : i + high] for i in range(5)], axis=0))


def group_labels(
    by: Sequence[Predictor], source: Source, stops: Sequence[Sequence[float]] | None = None
) -> list[str]:
    """`sexo = F` and so on for each group. Without `stops`, every level is one."""
    scales = [AxisScale.of(predictor, source) for predictor in by]
    values = stops or [range(len(scale.levels)) for scale in scales]
    named = [
        [f"{scale.label} = {scale.written(value)}" for value in each]
        for scale, each in zip(scales, values, strict=True)
    ]
    return [", ".join(combination) for combination in product(*named)]


def group_key(labels: Sequence[str], cloud: Cloud, lines: bool = False) -> Key:
    """An entry for each group that has rows."""
    style = "-" if lines else "none"
    return {
        labels[g]: Line2D([], [], color=COLOURS[g], marker=MARKERS[g], ms=5.5, mew=0, ls=style)
        for g in np.unique(cloud.group).tolist()
        if labels[g]
    }
