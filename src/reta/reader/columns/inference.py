"""Learn the type of each column of text files and sheets while reading them.

The first rows suggest a rule for each column. A later piece that obeys the rule is converted at
once. One that does not stays text, is counted cell by cell, and the rule is decided again.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reta.messages import ReadError
from reta.reader.columns.counts import FormCounts, count_forms
from reta.reader.columns.rules import TEXT, Conventions, Rule, decide, is_open
from reta.reader.columns.values import convert, dtype_of, tidied, without_codes
from reta.reader.locating.footer import Footer, legend
from reta.reader.locating.grid import ColumnHints, Grid, Piece
from reta.reader.options import ReadOptions
from reta.reader.reading import Places
from reta.reader.remarks import Remark, remark
from reta.reader.spelling import DASHES, Form
from reta.threads import ordered_map


@dataclass(frozen=True)
class TypedPiece:
    """A piece in which each column that obeys its rule has been converted."""

    file: int
    piece: Piece
    rules: dict[str, Rule]  # the one that converted each column, or TEXT
    counts: dict[str, FormCounts]


@dataclass
class TypeInference:
    """What is known so far. Its fields are replaced and never changed, so a copy stands alone."""

    grids: Sequence[Grid]
    options: ReadOptions
    opening: dict[str, FormCounts] = field(default_factory=dict)  # of the first piece
    counts: dict[str, FormCounts] = field(default_factory=dict)
    complete: frozenset[str] = frozenset()  # the columns whose counts cover every row
    footers: dict[int, Footer] = field(default_factory=dict)
    legend: tuple[bool, bool] = (False, False)
    encoding: str | None = None
    places: Places | None = None
    short_lines: tuple[Remark, ...] = ()
    _decided: tuple[object, Conventions, dict[str, Rule]] | None = None  # and their counts

    def begin(self) -> Piece | None:
        """Count the first piece. If there is no other, return it, to save reading it again."""
        grid = self.grids[0]
        piece = next(grid.pieces())(dict.fromkeys(grid.layout.columns))
        self.legend = legend(grid.layout.titles)
        self._note(0, piece)
        self.counts = count_forms(piece.cells, grid.origin.name, piece.lines, self.missing)
        self.opening = self.counts
        if not piece.footer or len(self.grids) > 1:
            return None
        self.complete, self.places = frozenset(self.counts), Places()
        self.places.add(grid.origin.name, piece.lines)
        self.short_lines = _on_short_lines(grid, piece.short[:2])
        return piece

    @property
    def missing(self) -> tuple[str, ...]:
        return self.options.missing_words + (("X", "x") if self.legend[1] else ())

    def rules(self, names: Sequence[str]) -> dict[str, Rule]:
        counts, known = self.counts, self._decided
        if not known or known[0] is not counts or known[1].dash_is_zero != self.legend[0]:
            grid = self.grids[0]
            conventions = Conventions(self.options, grid.sep, grid.quotes_numbers, self.legend[0])
            known = self._decided = counts, conventions.knowing(counts.values()), {}
        _counts, conventions, rules = known
        rules |= {
            name: decide(name, counts[name], conventions) for name in names if name not in rules
        }
        return {name: rules[name] for name in names}

    def with_witnesses(self, names: Sequence[str]) -> Sequence[str]:
        """All the columns, if only the others can say what 1.234 means in one of these."""
        rules = self.rules(names)
        unsettled = any(is_open(self.counts[name]) and rules[name].problem for name in names)
        return list(self.counts) if unsettled else names

    def visit(
        self, names: Sequence[str], afresh: bool = False, bounded: bool = True
    ) -> Iterator[tuple[TypedPiece, float]]:
        """Each part, with the fraction read. `afresh` keeps all as text and counts every cell."""
        missing, places = self.missing, Places()
        short: list[list[int]] = [[] for _grid in self.grids]
        rules = dict.fromkeys(names, TEXT) if afresh else self.rules(names)
        counted = [name for name in names if afresh or name not in self.complete]
        sizes = [grid.origin.size for grid in self.grids]

        def work(job: tuple[int, Callable[[ColumnHints], Piece], dict[str, Rule]]) -> TypedPiece:
            file, split, rules = job
            piece = split(_request(rules))
            return _converted(file, self.grids[file].origin.name, piece, rules, counted, missing)

        def jobs() -> Iterator[tuple[int, Callable[[ColumnHints], Piece], dict[str, Rule]]]:
            for file, grid in enumerate(self.grids):
                yield from ((file, split, rules) for split in grid.pieces())

        whole = None if bounded or afresh else self._at_once(rules)
        first = self.grids[0].origin.name
        parts = [_converted(0, first, whole, rules, counted, missing)] if whole else None
        for number, part in enumerate(parts or ordered_map(work, jobs())):
            file, piece = part.file, part.piece
            self._note(file, piece)
            places.add(self.grids[file].origin.name, piece.lines)
            short[file] = [*short[file], *piece.short[:2]][:2]
            # The first rows are counted again, unless a quick conversion lost their spellings.
            kept = {n for n in counted if number or part.rules[n] is not TEXT}
            known = self.counts if number else self.opening
            now = {n: known[n] + part.counts[n] if n in kept else part.counts[n] for n in counted}
            self.counts = self.counts | now
            if broken := [n for n in counted if part.rules[n] is TEXT and rules[n].kind != "text"]:
                rules = rules | self.rules(broken)
            yield part, (sum(sizes[:file]) + piece.done * sizes[file]) / sum(sizes)
        for grid in self.grids:
            grid.origin.check_unchanged()
        self.short_lines = tuple(chain(*map(_on_short_lines, self.grids, short)))
        self.complete, self.places = self.complete | set(names), places

    def _at_once(self, rules: dict[str, Rule]) -> Piece | None:
        is_clean = not any(rule.problem for rule in rules.values())
        return self.grids[0].at_once(_request(rules)) if is_clean and len(self.grids) == 1 else None

    def _note(self, file: int, piece: Piece) -> None:
        self.encoding = self.encoding or piece.encoding
        if piece.footer:
            self.footers = self.footers | {file: piece.footer}
            if piece.footer.lines:
                below = (footer.lines for footer in self.footers.values())
                self.legend = legend(chain(self.grids[0].layout.titles, *below))


def _on_short_lines(grid: Grid, lines: Sequence[int]) -> tuple[Remark, ...]:
    """Several lines that end early are a habit of Excel or of a typist. Only one is a slip."""
    if not lines:
        return ()
    key = "short lines" if len(lines) > 1 else "one short line"
    said = remark(key, file=grid.origin.name, line=lines[0], expected=grid.layout.width)
    if len(lines) == 1:
        raise ReadError(str(said))
    return (said,)


def _request(rules: dict[str, Rule]) -> ColumnHints:
    return {
        name: (dtype_of(rule), rule.dec) if rule.plain else None for name, rule in rules.items()
    }


def _converted(
    file: int,
    file_name: str,
    piece: Piece,
    rules: dict[str, Rule],
    counted: Sequence[str],
    missing: Sequence[str],
) -> TypedPiece:
    def counts_of(cells: pl.Series, lines: NDArray[np.int64]) -> FormCounts:
        return count_forms(cells.to_frame(), file_name, lines, missing)[cells.name]

    def obeying(cells: pl.Series, rule: Rule) -> tuple[pl.Series, FormCounts] | None:
        if cells.dtype != pl.String:
            values, found = without_codes(cells, missing), FormCounts()
        elif rule is TEXT or rule.problem or rule.kind == "empty":
            return None
        elif rule.kind == "text":
            levels = cells.unique()
            found = counts_of(levels, piece.lines)
            if set(found.first) - {Form.WORD, Form.MISSING}:
                return None
            values, found = tidied(cells, levels, missing), FormCounts(values=found.values)
        else:
            values, bad = convert(cells, rule, missing)
            if len(bad):
                return None
            # Dashes and words for a missing value are reported, so they are still counted.
            gaps = (values.is_null() | cells.is_in(DASHES)) & cells.is_not_null()
            found = counts_of(cells.filter(gaps), piece.lines[gaps.to_numpy()]).only_gaps()
            found += FormCounts(percent=bool(cells.str.ends_with("%").any()))
        return values, found + FormCounts(Counter({rule.form: values.count()}))

    columns, used, counts = [], dict.fromkeys(rules, TEXT), {}
    for cells in piece.cells:
        name = cells.name
        if result := obeying(cells.alias("cell"), rules[name]):
            (cells, counts[name]), used[name] = result, rules[name]
        columns.append(cells.alias(name))
    text = pl.DataFrame([piece.cells[name] for name in counted if used[name] is TEXT])
    counts |= count_forms(text, file_name, piece.lines, missing)
    return TypedPiece(file, replace(piece, cells=pl.DataFrame(columns)), used, counts)
