"""A figure as a file."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reta.document.output import PathLike, expanded, writing
from reta.messages import RetaError, _, listing
from reta.plots.display import figure_of

_FORMATS = (".png", ".svg", ".pdf")


def write_figure(drawn: Figure | Axes, path: PathLike) -> Path:
    ending = Path(path).suffix.lower()
    if ending not in _FORMATS:
        message = _("Cannot tell which format {path} should have. The known endings are {endings}.")
        raise RetaError(message.format(path=path, endings=listing(_FORMATS)))
    figure = drawn if isinstance(drawn, Figure) else figure_of(drawn)
    with writing(path) as file:
        figure.savefig(file, format=ending[1:], dpi=150)
    return expanded(path)
