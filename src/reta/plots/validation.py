"""Each held-out row against its prediction."""

from typing import Any

from matplotlib.figure import Figure

from reta.inference.plot_data.cloud import Cloud
from reta.messages import _
from reta.plots.layout import FigureLayout
from reta.plots.points import draw_cloud
from reta.plots.style import LINE, AxisScale, dress


def validation_plot(cloud: Cloud, name: str, heading: list[str], ax: Any) -> Figure:
    layout = FigureLayout.of(ax)
    ax, ends = layout.axes[0], [cloud.low.min(), cloud.high.max()]
    draw_cloud(layout, ax, cloud)
    (layout.key[_("Perfect prediction")],) = ax.plot(ends, ends, color=LINE, linewidth=1.4)
    x, y = _("Predicted {name}"), _("Observed {name}")
    dress(ax, AxisScale(x.format(name=name)), AxisScale(y.format(name=name)))
    layout.heading = heading
    return layout.finish()
