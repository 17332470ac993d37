"""The R that reads a user's file as it is. Each function gives None where R has no such step."""

import polars as pl

from reta.messages import RetaError
from reta.reader.opening.origin import Origin, origins
from reta.reader.reading import Reading
from reta.reader.sheets import sheet_grid
from reta.reader.spelling import STORED
from reta.report.scripts import r_syntax as r
from reta.report.scripts.datasets import Dataset
from reta.report.scripts.lines import enclosed
from reta.report.scripts.r_columns import (
    AS_NUMBER,
    Conversion,
    Steps,
    conversions,
    converted,
    selection,
    to_all,
)
from reta.report.scripts.r_delimited import delimited

_READERS = {
    "parquet": "nanoparquet::read_parquet",
    "spss": "haven::read_sav",
    "stata": "haven::read_dta",
    "sas": "haven::read_sas",
    "xport": "haven::read_xpt",
}


def file_steps(dataset: Dataset) -> Steps | None:
    reading, path = dataset.reading, dataset.path
    if reading is None or path is None or len(reading.paths) > 1:
        return None
    try:
        (origin,) = origins(reading.paths[0] if reading.paths else reading.name)
    except RetaError:
        return None
    if reading.format == "text" and origin.packing != "zip":
        is_unpacked_by_r = reading.paths or not origin.packing
        return delimited(dataset, reading, origin, path) if is_unpacked_by_r else None
    if origin.packing or not reading.paths:
        return None
    if reading.format in ("xls", "xlsx"):
        return _sheet(dataset, reading, origin, path)
    return _stored(dataset, reading, path) if reading.format in _READERS else None


def _sheet(dataset: Dataset, reading: Reading, origin: Origin, path: str) -> Steps | None:
    """Each cell is read with its own type and made text, for a column may mix the two."""
    grid, table = sheet_grid(origin, reading.options), dataset.variable
    lines = grid.piece.lines.tolist()
    places = {name: grid.layout.columns[name] for name in dataset.columns}
    cells = pl.DataFrame([grid.piece.cells[name].str.strip_prefix(STORED) for name in places])
    found = conversions(dataset, cells, reading, is_whole=True)
    if found is None or len(r.runs(lines)) > r.MOST_RUNS:
        return None
    arguments = [r.text(path), r.text(grid.sheet), "range = readxl::cell_rows(c(1, NA))"]
    arguments += ["col_names = FALSE", 'col_types = "list"', '.name_repair = "minimal"']
    call = enclosed(f"{table} <- readxl::read_{reading.format}(", arguments)
    chosen = selection(table, places, r.positions(lines))
    return Steps(
        [call, *chosen, to_all(table, 'vapply, as.character, ""'), *converted(table, found)]
    )


def _stored(dataset: Dataset, reading: Reading, path: str) -> Steps | None:
    if reading.options.na:
        return None
    found, is_labelled = {}, reading.format != "parquet"
    for name in dataset.columns:
        kind = dataset.source.dtype(name)
        if isinstance(kind, pl.Enum) and is_labelled:
            found[name] = Conversion("trimws(haven::as_factor({x}))")
        elif kind == pl.String and is_labelled:
            found[name] = Conversion("trimws({x})", dict.fromkeys(["", "NA"]))
        elif kind == pl.Date or (kind.is_numeric() and is_labelled):
            found[name] = AS_NUMBER
        elif isinstance(kind, pl.Datetime) and kind.time_zone in (None, "UTC"):
            found[name] = Conversion("as.numeric({x}) / 86400")
        elif kind.is_temporal():
            return None
    call = f"{dataset.variable} <- {_READERS[reading.format]}({r.text(path)})"
    return Steps([call, *converted(dataset.variable, found)])
