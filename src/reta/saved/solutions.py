"""A Solution as a record of a saved model, and back, to the last bit.

The working basis is kept too, for without it an ill-conditioned model would predict with fewer
digits after loading than before.
"""

from typing import Any

import numpy as np

from reta.design.design import Design
from reta.saved.absorption import decode_absorption, encode_absorption
from reta.solve.basis import Basis, Derived
from reta.solve.products import Counts
from reta.solve.solution import Solution

Record = dict[str, Any]
_COUNTS = ("rows", "missing", "used", "weight", "log_weight", "lightest", "heaviest")
_VECTORS = ("coef", "spread", "effects", "raw_norms", "limits", "step")
_MATRICES = ("working_triangle", "working_inverse")


def encode_solution(solution: Solution) -> Record:
    basis, derived = solution.basis, None
    if (own := basis.derived) is not None:
        derived = {"columns": own.columns, "recipes": own.recipes, "depth": own.depth}
        derived |= {"exact": own.exact, "raw_norms": own.raw_norms, "aliased": own.aliased}
        derived |= {"centres": own.centres}
    others = "kept", "residual_norm", "null_direction"
    return {
        "counts": {key: getattr(solution.counts, key) for key in _COUNTS},
        **{key: getattr(solution, key) for key in (*others, *_VECTORS, *_MATRICES)},
        "shifts": basis.shifts,
        "exponents": basis.exponents,
        "derived": derived,
        "absorption": solution.absorption and encode_absorption(solution.absorption),
    }


def decode_solution(record: Record, design: Design) -> Solution:
    width, sizes, derived = len(design.names), tuple(map(len, design.absorbed)), None

    def array(values: Any, *shape: int, dtype: type = np.float64) -> Any:
        return None if values is None else np.asarray(values, dtype).reshape(shape)

    if (own := record["derived"]) is not None:
        derived = Derived(
            columns=array(own["columns"], -1, dtype=np.intp),
            recipes=array(own["recipes"], width + 1, -1),
            depth=own["depth"],
            exact=own["exact"],
            raw_norms=array(own["raw_norms"], -1),
            aliased=array(own["aliased"], width, dtype=np.bool_),
            centres=tuple(
                array(each, size, -1) for each, size in zip(own["centres"], sizes, strict=True)
            ),
        )
    parts, exponents = design.parts, array(record["exponents"], -1, dtype=np.intp)
    shifts = tuple(array(record["shifts"], len(parts) + 1).tolist())
    return Solution(
        counts=Counts(**{key: record["counts"][key] for key in _COUNTS}),
        kept=array(record["kept"], width, dtype=np.bool_),
        residual_norm=float(record["residual_norm"]),
        basis=Basis(parts, width, shifts, exponents, False, derived, sizes),
        absorption=decode_absorption(record["absorption"], sizes, width) if sizes else None,
        null_direction=array(record["null_direction"], width),
        **{key: array(record[key], width) for key in _VECTORS},
        **{key: array(record[key], width, width) for key in _MATRICES},
    )
