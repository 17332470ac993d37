"""Search a table's text for rows that sum up others, and say what becomes of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
import polars as pl

from reta.messages import ReadError
from reta.reader.locating.agreement import ROUNDING, Figures, Floats, Ints, last_place
from reta.reader.locating.grid import Grid, Piece
from reta.reader.locating.summaries import DECISIVE, Finding, find_summaries
from reta.reader.options import ReadOptions, as_number
from reta.reader.reading import LeftOut
from reta.reader.remarks import Cell, Remark, remark
from reta.reader.spelling import BLANKS, MINUSES, MISSING, STORED, SUM_LABEL

_STATISTIC_LABEL = (
    r"(?i)^(?:m[ée]dias?|mean|average|mediana?|desv(?:io)?|sd|dp|std|vari[aâ]nc(?:ia|e)"
    r"|m[aá]x(?:imo|imum)?|m[ií]n(?:imo|imum)?|contagem|count|correla\w+|inclinação|slope)\b"
)
_NUMBER = rf"^[-+{MINUSES}]?(?:R\$|US\$|[$€£])?[-+{MINUSES}\s]*[.,]?[0-9][0-9.,'’\s]*[%€]?$"
_DECIMAL = r"[{0}](?:[0-9]{{0,2}}|[0-9]{{4,}})(?:[^0-9]|$)|(?:^|[^0-9])0[{0}]|[{1}].*[{0}]"
_MOST_COLUMNS = 24
_HELD_CELLS = 2_000_000  # past these, runs of ordinary rows are held as their sums
_MOST_QUOTED = 200
_LARGEST = 200  # how many values of each column of a piece are still held singly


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
        kinds, columns = grid.layout.kinds, grid.layout.columns
        numeric = [name for name, at in columns.items() if kinds.get(at) == "number"]
        self._numeric = _ends(numeric, _MOST_COLUMNS)
        self._words = [name for name in columns if name not in numeric][:4]
        self._marks: pl.Series | None = None  # the decimal mark of each column, if it shows one
        self._is_labelled = bool(first.cells.height > 1 and first.cells[1, 0])
        self._holds_all = False
        self.found: Totals | None = None
        if options.totals == "keep" or not numeric or not first.cells.height:
            self.found = Totals()
            return
        figures = self._figures(first, 0)
        if first.footer:
            self.found = self._concluded(figures, [first])
            return
        sizes = np.nan_to_num(np.abs(figures.values))
        self._peaks = dict(zip(self._numeric, sizes.max(axis=0), strict=True))
        finding = find_summaries(figures)
        self._holds_all = bool(finding and len(finding.rows) > 1)
        outweighs = (sizes.max(axis=0) > 0.48 * sizes.sum(axis=0)).any()
        if finding or outweighs or figures.labels[0] > 0 or options.totals == "drop":
            self.search()

    def search(self) -> None:
        parts, held, line = [], 0, 0
        for piece in self._pieces():
            figures = self._figures(piece, line)
            held, line = held + figures.values.size, int(piece.lines[-1])
            is_held = held <= _HELD_CELLS or self._holds_all
            parts.append(figures if is_held else _condensed(figures))
        self.found = self._concluded(Figures.joined(parts), self._pieces())

    def gives_reason(self, piece: Piece, sums: dict[str, Floats]) -> bool:
        """Whether a piece, of which some columns are numbers by now, may hold a summary.

        `sums` carries the sum and the count of some columns from one piece to the next.
        """
        typed = [c.name for c in piece.cells if c.dtype.is_numeric() and c.name in self._peaks]
        for name in _ends(typed, 4):
            column, peak = piece.cells[name].cast(pl.Float64), self._peaks[name]
            before = sums.get(name, np.zeros(2))
            total, count = sums[name] = before + np.array([column.sum(), column.count()])
            largest = cast(float, column.max() if total >= 0 else column.min()) or 0
            if abs(largest) > 4 * peak and _has_large_sum(column, before[0], total, largest, peak):
                return True
            if piece.footer and count and len(column) and (last := column[-1]):
                shown = 0.51 * min(last_place(np.array(last)).item(), 1)
                if min(abs(total - 2 * last), abs(total / count - last)) <= shown < peak / 300:
                    return True
        return bool(piece.tail) and self._ends_oddly(piece)

    def _ends_oddly(self, piece: Piece) -> bool:
        """The last rows are seen in all their columns, whichever of them were asked for."""
        columns = self._grid.layout.columns.items()
        wanted = {*self._numeric, *self._words, next(iter(columns))[0]}
        cells = {n: [row.cell(at) for row in piece.tail] for n, at in columns if n in wanted}
        tail = self._figures(Piece(pl.DataFrame(cells), np.arange(len(piece.tail))), 0)
        is_named = (tail.labels != 0) & ((tail.labels == tail.labels[:, None]).sum(axis=1) == 1)
        is_large = np.abs(tail.values) > 20 * np.array(list(self._peaks.values()))
        return bool(is_named.any() or tail.misplaced.any() or is_large.any())

    def _pieces(self) -> Iterable[Piece]:
        names = list(self._grid.layout.columns)
        wanted = {names[0], *self._words, *self._numeric}
        hints = dict.fromkeys(name for name in names if name in wanted)
        return (piece for split in self._grid.pieces() if len((piece := split(hints)).lines))

    def _figures(self, piece: Piece, line_above: int) -> Figures:
        """The columns go through one query end to end, so that width costs nothing."""
        height, cell = piece.cells.height, pl.col("cell")
        texts = [piece.cells[name] for name in (*self._numeric, *self._words)]
        cells = pl.concat(texts).alias("cell").str.strip_chars(BLANKS).fill_null("")
        size = height * len(self._numeric)
        values = self._numbers(cells[:size], height)
        values[~np.isfinite(values)] = np.nan
        for code in filter(None, map(as_number, self._options.missing_words)):
            values[values == code] = np.nan
        at = np.concatenate([np.flatnonzero(np.isnan(values)), np.arange(size, len(cells))])
        words = cells.gather(at).to_frame()
        key = (cell.hash() // 4).cast(pl.Int64) + 1
        is_gap = cell.str.to_lowercase().is_in([*MISSING, "x", "inf", *self._options.missing_words])
        words = words.select(
            label=pl.when(cell.str.contains(SUM_LABEL))
            .then(key)
            .when(cell.str.contains(_STATISTIC_LABEL))
            .then(-key)
            .otherwise(0),
            is_word=cell.str.contains("^[A-Za-zÀ-ÿΣ∑]") & ~is_gap,
        )
        labels, misplaced = np.zeros(height, np.int64), np.zeros(height, np.bool_)
        found = words["label"].to_numpy()
        labels[at[found != 0] % height] = found[found != 0]
        misplaced[at[words["is_word"].to_numpy() & (at < size)] % height] = True
        is_labelled = piece.cells.to_series(0).str.strip_chars(BLANKS).fill_null("") != ""
        apart = np.diff(piece.lines, prepend=line_above or piece.lines[0]) > 1
        if 4 * apart.sum() > height + 3:  # double spacing, or line breaks inside the cells
            apart[:] = False
        table = values.reshape(-1, height).T
        counts = (~np.isnan(table)).astype(np.int64)
        odd = is_labelled.to_numpy() != self._is_labelled
        return Figures(table, counts, piece.lines, labels, misplaced, odd, apart)

    def _numbers(self, cells: pl.Series, height: int) -> Floats:
        """With no decimal mark proved, 1.234 is read as 1234, which keeps its sums true."""
        plain = cells.str.strip_prefix(STORED).cast(pl.Float64, strict=False)
        if (
            plain.null_count() == (cells == "").sum()
            and not cells.str.contains(r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$").any()
        ):
            return plain.to_numpy(writable=True)
        comma, point = (cells.str.contains(_DECIMAL.format(*marks)) for marks in (",.", ".,"))
        column = np.arange(len(cells)) // height
        if self._marks is None:
            votes = np.bincount(column, comma.to_numpy().astype(int) - point.to_numpy())
            self._marks = pl.Series(np.sign(votes))
        frame = pl.DataFrame(
            {"cell": cells, "plain": plain, "usual": self._marks.gather(column)}
            | {"comma": comma, "point": point}
        )
        cell, usual = pl.col("cell"), pl.col("usual")
        digits = cell.str.replace(f"[{MINUSES}]", "-").str.replace_all("[^-0-9.,]", "")
        written = (
            pl.when(pl.col("comma") | (~pl.col("point") & (usual > 0)))
            .then(digits.str.replace_all(".", "", literal=True).str.replace(",", "."))
            .when(pl.col("point") | (usual < 0))
            .then(digits.str.replace_all(",", ""))
            .otherwise(digits.str.replace_all("[.,]", ""))
        )
        value = pl.when(cell.str.contains(_NUMBER)).then(written.cast(pl.Float64, strict=False))
        return frame.select(value.otherwise("plain")).to_series().to_numpy(writable=True)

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
            raise ReadError(str(remark(key, cells[int(figures.lines[row])], range=area)))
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


def _ends(names: list[str], most: int) -> list[str]:
    return names if len(names) <= most else [*names[: most // 2], *names[-most // 2 :]]


def _condensed(figures: Figures) -> Figures:
    """Keep the rows that could be summaries, and put their sums for each run between them."""
    kept = (figures.labels != 0) | figures.misplaced | figures.odd
    kept[:20] = kept[-20:] = True
    many = min(len(figures), _LARGEST)
    kept[np.argpartition(-np.nan_to_num(np.abs(figures.values)), many - 1, axis=0)[:many]] = True
    starts = np.flatnonzero(kept | np.roll(kept, 1))
    counts = np.add.reduceat(figures.counts, starts)
    sums = np.add.reduceat(np.nan_to_num(figures.values), starts)
    return replace(figures[starts], values=np.where(counts > 0, sums, np.nan), counts=counts)


def _quoted(file: str, lines: Sequence[int] | Ints, pieces: Iterable[Piece]) -> dict[int, Cell]:
    cells = {}
    for piece in pieces:
        for at in np.flatnonzero(np.isin(piece.lines, lines)).tolist():
            line = int(piece.lines[at])
            cells[line] = Cell(file, line, " ".join(filter(None, piece.cells.row(at))))
        if len(cells) == len(set(lines)):
            break
    return cells
