import io
import sys
import threading
import time

import numpy as np
import polars as pl
import pytest
from batching import streamed
from large.watching import Terminal, seen_while_waiting

import reta
from reta.data import opening
from reta.data.memory import MemorySource
from reta.data.stream import LazyStream, StreamSource
from reta.messages import progress

FRAME = pl.DataFrame({"x": np.arange(400.0)})


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize("stream", [Terminal, Notebook])
def test_a_pass_in_memory_shows_its_share(stream, monkeypatch):
    source = MemorySource(FRAME, FRAME.height)
    with seen_while_waiting(monkeypatch, "Working  50%", stream) as wait:
        list(source.map(["x"], lambda batch: batch.start == 200 and wait(), 100))


def test_a_stream_shows_rows_and_then_a_share_too(monkeypatch):
    source = StreamSource(LazyStream(FRAME.lazy()))
    for text in ("400 rows read 00:0", "400 rows read 100%"):
        with seen_while_waiting(monkeypatch, text) as wait:
            for _frame in source.frames():
                wait()


def test_a_slow_query_shows_the_time_before_its_first_row(monkeypatch):
    with seen_while_waiting(monkeypatch, "Trabalhando 00:0") as wait, reta.language("pt"):
        slow = pl.col("x").map_batches(lambda x: wait() or x, pl.Float64)
        reta.lm("y ~ x", FRAME.lazy().with_columns(y=slow.sin()))


def test_nothing_shows_off_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY", 0)
    list(streamed(FRAME, 100).map(["x"], lambda _batch: time.sleep(0.02)))
    assert capsys.readouterr().err == ""


def test_quick_work_shows_nothing_and_leaves_no_thread(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setattr(progress, "DELAY", 60)
    monkeypatch.setattr(opening, "_COLLECTED_VALUES", 100)
    reta.lm("y ~ x", FRAME.lazy().with_columns(y=pl.col("x").sin()))
    assert screen.getvalue() == ""
    assert "reta-progress" not in [thread.name for thread in threading.enumerate()]


def test_a_pass_that_is_left_stops_drawing(monkeypatch):
    with seen_while_waiting(monkeypatch, "100 rows read") as wait:
        frames = streamed(FRAME, 100).frames()
        next(frames)
        wait()
        time.sleep(5 * progress.TICK)
        drawn = sys.stderr.getvalue()
        time.sleep(5 * progress.TICK)
        assert sys.stderr.getvalue() == drawn
        frames.close()


@pytest.mark.parametrize(
    ("slow", "call"),
    [
        ("reta.tables.errors.errors_of", lambda model, _: model.summary("HC1")),
        ("reta.kinds.linear.LinearKind.check", lambda model, _: model.check()),
        ("reta.tables.stepwise.step", lambda model, _: model.step()),
        ("reta.saved.archive.write_model", lambda model, path: model.save(path / "m.reta")),
        ("reta.report.writing.Report.of", lambda model, path: model.report(path / "r.md")),
        ("reta.reader.files.read_table", lambda _, path: reta.read(path / "d.csv")),
        ("reta.assignment.homework.students_of", lambda _, p: reta.homework("y ~ x", "d", 2, p)),
        ("polars.DataFrame.iter_slices", lambda *_: streamed(FRAME, 100).head(["x"])),
    ],
)
def test_long_work_that_is_no_pass_shows_the_time(slow, call, monkeypatch, tmp_path):
    model = reta.lm("y ~ x", FRAME.with_columns(y=pl.col("x").sin()))
    with seen_while_waiting(monkeypatch, "Working 00:0") as wait:

        def stalled(*_arguments):
            wait()
            raise TimeoutError

        monkeypatch.setattr(slow, stalled)
        with pytest.raises(TimeoutError):
            call(model, tmp_path)
