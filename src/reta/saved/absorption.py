"""Absorbed factors as records of a saved model, and back."""

from typing import Any

import numpy as np

from reta.design.groups import Groups
from reta.saved.expressions import decode, encode
from reta.solve.absorption import Absorption, Table

Record = dict[str, Any]


def encode_groups(groups: Groups) -> Record:
    record, levels = {"variable": encode(groups.variable)}, groups.levels
    if isinstance(levels, tuple):
        return record | {"levels": levels}
    return record | {"numbers": np.column_stack([levels.real, levels.imag])}


def decode_groups(record: Record) -> Groups:
    variable = decode(record["variable"])
    if "levels" in record:
        return Groups(variable, tuple(record["levels"]))
    values, remainders = record["numbers"].T
    return Groups(variable, values + 1j * remainders if remainders.any() else values.copy())


def encode_absorption(absorption: Absorption) -> Record:
    keys = "coef", "root", "null_direction", "counts", "rank", "total_norm"
    return {
        **{key: getattr(absorption, key) for key in keys},
        "weights": absorption.weights[:, None],
        "means": _encode_table(absorption.means),
        "shares": _encode_table(absorption.shares),
    }


def decode_absorption(record: Record, sizes: tuple[int, ...], width: int) -> Absorption:
    levels, others = sizes[0], sum(sizes[1:])
    return Absorption(
        sizes=sizes,
        weights=record["weights"].reshape(levels),
        means=_decode_table(record["means"], levels, width + 2),
        shares=_decode_table(record["shares"], levels, others),
        coef=record["coef"].reshape(others, width + 2),
        root=record["root"].reshape(others, others),
        null_direction=np.array(record["null_direction"], np.float64).reshape(others),
        counts=tuple(record["counts"]),
        rank=record["rank"],
        total_norm=record["total_norm"],
    )


def _encode_table(table: Table) -> Any:
    if isinstance(table, np.ndarray):
        return table
    cells = table.tocoo()
    return {"cells": np.column_stack([cells.row, cells.col, cells.data])}


def _decode_table(record: Any, *shape: int) -> Table:
    if isinstance(record, np.ndarray):
        return record.reshape(shape)
    from scipy.sparse import csr_array

    rows, columns, values = record["cells"].T
    places = rows.astype(np.intp), columns.astype(np.intp)
    return csr_array((values, places), (shape[0], shape[1]))
