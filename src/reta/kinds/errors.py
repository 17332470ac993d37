"""The errors that a model's linear combinations take: classical, robust or by strata."""

from dataclasses import dataclass
from typing import Any

from reta.estimate import Estimate
from reta.inference.robust.sandwich import Sandwich
from reta.kinds.linear import LinearKind
from reta.kinds.strata import StrataKind
from reta.messages import ModelError, _


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """An estimate, and the `sandwich` to give every `Combination` of it: None if classical."""

    fit: Estimate
    sandwich: Sandwich | None = None
    label: str = ""  # a sentence that names the errors, unless they are classical


def error_model(
    kind: LinearKind,
    question: str,
    vcov: str | None = None,
    cluster: Any = None,
    lags: int | None = None,
) -> ErrorModel:
    """For a `question` that asks only for linear combinations. A curve is refused."""
    if vcov is None and cluster is None and lags is None:
        if isinstance(kind, StrataKind):
            label = _(
                "Each test uses the residual of its own stratum, or combines those of several with"
                " Satterthwaite's degrees of freedom."
            )
            return ErrorModel(kind.pooled, kind.errors, label)
        return ErrorModel(kind.plain(question))
    from reta.tables.errors import sandwich_of

    fit = kind.plain("vcov" if isinstance(kind, StrataKind) else question)
    return ErrorModel(fit, *sandwich_of(fit.with_rows(), vcov, cluster, lags))


def interval_sandwich(
    kind: LinearKind, is_prediction: bool, vcov: str | None, cluster: Any, lags: int | None
) -> Sandwich | None:
    """For the interval of a fitted value: None unless robust errors were asked for."""
    if vcov is None and cluster is None and lags is None:
        return None
    if is_prediction:
        message = _(
            "A prediction interval takes the errors to have one variance, so it has no robust form."
            ' Use interval="confidence".'
        )
        raise ModelError(message)
    return error_model(kind, "vcov", vcov, cluster, lags).sandwich
