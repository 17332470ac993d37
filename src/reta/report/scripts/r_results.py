"""The R that gives the tables and figures of a fitted model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Column, Factor
from reta.formula.syntax import columns_of
from reta.inference.robust.serial import usual_lags
from reta.inference.unlogging import logged_response
from reta.report.lines import enclosed
from reta.report.scripts import r_syntax as r
from reta.report.subject import Subject
from reta.report.tabular import new_columns
from reta.tables.table_options import TableOptions


@dataclass(frozen=True)
class RResults:
    """A writer of the lines that follow one model's fit."""

    subject: Subject
    spelled: r.Translator

    @property
    def model(self) -> str:
        return self.subject.variable

    @property
    def is_nls(self) -> bool:
        return self.subject.curve is not None and self.subject.curve.method == "nls"

    @property
    def covariance(self) -> str:
        """The name of the robust covariance, if the script has one."""
        return f"vcov_{self.model}" if self.subject.written_errors else ""

    @property
    def df(self) -> int:
        return self.subject.sandwich.df if self.subject.sandwich else self.subject.fit.df_residual

    @property
    def level(self) -> list[str]:
        return [f"level = {value}" for value in self.subject.options.levelled.values()]

    def sandwich(self, model: str) -> str:
        options, clusters = self.subject.written_errors, self.subject.clusters
        kind = re.search("[0-3]", str(options.get("vcov")))
        arguments = [f'type = "HC{kind[0] if kind else 1}"']
        if clusters:
            function = "vcovCL"
            arguments.append(f"cluster = ~ {' + '.join(map(r.name, clusters))}")
        elif kind:
            function = "vcovHC"
        else:
            lags = options.get("lags", usual_lags(self.subject.fit.nobs))
            function, arguments = "NeweyWest", [f"lag = {lags}", "prewhite = FALSE"]
        return f"sandwich::{function}({', '.join([model, *arguments])})"

    def coefficients(self) -> Iterator[str]:
        model = self.model
        yield f"summary({model})"
        if self.subject.kind.is_logged:
            yield f"exp(coef({model})[1])  # b0"
        if self.covariance:
            given = [model, f"vcov. = {self.covariance}", f"df = {self.df}"]
            yield f"{self.covariance} <- {self.sandwich(model)}"
            yield enclosed("lmtest::coeftest(", given)
            yield enclosed("lmtest::coefci(", [*given, *self.level])
            if count := len(self.subject.fit.formula.terms):
                errors = f"V = {self.covariance}, df = {self.df}"
                yield f"try(joint_test({model}, 1:{count}, c(), {errors}))  # the whole model"
        elif self.subject.plots is None and not self.is_nls:
            yield enclosed("confint(", [model, *self.level])

    def anova(self) -> Iterator[str]:
        subject, asked = self.subject, self.subject.anova[0].keywords
        if subject.plots is not None or self.is_nls:
            return
        if not asked:
            yield f"anova({self.model})"
        elif "joint" in asked or subject.clusters:
            for group in subject.term_tests:
                terms = (r.vector([p + 1 for p in own]) for own in (group.places, group.above))
                errors = [f"V = {self.covariance}", f"df = {self.df}"] if self.covariance else []
                yield enclosed("joint_test(", [self.model, *terms, *errors])
        else:
            errors = [f"vcov. = {self.covariance}"] if self.covariance else []
            yield enclosed("car::Anova(", [self.model, "type = 2", *errors])

    def prediction(self) -> Iterator[str]:
        subject, model = self.subject, self.model
        if subject.options.at is None:
            return
        columns = new_columns(subject.estimate, subject.options.at)
        values = [f"{r.name(name)} = {self._values(each)}" for name, each in columns.items()]
        yield enclosed("new <- data.frame(", [*(values or ["row = 1"]), "check.names = FALSE"])
        if self.is_nls:
            yield f"predict({model}, new)"
        elif self.covariance:
            yield f"X <- model.matrix(delete.response(terms({model})), new, xlev = {model}$xlevels)"
            yield f"se <- sqrt(diag(X %*% {self.covariance} %*% t(X)))"
            tail = f"qt({(1 + subject.options.level) / 2:.12g}, {self.df})"
            yield self._unlogged(f"predict({model}, new) + outer(se * {tail}, c(0, -1, 1))")
        else:
            for kind in ("confidence", "prediction"):
                given = [model, "new", f'interval = "{kind}"', *self.level]
                yield self._unlogged(f"predict({', '.join(given)})")

    def _values(self, column: Column) -> str:
        if not isinstance(column, Factor):
            return r.vector([None if np.isnan(each) else each for each in column.tolist()], 4)
        texts = [column.levels[code] if code >= 0 else None for code in column.codes.tolist()]
        values = r.vector(texts, 4)
        return f"as.logical({values})" if column.role == "logical" else values

    def _unlogged(self, code: str) -> str:
        logged = logged_response(self.subject.estimate, self.subject.curve)
        if logged is None:
            return code
        power = code if logged.log_base == 1 else f"{logged.log_base!r} * ({code})"
        return f"exp({power})" + (f" - {logged.shift!r}" if logged.shift else "")

    def table(self, options: TableOptions) -> Iterator[str]:
        """What the table of estimates adds to the coefficients and their intervals."""
        model, fit = self.model, self.subject.fit
        if options.crude:
            rows = f"subset = rownames({self._data}) %in% rownames(model.frame({model}))"
            for term in fit.formula.terms:
                if len(term) == 1:
                    alone = f". ~ {self.spelled(term[0])}"
                    yield enclosed("crude <- update(", [model, alone, rows])
                    yield self._estimates("crude")
        if options.standardized:
            yield f"frame <- cbind(model.response(model.frame({model})), model.matrix({model}))"
            weights = "" if fit.design.request.weights is None else f", weights({model})"
            yield f"spread <- sqrt(diag(cov.wt(frame{weights})$cov))"
            yield f"(coef({model}) * spread[-1] / spread[1])[-1]"
        if options.folded:
            errors = f", V = {self.covariance}, df = {self.df}" if self.covariance else ""
            for place, term in enumerate(fit.formula.terms, 1):
                if {*options.folded} & {*map(str, term), *columns_of(*term)}:
                    yield f"joint_test({model}, {place}, c(){errors})"

    @property
    def _data(self) -> str:
        return f"eval({self.model}$call$data)"

    def _estimates(self, model: str) -> str:
        if not self.covariance:
            return f"cbind(coef(summary({model})), confint({', '.join([model, *self.level])}))"
        df = [f"df = {self.df}"] if self.subject.clusters else []
        return enclosed(
            "lmtest::coefci(", [model, f"vcov. = {self.sandwich(model)}", *df, *self.level]
        )

    def plots(self) -> Iterator[str]:
        subject, model = self.subject, self.subject.checked
        if self.is_nls:
            return
        if subject.is_line and len(subject.fit.formula.variables) == 1:
            yield from [f"plot(model.frame({model})[2:1])", f"abline({model})"]
        if subject.has_residuals and subject.fit.solution.rank:
            yield from [f"hist(residuals({model}))", "par(mfrow = c(2, 2))", f"plot({model})"]
