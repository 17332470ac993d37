"""Read text files and sheets, whose columns have no type until their cells are judged.

The first rows suggest a rule for each column. A later piece that obeys the rule is converted at
once. One that does not is counted cell by cell, and the rule is decided again.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain
from pathlib import Path

import polars as pl

from reta.data.files import spelling
from reta.data.files.census import Census, take_census
from reta.data.files.footer import Footer, legend
from reta.data.files.grid import Grid, Piece, Request
from reta.data.files.options import ReadOptions
from reta.data.files.reading import Places, Reading, Table, check_same_columns
from reta.data.files.remarks import Cell, Remark, remark
from reta.data.files.rules import Customs, Rule, decide, is_open
from reta.data.files.spelling import Form
from reta.data.files.values import convert, dtype_of, without_codes
from reta.data.names import quoted
from reta.data.threads import ordered_map
from reta.messages import ReadError, _

_TEXT = Rule("text")
_Job = tuple[int, Callable[[Request], Piece], dict[str, Rule]]
_Result = tuple[int, Piece, dict[str, Rule], dict[str, Census]]


class WrittenFiles:
    """Files with the same columns, and what has been learnt of those columns so far."""

    def __init__(self, name: str, grids: Sequence[Grid], options: ReadOptions) -> None:
        check_same_columns({grid.origin.name: list(grid.layout.columns) for grid in grids})
        self.name, self.grids, self.options = name, grids, options
        self.names = list(grids[0].layout.columns)
        self.footers: dict[int, Footer] = {}
        self.encoding: str | None = None
        self.places: Places | None = None
        self.bad_cells: dict[str, Remark] = {}
        first = next(grids[0].pieces())(dict.fromkeys(self.names))
        self._note(0, first)
        self.census = take_census(first.cells, grids[0].origin.name, first.lines, self.missing)
        # A small file is all in its first piece, and is not read again.
        self.only_piece = first if first.footer and len(grids) == 1 else None

    @property
    def missing(self) -> tuple[str, ...]:
        return self.options.missing_words + (("X", "x") if self._legend()[1] else ())

    def rules(self, names: Sequence[str]) -> dict[str, Rule]:
        grid = self.grids[0]
        customs = Customs(self.options, grid.sep, grid.quotes_numbers, self._legend()[0])
        customs = customs.knowing(self.census.values())
        return {name: decide(name, self.census[name], customs) for name in names}

    def table(self, names: Sequence[str]) -> Table:
        """The columns in memory, each with the type that all its rows call for."""
        if self.only_piece:
            self.places = Places()
            self.places.add(self.grids[0].origin.name, self.only_piece.lines)
            parts = {name: [(self.only_piece.cells[name], _TEXT)] for name in names}
        else:
            missing = self.missing
            parts = self._gather(self._with_witnesses(names))
            rules = self.rules(names)
            stale = [
                name
                for name in names
                if missing != self.missing
                or not all(_still_holds(used, rules[name]) for _values, used in parts[name])
            ]
            if stale:
                parts |= self._gather(stale, as_text=True)
        rules = self.rules(names)
        frame = pl.DataFrame([self._joined(name, parts[name], rules[name]) for name in names])
        return Table(frame, self.reading(names))

    def schema(self, names: Sequence[str]) -> dict[str, pl.DataType]:
        """The types a stream will have. It is read through first if its start cannot tell."""
        rules = self.rules(names)
        unsure = [
            name
            for name, rule in rules.items()
            if rule.kind == "empty"
            or (rule.problem and rule.problem.key != "typo")
            or (rule.kind == "number" and is_open(self.census[name]) and rule.thousands)
            or (
                self.census[name].count(Form.DASH)
                and rule.kind == "number"
                and not self.options.dash
            )
        ]
        for _piece in (
            self._visit(self._with_witnesses(unsure)) if unsure and not self.only_piece else ()
        ):
            pass
        self.only_piece = None
        schema = {name: dtype_of(rule) for name, rule in self.rules(self.names).items()}
        # A fraction may still come, and a float holds every whole number but the longest.
        short = [n for n in schema if schema[n] == pl.Int64 and not self.census[n].count(Form.LONG)]
        return schema | dict.fromkeys(short, pl.Float64())

    def frames(self, schema: dict[str, pl.DataType]) -> Iterator[tuple[pl.DataFrame, float]]:
        """The columns a piece at a time, or an error as soon as one turns out to be misread."""
        state, names = copy(self), list(schema) or self.names[:1]  # passes may overlap
        state.footers = dict(self.footers)
        before = self.rules(names)
        for piece, _used, done in state._visit(names):
            columns, now = [], state.rules(list(schema))
            for name, dtype in schema.items():
                values, rule = piece.cells[name], now[name]
                if dtype == pl.String:
                    rule = _TEXT
                elif rule.problem:
                    raise ReadError(str(rule.problem))
                elif not _still_holds(before[name], rule, state.census[name]) or (
                    dtype == pl.Int64 and not rule.whole
                ):
                    raise state._too_late(name, self.census[name])
                if values.dtype == pl.String:
                    values, bad = convert(values, rule, state.missing)
                    if len(bad):
                        line = int(piece.lines[bad[0]])
                        file = state._places.files[-1][1]
                        cell = Cell(file, line, piece.cells[name][bad[0]])
                        raise ReadError(str(_bad_cell(name, rule, cell)))
                before[name] = rule
                columns.append(values.cast(dtype))
            yield pl.DataFrame(columns) if columns else pl.DataFrame(height=len(piece.lines)), done
        for name, rule in state.rules([n for n in schema if schema[n] == pl.String]).items():
            if not self.rules([name])[name].problem and (rule.problem or rule.kind != "text"):
                raise (
                    ReadError(str(rule.problem))
                    if rule.problem
                    else state._too_late(name, self.census[name])
                )
        self.census = self.census | {name: state.census[name] for name in names}
        self.footers, self.encoding, self.places = state.footers, state.encoding, state.places

    def reading(self, names: Sequence[str]) -> Reading:
        grid, rules = self.grids[0], self.rules(names)
        problems = {name: rule.problem for name, rule in rules.items() if rule.problem}
        for name in grid.layout.duplicates:
            problems[name] = remark("duplicate", file=grid.origin.name, name=quoted(name))
        numeric = [name for name, rule in rules.items() if rule.kind != "text"]
        words = {word for name in numeric for word in self.census[name].distinct(Form.MISSING)}
        words |= {
            w
            for name in names
            for w in self.census[name].distinct(Form.MISSING)
            if w in (*spelling.ALWAYS_MISSING, *self.missing)
        }
        dashes = {word for name in numeric for word in self.census[name].distinct(Form.DASH)}
        zero = bool(dashes) and any(rule.dash_is_zero for rule in rules.values())
        decs = Counter(rule.dec for rule in rules.values() if rule.dec)
        footers = self.footers.values()
        notes = [*chain(*(g.layout.notes for g in self.grids), *(f.notes for f in footers))]
        is_text = grid.origin.format == "text"
        return Reading(
            name=self.name,
            format=grid.origin.format,
            options=self.options,
            names=tuple(self.names),
            paths=tuple(g.origin.content for g in self.grids if isinstance(g.origin.content, Path)),
            rows=self.places.rows if self.places else None,
            encoding=(self.encoding or "utf-8") if is_text else None,
            sep=grid.sep,
            dec=decs.most_common(1)[0][0]
            if decs
            else self.options.dec or ("." if is_text else None),
            thousands=next((rule.thousands for rule in rules.values() if rule.thousands), None),
            skip=grid.layout.skip,
            header=grid.layout.header,
            sheet=grid.sheet,
            missing_words=tuple(sorted(words if zero else words | dashes)),
            dash_is_zero=zero,
            footer_lines=sum(
                len(f.lines) + sum(n.key == "total" for n in f.notes) for f in footers
            ),
            remarks=tuple(notes),
            column_remarks={name: rule.notes for name, rule in rules.items() if rule.notes},
            problems=problems | self.bad_cells,
            places=self.places or Places(),
        )

    def _legend(self) -> tuple[bool, bool]:
        below = (line for footer in self.footers.values() for line in footer.lines)
        return legend(chain(self.grids[0].layout.titles, below))

    def _note(self, file: int, piece: Piece) -> None:
        self.encoding = self.encoding or piece.encoding
        if piece.footer:
            self.footers[file] = piece.footer

    def _with_witnesses(self, names: Sequence[str]) -> Sequence[str]:
        """All the columns, if only the others can say what 1.234 means in one of these."""
        rules = self.rules(names)
        unsettled = any(is_open(self.census[name]) and rules[name].problem for name in names)
        return self.names if unsettled else names or self.names[:1]

    def _visit(
        self, names: Sequence[str], as_text: bool = False
    ) -> Iterator[tuple[Piece, dict[str, Rule], float]]:
        """Each piece with the rules it was converted by, keeping the census up to date."""
        missing, rules = self.missing, dict.fromkeys(names, _TEXT) if as_text else self.rules(names)
        # What was seen before still counts as evidence, and is not counted twice.
        self.census = self.census | {name: _evidence(self.census[name], as_text) for name in names}
        self._places = places = Places()
        sizes = [grid.origin.size for grid in self.grids]

        def work(job: _Job) -> _Result:
            file, split, rules = job
            return file, *_converted(split, rules, self.grids[file].origin.name, missing)

        jobs = (
            (file, split, rules) for file, grid in enumerate(self.grids) for split in grid.pieces()
        )
        for file, piece, used, census in ordered_map(work, jobs):
            self._note(file, piece)
            places.add(self.grids[file].origin.name, piece.lines)
            self.census = self.census | {name: self.census[name] + census[name] for name in names}
            if not as_text and any(used[name] is _TEXT for name in names):
                rules = self.rules(names)
            yield piece, used, (sum(sizes[:file]) + piece.done * sizes[file]) / sum(sizes)
        for grid in self.grids:
            grid.origin.check_unchanged()
        self.places = places

    def _gather(
        self, names: Sequence[str], as_text: bool = False
    ) -> dict[str, list[tuple[pl.Series, Rule]]]:
        pieces = [(piece.cells, used) for piece, used, _done in self._visit(names, as_text)]
        return {name: [(cells[name], used[name]) for cells, used in pieces] for name in names}

    def _joined(self, name: str, parts: list[tuple[pl.Series, Rule]], rule: Rule) -> pl.Series:
        assert self.places is not None
        if not self.places.rows:
            raise ReadError(_("{file} has a header but no rows of data.").format(file=self.name))
        if rule.kind == "text":
            return convert(pl.concat(values for values, _used in parts), rule, self.missing)[0]
        converted, row = [], 0
        for cells, used in parts:
            values, bad = convert(cells, rule, self.missing) if used is _TEXT else (cells, [])
            if len(bad):
                at = row + bad[0]
                cell = Cell(self.places.file(at), self.places.line(at), cells[bad[0]])
                self.bad_cells[name] = _bad_cell(name, rule, cell)
                whole = parts if len(parts) == 1 else self._gather([name], as_text=True)[name]
                return self._joined(name, whole, _TEXT)
            converted.append(values.cast(dtype_of(rule)))
            row += len(cells)
        return pl.concat(converted)

    def _too_late(self, name: str, known: Census) -> ReadError:
        census = self.census[name]
        cells = [cell for form, cell in census.first.items() if form not in known.first]
        cell = min(cells) if cells else max(census.first.values())
        return ReadError(str(remark("too late", cell, name=quoted(name))))


def _bad_cell(name: str, rule: Rule, cell: Cell) -> Remark:
    return remark("bad date" if rule.kind == "date" else "typo", cell, name=quoted(name))


def _evidence(census: Census, forget: bool) -> Census:
    return Census() if forget else replace(census, counts=Counter(dict.fromkeys(+census.counts, 1)))


def _still_holds(used: Rule, final: Rule, census: Census | None = None) -> bool:
    """Whether values converted by one rule are what the other would have given."""
    if used.kind == "text" or used == final:
        return True
    if used.kind == "empty":
        return final.kind != "text"
    same_dashes = used.dash_is_zero == final.dash_is_zero or (
        census is not None and not census.count(Form.DASH)
    )
    return used.kind == final.kind == "number" and used.dec in (None, final.dec) and same_dashes


def _converted(
    split: Callable[[Request], Piece], rules: dict[str, Rule], file: str, missing: Sequence[str]
) -> tuple[Piece, dict[str, Rule], dict[str, Census]]:
    """A piece in which each column that obeys its rule has been converted."""
    piece = split({name: _hint(rule) for name, rule in rules.items()})
    columns, used, census = [], {}, {}
    for cells in piece.cells:
        name, rule = cells.name, rules[cells.name]
        values: pl.Series | None = None
        if cells.dtype != pl.String:
            values, census[name] = without_codes(cells, missing), Census()
        elif rule.kind in ("number", "date", "logical"):
            values, bad = convert(cells, rule, missing)
            if len(bad):
                values = None
            else:
                census[name] = _gaps(cells, values, piece, file, missing)
        if values is not None:
            form = {"date": Form.DATE, "logical": Form.LOGICAL}.get(rule.kind)
            form = form or (Form.WHOLE if rule.whole else Form.NUMBER)
            census[name] += Census(+Counter({form: values.count()}))
        columns.append(cells if values is None else values)
        used[name] = _TEXT if values is None else rule
    text = piece.cells[[name for name in rules if used[name] is _TEXT]]
    census |= take_census(text, file, piece.lines, missing)
    return replace(piece, cells=pl.DataFrame(columns)), used, census


def _hint(rule: Rule) -> tuple[pl.DataType, str | None] | None:
    plain = rule.kind == "number" and rule.plain and (rule.whole or rule.dec)
    return (dtype_of(rule), rule.dec) if plain else None


def _gaps(
    cells: pl.Series, values: pl.Series, piece: Piece, file: str, missing: Sequence[str]
) -> Census:
    """The census of the dashes and missing words in a column that obeyed its rule."""
    gaps = (values.is_null() & cells.is_not_null()) | cells.is_in(spelling.DASHES)
    gaps = gaps.fill_null(False) & ~cells.str.contains("[0-9]").fill_null(True)
    if not gaps.any():
        return Census()
    lines = piece.lines[gaps.to_numpy()]
    return take_census(cells.filter(gaps).to_frame(), file, lines, missing)[cells.name]
