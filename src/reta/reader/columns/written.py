"""Read text files and sheets, into memory or as a stream, by the same rules."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import chain

import polars as pl

from reta.messages import ReadError, _, quoted
from reta.reader.columns.inference import LateTotal, TypedPiece, TypeInference
from reta.reader.columns.rules import TEXT, Rule
from reta.reader.columns.values import convert, converted_groups, dtype_of
from reta.reader.locating.footer import Footer
from reta.reader.locating.grid import Grid
from reta.reader.locating.layout import Layout
from reta.reader.locating.totals import Totals
from reta.reader.options import ReadOptions, as_number
from reta.reader.questions import UnsettledFile
from reta.reader.reading import FileTable, Reading, check_same_columns
from reta.reader.remarks import Cell, Remark, remark
from reta.reader.spelling import ALWAYS_MISSING, Form

_ORDERED_DATES = (Form.DAY_FIRST, Form.MONTH_FIRST, Form.DATE_OPEN)
_Column = list[tuple[pl.Series, Rule]]  # its pieces, each with the rule that converted it


class WrittenFiles:
    """Files with the same columns, which have no type until their cells are judged."""

    def __init__(self, name: str, grids: Sequence[Grid], options: ReadOptions) -> None:
        check_same_columns({grid.origin.name: list(grid.layout.columns) for grid in grids})
        self.name, self.names = name, list(grids[0].layout.columns)
        self._inference = TypeInference(grids, options)
        self._only_piece = self._inference.begin()
        self._bad_cells: dict[str, Remark] = {}
        if self._only_piece:  # a column with no name may have held only the labels of totals
            counts, unnamed = self._inference.counts, grids[0].layout.unnamed
            self.names = [n for n in self.names if counts[n].counts or n not in unnamed]

    def growth(self, names: Sequence[str]) -> float:
        """How many bytes of memory the columns may take for each byte of text, and at least 1."""
        counts = self._inference.opening.values()
        line = sum(1 + max((len(c.value) for c in n.first.values()), default=0) for n in counts)
        return max(8 * len(names) / line, 1)

    def table(self, names: Sequence[str]) -> FileTable:
        """The columns in memory, each with the type that all its rows call for."""
        try:
            return self._table(names)
        except LateTotal:
            known = self._inference
            self._inference = TypeInference(known.grids, known.options, known.searches)
            self._inference.begin()
            return self.table(names)

    def _table(self, names: Sequence[str]) -> FileTable:
        inference = self._inference
        missing = inference.missing
        columns = self._gather(names)
        if stale := [
            name
            for name, rule in inference.rules(names).items()
            if missing != inference.missing
            or not all(used.agrees(rule) for _v, used in columns[name])
        ]:
            columns |= self._gather(stale, afresh=True)
        if not (inference.places and inference.places.rows):
            raise ReadError(_("{file} has a header but no rows of data.").format(file=self.name))
        rules = inference.rules(names)
        if self._only_piece:
            for group in converted_groups(self._only_piece.cells, rules, inference.missing):
                columns |= {n: [(v, group.rule)] for n, v in group.columns(group.values).items()}
        frame = pl.DataFrame([self._joined(name, columns[name], rules[name]) for name in names])
        return FileTable(frame, self.reading(names))

    def schema(self, names: Sequence[str]) -> dict[str, pl.DataType]:
        """The types of a stream. It is read through if its start leaves one of `names` in doubt."""
        inference, self._only_piece = self._inference, None
        if doubtful := [n for n, rule in inference.rules(names).items() if self._in_doubt(n, rule)]:
            for _part in inference.visit(doubtful, afresh=True):
                pass
        types = {name: dtype_of(rule) for name, rule in inference.rules(self.names).items()}
        # A fraction may still come, and a float holds every whole number but the longest.
        short = [
            n for n in types if types[n] == pl.Int64 and not inference.counts[n].count(Form.LONG)
        ]
        return types | dict.fromkeys(short, pl.Float64())

    def frames(self, types: dict[str, pl.DataType]) -> Iterator[tuple[pl.DataFrame, float]]:
        """The columns a piece at a time, or an error as soon as one proves to be misread."""
        inference = copy(self._inference)  # passes may overlap, or be abandoned
        first = inference.rules(list(types))
        typed = [name for name in types if first[name].kind != "text"]
        rules = first
        for part, done in inference.visit(list(types)):
            if part.piece.footer or any(part.rules[name] is TEXT for name in typed):
                before, rules = rules, rules | inference.rules(typed)
                for name in typed:
                    lost = types[name].is_integer() and types[name] != dtype_of(rules[name])
                    if lost or not before[name].agrees(rules[name]):
                        raise self._misread(name, rules[name], inference)
            file = inference.grids[part.file].origin.name
            frame = part.piece.cells
            if frame.dtypes != list(types.values()) or any(r is TEXT for r in part.rules.values()):
                frame = pl.DataFrame(
                    [_finished(part, n, rules[n], file, inference).cast(types[n]) for n in types]
                )
            yield frame, done
        for name, rule in inference.rules(list(types)).items():
            was_text = first[name].kind == "text" and not first[name].problem
            if was_text and (rule.problem or rule.kind != "text"):
                raise self._misread(name, rule, inference)
        self._inference = inference

    def reading(self, names: Sequence[str]) -> Reading:
        inference = self._inference
        grid, rules = inference.grids[0], inference.rules(names)
        problems = self._with_advice({n: rule.problem for n, rule in rules.items() if rule.problem})
        for name in grid.layout.duplicates:
            problems[name] = remark("duplicate", file=grid.origin.name, name=quoted(name))
        found: list[Layout | Totals | Footer] = [
            *(grid.layout for grid in inference.grids),
            *map(inference.totals, range(len(inference.grids))),
            *inference.footers.values(),
        ]
        left_out = chain(inference.comments, *(each.left_out for each in found))
        orders = {
            "mdy" if rule.month_first else "dmy"
            for name, rule in rules.items()
            if rule.kind == "date" and inference.counts[name].count(*_ORDERED_DATES)
        }
        missing, zero = set(), False
        for name, rule in rules.items():
            words = inference.counts[name].distinct(Form.MISSING, Form.DASH)
            if rule.kind == "text":
                words &= {*ALWAYS_MISSING, *inference.missing}
            elif rule.dash_is_zero:
                words, zero = inference.counts[name].distinct(Form.MISSING), True
            missing |= words
        marks = Counter(rule.dec for rule in rules.values() if rule.dec)
        is_text = grid.origin.format == "text"
        usual = inference.options.dec or ("." if is_text else None)
        return Reading(
            name=self.name,
            format=grid.origin.format,
            options=inference.options,
            names=tuple(self.names),
            paths=tuple(filter(None, (grid.origin.path for grid in inference.grids))),
            rows=inference.places.rows if inference.places else None,
            encoding=(inference.encoding or "utf-8") if is_text else None,
            sep=grid.sep,
            dec=max(marks, key=marks.__getitem__, default=usual),
            thousands=next((rule.thousands for rule in rules.values() if rule.thousands), None),
            decimal_marks={name: rule.dec for name, rule in rules.items() if rule.dec},
            skip=grid.layout.skip,
            header=grid.layout.header,
            sheet=grid.sheet,
            missing_words=tuple(sorted(missing)),
            dash_is_zero=zero,
            left_out=tuple(sorted(left_out, key=lambda lines: lines[:2])),
            index_columns=tuple(name for name in grid.layout.index if name in self.names),
            date_order=orders.pop() if len(orders) == 1 else None,
            declared_codes=tuple(word for word in inference.legend.missing if as_number(word)),
            remarks=(*_one_ending(chain(*(each.notes for each in found))), *inference.short_lines),
            column_remarks={name: rule.notes for name, rule in rules.items() if rule.notes},
            problems=problems | self._bad_cells,
            places=inference.places,
        )

    def _with_advice(self, problems: dict[str, Remark]) -> dict[str, Remark]:
        """A word among numbers may be no typo, but the start of what lies below the table."""
        layouts = {grid.origin.name: grid.layout for grid in self._inference.grids}
        for name, problem in problems.items():
            facts = problem.facts
            if problem.key in ("typo", "bad date") and facts["value"][:1].isalpha():
                layout, places = layouts[facts["file"]], self._inference.places
                same = sum(other.facts.get("line") == facts["line"] for other in problems.values())
                last = places.line(places.rows - 1) if places and places.rows else 0
                if facts["line"] > max(layout.start + 1, 0 if same > 1 else last - 20):
                    problems[name] = problem.then(layout.advice(facts["line"]))
        return problems

    def _in_doubt(self, name: str, rule: Rule) -> bool:
        inference = self._inference
        if name in inference.complete:
            return False
        if rule.problem:
            return rule.problem.key in ("open number", "open mark", "open date")
        counts = inference.counts[name]
        # A table with a title may well have a legend at its end.
        dashed = counts.count(Form.DASH) and inference.grids[0].layout.titles
        return rule.kind == "empty" or bool(dashed and not inference.options.dash)

    def _gather(self, names: Sequence[str], afresh: bool = False) -> dict[str, _Column]:
        if self._only_piece:
            return {name: [(self._only_piece.cells[name], TEXT)] for name in names}
        visit = self._inference.visit(names, afresh, bounded=False)
        parts = [(part.piece.cells, part.rules) for part, _done in visit]
        return {name: [(cells[name], used[name]) for cells, used in parts] for name in names}

    def _joined(self, name: str, column: _Column, rule: Rule) -> pl.Series:
        missing, places = self._inference.missing, self._inference.places
        pieces, start, dtype = [], 0, dtype_of(rule)
        for cells, used in column:
            values = cells
            if used is TEXT:
                values, bad = convert(cells, rule, missing)
                if len(bad) and places:
                    row = start + bad[0]
                    cell = Cell(places.file(row), places.line(row), cells[bad[0]])
                    self._bad_cells[name] = _bad_cell(name, rule, cell)
                    return self._joined(name, self._gather([name], afresh=True)[name], TEXT)
            pieces.append(values if values.dtype == dtype else values.cast(dtype))
            start += len(cells)
        return pl.concat(pieces) if len(pieces) > 1 else pieces[0]

    def _misread(self, name: str, rule: Rule, inference: TypeInference) -> ReadError:
        cells, known = inference.counts[name].first, self._inference.counts[name].first
        new = [cell for form, cell in cells.items() if form not in known]
        cell = min(new) if new else cells.get(Form.DASH) or max(cells.values())
        return UnsettledFile.of(rule.problem or remark("too late", cell, name=quoted(name)))


def _one_ending(notes: Iterable[Remark]) -> Iterator[Remark]:
    """A table that ended at its total does not end again at the notes below that."""
    ended = set()
    for note in notes:
        if note.key != "footer" or note.facts["file"] not in ended:
            yield note
        if note.key == "footer":
            ended.add(note.facts["file"])


def _finished(
    part: TypedPiece, name: str, rule: Rule, file: str, inference: TypeInference
) -> pl.Series:
    cells = part.piece.cells[name]
    if part.rules[name] is not TEXT:
        return cells
    values, bad = convert(cells, rule, inference.missing)
    if len(bad):
        cell = Cell(file, int(part.piece.lines[bad[0]]), cells[bad[0]])
        raise UnsettledFile.of(_bad_cell(name, rule, cell))
    return values


def _bad_cell(name: str, rule: Rule, cell: Cell) -> Remark:
    return remark("bad date" if rule.kind == "date" else "typo", cell, name=quoted(name))
