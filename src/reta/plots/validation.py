"""Each held-out row against its prediction."""

from typing import Any

from matplotlib.figure import Figure

from reta.inference.plot_data.cloud import Cloud
from reta.messages import _
from reta.plots.points import draw_cloud
from reta.plots.sheet import Sheet
from reta.plots.style import LINE, Scale, dress


def validation_plot(cloud: Cloud, name: str, heading: list[str], ax: Any) -> Figure:
    sheet = Sheet.of(ax)
    ax, ends = sheet.axes[0], [cloud.low.min(), cloud.high.max()]
    draw_cloud(sheet, ax, cloud)
    (sheet.key[_("Perfect prediction")],) = ax.plot(ends, ends, color=LINE, linewidth=1.4)
    x, y = _("Predicted {name}"), _("Observed {name}")
    dress(ax, Scale(x.format(name=name)), Scale(y.format(name=name)))
    sheet.heading = heading
    return sheet.finish()
