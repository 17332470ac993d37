"""Each kind of model as the records of a saved model, and back."""

from typing import Any

from reta.inference.curves.curve import CurveFit
from reta.inference.curves.growth import TabulatedShape
from reta.kinds.curve import CurveKind
from reta.kinds.linear import LinearKind
from reta.saved.estimates import decode_estimate, encode_estimate

Record = dict[str, Any]
_CURVE = ("form", "method", "residual_norm", "log_jacobian", "smearing")


def encode_model(kind: LinearKind) -> Record:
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
    estimate = decode_estimate(record["estimate"])
    if record["kind"] == "linear":
        return LinearKind(estimate)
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
