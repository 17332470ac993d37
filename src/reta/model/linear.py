"""`lm`, and the Model that it returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NoReturn, Self, cast

from reta import notes
from reta.data.memory import MemorySource
from reta.data.source import Source
from reta.design.request import Request, changed_request, outside_dot, request_of, source_for
from reta.document import Document
from reta.fit import Fit, fit
from reta.formula.spaced import with_backticks
from reta.formula.syntax import Expr
from reta.formula.terms import formula_of
from reta.inference.strata.error_term import has_error_term, split_formula
from reta.kinds.absorbed import AbsorbedKind, kind_of
from reta.kinds.linear import LinearKind
from reta.messages import FormulaError, ModelError, _, warn
from reta.messages.progress import Progress
from reta.model.classroom import ModelSteps
from reta.model.diagnostics import ModelDiagnostics
from reta.model.doses import ModelDoses
from reta.model.explaining import ModelExplanation
from reta.model.figures import ModelFigures
from reta.model.means import ModelMeans
from reta.model.predictions import ModelPredictions
from reta.model.reporting import ModelReport
from reta.model.tests import ModelTests
from reta.model.validation import ModelValidation
from reta.tables.result import Result

if TYPE_CHECKING:
    from pathlib import Path

    import polars as pl
    from matplotlib.figure import Figure

    from reta.data.columns import Floats
    from reta.document.output import PathLike
    from reta.estimate import Estimate
    from reta.kinds.strata import StrataKind
    from reta.tables.predictions import PredictionTable

_MOST_PICKLED_VALUES = 200_000


def lm(
    formula: Any,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    contrasts: Mapping[str, str] | str | None = None,
    **reading: Any,
) -> Model:
    """Fit a linear model by least squares, as R's `lm` does.

    `data` is a path, a polars DataFrame or LazyFrame, a pandas or Dask DataFrame, an Arrow table or
    a dict of columns. `weights` and `subset` are a column, an expression such as `"1 / x"` or
    `"sexo == 'M'"`, or an array. `contrasts` maps a factor to "treatment", "sum", "helmert" or
    "poly". With a path, the options of `reta.read` apply too. A term such as `Error(block:a)`
    gives a balanced split-plot or repeated-measures design its strata, as in R's `aov`.
    Factors after a bar, as in `y ~ x | firm + year`, are fitted but not listed, at any size.
    Two lists may stand for the formula and the data: `lm(x, y)`. `data` may be a table pasted as
    text. A name with spaces is typed as it is.
    """
    options = weights, subset, contrasts
    if not has_error_term(formula):
        return _fitted(*request_of(formula, data, *options, reading), None)._announced(data)
    source = source_for(formula, data, weights, subset, reading)
    split = split_formula(with_backticks(formula, source.names))
    request, source = request_of(split.reading, source, *options)
    request = replace(request, formula=formula_of(split.fixed, source.names, outside_dot(source)))
    return _fitted(request, source, split.plots)._announced(data)


def _fitted(request: Request, source: Source, plots: Expr | None) -> Model:
    if plots is None:
        return model_of(kind_of(fit(request, source)))
    if request.formula.absorbed:
        raise FormulaError(_("A formula may have Error() or absorbed factors, but not both."))
    from reta.kinds.strata import StrataKind

    return StrataModel(StrataKind.of(request, source, plots))


class Model(
    ModelPredictions,
    ModelTests,
    ModelMeans,
    ModelDoses,
    ModelValidation,
    ModelDiagnostics,
    ModelFigures,
    ModelExplanation,
    ModelSteps,
    ModelReport,
):
    """A fitted model: an estimate, with the rows of its data when they are at hand.

    `selection` holds the steps that led to it, if `step` did.
    """

    def __init__(self, kind: LinearKind, selection: Result | None = None) -> None:
        self._kind, self.selection = kind, selection

    def _announced(self, data: object) -> Self:
        """Warn of the notes, but for those on the file if `data` was read before, and so did."""
        said = notes.file_notes(self._typed) if notes.was_read(data) else ()
        for note in self.notes:
            if note not in said:
                warn(note)
        return self

    def __str__(self) -> str:
        return str(self._kind)

    def document(self) -> Document:
        return self.summary().document()

    @property
    def data(self) -> Source:
        """The data as it was read, to give to another call without reading it again."""
        return self._typed.with_rows().source

    def update(self, formula: str = ". ~ .", data: Any = None, **changes: Any) -> Self:
        """Fit again with a changed formula, as in `". ~ . + z"`, or other arguments of `lm`."""
        old, plots = self._typed, self._plots
        if self._kind.curve is None and (plots is not None or has_error_term(formula)):
            split = split_formula(with_backticks(formula, old.column_names))
            formula, plots = split.fixed, plots if split.keeps_old else split.plots
        rows = old.with_rows().source if data is None else None
        request, source = changed_request(old.design.request, rows, formula, data, changes)
        return cast("Self", self._refitted(request, source, plots)._announced(data))

    @property
    def _plots(self) -> Expr | None:
        """What the formula's Error() holds."""
        return None

    def _refitted(self, request: Request, source: Source, plots: Expr | None) -> Model:
        return _fitted(request, source, plots)

    def step(
        self,
        direction: str = "both",
        criterion: str = "aic",
        *,
        scope: str | None = None,
        keep: str | None = None,
    ) -> Model:
        """Add and drop terms while the "aic" or "bic" falls, on one fixed set of rows.

        `direction` is "both", "backward" or "forward". `scope` is the largest model, as in
        `"~ a + b * c"`, and `keep` the terms that must stay.
        """
        from reta.tables.stepwise import step

        start = self._kind.plain("step").with_rows()
        with Progress():
            chosen, steps = step(start, direction, criterion, scope, keep, self.selection)
        return Model(LinearKind(chosen), steps)

    def save(self, path: PathLike) -> Path:
        """Write the estimate, without any row of the data, for `reta.load` to open."""
        from reta.saved.archive import write_model

        with Progress():
            return write_model(self._kind.without_rows(), path)

    def __getstate__(self) -> dict[str, Any]:
        """A large table in memory stays behind. A stream is only the names of its files."""
        estimate, kind = self._typed, self._kind
        source = estimate.source if isinstance(estimate, Fit) else None
        values = source.nrows * len(source.names) if isinstance(source, MemorySource) else 0
        if values > _MOST_PICKLED_VALUES:
            kind = kind.without_rows()
        return {"_kind": kind, "selection": self.selection}

    def __copy__(self) -> Self:
        return type(self)(self._kind, self.selection)

    def __deepcopy__(self, _memo: object) -> Self:
        return self.__copy__()


