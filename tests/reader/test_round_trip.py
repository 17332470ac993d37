"""Random tables, written in random dialects, come back as they were."""

import csv
import io
from dataclasses import dataclass
from datetime import date
from unittest.mock import patch

from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from reta.reader.files import read_table
from reta.reader.locating import blocks

NAMES = ["x", "peso (kg)", "Região", "nota final", "renda, R$", "y.2", "d'água", "l", "L"]
WORDS = ["A", "F", "São Paulo", "1º grau", "sim; não", "a, b", 'o "tal"', "Olho d'Água", "x|y"]
VALUES = {
    "whole": st.integers(-(10**7), 10**7),
    "decimal": st.integers(-(10**8), 10**8).map(lambda cents: cents / 100),
    "word": st.sampled_from(WORDS),
    "date": st.dates(date(1950, 1, 1), date(2050, 1, 1)),
}


@dataclass
class Dialect:
    sep: str
    dec: str
    grouped: bool
    quoting: int
    end: str
    encoding: str
    missing: str
    dates: str
    title: str
    footer: str

    def cell(self, value):
        if value is None:
            return self.missing if self.sep != " " else "NA"
        if isinstance(value, str | date):
            return value if isinstance(value, str) else value.strftime(self.dates)
        digits = format(value, "," * self.grouped + (".2f" if isinstance(value, float) else "d"))
        return digits.translate(str.maketrans(".,", ",.")) if self.dec == "," else digits

    def write(self, table):
        out = io.StringIO()
        writer = csv.writer(out, delimiter=self.sep, quoting=self.quoting, lineterminator="\n")
        writer.writerow(table)
        writer.writerows(map(self.cell, row) for row in zip(*table.values(), strict=True))
        text = self.title + out.getvalue() + self.footer
        return text.replace("\n", self.end).encode(self.encoding)


dialects = st.builds(
    Dialect,
    sep=st.sampled_from(",;\t| "),
    dec=st.sampled_from(".,"),
    grouped=st.booleans(),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    missing=st.sampled_from(["", "NA", "#N/D"]),
    dates=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y"]),
    title=st.sampled_from(["", "# Dados; versão 2\n", "Pesquisa de preços, 2024\n\n"]),
    footer=st.sampled_from(["", "\n\n", "Fonte: IBGE, 2020\n"]),
)


@st.composite
def tables(draw):
    """The first column is complete and has decimals, and some day is past the twelfth."""
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    size = draw(st.integers(3, 12))
    table = {names[0]: draw(st.lists(VALUES["decimal"], min_size=size, max_size=size))}
    for name in names[1:]:
        kind = draw(st.sampled_from(list(VALUES)))
        table[name] = draw(st.lists(VALUES[kind] | st.none(), min_size=size, max_size=size))
        if kind == "date":
            table[name][1] = date(2024, 1, 31)
    copies = draw(st.sampled_from([1, 1, 15]))
    return {name: table[name] * copies for name in draw(st.permutations(names))}


@settings(max_examples=150, phases=[Phase.generate])  # shrinking would take minutes
@given(tables(), dialects)
def test_a_table_survives_any_dialect(table, dialect):
    note(repr(dialect.write(table)[:600]))
    with patch.multiple(blocks, EDGE_BYTES=400, BLOCK_BYTES=2000):
        read = read_table(io.BytesIO(dialect.write(table)))
    assert read.frame.to_dict(as_series=False) == table
