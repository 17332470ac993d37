"""Cross-validation, leave-one-out, and a test on new rows."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from reta.data.source import Source
from reta.estimate import Estimate
from reta.fit import Fit, fit
from reta.formula.syntax import Expr
from reta.inference.curves.curve import CurveFit
from reta.inference.curves.fitting import fit_curve
from reta.inference.plot_data.cloud import Cloud, cloud_of
from reta.inference.prediction import stacked
from reta.inference.unlogging import LoggedResponse, PredictionScale
from reta.inference.validation import held_out
from reta.inference.validation.folds import Folds, on_folds, rows_used
from reta.inference.validation.held_out import HeldOut, Task, Visit
from reta.inference.validation.procedure import Procedure
from reta.inference.validation.scores import Baseline, Scorer, fold_sums, on_scale
from reta.messages import DataError, ModelError, _
from reta.threads import merge_pairwise, single_threaded_blas

MOST_FOLDS = 100
MOST_REFITS = 1000


@dataclass(frozen=True)
class Holdout:
    """How the rows were kept from the fit that predicts them."""

    folds: int | None = None  # None for leave-one-out and for new rows
    seed: int = 0
    is_new: bool = False
    is_weighted: bool = False
    chosen: Sequence[tuple[str, int]] = ()  # the formulas that `step` chose, and how often


class HeldOutErrors:
    """The errors of a validation, summed at once, and row by row on request."""

    def __init__(
        self, visits: Sequence[Visit], scorer: Scorer, response: Expr, holdout: Holdout
    ) -> None:
        self._visits, self._logged = visits, scorer.logged
        self.response, self.holdout = response, holdout
        sums = merge_pairwise(self._map(scorer), np.add)
        self.count, self.unpredicted = int(sums[0]), int(sums[1])
        if not self.count and holdout.is_new and not self.unpredicted:
            raise DataError(_("No new row has both the response and every predictor."))
        if not self.count:
            message = _(
                "No held-out row can be predicted, because each depends on a coefficient that the"
                " other rows cannot determine. Use fewer terms, or more folds."
            )
            raise ModelError(message)
        self.model, self.mean = scorer.scores(sums)

    def _map(self, task: Task) -> Iterator[Any]:
        return chain.from_iterable(visit(task) for visit in self._visits)

    def rows(self) -> pl.DataFrame:
        frame = stacked(self._map(partial(_frame, self._logged, self.holdout.folds is not None)))
        return frame[np.argsort(frame["row"].to_numpy(), kind="stable")]

    def cloud(self) -> Cloud:
        """Observed against predicted."""
        clouds: Iterator[Cloud] = self._map(partial(_cloud, self._logged))
        return merge_pairwise(clouds, Cloud.merge)


def _frame(logged: LoggedResponse | None, has_folds: bool, held: HeldOut) -> pl.DataFrame:
    y, errors = on_scale(logged, held)
    fold = {"fold": held.fold + 1} if has_folds and held.fold is not None else {}
    columns = {"row": held.index + 1, **fold, "y": y, "fit": y - errors, "error": errors}
    return pl.DataFrame(columns, nan_to_null=True)


def _cloud(logged: LoggedResponse | None, held: HeldOut) -> Cloud:
    y, errors = on_scale(logged, held)
    return cloud_of(y - errors, y, held.index)


def cross_validated(
    model: Fit,
    curve: CurveFit | None,
    procedure: Procedure | None,
    scale: PredictionScale,
    folds: object,
    seed: object,
) -> HeldOutErrors:
    """`procedure` is the selection that led to the model, if one did."""
    count, seed = _fold_count(folds, model.nobs), _checked_seed(seed)
    if not model.df_residual:
        message = _("The model has a coefficient for every observation, so none can be held out.")
        raise ModelError(message)
    dealt = None if count is None else Folds.seeded(model, count, seed)
    refit, chosen = partial(_refit, model, curve, procedure), Counter[str]()
    is_weighted = model.design.request.weights is not None

    def scored(visits: Sequence[Visit], baseline: Baseline) -> HeldOutErrors:
        holdout = Holdout(
            count, seed, False, is_weighted, chosen.most_common() if procedure else ()
        )
        return HeldOutErrors(visits, _scorer(model, scale, baseline), scale.name, holdout)

    with single_threaded_blas():
        if procedure or (curve and curve.method == "nls"):
            each, visits = dealt or _one_by_one(model), []
            for fold in range(each.count):
                trained, visit = held_out.by_refitting(model.source, each, fold, refit)
                chosen[trained.formula.spelled(sorted(trained.formula.labels))] += 1
                visits.append(visit)
            if dealt is None:
                return scored(visits, Baseline.of_rows(model, scale.logged, leaves_one=True))
            return scored(visits, Baseline.of_folds(fold_sums(model, scale.logged, dealt)))
        if dealt is not None:
            visits, sums = held_out.by_cross_products(model, dealt, refit, scale.logged)
            return scored(visits, Baseline.of_folds(sums))
        baseline = Baseline.of_rows(model, scale.logged, leaves_one=True)
        if model.df_residual > model.solution.parameters:  # so high leverage is rare
            found = scored([held_out.by_low_leverage(model)], baseline)
            if not found.unpredicted:
                return found
        return scored(held_out.by_leverage(model, refit), baseline)


def tested_on(
    model: Estimate, typed: Estimate, scale: PredictionScale, new: Source
) -> HeldOutErrors:
    """`typed` is the fit of the response as the user wrote it, which a curve's logarithms hide."""
    visit, is_weighted = held_out.on_new_rows(model, new)
    formula, solution = typed.formula, typed.solution
    if isinstance(model, Fit):
        baseline = Baseline.of_rows(model, scale.logged, leaves_one=False)
    elif formula.intercept and not formula.offsets and scale.name == formula.response:
        along = solution.triangle[0]  # the fitted values have the mean of the response
        baseline = Baseline(np.array([along @ np.nan_to_num(solution.coef) / along[0]]))
    else:
        baseline = Baseline(np.array([math.nan]))
    holdout = Holdout(is_new=True, is_weighted=is_weighted)
    return HeldOutErrors([visit], _scorer(model, scale, baseline), scale.name, holdout)


