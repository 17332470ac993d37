"""Where a figure lives: in pyplot for `plt.show()`, once in a notebook, or nowhere for a report."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import matplotlib as mpl
from matplotlib._pylab_helpers import Gcf
from matplotlib.axes import Axes
from matplotlib.figure import Figure

MOST_OPEN = 10
_is_offscreen = ContextVar("reta_offscreen", default=False)
_opened: list[Figure] = []  # reta's own figures in pyplot, oldest first
_changed: list[Figure] = []  # those of earlier cells that this cell has drawn on


@contextmanager
def offscreen() -> Iterator[None]:
    """Inside the block pyplot knows nothing of new figures, which last only while they are held."""
    token = _is_offscreen.set(True)
    try:
        yield
    finally:
        _is_offscreen.reset(token)


def _is_hidden() -> bool:
    # Window toolkits work only in the main thread.
    return _is_offscreen.get() or threading.current_thread() is not threading.main_thread()


def new_figure(width: float, height: float) -> Figure:
    """Only the latest MOST_OPEN stay in pyplot. A closed figure can still be changed and saved."""
    if _is_hidden():
        return Figure((width, height))
    from matplotlib import pyplot

    _opened[:] = filter(_is_open, _opened)
    if len(_opened) >= MOST_OPEN:
        if _notebook():
            _display(_opened[0])
        pyplot.close(_opened.pop(0))
    _opened.append(pyplot.figure(figsize=(width, height)))
    return _opened[-1]


def _is_open(figure: Figure) -> bool:
    # Not by its number, which pyplot gives to the next figure once this one is closed.
    return figure.canvas.manager in Gcf.get_all_fig_managers()


def current_axes() -> Axes | None:
    """pyplot's, without making any."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if _is_hidden() or pyplot is None or not pyplot.get_fignums() or not pyplot.gcf().axes:
        return None
    axes: Axes = pyplot.gca()
    return axes


def is_own(ax: Axes) -> bool:
    return figure_of(ax) in _opened


def figure_of(ax: Axes) -> Figure:
    figure: Figure = ax.figure.figure  # a subfigure's figure is the whole, and so is the whole's
    return figure


def _notebook() -> Any:
    """The shell, if it is one that shows pyplot's figures and closes them as each cell ends."""
    ipython = sys.modules.get("IPython")
    if _is_hidden() or ipython is None or (shell := ipython.get_ipython()) is None:
        return None
    return shell if "inline" in mpl.get_backend() else None


def drawn_on(ax: Axes) -> None:
    """In a notebook, have the figure appear once: as the cell's value, or else as the cell ends."""
    if (shell := _notebook()) is None:
        return
    figure = figure_of(ax)
    # IPython calls these two on whatever it displays.
    vars(figure)["_repr_mimebundle_"] = partial(_mark_shown, figure)
    vars(ax)["_ipython_display_"] = partial(_display, figure)
    if not _is_open(figure) and figure not in _changed:
        _changed.append(figure)
        if _show_changed not in shell.events.callbacks["post_execute"]:
            shell.events.register("post_execute", _show_changed)


def _mark_shown(figure: Figure, **_kinds: object) -> dict[str, str]:
    from matplotlib import pyplot

    pyplot.close(figure)
    if figure in _changed:
        _changed.remove(figure)
    return {}


def _show_changed() -> None:
    while _changed:
        _display(_changed.pop(0))


def _display(figure: Figure) -> None:
    from IPython.display import display

    display(figure)
