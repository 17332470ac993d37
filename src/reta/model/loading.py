"""`load`, which opens what `Model.save` wrote."""

from reta.document.output import PathLike
from reta.kinds.curve import CurveKind
from reta.model.curve import Curve
from reta.model.linear import Model, model_of
from reta.saved.archive import read_model


def load(path: PathLike) -> Model:
    """Open a saved model or curve. It has no rows, and answers whatever needs none."""
    kind = read_model(path)
    return Curve(kind) if isinstance(kind, CurveKind) else model_of(kind)
