"""Stepwise selection, and the record of its steps."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import polars as pl

from reta.document import Code, Document, Paragraph, fill
from reta.fit import Fit
from reta.inference.selection import Move, Stage
from reta.inference.validation.procedure import Procedure, SearchOptions
from reta.messages import ModelError, _, warn
from reta.notes import fit_notes
from reta.tables import rtext
from reta.tables.f_tables import frame, printed, shown
from reta.tables.marginal import DELETION
from reta.tables.result import Result


class SelectionPath(Result):
    """The steps of a selection, printed as R's trace.

    `table` is R's `$anova`, with the criterion as `aic` or `bic`. `procedure` can repeat them.
    """

    def __init__(self, path: Sequence[Stage], procedure: Procedure) -> None:
        self._path, self.procedure = path, procedure
        self._criterion = procedure.searches[-1].criterion

    @cached_property
    def table(self) -> pl.DataFrame:
        path = self._path
        steps = list(pairwise(path))
        return frame(
            step=["" if stage.arrival is None else _name(stage.arrival) for stage in path],
            df=[None, *(b.df_residual - a.df_residual for a, b in steps)],
            sum_sq=[None, *(_sum_sq(a, b) for a, b in steps)],
            df_residual=[stage.df_residual for stage in path],
            rss=[stage.rss for stage in path],
            **{self._criterion: [stage.criterion for stage in path]},
            formula=[stage.formula for stage in path],
        )

    def __str__(self) -> str:
        name = self._criterion.upper()
        parts: list[str] = []
        for stage in self._path:
            score = rtext.format_number(round(stage.criterion, 2))
            formula = rtext.wrapped(stage.formula)
            parts.append(f"{'Step' if parts else 'Start'}:  {name}={score}\n{formula}")
            if len(moves := stage.moves) > 1:
                table = frame(
                    df=[move.df or None for move in moves],
                    sum_sq=[move.sum_sq for move in moves],
                    rss=[move.rss for move in moves],
                    aic=[move.criterion for move in moves],
                )
                parts.append(printed(table, [*map(_name, moves)], DELETION | {"aic": name}))
            elif moves[0].sign:  # an aliased term goes without a table
                parts[-1] += "\n"
        return "\n\n".join(parts)

    def document(self) -> Document:
        first, last = (Code(self._path[end].formula) for end in (0, -1))
        table = self.table.drop("formula").with_columns(pl.col("step").replace("", _("(start)")))
        caption = _("Stepwise selection by {criterion}").format(criterion=self._criterion.upper())
        note = _(
            "The p-values and intervals of a model chosen from the data look better than they are."
        )
        ends = fill(_("The search began at {first} and ended at {last}."), first=first, last=last)
        return Document([Paragraph(ends), shown(table, caption, note, step=_("Step"))])


def _name(move: Move) -> str:
    return f"{move.sign} {move.label}" if move.sign else "<none>"


def _sum_sq(before: Stage, after: Stage) -> float:
    """The move's own has more digits, but holds only if no other term was coded anew."""
    move = after.arrival
    if move and math.isclose(move.rss, after.rss, rel_tol=1e-12):
        return move.sum_sq
    return abs(after.rss - before.rss)


def step(
    fit: Fit,
    direction: str,
    criterion: str,
    scope: str | None,
    keep: str | None,
    earlier: object = None,
) -> tuple[Fit, SelectionPath]:
    """`earlier` is the selection that led to `fit`, if one did."""
    if (way := str(direction).lower()) not in ("both", "backward", "forward"):
        message = _('direction is "both", "backward" or "forward", not {direction!r}.')
        raise ModelError(message.format(direction=direction))
    if (name := str(criterion).lower()) not in ("aic", "bic"):
        message = _('criterion is "aic" or "bic", not {criterion!r}.')
        raise ModelError(message.format(criterion=criterion))
    if not all(text is None or isinstance(text, str) for text in (scope, keep)):
        raise ModelError(_('scope and keep are formulas in quotes, as in "~ a + b".'))
    if way == "forward" and scope is None and not fit.formula.terms:
        raise ModelError(_('There is no term to add. Name the candidates, as in scope="~ a + b".'))
    search = SearchOptions(way, name, scope, keep)
    chosen, path = search.run(fit)
    if chosen.nobs < fit.nobs:
        message = _(
            "Some candidates have missing values, so every model, the chosen one included, uses the"
            " {count} complete rows out of {total}."
        )
        warn(message.format(count=chosen.nobs, total=fit.nobs))
    for note in fit_notes(chosen) if chosen is not fit else ():
        warn(note)
    before = (
        earlier.procedure if isinstance(earlier, SelectionPath) else Procedure(fit.design.request)
    )
    return chosen, SelectionPath(path, Procedure(before.start, (*before.searches, search)))
