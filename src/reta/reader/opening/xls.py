"""Excel's binary workbooks, from before 2007."""

import io

import polars as pl
import xlrd

from reta.reader.opening.cells import ERROR, SCHEMA, CellRange, CellValues, Worksheet, worksheet

_LAST_SERIAL = 600_000  # a larger number is no date, whatever its format


class XlsBook:
    """An xls workbook, read by xlrd, which also knows its merged cells and hidden rows."""

    def __init__(self, content: bytes) -> None:
        self._book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # two streams that overlap, as PHPExcel wrote them
        )
        self.is_visible = {sheet.name: not sheet.visibility for sheet in self._book.sheets()}

    def has_cells(self, name: str) -> bool:
        sheet = self._book.sheet_by_name(name)
        return any(value != "" for row in range(sheet.nrows) for value in sheet.row_values(row))

    def sheet(self, name: str) -> Worksheet:
        sheet = self._book.sheet_by_name(name)
        cells = [
            (row + 1, column + 1, *self._values(sheet.cell_type(row, column), value))
            for row in range(sheet.nrows)
            for column, value in enumerate(sheet.row_values(row))
            if value != ""
        ]
        merged = (
            CellRange(top + 1, left + 1, bottom, right)
            for top, bottom, left, right in sheet.merged_cells
        )
        hidden = (row + 1 for row, about in sheet.rowinfo_map.items() if about.hidden)
        return worksheet(name, pl.DataFrame(cells, SCHEMA, orient="row"), merged, hidden)

    def _values(self, kind: int, value: str | float) -> CellValues:
        if isinstance(value, str):
            return value, None, None
        if kind == xlrd.XL_CELL_ERROR:
            return ERROR, None, None
        if kind == xlrd.XL_CELL_BOOLEAN:
            return "true" if value else "false", None, None
        if kind == xlrd.XL_CELL_DATE and abs(value) < _LAST_SERIAL:
            return str(xlrd.xldate_as_datetime(value, self._book.datemode)), None, value
        return None, value, None
