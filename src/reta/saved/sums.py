"""A model from sums is saved as the figures that were typed, and made again from them."""

from decimal import Decimal
from typing import Any

from reta.inference.from_sums import estimate_from_sums
from reta.inference.given_sums import given_sums
from reta.kinds.sums import SumsKind


def encode_sums(kind: SumsKind) -> dict[str, Any]:
    estimate = kind.estimate
    given = {name: str(value) for name, value in estimate.sums.given.items()}
    return {"kind": "sums", "formula": str(estimate.formula), "sums": given}


def decode_sums(record: dict[str, Any]) -> SumsKind:
    given = {name: Decimal(text) for name, text in record["sums"].items()}
    return SumsKind(estimate_from_sums(record["formula"], given_sums(given)))
