"""Wine runs the suite as Windows would, but for a few things that it cannot do."""

import ctypes
import sys

import pytest


def skip_under_wine(reason):
    if sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
        pytest.skip(reason)
