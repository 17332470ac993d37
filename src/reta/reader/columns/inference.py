"""Learn the type of each column of text files and sheets while reading them.

The first rows suggest a rule for each column. A later piece that obeys the rule is converted at
once. One that does not stays text, is counted cell by cell, and the rule is decided again.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import polars as pl

from reta.messages import quoted
from reta.reader.columns.codes import Legend, legend
from reta.reader.columns.counts import FormCounts, count_forms, plain_words
from reta.reader.columns.rules import (
    OPEN_FORMS,
    OTHER_MARK,
    TEXT,
    Conventions,
    Rule,
    decide,
    proven_marks,
)
from reta.reader.columns.values import converted_groups, dtype_of, parsed_without_missing, tidied
from reta.reader.locating.figures import Floats
from reta.reader.locating.footer import Footer
from reta.reader.locating.grid import ColumnHints, Grid, Piece
from reta.reader.locating.totals import Totals, TotalSearch
from reta.reader.options import ReadOptions
from reta.reader.questions import UnsettledFile
from reta.reader.reading import LeftOut, Places
from reta.reader.remarks import Cell, Remark, remark
from reta.reader.spelling import DASHES, Form
from reta.threads import ordered_map

_Job = tuple[int, Callable[[ColumnHints], Piece], dict[str, Rule]]


class LateTotal(UnsettledFile):
    """A row proved to be a total after it had been given. Another pass would leave it out."""


@dataclass(frozen=True)
class TypedPiece:
    """A piece in which each column that obeys its rule has been converted."""

    file: int
    piece: Piece
    rules: dict[str, Rule]  # the one that converted each column, or TEXT
    counts: dict[str, FormCounts]  # of the columns that hold more than values like those before


class _Decision(NamedTuple):
    """A column's rule, and what it rests on."""

    rule: Rule
    counts: FormCounts
    legend: Legend


