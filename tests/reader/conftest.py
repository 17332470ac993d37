import polars as pl
import pytest

from reta.reader import files
from reta.reader.files import read_table
from reta.reader.locating import blocks
from reta.reader.options import ReadOptions


@pytest.fixture
def save(tmp_path):
    def save(content, name="dados.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def read(save):
    return lambda content, **options: read_table(save(content), ReadOptions(**options))


@pytest.fixture
def small_blocks(monkeypatch):
    """A few kilobytes then take the paths that hundreds of megabytes do."""
    monkeypatch.setattr(blocks, "EDGE_BYTES", 300)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 3000)


@pytest.fixture
def streamed(small_blocks, monkeypatch):
    monkeypatch.setattr(files, "STREAM_BYTES", 0)

    def streamed(path, **options):
        stream = files.open_files(path, ReadOptions(**options))
        frame = pl.concat([frame for frame, _ in stream.frames(list(stream.schema))])
        return files.FileTable(frame, stream.reading)

    return streamed