class StrataModel(Model):
    """A Model with Error(). Of the methods that assume one residual, it answers only these."""

    _kind: StrataKind

    @property
    def _typed(self) -> Estimate:
        return self._kind.pooled

    @property
    def _plots(self) -> Expr:
        return self._kind.plots

    @property
    def formula(self) -> str:
        return self._kind.label

    def _pooled(self, interval: str | None = None, back: object = None) -> Model:
        """The fixed terms alone, whose values are right and whose errors are not."""
        if back not in (None, "median"):
            self._kind.plain(f"back={back!r}")
        if interval not in (None, "none"):
            message = _(
                "A model with Error() predicts without intervals. For those of the treatments'"
                " means, use means."
            )
            raise ModelError(message)
        return Model(LinearKind(self._kind.pooled))

    def fitted(self) -> Floats:
        """The value of the fixed terms, for each row used."""
        return self._pooled().fitted()

    def residuals(self) -> Floats:
        """The response less the fitted value: the errors of all the strata together."""
        return self._pooled().residuals()

    def augment(self) -> pl.DataFrame:
        return self._pooled().augment()

    def predict(
        self, /, new: Any = None, interval: str | None = None, *more: Any, **options: Any
    ) -> pl.DataFrame:
        """The value of the fixed terms, with no interval."""
        return self._pooled(interval, options.get("back")).predict(new, None, *more, **options)

    def prediction_table(
        self, at: Any, interval: str | None = None, *more: Any, **options: Any
    ) -> PredictionTable:
        pooled = self._pooled(interval, options.get("back"))
        return pooled.prediction_table(at, None, *more, **options)

    def write_predictions(
        self, path: Any, /, new: Any = None, interval: str | None = None, *more: Any, **options: Any
    ) -> None:
        self._pooled(interval, options.get("back")).write_predictions(
            path, new, None, *more, **options
        )

    def plot(self, *panels: Any, **options: Any) -> Figure:
        """R's residual panels, of the residuals of the smallest plots."""
        return Model(LinearKind(self._kind.subplot_fit())).plot(*panels, **options)


class AbsorbedModel(Model):
    """A Model with absorbed factors. Its coefficients and its F test are the listed terms'."""

    _kind: AbsorbedKind

    @property
    def r_squared_within(self) -> float:
        """The share that the listed terms explain of what the absorbed factors leave."""
        return self._kind.goodness.r_squared_within

    def boxcox(self, *_arguments: Any, **_options: Any) -> NoReturn:
        self._kind.refuse("boxcox")

    def lack_of_fit(self) -> NoReturn:
        self._kind.refuse("lack_of_fit")


def model_of(kind: LinearKind) -> Model:
    """The Model of a linear fit, with or without Error() or absorbed factors."""
    if type(kind) is LinearKind:
        return Model(kind)
    from reta.kinds.strata import StrataKind

    if isinstance(kind, AbsorbedKind):
        return AbsorbedModel(kind)
    return StrataModel(kind) if isinstance(kind, StrataKind) else Model(kind)
