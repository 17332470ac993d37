"""The R that gives a report's means, slopes, doses, calibration and validation."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from reta.formula.syntax import Call, Expr, Name, columns_of
from reta.inference.grid import Predictor, ReferenceGrid
from reta.inference.means.choices import find_predictors, plain_name
from reta.inference.means.family import procedure_of
from reta.inference.unlogging import logged_response
from reta.messages import _
from reta.report.analyses import OF_TREATMENTS, Analysis
from reta.report.lines import enclosed
from reta.report.scripts import r_syntax as r
from reta.report.scripts.r_results import RResults
from reta.report.subject import Subject

_MOST_FOLDS_LISTED = 2000
# What R has no one call for. A script defines those that it uses.
_FUNCTIONS = {
    "joint_test": """\
joint_test <- function(model, terms, above, V = vcov(model), df = df.residual(model)) {
    wald <- function(places) {
        own <- model$assign %in% places & !is.na(coef(model))
        b <- coef(model)[own]
        if (any(own)) c(b %*% solve(V[names(b), names(b)], b), sum(own)) else c(0, 0)
    }
    gain <- wald(c(terms, above)) - wald(above)
    f <- gain[1] / gain[2]
    term <- paste(labels(terms(model))[terms], collapse = " + ")
    data.frame(term, df = gain[2], F = f, p = pf(f, gain[2], df, lower.tail = FALSE))
}""",
    "polynomial": """\
polynomial <- function(means, doses, degree, parts = degree, level = 0.95) {
    whiten <- solve(t(chol(vcov(means))))
    basis <- qr(whiten %*% cbind(1, poly(doses, min(length(doses) - 1, 5))))
    contrasts <- t(qr.Q(basis, complete = TRUE)) %*% whiten
    tests <- sapply(split(seq_along(doses)[-1], pmin(seq_along(doses[-1]), parts + 1)),
        function(rows) {
            own <- as.data.frame(t(contrasts[rows, , drop = FALSE]))
            unlist(emmeans::test(emmeans::contrast(means, own), joint = TRUE)[1:4])
        })
    weights <- qr.solve(whiten %*% outer(doses, 0:degree, "^"), whiten, tol = 1e-14)
    curve <- emmeans::contrast(means, as.data.frame(t(weights)))
    b <- predict(curve)
    shares <- drop(contrasts %*% predict(means))[-1]^2
    found <- list(
        means = means, whole = emmeans::test(emmeans::contrast(means, "consec"), joint = TRUE),
        parts = t(tests), b = b, r2 = sum(head(shares, degree)) / sum(shares),
        fitted = drop(outer(doses, 0:degree, "^") %*% b)
    )
    if (degree == 2) {
        x <- -b[2] / (2 * b[3])
        t <- qt((1 + level) / 2, summary(emmeans::contrast(curve, list(c(0, 1, 2 * x))))$df)
        M <- b %o% b - t^2 * vcov(curve)
        limits <- sort(Re(polyroot(c(M[2, 2], 4 * M[2, 3], 4 * M[3, 3]))))
        if (M[3, 3] <= 0) limits <- c(-Inf, Inf)
        found$optimum <- c(x = x, limits = limits, fit = sum(b * x^(0:2)))
    }
    found
}""",
    "calibrate": """\
