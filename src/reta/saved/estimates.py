"""An Estimate as the records of a saved model, and back.

Each key is written out here, so that renaming a field in the code cannot change the format.
"""

from typing import Any

import numpy as np

from reta.data.columns import Factor
from reta.design.design import Design
from reta.design.observed import Observed
from reta.design.parts import Categorical, Numeric, lay_out
from reta.design.request import Request
from reta.estimate import Estimate
from reta.formula.argument import Levels
from reta.formula.terms import Formula
from reta.saved.absorption import decode_groups, encode_groups
from reta.saved.expressions import decode, encode
from reta.saved.solutions import decode_solution, encode_solution

Record = dict[str, Any]
_FORMULA = ("text", "response", "terms", "intercept", "offsets", "variables", "absorbed")
_FORMULA_NOTES = ("crossed_alone", "repeats_response", "dotless")
_REQUEST = ("weights", "subset", "contrasts", "required")


def encode_estimate(estimate: Estimate) -> Record:
    return {
        "design": _encode_design(estimate.design),
        "solution": encode_solution(estimate.solution),
        "observed": _encode_observed(estimate.observed),
        "derived": encode(list(estimate.derived.items())),
        "times": list(estimate.times.items()),
        "file": estimate.file,
        "spelling": dict(estimate.spelling),
        "notes": dict(estimate.data_notes),
    }


def decode_estimate(record: Record) -> Estimate:
    design = _decode_design(record["design"])
    solution = decode_solution(record["solution"], design)
    observed, times = _decode_observed(record["observed"]), dict(record["times"])
    reading = record["file"], record["spelling"], record["notes"]
    return Estimate(design, solution, observed, times, *reading, dict(decode(record["derived"])))


def _encode_design(design: Design) -> Record:
    formula, request = design.formula, design.request
    return {
        "formula": {key: encode(getattr(formula, key)) for key in (*_FORMULA, *_FORMULA_NOTES)},
        **{key: encode(getattr(request, key)) for key in _REQUEST},
        "learned": encode(list(design.learned.items())),
        "variables": [_encode_variable(*each) for each in design.variables.items()],
        "inputs": encode(design.inputs),
        "bases": design.bases,
        "roles": list(design.roles.items()),
        "names": design.names,
        "absorbed": [*map(encode_groups, design.absorbed)],
    }


def _decode_design(record: Record) -> Design:
    given = record["formula"]
    formula = Formula(**{key: decode(given[key]) for key in (*_FORMULA, *_FORMULA_NOTES)})
    request = Request(formula, **{key: decode(record[key]) for key in _REQUEST})
    variables = {decode(each["variable"]): _decode_variable(each) for each in record["variables"]}
    parts, names, spans = lay_out(formula, variables)
    if len(names) != len(record["names"]):
        raise ValueError("the names do not match the terms")
    inputs, bases = decode(record["inputs"]), decode(record["bases"])
    absorbed = tuple(map(decode_groups, record["absorbed"]))
    layout = parts, tuple(record["names"]), spans, dict(record["roles"]), absorbed
    return Design(request, dict(decode(record["learned"])), variables, inputs, bases, *layout)


def _encode_variable(variable: object, kind: Numeric | Categorical) -> Record:
    record = {"variable": encode(variable)}
    if isinstance(kind, Numeric):
        return record | {"monomials": kind.monomials, "suffixes": kind.suffixes}
    levels = {"levels": kind.levels, "counts": kind.counts, "contrasts": kind.contrasts}
    return record | {"place": kind.place} | levels


def _decode_variable(record: Record) -> Numeric | Categorical:
    if "monomials" in record:
        return Numeric(decode(record["monomials"]), tuple(record["suffixes"]))
    levels, counts = tuple(record["levels"]), tuple(record["counts"])
    return Categorical(record["place"], levels, counts, record["contrasts"])


def _encode_observed(observed: Observed) -> Record:
    levels = [
        {
            "column": name,
            "counts": list(found.counts.items()),
            "declared": found.kind.levels,
            "order": found.kind.order,
            "role": found.kind.role,
        }
        for name, found in observed.levels.items()
    ]
    ranges = encode(list(observed.ranges.items()))
    return {"ranges": ranges, "sums": list(observed.sums.items()), "levels": levels}


def _decode_observed(record: Record) -> Observed:
    levels = {
        each["column"]: Levels(
            dict(each["counts"]),
            Factor(np.empty(0, np.intp), tuple(each["declared"]), each["order"], each["role"]),
        )
        for each in record["levels"]
    }
    return Observed(dict(decode(record["ranges"])), dict(record["sums"]), levels)
