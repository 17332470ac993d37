"""R as a peer, in one process that waits idle while the others are timed."""

import math
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path


@cache
def _process():
    if shutil.which("Rscript") is None:
        return None
    script = Path(__file__).with_name("peer.R")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(["Rscript", script], text=True, bufsize=1, **pipes)


def timed(code, once=False):
    """The least time of `code` and its first number, or None where R cannot run it."""
    if (process := _process()) is None or code is None:
        return None
    print("!" if once else "?", code, file=process.stdin)
    seconds, answer = map(float, process.stdout.readline().replace("NA", "nan").split())
    if math.isnan(seconds):
        return None
    return seconds, None if math.isnan(answer) else answer


def load(frame):
    """Give R the frame as `d`, in a new process, so that the last table's memory is returned."""
    if (process := _process()) is not None:
        process.communicate()
        _process.cache_clear()
    with tempfile.TemporaryDirectory() as folder:
        frame.write_csv(path := Path(folder, "d.csv"))
        options = 'data.table = FALSE, na.strings = ""'
        timed(f'd <- fread("{path.as_posix()}", {options}); 0', once=True)