calibrate <- function(model, name, y, ends, columns, weights = 1, level = 0.95) {
    sapply(columns, function(column) uniroot(function(x) predict(
        model, setNames(data.frame(x), name), interval = "prediction",
        weights = weights, level = level
    )[, column] - y, ends, extendInt = "yes", tol = 1e-12)$root)
}""",
}


def functions(script: str) -> list[str]:
    """What must come before `script`."""
    digits = ["emmeans::emm_options(opt.digits = FALSE)"] if "emmeans::" in script else []
    return [*(code for name, code in _FUNCTIONS.items() if f"{name}(" in script), *digits]


def lines(results: RResults, analysis: Analysis) -> Iterator[str]:
    if not _is_repeated(results.subject, analysis):
        return iter(())
    if analysis.section in ("means", "slopes"):
        return _means(results, analysis)
    if analysis.section in ("trend", "optimum"):
        return _doses(results, analysis)
    return (_calibration if analysis.section == "calibration" else _validation)(results, analysis)


def remark(subject: Subject, analysis: Analysis) -> str:
    """What the R leaves out of an analysis, if anything."""
    asked = analysis.call.keywords
    if analysis.section in OF_TREATMENTS and not _is_repeated(subject, analysis):
        return _("The R code gives no means, because emmeans needs each factor to be a column.")
    if procedure_of(asked.get("test", "tukey")) == "scott-knott":
        return _("The R code gives the means, but not the groups of the Scott-Knott test.")
    if analysis.section == "validation" and not _is_repeated(subject, analysis):
        return _("The R code does not repeat this validation.")
    if analysis.section == "calibration" and not _is_repeated(subject, analysis):
        return _("The R code does not repeat this calibration.")
    if analysis.section == "calibration" and not _has_limits(subject, analysis):
        return _("The R code gives the value of each reading, but not its limits.")
    return ""


def _is_repeated(subject: Subject, analysis: Analysis) -> bool:
    if subject.curve is not None and subject.curve.method == "nls":
        return False
    if analysis.section in OF_TREATMENTS:
        return all(_is_column(subject, each) for each in subject.estimate.design.factors)
    if analysis.section == "calibration":
        return True
    is_listed = subject.fit.nobs <= _MOST_FOLDS_LISTED or analysis.call.arguments == ("loo",)
    is_plain = "new" not in analysis.call.keywords and not subject.fit.formula.offsets
    return is_listed and is_plain and not analysis.result.notes


def _is_column(subject: Subject, factor: Expr) -> bool:
    match factor:
        case Call("factor" | "as.factor" | "ordered", (Name(name),)):
            return name not in subject.estimate.times
    return isinstance(factor, Name)


def _has_limits(subject: Subject, analysis: Analysis) -> bool:
    is_inverted = analysis.call.keywords.get("interval", "inversion") == "inversion"
    is_bounded = np.isfinite(analysis.result.table.select("lwr", "upr").to_numpy()).all()
    return bool(is_inverted and is_bounded and subject.fit.design.request.weights is None)


def _predictors(results: RResults, names: Any) -> list[Predictor]:
    return list(find_predictors(ReferenceGrid(results.subject.estimate), names or None))


def _columns(predictors: list[Predictor]) -> list[str]:
    """emmeans knows a predictor by its column."""
    return list(columns_of(*(each.expr for each in predictors)))


def _errors(results: RResults) -> list[str]:
    return [f"vcov. = {results.covariance}", f"df = {results.df}"] if results.covariance else []


def _at(values: Mapping[str, Any]) -> list[str]:
    given = (
        f"{r.name(name)} = {r.vector(np.ravel(each).tolist(), 8)}" for name, each in values.items()
    )
    return [enclosed("at = list(", given, ")", 4)] if values else []


def _means(results: RResults, analysis: Analysis) -> Iterator[str]:
    asked, table = analysis.call.keywords, analysis.result.table
    by, level = _columns(_predictors(results, analysis.by)), asked.get("level", 0.95)
    known = {plain_name(each) for each in ReferenceGrid(results.subject.estimate).predictors}
    listed = table.columns[: table.columns.index("se") - 1]
    shown = _columns(_predictors(results, [name for name in listed if name in known]))
    if analysis.section == "means":
        function, of = "emmeans", [name for name in shown if name not in by]
        more = [f"by = {r.vector(by)}"] if by else []
        more.append('type = "response"')
    else:
        numbers = [e for e in ReferenceGrid(results.subject.estimate).predictors if not e.levels]
        along = _columns(_predictors(results, analysis.of) or numbers)[0]
        function, of, more = "emtrends", shown, [f"var = {r.text(r.name(along))}"]
        more.append("delta.var = 1e-6")
    specs = r.vector(of) if of else "~ 1"
    given = [results.model, specs, *more, *_at(asked.get("at") or {}), *_errors(results)]
    yield enclosed(f"means <- emmeans::{function}(", given)
    yield f"summary(means, level = {level}, infer = TRUE)"
    for within in [by, of] if len(by) == len(of) == 1 else [by] if by else []:
        steps = f'emmeans::contrast(means, "consec", by = {r.vector(within)})'
        yield enclosed("emmeans::test(", [steps, "joint = TRUE"])
    test = procedure_of(asked.get("test", "tukey"))
    if test == "scott-knott" or len(table) < 2:
        return
    if test == "dunnett" or asked.get("control") is not None:
        control = analysis.result.pairs["second"][0]
        names = table.select(listed).to_series(0).cast(str).unique(maintain_order=True).to_list()
        place = names.index(control) + 1 if control in names else 1
        adjust = r.text("mvt" if test == "dunnett" else test)
        yield f'emmeans::contrast(means, "trt.vs.ctrl", ref = {place}, adjust = {adjust})'
        return
    yield f"pairs(means, adjust = {r.text(test)})"
    letters = [f"adjust = {r.text(test)}", f"alpha = {1 - level:.12g}", "Letters = letters"]
    yield enclosed("groups <- multcomp::cld(", ["means", *letters, "decreasing = TRUE"])
    yield f"as.data.frame(groups)[{r.vector([*shown, '.group'])}]"


def _doses(results: RResults, analysis: Analysis) -> Iterator[str]:
    """A quadratic in a number is the one through its values at any three doses."""
    result, asked = analysis.result, analysis.call.keywords
    (dose,), by = _predictors(results, analysis.of), _predictors(results, analysis.by)
    (name,), estimate = _columns([dose]), results.subject.estimate
    degrees: Any = getattr(result, "degree", 2)
    groups = result.coef if by else {(): None}
    for key in groups:
        group = dict(zip(_columns(by), key if isinstance(key, tuple) else (key,), strict=True))
        if dose.levels:
            degree, parts = degrees[key] if by else degrees, asked.get("degree", 2)
        else:
            degree = parts = 2
            group[name] = np.linspace(*estimate.ranges[name], 3)
        given = [results.model, r.text(name), *_at(group), *_errors(results)]
        yield enclosed("means <- emmeans::emmeans(", given)
        doses = f"as.numeric(as.character(summary(means)${r.name(name)}))"
        yield enclosed("polynomial(", ["means", doses, str(degree), str(parts), *results.level])


def _calibration(results: RResults, analysis: Analysis) -> Iterator[str]:
    subject, model, table = results.subject, results.model, analysis.result.table
    (name,), fit = columns_of(*subject.fit.formula.predictors), subject.fit
    columns = ["fit", "upr", "lwr"] if _has_limits(subject, analysis) else ["fit"]
    counts = np.broadcast_to(analysis.call.keywords.get("replicates", 1), len(table)).tolist()
    logged = logged_response(fit, subject.curve)
    signals = analysis.result.signals.tolist()  # the readings on the model's scale
    for (y, x, se, *_limits), count, signal in zip(table.rows(), counts, signals, strict=True):
        if x is not None:
            reach = abs(se or x / 100 or 1)
            ends = r.vector([float(f"{x + side * reach:.8g}") for side in (-1, 1)])
            reading = f"log({y + logged.shift!r}) / {logged.log_base!r}" if logged else repr(signal)
            given = [model, r.text(name), reading, ends, r.vector(columns), str(count)]
            yield enclosed("calibrate(", [*given, *results.level])
    if subject.is_line and not logged and fit.design.request.weights is None:
        yield f"c(LOD = 3.3, LOQ = 10) * sigma({model}) / abs(coef({model})[[2]])"


def _validation(results: RResults, analysis: Analysis) -> Iterator[str]:
    subject, model, rows = results.subject, results.model, analysis.result
    is_weighted = subject.fit.design.request.weights is not None
    yield f"y <- model.response(model.frame({model}))"
    yield f"w <- weights({model})" if is_weighted else "w <- rep(1, length(y))"
    is_back = subject.curve is not None or "back" in analysis.call.keywords
    logged = logged_response(subject.estimate, subject.curve) if is_back else None
    base = "" if logged is None or logged.log_base == 1 else f"{logged.log_base!r} * "
    yield f"v <- exp({base}y)[w > 0]" if logged else "v <- y[w > 0]"
    if analysis.call.arguments == ("loo",) or "fold" not in rows.rows.columns:
        yield f"errors <- (residuals({model})[w > 0] / (1 - hatvalues({model})))"
        yield "y <- y[w > 0]; w <- w[w > 0]"
        yield "of_mean <- (v - weighted.mean(v, w)) / (1 - w / sum(w))"
    else:
        yield f"X <- model.matrix({model})[w > 0, !is.na(coef({model})), drop = FALSE]"
        yield "y <- y[w > 0]; w <- w[w > 0]"
        yield enclosed("fold <- c(", map(str, rows.rows["fold"]))
        yield "errors <- of_mean <- y"
        yield "for (out in split(seq_along(y), fold)) {"
        yield "    b <- coef(lm.wfit(X[-out, , drop = FALSE], y[-out], w[-out]))"
        yield "    errors[out] <- y[out] - X[out, , drop = FALSE] %*% b"
        yield "    of_mean[out] <- v[out] - weighted.mean(v[-out], w[-out])"
        yield "}"
    if logged:
        yield f"errors <- v - exp({base}(y - errors))"
    yield "sapply(list(model = errors, mean = of_mean), function(e) c("
    yield "    RMSE = sqrt(weighted.mean(e^2, w)), MAE = weighted.mean(abs(e), w),"
    yield "    R2 = 1 - sum(w * e^2) / sum(w * (v - weighted.mean(v, w))^2)"
    yield "))"
