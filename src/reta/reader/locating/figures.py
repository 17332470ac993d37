"""The numbers and labels of a table's rows, read loosely, before its columns have a type."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reta.reader.locating.grid import Piece
from reta.reader.locating.layout import Layout
from reta.reader.options import ReadOptions, as_number
from reta.reader.spelling import BLANKS, MINUSES, MISSING, STORED

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

# Words that suggest a summary. Any may be a real name, so none decides alone.
_SUM_LABEL = (
    r"(?i)\b(?:sub-?)?tota(?:l|is|ls|le|les)\b"
    r"|^(?:s[ou]ma|somatório|sum(?:me)?|(?:ins)?gesamt|brasil|all|geral|tod[ao]s|σ|∑)\W*$"
)
_STATISTIC_LABEL = (
    r"(?i)^(?:m[ée]dias?|mean|average|avg|promedio|moyenne|mediana?|desv(?:io)?|sd|dp|std"
    r"|vari[aâ]nc(?:ia|e)|m[aá]x(?:imo|imum)?|m[ií]n(?:imo|imum)?|contagem|count|correla\w+"
    r"|inclinação|slope)\b"
)
_NUMBER = rf"^[-+{MINUSES}]?(?:R\$|US\$|[$€£])?[-+{MINUSES}\s]*[.,]?[0-9][0-9.,'’\s]*[%€]?$"
_DECIMAL = r"[{0}](?:[0-9]{{0,2}}|[0-9]{{4,}})(?:[^0-9]|$)|(?:^|[^0-9])0[{0}]|[{1}].*[{0}]"
_MOST_COLUMNS = 24
_LARGEST = 200  # how many values of each column of a piece are still held singly


@dataclass(frozen=True)
class Figures:
    """The numbers of a table's rows, and what else sets a row apart. NaN is a cell with none.

    To save memory, one row may stand for a run of ordinary ones. It then holds their sums.
    """

    values: Floats
    counts: Ints  # how many numbers each cell stands for
    lines: Ints
    labels: Ints  # of a word like "Total", a code above 0; of one like "Mean", below 0
    misplaced: Flags  # it has a word in a column of numbers
    odd: Flags  # it lacks the label that the others have, or has the one they lack
    apart: Flags  # there is an empty line above it

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: Any) -> "Figures":
        return Figures(*(getattr(self, field.name)[rows] for field in fields(self)))

    @staticmethod
    def joined(parts: list["Figures"]) -> "Figures":
        names = [field.name for field in fields(Figures)]
        return Figures(*(np.concatenate([getattr(p, name) for p in parts]) for name in names))

    def single(self, rows: Any = slice(None)) -> Floats:
        """The values of `rows` that stand for themselves alone."""
        return np.where(self.counts[rows] == 1, self.values[rows], np.nan)


class FigureParser:
    """What turns the pieces of one table into figures. `names` are the columns that it needs."""

    def __init__(self, layout: Layout, first: Piece, options: ReadOptions) -> None:
        names = list(layout.columns)
        numeric = [name for name in names if layout.kinds.get(layout.columns[name]) == "number"]
        self.numeric = both_ends(numeric, _MOST_COLUMNS)
        self._words = sorted(set(names) - set(numeric), key=names.index)[:4]
        self.names = sorted({names[0], *self._words, *self.numeric}, key=names.index)
        self._missing = options.missing_words
        self._marks: pl.Series | None = None  # the decimal mark of each column, if it shows one
        self._is_labelled = bool(first.cells.height > 1 and first.cells[1, 0])

    def figures(self, piece: Piece, line_above: int) -> Figures:
        """The columns go through one query end to end, so that width costs nothing."""
        height, cell = piece.cells.height, pl.col("cell")
        texts = [piece.cells[name] for name in (*self.numeric, *self._words)]
        cells = pl.concat(texts).alias("cell").str.strip_chars(BLANKS).fill_null("")
        size = height * len(self.numeric)
        values = self._numbers(cells[:size], height)
        values[~np.isfinite(values)] = np.nan
        for code in filter(None, map(as_number, self._missing)):
            values[values == code] = np.nan
        at = np.concatenate([np.flatnonzero(np.isnan(values)), np.arange(size, len(cells))])
        words = cells.gather(at).to_frame()
        key = (cell.hash() // 4).cast(pl.Int64) + 1
        is_gap = cell.str.to_lowercase().is_in([*MISSING, "x", "inf", *self._missing])
        words = words.select(
            label=pl.when(cell.str.contains(_SUM_LABEL))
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
        first = piece.cells.to_series(0).alias("cell")
        is_labelled = first.str.strip_chars(BLANKS).fill_null("") != ""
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


def both_ends(names: list[str], most: int) -> list[str]:
    return names if len(names) <= most else [*names[: most // 2], *names[-most // 2 :]]


def condensed(figures: Figures) -> Figures:
    """Keep the rows that could be summaries, and put their sums for each run between them."""
    kept = (figures.labels != 0) | figures.misplaced | figures.odd
    kept[:20] = kept[-20:] = True
    many = min(len(figures), _LARGEST)
    kept[np.argpartition(-np.nan_to_num(np.abs(figures.values)), many - 1, axis=0)[:many]] = True
    starts = np.flatnonzero(kept | np.roll(kept, 1))
    counts = np.add.reduceat(figures.counts, starts)
    sums = np.add.reduceat(np.nan_to_num(figures.values), starts)
    return replace(figures[starts], values=np.where(counts > 0, sums, np.nan), counts=counts)
