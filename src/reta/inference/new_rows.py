"""The rows that a prediction is asked for, as a Source."""

import os
from collections.abc import Mapping, Sized
from numbers import Real
from typing import Any

from reta.data.opening import source_of
from reta.data.source import Source
from reta.design.request import row_option
from reta.estimate import Estimate
from reta.formula.syntax import Expr
from reta.messages import DataError, ModelError, _, listing, warn


def new_rows(
    fit: Estimate, new: Any, weights: Any, options: Mapping[str, Any]
) -> tuple[Source, Expr | None] | None:
    """The rows that `predict` was given and their weights, or None for the rows of the fit.

    `options` are the reader's, and `newdata`, which is R's name for `new`.
    """
    reading = dict(options)
    if new is None and (new := reading.pop("newdata", None)) is None:
        if unused := [*reading, *([] if weights is None else ["weights"])]:
            message = _("{option} is not an option here, because no new data was given.")
            raise ModelError(message.format(option=unused[0]))
        return None
    return given_rows(fit, new, weights, reading)


def given_rows(
    fit: Estimate, new: Any, weights: Any, reading: Mapping[str, Any]
) -> tuple[Source, Expr | None]:
    weights = str(weights) if isinstance(weights, Real) else weights
    by_weight, source = row_option("weights", weights, source_for_new(fit, new, reading))
    needed = fit.design.for_prediction().columns
    if isinstance(new, Mapping) and {*new} < {*needed}:
        message = _("A prediction needs a value for every predictor. Give one for {names} too.")
        raise DataError(message.format(names=listing(name for name in needed if name not in new)))
    return source, by_weight


def is_file(new: object) -> bool:
    return isinstance(new, str | os.PathLike) or hasattr(type(new), "read")


def source_for_new(fit: Estimate, new: Any, reading: Mapping[str, Any]) -> Source:
    """In a dict, a lone value stands for every row, as in `{"x": [1, 2], "group": "a"}`."""
    if isinstance(new, Mapping):
        lone = {k for k, v in new.items() if isinstance(v, str) or not isinstance(v, Sized)}
        rows = max((len(values) for k, values in new.items() if k not in lone), default=1)
        new = {k: [values] * rows if k in lone else values for k, values in new.items()}
    if not is_file(new):
        return source_of(new, reading)
    # Every row of the file gets a prediction, even one that looks like a total.
    source = source_of(new, {"totals": "keep", "_spelling": fit.spelling, **reading})
    for note in source.reading.notes() if source.reading else ():
        warn(note)
    return source