@dataclass
class TypeInference:
    """What is known so far of some files' columns.

    Its public fields are replaced and never changed, so a copy stands alone, but for `searches`.
    """

    grids: Sequence[Grid]
    options: ReadOptions
    searches: dict[int, TotalSearch] = field(default_factory=dict)
    opening: dict[str, FormCounts] = field(default_factory=dict)  # of the first piece
    counts: dict[str, FormCounts] = field(default_factory=dict)
    complete: frozenset[str] = frozenset()  # the columns whose counts cover every row
    footers: dict[int, Footer] = field(default_factory=dict)
    comments: tuple[LeftOut, ...] = ()
    legend: Legend = field(default_factory=Legend)
    marks: frozenset[str] = frozenset()
    own_marks: dict[tuple[str, str], Cell] = field(default_factory=dict)  # by column and mark
    encoding: str | None = None
    places: Places | None = None
    short_lines: tuple[Remark, ...] = ()
    _decided: dict[str, _Decision] = field(default_factory=dict)

    def begin(self) -> Piece | None:
        """Count the first piece. If there is no other, return it, to save reading it again."""
        pieces = map(self._first_piece, range(len(self.grids)))
        grid, piece = self.grids[0], next(pieces)
        self.legend = legend(grid.layout.titles, self.options)
        if len(self.grids) > 1:
            for each, first in zip(self.grids, chain([piece], pieces), strict=True):
                self._note_own_marks(each, first)
        self._note(0, piece)
        self.counts = count_forms(piece.cells, grid.origin.name, piece.lines, self.missing)
        # Only these rows speak for other columns, so that no rule depends on which are read.
        self.opening, self.marks = self.counts, proven_marks(self.counts.values())
        if not piece.footer or len(self.grids) > 1:
            return None
        self.complete, self.places = frozenset(self.counts), Places()
        self.places.add(grid.origin.name, piece.lines)
        self.short_lines = _on_short_lines(grid, piece.short[:2])
        self.comments = tuple(piece.comments)
        return piece

    def _first_piece(self, file: int) -> Piece:
        grid = self.grids[file]
        piece = next(grid.pieces())(dict.fromkeys(grid.layout.columns))
        if file not in self.searches:
            self.searches[file] = TotalSearch(grid, piece, self.options)
        return self.totals(file).removed_from(piece)

    def _note_own_marks(self, grid: Grid, piece: Piece) -> None:
        """How one of several files would read its numbers like 1.234 by itself."""
        if not any(cells.str.contains(r"[.,][0-9]{3}\b").any() for cells in piece.cells):
            return
        counts = count_forms(piece.cells, grid.origin.name, piece.lines, self.missing)
        marks = proven_marks(counts.values())
        own = Conventions(self.options, grid.sep, grid.quotes_numbers, self.legend, marks)
        for name, found in counts.items():
            if found.count(*OPEN_FORMS) and (dec := decide(name, found, own).dec):
                self.own_marks = {(name, dec): found.earliest(*OPEN_FORMS)} | self.own_marks

    def totals(self, file: int) -> Totals:
        return self.searches[file].found or Totals()

    @property
    def missing(self) -> tuple[str, ...]:
        return self.options.missing_words + self.legend.missing

    def rules(self, names: Sequence[str]) -> dict[str, Rule]:
        grid, rules = self.grids[0], {}
        shared = Conventions(self.options, grid.sep, grid.quotes_numbers, self.legend, self.marks)
        for name in names:
            known = self._decided.get(name)
            if known and known.counts is self.counts[name] and known.legend == self.legend:
                rules[name] = known.rule
                continue
            rule = decide(name, self.counts[name], shared)
            if cell := rule.dec and self.own_marks.get((name, OTHER_MARK[rule.dec])):
                rule = Rule("text", problem=remark("other file", cell, name=quoted(name)))
            rules[name], self._decided[name] = rule, _Decision(rule, self.counts[name], self.legend)
        return rules

    def visit(
        self, names: Sequence[str], afresh: bool = False, bounded: bool = True
    ) -> Iterator[tuple[TypedPiece, float]]:
        """Each part, with the fraction read. `afresh` keeps all as text and counts every cell."""
        missing, places, comments = self.missing, Places(), list[LeftOut]()
        short: list[list[int]] = [[] for _grid in self.grids]
        sums: list[dict[str, Floats]] = [{} for _grid in self.grids]
        rules = dict.fromkeys(names, TEXT) if afresh else self.rules(names)
        counted = [name for name in names if afresh or name not in self.complete]
        obeying: dict[str, Counter[Form]] = {name: Counter() for name in counted}
        sizes = [grid.origin.size for grid in self.grids]

        def typed(file: int, piece: Piece, rules: dict[str, Rule]) -> TypedPiece:
            kept, name = self.totals(file).removed_from(piece), self.grids[file].origin.name
            return _converted(file, name, kept, rules, counted, missing)

        def work(job: _Job) -> tuple[Piece, TypedPiece]:
            file, split, rules = job
            piece = split(_hints(rules))
            return piece, typed(file, piece, rules)

        def jobs() -> Iterator[_Job]:
            for file, grid in enumerate(self.grids):
                yield from ((file, split, rules) for split in grid.pieces())

        whole = None if bounded or afresh else self._at_once(rules)
        parts = [(whole, typed(0, whole, rules))] if whole else ordered_map(work, jobs())
        for number, (raw, part) in enumerate(parts):
            file = part.file
            if not self.searches[file].found:
                self._search_if_called_for(part, raw, sums[file])
            if self.totals(file).is_in(part.piece):
                part = typed(file, raw, rules)
            piece = part.piece
            self._note(file, piece)
            places.add(self.grids[file].origin.name, piece.lines)
            short[file] = [*short[file], *piece.short[:2]][:2]
            comments += piece.comments
            if not number:  # it is counted again, unless a quick conversion lost its spellings
                self.counts = self.counts | {
                    n: FormCounts() if part.rules[n] is TEXT else self.opening[n] for n in counted
                }
            self._count(part, obeying)
            if broken := [n for n in counted if part.rules[n] is TEXT and rules[n].kind != "text"]:
                rules = rules | self.rules(broken)
            yield part, (sum(sizes[:file]) + piece.done * sizes[file]) / sum(sizes)
        for grid in self.grids:
            grid.origin.check_unchanged()
        self.short_lines = tuple(chain(*map(_on_short_lines, self.grids, short)))
        self.complete, self.places = self.complete | set(names), places
        self.comments = tuple(comments)

    def _count(self, part: TypedPiece, obeying: dict[str, Counter[Form]]) -> None:
        """Values that obey a rule cannot change it, so they wait in `obeying` until others come."""
        for column in part.piece.cells:
            if (name := column.name) in obeying and part.rules[name] is not TEXT:
                obeying[name][part.rules[name].form] += column.count()
        self.counts = dict(self.counts)
        for name in part.counts.keys() & obeying.keys():
            self.counts[name] += FormCounts(obeying[name]) + part.counts[name]
            obeying[name] = Counter()

    def _search_if_called_for(self, part: TypedPiece, raw: Piece, sums: dict[str, Floats]) -> None:
        search = self.searches[part.file]
        if len(raw.lines) and search.gives_reason(part.piece, sums):
            search.search()
            first = min(self.totals(part.file).left_out, default=None)
            if first and first.first < raw.lines[0]:
                cell = Cell(first.file, first.first, first.text)
                raise LateTotal.of(remark("late total", cell))

    def _at_once(self, rules: dict[str, Rule]) -> Piece | None:
        is_clean = not any(rule.problem for rule in rules.values())
        return self.grids[0].at_once(_hints(rules)) if is_clean and len(self.grids) == 1 else None

    def _note(self, file: int, piece: Piece) -> None:
        self.encoding = self.encoding or piece.encoding
        if piece.footer:
            self.footers = self.footers | {file: piece.footer}
            if piece.footer.left_out:
                below = (line.text for footer in self.footers.values() for line in footer.left_out)
                self.legend = legend(chain(self.grids[0].layout.titles, below), self.options)


