"""Each kind of model as the records of a saved model, and back."""

from typing import Any

from reta.estimate import Estimate
from reta.inference.curves.curve import CurveFit
from reta.inference.curves.growth import TabulatedShape
from reta.inference.strata.covariance import StrataSandwich, Stratum
from reta.kinds.absorbed import kind_of
from reta.kinds.curve import CurveKind
from reta.kinds.linear import LinearKind
from reta.kinds.strata import StrataKind
from reta.kinds.sums import SumsKind
from reta.saved.estimates import decode_estimate, encode_estimate
from reta.saved.expressions import decode, encode
from reta.saved.sums import decode_sums, encode_sums

Record = dict[str, Any]
_CURVE = ("form", "method", "residual_norm", "log_jacobian", "smearing")
_STRATUM = ("name", "df", "residual_norm", "share")


def encode_model(kind: LinearKind) -> Record:
    if isinstance(kind, SumsKind):
        return encode_sums(kind)
    if isinstance(kind, StrataKind):
        return _encode_strata(kind)
    record = {"formula": str(kind.typed.formula), "estimate": encode_estimate(kind.estimate)}
    if (curve := kind.curve) is None:
        return {"kind": "linear", **record}
    own: Record = {key: getattr(curve, key) for key in (*_CURVE, "x_range")}
    if curve.line is not curve.linear:
        own["line"] = encode_estimate(curve.line)
    if isinstance(shape := curve.growth, TabulatedShape):
        own["shape"] = {"ends": shape.ends, "t": shape.t, "profiles": list(shape.profiles.items())}
    return {"kind": "curve", **record, "curve": own}


def decode_model(record: Record) -> LinearKind:
    if record["kind"] == "sums":
        return decode_sums(record)
    estimate = decode_estimate(record["estimate"])
    if record["kind"] == "linear":
        return kind_of(estimate)
    if record["kind"] == "strata":
        return _decode_strata(estimate, record["error"])
    own, shape = record["curve"], None
    if given := own.get("shape"):
        ends, profiles = tuple(given["ends"]), dict(given["profiles"])
        shape = TabulatedShape(own["form"] == "power", ends, given["t"], profiles)
    curve = CurveFit(
        line=decode_estimate(own["line"]) if "line" in own else estimate,
        linear=estimate,
        x_range=tuple(own["x_range"]),
        growth=shape,
        **{key: own[key] for key in _CURVE},
    )
    return CurveKind.of(curve)


def _encode_strata(kind: StrataKind) -> Record:
    strata = [
        {key: getattr(each, key) for key in (*_STRATUM, "terms")} for each in kind.errors.strata
    ]
    error = {"plots": encode(kind.plots), "strata": strata, "untested": kind.errors.blind}
    estimate = encode_estimate(kind.pooled)
    return {"kind": "strata", "formula": kind.label, "estimate": estimate, "error": error}


def _decode_strata(pooled: Estimate, error: Record) -> StrataKind:
    strata = tuple(
        Stratum(terms=tuple(map(tuple, each["terms"])), **{key: each[key] for key in _STRATUM})
        for each in error["strata"]
    )
    errors = StrataSandwich.of(strata, error["untested"], pooled.sigma)
    if errors.meat.shape != pooled.solution.root.shape:
        raise ValueError("the strata do not match the terms")
    return StrataKind(pooled, decode(error["plots"]), errors)
