"""A terminal for tests of the progress line."""

import io
import sys
import time
from contextlib import contextmanager

from reta.messages import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@contextmanager
def seen_while_waiting(monkeypatch, text, stream=Terminal):
    """Gives a call that holds the work until `text` shows. The line must be erased at the end."""
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setattr(progress, "TICK", 0.005)
    monkeypatch.setattr(sys, "stderr", screen := stream())

    def wait():
        end = time.monotonic() + 10
        while text not in screen.getvalue() and time.monotonic() < end:
            time.sleep(0.005)

    yield wait
    assert text in screen.getvalue()
    assert screen.getvalue().rstrip("\r").rsplit("\r", 1)[1].isspace()