def _on_short_lines(grid: Grid, lines: Sequence[int]) -> tuple[Remark, ...]:
    """Several lines that end early are a habit of Excel or of a typist. Only one is a slip."""
    if not lines:
        return ()
    key = "short lines" if len(lines) > 1 else "one short line"
    said = remark(key, file=grid.origin.name, line=lines[0], expected=grid.layout.width)
    if len(lines) == 1:
        raise UnsettledFile.of(said.then(grid.layout.advice(lines[0])))
    return (said,)


def _hints(rules: dict[str, Rule]) -> ColumnHints:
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
    def counts_of(columns: list[pl.Series]) -> dict[str, FormCounts]:
        return count_forms(pl.DataFrame(columns), file_name, piece.lines, missing)

    cells = parsed_without_missing(piece.cells, missing)
    text = [name for name, dtype in zip(rules, cells.dtypes, strict=True) if dtype == pl.String]
    ruled = {n: rule for n in text if (rule := rules[n]) is not TEXT and not rule.problem}
    values: dict[str, pl.Series] = {}
    counts: dict[str, FormCounts] = {}
    for name in (name for name, rule in ruled.items() if rule.kind == "text"):
        words, odd = plain_words(cells[name], missing)
        found = counts_of([odd])[odd.name]
        if not set(found.first) - {Form.WORD, Form.MISSING}:
            values[name] = tidied(cells[name].alias("cell"), odd, missing).alias(name)
            counts[name] = FormCounts(values={Form.WORD: words}) + FormCounts(values=found.values)
    others = {name: rule for name, rule in ruled.items() if rule.kind not in ("text", "empty")}
    for group in converted_groups(cells, others, missing):
        values |= group.columns(group.values)
        # Dashes and words for a missing value are reported, so they are still counted.
        is_gap = group.values.is_null()
        if group.rule.dash_is_zero:
            is_gap |= group.cells.is_in(DASHES)
        if gapped := group.having(is_gap & group.cells.is_not_null()):
            gaps = group.columns(group.cells.set(~is_gap.fill_null(True), None))
            counts |= {n: c.only_gaps() for n, c in counts_of([gaps[n] for n in gapped]).items()}
        for name in group.having(group.cells.str.ends_with("%")):
            counts[name] = counts.get(name, FormCounts()) + FormCounts(percent=True)
    used = rules | {name: TEXT for name in text if name not in values}
    counts |= counts_of([cells[name] for name in counted if used[name] is TEXT])
    if values:
        cells = pl.DataFrame([values.get(column.name, column) for column in cells])
    return TypedPiece(file, replace(piece, cells=cells), used, counts)