def _scorer(model: Estimate, scale: PredictionScale, baseline: Baseline) -> Scorer:
    centre = float(np.nan_to_num(baseline.means[0]))
    exponent = int(model.solution.basis.column_exponents[-1])
    if scale.logged is not None and not 1e-100 < abs(centre) < 1e100:
        exponent = math.frexp(centre)[1]
    return Scorer(scale.logged, baseline, math.ldexp(0.5, exponent) if exponent else 1.0, centre)


def _refit(model: Fit, curve: CurveFit | None, procedure: Procedure | None, source: Source) -> Fit:
    request, learned = model.design.request, model.design.learned
    if curve and curve.method == "nls":
        line = fit(on_folds(curve.line.design.request), source, learned)
        return fit_curve(line, curve.form, curve.degree, "nls").linear.with_rows()
    if procedure is None:
        return fit(on_folds(request), source, learned)
    found = fit(on_folds(replace(procedure.start, required=request.required)), source, learned)
    for search in procedure.searches:
        found = search.run(found)[0]
    return found


def _one_by_one(model: Fit) -> Folds:
    if model.nobs > MOST_REFITS:
        message = _(
            "This model must be fitted again for each observation left out, which is done for up"
            " to {limit}. Use folds, as in validate(10)."
        )
        raise ModelError(message.format(limit=MOST_REFITS))
    return Folds.of_rows(rows_used(model))


def _fold_count(folds: object, nobs: int) -> int | None:
    """None for leave-one-out, which is also what ten folds of ten rows or fewer come to."""
    if folds is None:
        return 10 if nobs > 10 else None
    if str(folds).lower() == "loo" or (isinstance(folds, Integral) and int(folds) == nobs > 1):
        return None
    most = max(min(nobs, MOST_FOLDS), 2)
    if not isinstance(folds, Integral) or not 2 <= int(folds) <= most:
        message = _(
            'folds must be "loo" or a whole number from 2 to {most}, not {value}. New rows go in'
            " new=."
        )
        is_plain = isinstance(folds, str | float | Integral)
        raise ModelError(
            message.format(most=most, value=folds if is_plain else type(folds).__name__)
        )
    return int(folds)


def _checked_seed(seed: object) -> int:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise ModelError(
            _("seed must be a whole number, 0 or more, not {value!r}.").format(value=seed)
        )
    return int(seed)
