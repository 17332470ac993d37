"""What a picture of a fit shows: for each predictor, the rows and the model's line through them.

Where other predictors are held still, a row is drawn at its residual's distance from the line.
These are the partial residuals of Fox and Weisberg (2018), J. Stat. Softw. 87(9).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from reta.data.columns import Floats, Ints
from reta.data.names import find_column
from reta.design.block import Block
from reta.formula.syntax import columns_of
from reta.inference.distributions import t_critical
from reta.inference.grid import Predictor
from reta.inference.plot_data.cloud import (
    Cloud,
    Limits,
    cloud_of,
    jittered,
    merge_each,
    row_numbers,
)
from reta.inference.plot_data.surface import Surface
from reta.inference.submodel import norm
from reta.messages import ModelError, _
from reta.solve.rows import Rows

MOST_GROUPS = 8
MOST_PANELS = 12
_STEPS = 160


@dataclass(frozen=True)
class Trace:
    """A fitted line. Each band is a row of lower ends and a row of upper ends."""

    x: Floats
    fit: Floats
    confidence: Floats | None = None
    prediction: Floats | None = None

    @property
    def is_straight(self) -> bool:
        chord = np.interp(self.x, self.x[[0, -1]], self.fit[[0, -1]])
        allowed = 1e-7 * np.ptp(self.fit) + 1e-13 * np.abs(self.fit).max()
        return bool(np.abs(self.fit - chord).max() <= allowed)


@dataclass(frozen=True)
class EffectPanel:
    """One panel: the predictor along x, or the row number, with a line for each setting of `by`."""

    predictor: Predictor | None
    by: tuple[Predictor, ...] = ()
    stops: tuple[tuple[float, ...], ...] = ()  # the values that each of `by` takes

    @property
    def settings(self) -> list[dict[Predictor, float]]:
        return [dict(zip(self.by, values, strict=True)) for values in product(*self.stops)]

    @property
    def levels(self) -> tuple[str, ...]:
        return self.predictor.levels if self.predictor else ()

    def x(self, block: Block) -> Floats:
        return self.predictor.of(block) if self.predictor else row_numbers(block)

    def group(self, block: Block) -> Ints:
        """The setting nearest to each row."""
        group = np.zeros(len(block), np.intp)
        for predictor, stops in zip(self.by, map(np.array, self.stops), strict=True):
            nearest = np.searchsorted((stops[1:] + stops[:-1]) / 2, predictor.of(block))
            group = group * len(stops) + nearest
        return group


def views_of(surface: Surface, chosen: str | None = None) -> list[EffectPanel]:
    """The panels of a fit, or the one of the predictor that `chosen` names."""
    whole = whole_view(surface)
    if chosen is None:
        return [whole] if whole else effect_views(surface)
    predictor = _named(surface, str(chosen))
    if whole and whole.predictor == predictor:
        return [whole]
    views = effect_views(surface, len(surface.predictors))
    if found := [view for view in views if view.predictor == predictor]:
        return found
    message = _("The data could not determine the effect of {name}, so it has no panel.")
    raise ModelError(message.format(name=chosen))


def _named(surface: Surface, name: str) -> Predictor:
    """By its expression or by a column, spelled as a formula would accept it."""
    known = {column: each for each in surface.predictors[::-1] for column in columns_of(each.expr)}
    known |= {str(each.expr): each for each in surface.predictors}
    if name not in known:
        name = find_column(name, surface.fit.column_names)
    if name not in known:
        message = _("{name} is not a predictor of {formula}.")
        raise ModelError(message.format(name=name, formula=surface.fit.formula))
    return known[name]


def whole_view(surface: Surface) -> EffectPanel | None:
    """The one panel that shows every predictor, if there is one."""
    if not surface.predictors:
        return EffectPanel(None)
    predictor = max(surface.predictors, key=lambda each: len(each.levels) or math.inf)
    by = tuple(each for each in surface.predictors if each != predictor)
    if 0 < math.prod(len(each.levels) for each in by) <= MOST_GROUPS:
        return EffectPanel(predictor, by, tuple(_stops(surface, each) for each in by))
    return None


def effect_views(surface: Surface, most: int = MOST_PANELS) -> list[EffectPanel]:
    """A panel for each predictor, split by one that it interacts with.

    Aliased predictors are left out, and past the `most` so are those that explain the least.
    """
    fit, solution = surface.fit, surface.fit.solution
    terms = [{*columns_of(*term)} for term in fit.formula.terms]
    found: dict[Predictor, tuple[float, set[str]]] = {}
    for predictor in surface.predictors:
        own = {*columns_of(predictor.expr)}
        places = [i for i, term in enumerate(terms) if term & own]
        columns = [column for i in places for column in fit.design.spans[i]]
        if solution.kept[columns].any():
            size = norm(solution.effects[columns])
            found[predictor] = size, own.union(*(terms[i] for i in places)) - own
    largest = sorted(found, key=lambda predictor: -found[predictor][0])[:most]
    views = []
    for predictor in (each for each in found if each in largest):
        partners = [
            other
            for other in sorted(found, key=lambda each: not each.levels)
            if {*columns_of(other.expr)} & found[predictor][1]
            and len(other.levels) <= MOST_GROUPS
            and (other.levels or not (predictor.levels or _few_values(surface, predictor)))
        ][:1]
        views.append(
            EffectPanel(predictor, tuple(partners), tuple(_stops(surface, p) for p in partners))
        )
    return views or [EffectPanel(None)]


def _stops(surface: Surface, predictor: Predictor) -> tuple[float, ...]:
    """Every level, or a low, a middling and a high value."""
    if predictor.levels:
        return tuple(map(float, range(len(predictor.levels))))
    if both := _few_values(surface, predictor):
        return both
    values = predictor.of(surface.sample.rows.block)
    return tuple(np.unique(np.nanquantile(values, [0.1, 0.5, 0.9], method="nearest")).tolist())


def _few_values(surface: Surface, predictor: Predictor) -> tuple[float, ...]:
    """The values of a number that only tells two groups apart, and otherwise none."""
    values = np.unique(predictor.of(surface.sample.rows.block))
    return tuple(values.tolist()) if len(values) == 2 else ()


def is_partial(surface: Surface, view: EffectPanel) -> bool:
    """Whether something that the panel does not show moves the rows."""
    return bool(
        {*surface.grid.predictors} - {view.predictor, *(each for each in view.by if each.levels)}
    )


def grid(low: float, high: float, seen: Floats) -> Floats:
    """Even steps and the data's own values, which are closest where a logarithm bends the most."""
    seen = np.unique(seen[(seen >= low) & (seen <= high)])
    return np.union1d(np.linspace(low, high, _STEPS), seen[:: len(seen) // 400 + 1])


def trace(
    surface: Surface,
    view: EffectPanel,
    group: int,
    ends: tuple[float, float],
    level: float | None = None,
) -> Trace:
    """A group's line between `ends`, or at every level of a factor; with bands given a `level`."""
    x = np.arange(float(len(view.levels)))
    if not view.levels:
        x = grid(*ends, view.x(surface.sample.rows.block))
    found, fit = surface.along(view.predictor, x, view.settings[group]), surface.fit
    if level is None or not fit.df_residual:
        return Trace(found.x, found.fit)
    df = surface.sandwich.df if surface.sandwich else fit.df_residual
    sides = t_critical(level, df) * np.array([[-1], [1]])
    spread = np.hypot(
        found.se_fit, fit.sigma / np.sqrt(surface.weights_at(view.predictor, found.x))
    )
    return Trace(found.x, found.fit, found.fit + sides * found.se_fit, found.fit + sides * spread)


def clouds(
    surface: Surface, views: Sequence[EffectPanel], window: tuple[Limits, Limits]
) -> list[Cloud]:
    fit, sample = surface.fit, surface.sample
    also = columns_of(
        *(predictor.expr for predictor in surface.grid.predictors if not predictor.places)
    )
    lines: list[list[Trace] | None] = [None] * len(views)
    if any(is_partial(surface, view) for view in views):
        task = partial(_ends, views)
        ends = task(sample.rows) if sample.is_whole else fit.reduce(task, _wider, also)
        lines = [
            [trace(surface, view, group, (-low, high)) for group in range(len(view.settings))]
            for view, (low, high) in zip(views, ends, strict=True)
        ]
    if sample.is_whole:
        return _clouds(views, lines, (None, None), sample.rows)
    return fit.reduce(partial(_clouds, views, lines, window), merge_each, also)


def _wider(a: Floats, b: Floats) -> Floats:
    return np.fmax(a, b)


def _ends(views: Sequence[EffectPanel], rows: Rows) -> Floats:
    values = [view.x(rows.block) for view in views]
    return np.array([[np.fmax.reduce(v, initial=-np.inf) for v in (-x, x)] for x in values])


def _clouds(
    views: Sequence[EffectPanel],
    lines: Sequence[list[Trace] | None],
    window: tuple[Limits, Limits],
    rows: Rows,
) -> list[Cloud]:
    block, index, found = rows.block, rows.block.index, []
    for view, traces in zip(views, lines, strict=True):
        x, group = view.x(block), view.group(block)
        y = block.y if traces is None else rows.residuals + heights(traces, x, group)
        if view.levels:
            x = jittered(x, index, group, len(view.settings))
        found.append(cloud_of(x, y, index, group, block.weights, window))
    return found


def heights(traces: Sequence[Trace], x: Floats, group: Ints) -> Floats:
    """Each row's own line, at its x."""
    found = np.full(len(x), np.nan)
    for code, line in enumerate(traces):
        own = slice(None) if len(traces) == 1 else group == code
        if len(line.x):
            ends = slice(None) if not line.is_straight else [0, -1]  # spares a search for each row
            found[own] = np.interp(x[own], line.x[ends], line.fit[ends])
    return found
