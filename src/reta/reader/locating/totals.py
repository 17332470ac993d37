"""Search a table's text for rows that sum up others, and say what becomes of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
import polars as pl

from reta.reader.locating.agreement import ROUNDING, last_place
from reta.reader.locating.figures import FigureParser, Figures, Floats, Ints, both_ends, condensed
from reta.reader.locating.grid import Grid, Piece
from reta.reader.locating.summaries import DECISIVE, Finding, find_summaries
from reta.reader.options import ReadOptions
from reta.reader.questions import UnsettledFile
from reta.reader.reading import LeftOut
from reta.reader.remarks import Cell, Remark, remark
from reta.threads import ordered_map

_HELD_ROWS = 2000  # past these, runs of ordinary rows are held as their sums
_MOST_QUOTED = 200
_VAST = 1e290  # an infinity, or a value whose sums could become one, is part of no total


@dataclass(frozen=True)
class Totals:
    """What a search of a whole file found."""

    lines: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # all that are left out
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[Remark, ...] = ()

    def is_in(self, piece: Piece) -> bool:
        return bool(len(self.lines) and np.isin(piece.lines, self.lines).any())

    def removed_from(self, piece: Piece) -> Piece:
        if not self.is_in(piece):
            return piece
        gone = np.isin(piece.lines, self.lines)
        short = np.setdiff1d(piece.short, self.lines).astype(int).tolist()
        cells = piece.cells.filter(pl.Series(~gone))
        return replace(piece, cells=cells, lines=piece.lines[~gone], short=short)


class TotalSearch:
    """The search of one file. A long one is read for it only if some piece gives a reason."""

    def __init__(self, grid: Grid, first: Piece, options: ReadOptions) -> None:
        self._grid, self._options = grid, options
        self._parser = parser = FigureParser(grid.layout, first, options)
        self._holds_all = False
        self.found: Totals | None = None
        if options.totals == "keep" or not parser.numeric or not first.cells.height:
            self.found = Totals()
            return
        figures = self._parser.figures(first, 0)
        if first.footer and len(figures) <= _HELD_ROWS:
            self.found = self._concluded(figures, [first])
            return
        sizes = np.nan_to_num(np.abs(figures.values))
        self._peaks = dict(zip(parser.numeric, sizes.max(axis=0), strict=True))
        finding = find_summaries(figures[:_HELD_ROWS])
        # Short groups may have more subtotals than a long run keeps large values.
        self._holds_all = bool(finding and (len(finding.rows) > 1 or finding.digits >= DECISIVE))
        outweighs = (sizes.max(axis=0) > 0.48 * sizes.sum(axis=0)).any()
        if first.footer:
            self.found = self._concluded(self._held(figures, 0), [first])
        elif finding or outweighs or figures.labels[0] > 0 or options.totals == "drop":
            self.search()

    def search(self) -> None:
        parts, held, line = [], 0, 0
        for piece in self._pieces():
            parts.append(self._held(self._parser.figures(piece, line), held))
            held, line = held + len(piece.lines), int(piece.lines[-1])
        self.found = self._concluded(Figures.joined(parts), self._pieces())

    def _held(self, figures: Figures, before: int) -> Figures:
        if self._holds_all or before + len(figures) <= _HELD_ROWS:
            return figures
        step = 50 * _HELD_ROWS
        runs = range(0, len(figures), step)
        return Figures.joined([condensed(figures[start : start + step]) for start in runs])

    def gives_reason(self, piece: Piece, sums: dict[str, Floats]) -> bool:
        """Whether a piece, of which some columns are numbers by now, may hold a summary.

        `sums` carries the sum, count and largest value of some columns from piece to piece.
        """
        typed = [c.name for c in piece.cells if c.dtype.is_numeric() and c.name in self._peaks]
        for name in both_ends(typed, 4):
            # Inside polars a name such as "^a$" is a pattern, so the work is done under another.
            column, peak = piece.cells[name].alias("cell").cast(pl.Float64), self._peaks[name]
            if abs(largest := _largest(column)) > _VAST:
                largest = _largest(column := column.set(column.abs() > _VAST, None))
            if not column.count():
                continue
            before = sums.get(name, np.zeros(3))
            total, count = before[:2] + np.array([column.sum(), column.count()])
            sums[name] = np.array([total, count, record := max(largest, before[2], key=abs)])
            if abs(largest) > 4 * peak and _has_large_sum(column, before[0], total, largest, peak):
                return True
            if piece.footer and abs(total - 2 * record) < ROUNDING * abs(record):
                return True
            if piece.footer and _ends_in_summary(column, total, count, peak):
                return True
        return bool(piece.tail) and self._ends_oddly(piece)

    def _ends_oddly(self, piece: Piece) -> bool:
        """The last rows are seen in all their columns, whichever of them were asked for."""
        at = self._grid.layout.columns
        cells = {name: [row.cell(at[name]) for row in piece.tail] for name in self._parser.names}
        tail = self._parser.figures(Piece(pl.DataFrame(cells), np.arange(len(piece.tail))), 0)
        is_named = (tail.labels != 0) & ((tail.labels == tail.labels[:, None]).sum(axis=1) == 1)
        is_large = np.abs(tail.values) > 20 * np.array(list(self._peaks.values()))
        return bool(is_named.any() or tail.misplaced.any() or is_large.any())

    def _pieces(self) -> Iterable[Piece]:
        hints = dict.fromkeys(self._parser.names)
        pieces = ordered_map(lambda split: split(hints), self._grid.pieces())
        yield from (piece for piece in pieces if len(piece.lines))

    def _concluded(self, figures: Figures, pieces: Iterable[Piece]) -> Totals:
        file, layout = self._grid.origin.name, self._grid.layout
        finding = find_summaries(figures) or self._workings(figures)
        if not finding:
            ends = sorted({0, len(figures) - 1})
            named = [r for r in ends if 0 < figures.labels[r] not in np.delete(figures.labels, r)]
            if not named or self._options.totals != "drop":
                kept = _quoted(file, figures.lines[named], pieces).values() if named else ()
                return Totals(notes=tuple(remark("named total", cell) for cell in kept))
            finding = Finding(rows=np.array(named))
        totals = figures.lines[finding.rows]
        below = np.setdiff1d(figures.lines[finding.end :], totals) if finding.end else totals[:0]
        lines = np.union1d(totals, below)
        cells = _quoted(file, np.concatenate([lines[:_MOST_QUOTED], totals[:3], below[:1]]), pieces)
        if not finding.is_decisive and self._options.totals != "drop":
            row = int(finding.rows[0]) if len(totals) else finding.end or 0
            area = layout.range_to(int(figures.lines[row - 1]))
            if not len(totals):
                key = "workings"
            else:
                key = "total or end" if finding.rows_follow else "maybe total"
            raise UnsettledFile.of(remark(key, cells[int(figures.lines[row])], range=area))
        if len(totals) > 3:
            notes = [remark("totals", cells[int(totals[0])], count=len(totals))]
        else:
            notes = [remark("total", cells[line]) for line in totals.tolist()]
        if len(below):
            notes = [note for note in notes if note.facts["line"] < below[0]]
            notes.append(remark("footer", cells[int(below[0])]))
        texts, summing = {line: cell.value for line, cell in cells.items()}, set(totals.tolist())
        left_out = [
            LeftOut(file, line, line, "total" if line in summing else "footer", texts.get(line, ""))
            for line in lines.tolist()
        ]
        return Totals(lines, tuple(left_out), tuple(notes))

    def _workings(self, figures: Figures) -> Finding | None:
        """Rows below an empty line that are mostly unlike those above, with a heading or a name."""
        gaps = np.flatnonzero(figures.apart[2:]) + 2
        if not len(gaps) or self._options.area.bottom:
            return None
        numbers = (figures.counts > 0).sum(axis=1)
        unlike = figures.misplaced | (numbers < np.median(numbers[: gaps[0]]))
        heading = (figures.labels != 0) | (numbers == 0)
        for gap in gaps[:20].tolist():
            below = unlike[gap:]
            if below[0] and 2 * below.sum() > len(below) and (heading & unlike)[gap:].any():
                digits = DECISIVE * ((figures.labels < 0) & unlike)[gap:].all()
                is_new = numbers[gap:].any() and not unlike[gap - 1]
                return Finding(digits, end=gap) if is_new else None
        return None


def _largest(column: pl.Series) -> float:
    return max(cast(float, column.max() or 0), cast(float, column.min() or 0), key=abs)


def _ends_in_summary(column: pl.Series, total: float, count: float, peak: float) -> bool:
    """Whether one of the last few values is, to three digits, the sum or mean of those above."""
    last = column.tail(4).drop_nulls().to_numpy()[::-1]
    above = total - last.cumsum()
    means = above / np.maximum(count - 1 - np.arange(len(last)), 1)
    shown = 0.51 * np.minimum(last_place(last), 1)
    error = np.minimum(np.abs(above - last), np.abs(means - last))
    return bool(((error <= shown) & (shown < peak / 300)).any())


def _has_large_sum(
    column: pl.Series, before: float, after: float, largest: float, peak: float
) -> bool:
    """Whether a value far above the `peak` of the first rows could be a sum of others.

    `before` and `after` are the running sums at the column's ends. They soon outgrow every value.
    """
    reach = 3 * abs(largest) / max(abs(after - before), abs(largest))
    values = column.head(int(reach * len(column)) + 1).fill_null(0).to_numpy()
    large = np.flatnonzero(np.abs(values) > 4 * peak)
    error = np.abs(before + values.cumsum()[large] - 2 * values[large])
    outweighs = reach >= 1 and abs(largest) > 0.375 * np.abs(values).sum()
    return bool(outweighs or (error < ROUNDING * np.abs(values[large]) / 10).any())


def _quoted(file: str, lines: Sequence[int] | Ints, pieces: Iterable[Piece]) -> dict[int, Cell]:
    cells = {}
    for piece in pieces:
        for at in np.flatnonzero(np.isin(piece.lines, lines)).tolist():
            line = int(piece.lines[at])
            cells[line] = Cell(file, line, " ".join(filter(None, piece.cells.row(at))))
        if len(cells) == len(set(lines)):
            break
    return cells
