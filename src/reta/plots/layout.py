"""The axes of one figure, new or the user's own, with a heading above and a key and notes below."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from reta.document.pictures import figure_room
from reta.messages import RetaError, _
from reta.plots.display import drawn_on, figure_of, new_figure
from reta.plots.style import NORMAL, SMALL, fitted_to, room, with_hat

WIDTH = 6.3  # inches: the text of a page
HEIGHT = 3.9  # of a lone panel, before its heading and key
_PAD = 0.07  # inches around each panel
_SPACING = 1.3 / 72  # inches of height for each point of a line's size

Key = dict[str, Artist]


@dataclass
class FigureLayout:
    """A figure's axes, with the heading, key and notes that `finish` sets around them."""

    axes: list[Axes]
    is_own: bool
    heading: list[str] = field(default_factory=list)  # pieces that share a line if they fit
    is_equation: bool = False  # the heading starts with a fitted response, which gets its hat
    key: Key = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, ax: Any, panels: int = 1, height: float = HEIGHT) -> "FigureLayout":
        if ax is not None:
            return cls(_given(ax, panels), is_own=False)
        width, share = figure_room()
        columns = 1 if panels == 1 or width < WIDTH else 2 if panels <= 6 else 3
        rows = math.ceil(panels / columns)
        if panels > 1:
            height = 3.2 * rows if columns == 1 else (2.9, 5.5, 7.2, 8)[rows - 1]
        figure = new_figure(width, share * height)
        # Margins like those the layout will find, so that text is wrapped to the right width.
        margins = figure.add_gridspec(rows, columns)
        figure.subplotpars.update(0.1, 0.12, 0.99, 0.97, 0.28, 0.25)
        spare = rows * columns - panels  # cells that the first panel takes as well
        cells = [margins[: spare + 1], *(margins[i + spare] for i in range(1, panels))]
        return cls([figure.add_subplot(cell) for cell in cells], is_own=True)

    def finish(self) -> Figure:
        figure, first = figure_of(self.axes[0]), self.axes[0]
        notes = " ".join(dict.fromkeys(self.notes))
        if self.is_own:
            self._frame(figure, notes)
        else:
            if self.heading:
                set_title(first, self._heading(room(first)[0], NORMAL - 1), NORMAL - 1)
            if self.key:
                key_inside(first, self.key)
            if notes:
                text = fitted_to(notes, room(first)[0], SMALL - 1, 8)
                place: dict[str, Any] = {"xycoords": ("axes fraction", first.xaxis.label)}
                place |= {"xytext": (0, -4), "textcoords": "offset points", "va": "top"}
                first.annotate(text, (0, 0), fontsize=SMALL - 1, alpha=0.75, **place)
        for ax in self.axes:
            drawn_on(ax)
        return figure

    def _heading(self, inches: float, size: float) -> str:
        """An equation is broken between its terms, unless one of them is longer than a line."""

        def glued(term: str) -> str:
            return term if "\n" in fitted_to(term, inches, size) else term.replace(" ", "\0")

        pieces = [" ".join(map(glued, re.split(" (?=[+−] )", piece))) for piece in self.heading]
        text = fitted_to("     ".join(pieces), inches, size, 5).replace("\0", " ")
        return with_hat(text) if self.is_equation else text

    def _frame(self, figure: Figure, notes: str) -> None:
        """The figure grows by what its margins hold, so that the axes keep their size."""
        width, height = figure.get_size_inches()
        inches, bottom, top = figure.dpi_scale_trans, 0.0, 0.0
        if notes:
            text = fitted_to(notes, width - 0.1, SMALL - 0.5, 8)
            figure.text(
                0.06, 0.06, text, transform=inches, va="bottom", size=SMALL - 0.5, alpha=0.75
            )
            bottom += (text.count("\n") + 1) * (SMALL - 0.5) * _SPACING + 0.08
        if self.key:
            labels = [fitted_to(label, width - 0.8, SMALL, 2) for label in self.key]
            columns = _columns([len(label) for label in labels], width)
            place = {"bbox_to_anchor": (width / 2, bottom), "bbox_transform": inches}
            options = {"ncols": columns, "frameon": False, "borderaxespad": 0.1, **place}
            _legend(figure, self.key, labels, loc="lower center", **options)
            lines = math.ceil(len(labels) / columns) + "".join(labels).count("\n")
            bottom += lines * SMALL * 1.5 / 72 + 0.06
        if self.heading and len(self.axes) == 1:
            text = self._heading(0.95 * room(self.axes[0])[0], NORMAL)
            set_title(self.axes[0], text, NORMAL)
            height += (text.count("\n") + 1) * NORMAL * _SPACING
        elif self.heading:
            text = self._heading(width - 0.1, NORMAL)
            top = (text.count("\n") + 1) * NORMAL * _SPACING + 0.12
            figure.text(0.01, 1 - 0.06 / (height + bottom + top), text, va="top", size=NORMAL)
        total = height + bottom + top
        figure.set_size_inches(width, total)
        area = 0, bottom / total, 1, height / total
        figure.set_layout_engine("constrained", rect=area, w_pad=_PAD, h_pad=_PAD)


def _given(ax: Any, panels: int) -> list[Axes]:
    axes = ax.axes if isinstance(ax, Figure) else np.ravel(np.array(ax, object)).tolist()
    if not all(isinstance(each, Axes) for each in axes):
        message = _("ax must be matplotlib axes, as plt.subplots() gives them, not {kind}.")
        raise RetaError(message.format(kind=type(ax).__name__))
    if len(axes) < panels:
        message = _("This figure has {panels} panels, but ax holds {count}. Give axes for each.")
        raise RetaError(message.format(panels=panels, count=len(axes)))
    return list(axes[:panels])


def _columns(lengths: Sequence[int], inches: float) -> int:
    """As many as fit side by side, and no more than the rows then need."""
    for columns in range(len(lengths), 1, -1):
        widest = [max(each) for each in np.array_split(lengths, columns)]
        if sum(widest) * 0.56 * SMALL / 72 + 0.44 * columns < inches:
            return math.ceil(len(lengths) / math.ceil(len(lengths) / columns))
    return 1


def _legend(owner: Figure | Axes, key: Key, labels: list[str], **options: Any) -> Legend:
    options = {"fontsize": SMALL, "handlelength": 1.8, "columnspacing": 1.3, **options}
    # matplotlib leaves out a label that starts with an underscore, so labels are set afterwards.
    legend = owner.legend([*key.values()], ["."] * len(key), handletextpad=0.5, **options)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    return legend


def key_inside(ax: Axes, key: Key) -> None:
    """A key where it covers the least."""
    size = SMALL if room(ax)[0] > 3 else SMALL - 1.5
    labels = [fitted_to(label, 0.6 * room(ax)[0], size, 2) for label in key]
    _legend(ax, key, labels, loc="best", fontsize=size, edgecolor="none").set_in_layout(False)


def set_title(ax: Axes, text: str, size: float) -> None:
    # A fixed y spares matplotlib a search for the title's place at every drawing.
    ax.set_title(text, fontsize=size, y=1)
