"""Learn the type of each column of text files and sheets while reading them.

The first rows suggest a rule for each column. A later piece that obeys the rule is converted at
once. One that does not stays text, is counted cell by cell, and the rule is decided again.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import polars as pl

from reta.data.files.census import Census, take_census
from reta.data.files.footer import Footer, legend
from reta.data.files.grid import Grid, Piece, Request
from reta.data.files.options import ReadOptions
from reta.data.files.reading import Places
from reta.data.files.rules import TEXT, Customs, Rule, decide, is_open
from reta.data.files.spelling import DASHES
from reta.data.files.values import convert, dtype_of, without_codes
from reta.data.threads import ordered_map


@dataclass(frozen=True)
class Part:
    """A piece in which each column that obeys its rule has been converted."""

    file: int
    piece: Piece
    rules: dict[str, Rule]  # the one that converted each column, or TEXT
    census: dict[str, Census]


@dataclass
class Survey:
    """What is known so far. Its fields are replaced and never changed, so a copy stands alone."""

    grids: Sequence[Grid]
    options: ReadOptions
    opening: dict[str, Census] = field(default_factory=dict)  # of the first piece
    census: dict[str, Census] = field(default_factory=dict)
    complete: frozenset[str] = frozenset()  # the columns whose census covers every row
    footers: dict[int, Footer] = field(default_factory=dict)
    legend: tuple[bool, bool] = (False, False)
    encoding: str | None = None
    places: Places | None = None

    def begin(self) -> Piece | None:
        """Count the first piece. If there is no other, return it, to save reading it again."""
        grid = self.grids[0]
        piece = next(grid.pieces())(dict.fromkeys(grid.layout.columns))
        self.legend = legend(grid.layout.titles)
        self._note(0, piece)
        self.census = take_census(piece.cells, grid.origin.name, piece.lines, self.missing)
        self.opening = self.census
        if not piece.footer or len(self.grids) > 1:
            return None
        self.complete, self.places = frozenset(self.census), Places()
        self.places.add(grid.origin.name, piece.lines)
        return piece

    @property
    def missing(self) -> tuple[str, ...]:
        return self.options.missing_words + (("X", "x") if self.legend[1] else ())

    def rules(self, names: Sequence[str]) -> dict[str, Rule]:
        grid = self.grids[0]
        customs = Customs(self.options, grid.sep, grid.quotes_numbers, self.legend[0])
        customs = customs.knowing(self.census.values())
        return {name: decide(name, self.census[name], customs) for name in names}

    def with_witnesses(self, names: Sequence[str]) -> Sequence[str]:
        """All the columns, if only the others can say what 1.234 means in one of these."""
        rules = self.rules(names)
        unsettled = any(is_open(self.census[name]) and rules[name].problem for name in names)
        return list(self.census) if unsettled else names

    def visit(self, names: Sequence[str], afresh: bool = False) -> Iterator[tuple[Part, float]]:
        """Each part, with the fraction read. `afresh` keeps all as text and counts every cell."""
        missing, places = self.missing, Places()
        rules = dict.fromkeys(names, TEXT) if afresh else self.rules(names)
        counted = [name for name in names if afresh or name not in self.complete]
        sizes = [grid.origin.size for grid in self.grids]

        def work(job: tuple[int, Callable[[Request], Piece], dict[str, Rule]]) -> Part:
            file, split, rules = job
            piece = split({name: _hint(rule) for name, rule in rules.items()})
            return _converted(file, self.grids[file].origin.name, piece, rules, counted, missing)

        def jobs() -> Iterator[tuple[int, Callable[[Request], Piece], dict[str, Rule]]]:
            for file, grid in enumerate(self.grids):
                yield from ((file, split, rules) for split in grid.pieces())

        for number, part in enumerate(ordered_map(work, jobs())):
            file, piece = part.file, part.piece
            self._note(file, piece)
            places.add(self.grids[file].origin.name, piece.lines)
            if number:
                now = {name: self.census[name] + part.census[name] for name in counted}
            else:
                now = {name: (part.census if afresh else self.opening)[name] for name in counted}
            self.census = self.census | now
            if broken := [n for n in counted if part.rules[n] is TEXT and rules[n].kind != "text"]:
                rules = rules | self.rules(broken)
            yield part, (sum(sizes[:file]) + piece.done * sizes[file]) / sum(sizes)
        for grid in self.grids:
            grid.origin.check_unchanged()
        self.complete, self.places = self.complete | set(names), places

    def _note(self, file: int, piece: Piece) -> None:
        self.encoding = self.encoding or piece.encoding
        if piece.footer:
            self.footers = self.footers | {file: piece.footer}
            if piece.footer.lines:
                below = (footer.lines for footer in self.footers.values())
                self.legend = legend(chain(self.grids[0].layout.titles, *below))


def _hint(rule: Rule) -> tuple[pl.DataType, str | None] | None:
    return (dtype_of(rule), rule.dec) if rule.plain else None


def _converted(
    file: int,
    file_name: str,
    piece: Piece,
    rules: dict[str, Rule],
    counted: Sequence[str],
    missing: Sequence[str],
) -> Part:
    columns, used, census = [], {}, {}
    for cells in piece.cells:
        name, rule = cells.name, rules[cells.name]
        values = _obeying(cells, rule, missing)
        columns.append(cells if values is None else values)
        used[name] = TEXT if values is None else rule
        if values is not None and name in counted:
            census[name] = Census(Counter({rule.form: values.count()}))
            if cells.dtype == pl.String:
                # Dashes and words for a missing value are reported, so they are still counted.
                cell = cells.alias("cell")
                gaps = (values.alias("").is_null() | cell.is_in(DASHES)) & cell.is_not_null()
                lines = piece.lines[gaps.to_numpy()]
                found = take_census(cell.filter(gaps).to_frame(), file_name, lines, missing)
                census[name] += found["cell"].only_gaps()
    text = pl.DataFrame([piece.cells[name] for name in counted if used[name] is TEXT])
    census |= take_census(text, file_name, piece.lines, missing)
    return Part(file, replace(piece, cells=pl.DataFrame(columns)), used, census)


def _obeying(cells: pl.Series, rule: Rule, missing: Sequence[str]) -> pl.Series | None:
    if cells.dtype != pl.String:
        return without_codes(cells, missing)
    if rule.kind in ("text", "empty"):
        return None
    values, bad = convert(cells, rule, missing)
    return None if len(bad) else values
