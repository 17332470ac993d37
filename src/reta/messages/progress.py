"""A line on standard error that shows how far a long piece of work has come."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextvars import copy_context
from typing import Any, TypeVar

from reta.messages.language import _

T = TypeVar("T")
DELAY = 1.0  # seconds before anything shows
TICK = 0.2
_due: list["Progress"] = []  # those past the delay. The last has the line


class Progress:
    """A context that shows the time taken, and `share` and `rows` once they are set.

    It shows only on a terminal or in a notebook. A thread of its own draws it, so the clock runs
    while the work waits on a query or a cluster.
    """

    def __init__(self) -> None:
        self.share: float | None = None
        self.rows: int | None = None
        self._is_working = True
        self._thread: threading.Thread | None = None

    def __enter__(self) -> "Progress":
        if _is_watched():
            self._done = threading.Event()
            self._thread = threading.Thread(
                target=copy_context().run, args=[self._show], name="reta-progress", daemon=True
            )
            self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._thread is not None:
            self._done.set()
            if self._thread is not threading.current_thread():  # which may collect a generator
                self._thread.join()

    def over(self, items: Iterable[T], count: int | None = None) -> Iterator[T]:
        """The same items, of which there are `count`. The line rests if no more are asked for."""
        with self:
            for done, item in enumerate(items, 1):
                if count:
                    self.share = done / count
                self._is_working = False
                yield item
                self._is_working = True

    def _show(self) -> None:
        start = time.time()
        if self._done.wait(DELAY):
            return
        from tqdm import tqdm

        bar: Any = tqdm(total=1, leave=False, position=0, dynamic_ncols=True, bar_format=" ")
        bar.start_t, drawn = start, None
        _due.append(self)
        try:
            while not self._done.is_set():
                state = self.share, self.rows
                if _due[-1] is self and (self._is_working or state != drawn):
                    _draw(bar, *(drawn := state))
                self._done.wait(TICK)
        finally:
            _due.remove(self)
            bar.close()


def _is_watched() -> bool:
    stream = sys.stderr
    if stream is None or getattr(stream, "closed", False):
        return False
    is_notebook = type(stream).__module__.startswith(("ipykernel.", "google.colab."))
    return is_notebook or (hasattr(stream, "isatty") and stream.isatty())


def _draw(bar: Any, share: float | None, rows: int | None) -> None:
    bar.desc = _("Working") if rows is None else _("{count} rows read").format(count=rows)
    bar.bar_format = "{desc} {elapsed}"
    if share:
        bar.n = min(share, 1)
        bar.bar_format = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    bar.refresh()
